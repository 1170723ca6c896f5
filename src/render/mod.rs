//! Draws a world from its own buffers, into a picture that a canvas shows or the host reads.
//!
//! Solid things are rasterised first, with depth and shadows. The particles then add their light in compute passes,
//! hidden where a solid is nearer, and the two are developed into sRGB.

mod bodies;
mod camera;
#[cfg(target_family = "wasm")]
mod canvas;
mod cloth;
mod film;
mod floor;
mod framing;
mod image;
mod isosurfaces;
mod layer;
mod pace;
mod particles;
mod stage;
#[cfg(test)]
mod tests;

use glam::{DVec2, UVec2, Vec3};

pub use camera::{Camera, Ray};
use film::Film;
pub use film::Picture;
pub(crate) use framing::Framing;
pub use layer::Hold;
use layer::Layer;
pub use pace::Pace;
use particles::Splats;
use stage::Stage;
pub(crate) use stage::{Drawing, Resource};
#[cfg(target_family = "wasm")]
pub(crate) use {
    bodies::color as body_color,
    canvas::Canvas,
    particles::{Dot, dots, trail_time},
};

use crate::gpu::{Gpu, Program, Recording};
use crate::scene::LoadedScene;
use crate::{Error, Result, World};

pub(crate) const NIGHT: [f32; 3] = [0.008, 0.012, 0.028];
const STUDIO: [f32; 3] = [0.085, 0.1, 0.14];

/// Draws one world, as its scene's `view` says.
pub struct Renderer {
    /// Where the next picture is taken from.
    pub camera: Camera,
    framing: Framing,
    gpu: Gpu,
    layers: Vec<Box<dyn Layer>>,
    /// Bodies that come to a world which had none need a layer too.
    draws_bodies: bool,
    stage: Option<Stage>,
    splats: Option<Splats>,
    film: Film,
    /// What follows the solids, for each side of the particles' ping-pong buffers.
    programs: Vec<Program>,
    background: Vec3,
    bloom: f32,
}

/// The moment and the viewpoint of one picture.
pub(crate) struct Shot {
    pub camera: Camera,
    pub size: UVec2,
    pub time: f64,
    /// How far the moment lies from the previous step to the current one.
    pub blend: f32,
}

impl Renderer {
    /// Prepares to draw `world`, which was made from `loaded`, at `size` pixels.
    pub fn new(world: &World, loaded: &LoadedScene, size: [u32; 2]) -> impl Future<Output = Result<Self>> + use<> {
        let built = world.gpu().map(|gpu| gpu.checked(|| Self::build(gpu, world, loaded, size.into())));
        async {
            let mut renderer =
                built.ok_or_else(|| Error::device("drawing needs a GPU, and this world has none"))?.await?;
            for layer in &mut renderer.layers {
                layer.load().await?;
            }
            Ok(renderer)
        }
    }

    fn build(gpu: &Gpu, world: &World, loaded: &LoadedScene, size: UVec2) -> Result<Self> {
        let view = &loaded.scene.view;
        let layers = layer::all(gpu, world, loaded)?;
        let framing = Framing::new(loaded, layers.iter().filter_map(|layer| layer.bounds()));
        let stage = (!layers.is_empty()).then(|| Stage::new(gpu, framing.radius)).transpose()?;
        let splats = (!loaded.sets.is_empty()).then(|| Splats::new(gpu, world, loaded, &framing)).transpose()?;
        let background = view.background.map_or(if stage.is_some() { STUDIO } else { NIGHT }, |color| color.0);
        let mut renderer = Self {
            camera: framing.camera,
            framing,
            gpu: gpu.clone(),
            film: Film::new(gpu, UVec2::ONE, false, false)?,
            programs: Vec::new(),
            background: from_srgb(background),
            bloom: view.bloom as f32,
            draws_bodies: !loaded.bodies.is_empty(),
            layers,
            stage,
            splats,
        };
        renderer.resize(world, size.into())?;
        Ok(renderer)
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.film.size.into()
    }

    /// Changes the picture's width and height.
    pub fn resize(&mut self, world: &World, size: [u32; 2]) -> Result<()> {
        let film = Film::new(&self.gpu, size.into(), self.stage.is_some(), self.splats.is_some())?;
        let compile = |side| {
            let mut recording = Recording::default();
            if let Some(splats) = &self.splats {
                splats.record(&mut recording, world, side, &film);
                film.record_glow(&mut recording, self.bloom);
            }
            film.record_developing(&mut recording, self.background);
            self.gpu.compile(recording)
        };
        self.programs = vec![compile(0)?, compile(1)?];
        self.film = film;
        Ok(())
    }

    /// Takes a picture, `blend` of the way from the world's previous step (0) to its current one (1).
    pub fn draw(&mut self, world: &World, blend: f64) -> Result<()> {
        if !self.draws_bodies && world.body_count() > 0 {
            self.layers.push(bodies::BodyLayer::layer(&self.gpu, world, &[])?);
            self.stage = Some(Stage::new(&self.gpu, self.framing.radius)?);
            self.draws_bodies = true;
            self.resize(world, self.size())?;
        }
        let shot = self.shot(world, blend);
        if let Some(stage) = &mut self.stage {
            let mut draws = stage::Draws::default();
            self.layers.iter_mut().try_for_each(|layer| layer.draw(world, &shot, &mut draws))?;
            stage.draw(&self.gpu, &draws, &shot, self.background, &self.film)?;
        }
        let side = self.splats.as_mut().map_or(Ok(0), |splats| splats.aim(&self.gpu, world, &shot, &self.film))?;
        self.gpu.run([&self.programs[side]])
    }

    /// The simulated time that trails span, or zero if there are none. They follow only the moments that are drawn.
    pub fn trail_time(&self) -> f64 {
        self.splats.as_ref().map_or(0.0, Splats::trail_time)
    }

    /// Reads the last picture.
    pub fn read(&self) -> impl Future<Output = Result<Picture>> + use<> {
        self.film.read(&self.gpu)
    }

    /// The line of sight through a point of the picture, given in pixels from its top left.
    pub fn ray(&self, world: &World, pixel: [f64; 2]) -> Ray {
        self.shot(world, 1.0).camera.ray(DVec2::from(pixel), self.film.size)
    }

    /// Takes hold of the nearest thing along `ray` that can be dragged.
    pub fn grab(&self, world: &World, ray: Ray) -> impl Future<Output = Result<Option<Hold>>> + use<> {
        let picks: Vec<_> = self.layers.iter().filter_map(|layer| layer.pick(world, ray)).collect();
        async move {
            let mut holds = Vec::new();
            for pick in picks {
                holds.extend(pick.await?);
            }
            Ok(holds.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance)))
        }
    }

    fn shot(&self, world: &World, blend: f64) -> Shot {
        let time = time_shown(world, blend);
        Shot { camera: self.framing.follow(self.camera, time), size: self.film.size, time, blend: blend as f32 }
    }
}

/// The time that lies `blend` of the way from the world's previous step to its current one.
pub(crate) fn time_shown(world: &World, blend: f64) -> f64 {
    (world.time() - (1.0 - blend) * world.dt()).max(0.0)
}

/// Linear light from a scene's colour.
pub(crate) fn from_srgb(color: [f32; 3]) -> Vec3 {
    Vec3::from(color).map(|value| if value < 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
}
