//! The floor that a scene's `view` can ask for.

use glam::DVec3;

use super::Shot;
use super::layer::Layer;
use super::stage::{Draws, Geometry};
use crate::gpu::{Buffer, Gpu};
use crate::scene::LoadedScene;
use crate::shaders::{FloorPlan, render};
use crate::{Result, World};

pub(super) struct Floor {
    gpu: Gpu,
    height: f32,
    plan: Buffer<FloorPlan>,
}

impl Floor {
    pub fn layer(gpu: &Gpu, loaded: &LoadedScene) -> Result<Option<Box<dyn Layer>>> {
        let Some(height) = loaded.scene.view.floor else { return Ok(None) };
        Ok(Some(Box::new(Self { gpu: gpu.clone(), height: height as f32, plan: gpu.buffer("floor plans", 1)? })))
    }
}

impl Layer for Floor {
    fn bounds(&self) -> Option<[DVec3; 2]> {
        None
    }

    fn draw(&mut self, _: &World, shot: &Shot, draws: &mut Draws) -> Result<()> {
        let spacing = 10f64.powf((shot.camera.distance / 2.5).log10().floor()) as f32;
        self.gpu.write(&self.plan, 0, &[FloorPlan { height: self.height, spacing }])?;
        draws.add(render::Floor { plan: &self.plan }, Geometry { casts_shadow: false, ..Geometry::new(3, 1) });
        Ok(())
    }
}
