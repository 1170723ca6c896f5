//! How a system adds its solid things to the picture.

use std::pin::Pin;

use glam::DVec3;

use super::bodies::BodyLayer;
use super::cloth::Drapery;
use super::floor::Floor;
use super::isosurfaces::Isosurfaces;
use super::stage::Draws;
use super::{Ray, Shot};
use crate::gpu::Gpu;
use crate::scene::LoadedScene;
use crate::{Result, World};

/// The drawing of one system. [`Floor`] is the smallest example.
pub(super) trait Layer {
    /// Finishes what has to be waited for, before the first picture.
    fn load(&mut self) -> Loading<'_> {
        Box::pin(async { Ok(()) })
    }

    /// The least and greatest corners of what the camera should show at first.
    fn bounds(&self) -> Option<[DVec3; 2]>;

    /// Runs any kernels that the picture needs, and lists its draws.
    fn draw(&mut self, world: &World, shot: &Shot, draws: &mut Draws) -> Result<()>;

    /// Looks along a ray for something to drag.
    fn pick(&self, _world: &World, _ray: Ray) -> Option<Pick> {
        None
    }
}

pub(super) type Loading<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;
pub(super) type Pick = Pin<Box<dyn Future<Output = Result<Option<Hold>>>>>;

/// Pulls the held point towards a place, or lets go of it.
type Pull = dyn FnMut(&mut World, Option<DVec3>) -> Result<()>;

/// Something that the pointer has hold of.
pub struct Hold {
    /// Along the ray that found it.
    pub(super) distance: f64,
    pub(super) pull: Box<Pull>,
}

impl Hold {
    /// Pulls it towards `ray`, as far from the eye as it was when grabbed.
    pub fn drag(&mut self, world: &mut World, ray: Ray) -> Result<()> {
        (self.pull)(world, Some(ray.origin + ray.direction * self.distance))
    }

    /// Lets go.
    pub fn release(mut self, world: &mut World) -> Result<()> {
        (self.pull)(world, None)
    }
}

/// A layer for each system that the scene uses.
pub(super) fn all(gpu: &Gpu, world: &World, loaded: &LoadedScene) -> Result<Vec<Box<dyn Layer>>> {
    let mut layers = Vec::new();
    layers.extend(Floor::layer(gpu, loaded)?);
    if !loaded.bodies.is_empty() {
        layers.push(BodyLayer::layer(gpu, world, &loaded.bodies)?);
    }
    layers.extend(Drapery::layer(gpu, world, loaded)?);
    layers.extend(Isosurfaces::layer(gpu, world, loaded)?);
    Ok(layers)
}
