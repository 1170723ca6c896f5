//! Particles as points of light, at a brightness and size that suit their number.

mod cast;
mod looks;

use std::f64::consts::PI;

use glam::{DMat4, DVec2, DVec3, Vec4};

pub(super) use cast::Cast;
#[cfg(target_family = "wasm")]
pub(crate) use looks::{Dot, dots};

use super::film::Film;
use super::framing::quantile;
use super::pace::playback_speed;
use super::{Camera, Framing, Shot};
use crate::gpu::{Buffer, Gpu, Recording};
use crate::particles::{Particles, Side};
use crate::scene::{ColorBy, LoadedScene, Scene};
use crate::shaders::Lens;
use crate::shaders::render::{DrawTrails, ExtendTrails, Splat};
use crate::{Result, World};

const TRAIL_SAMPLES: u32 = DrawTrails::TRAIL_SAMPLES;
const TRAIL_SECONDS: f64 = 6.0;
/// How bright the crowd is where a typical particle lies, with white at 1.
const TYPICAL_BRIGHTNESS: f64 = 0.5;

pub(super) struct Splats {
    lens: Buffer<Lens>,
    looks: Buffer<u32>,
    runs: Vec<Run>,
    middle_speed: f32,
    /// The time between a trail's samples, and the number of the last one.
    trail_interval: f64,
    trail_sample: Option<u64>,
}

/// Consecutive particles that are drawn alike. The fields are those of [`Splat`].
struct Run {
    first: u32,
    count: u32,
    /// As a share of the picture's shorter side.
    radius: f32,
    area: f32,
    peak: f32,
    trails: Option<Buffer<Vec4>>,
}

fn buffers(world: &World) -> (&Particles, Side) {
    world.particle_buffers().expect("a world with a device keeps its particles there")
}

/// The simulated time that a trail spans.
pub(crate) fn trail_time(scene: &Scene) -> f64 {
    scene.view.trails.unwrap_or(TRAIL_SECONDS * playback_speed(scene))
}

impl Splats {
    pub fn new(gpu: &Gpu, world: &World, loaded: &LoadedScene, framing: &Framing) -> Result<Self> {
        let (view, cast, frame) = (&loaded.scene.view, Cast::of(loaded), buffers(world).0.frame);
        let trail_time = trail_time(&loaded.scene);
        let typical_area = area_per_particle(loaded, framing.camera).max((framing.radius * 1e-6).powi(2));
        let crowd_area = TYPICAL_BRIGHTNESS * typical_area / frame.length.powi(2);
        let run = |(particles, is_few): (std::ops::Range<usize>, bool)| {
            let (area, peak) = if is_few { (1e12, 9.0) } else { (crowd_area, 2.5) };
            let trails = || gpu.buffer("points of trails", particles.len() * TRAIL_SAMPLES as usize);
            Ok(Run {
                first: particles.start as u32,
                count: particles.len() as u32,
                radius: (cast.radius(is_few) * view.particle_size) as f32,
                area: (area * view.exposure) as f32,
                peak: (peak * view.exposure) as f32,
                trails: (is_few && trail_time > 0.0).then(trails).transpose()?,
            })
        };
        let speeds = cast.crowd_sample().into_iter().chain(cast.few());
        let speeds = speeds.map(|i| f64::from(frame.velocity_in(loaded.particles.velocities[i]).length()));
        // The frame's unit of speed is about that of a fall through the system.
        let middle_speed = Some(quantile(speeds, 0.5) as f32).filter(|speed| *speed > 0.05).unwrap_or(0.7);
        Ok(Self {
            lens: gpu.buffer("lenses", 1)?,
            looks: gpu.upload("particle colours", &looks::looks(loaded))?.cast(),
            runs: cast.runs().map(run).collect::<Result<_>>()?,
            middle_speed: if view.color_by == ColorBy::Speed { middle_speed } else { 0.0 },
            trail_interval: trail_time / f64::from(TRAIL_SAMPLES),
            trail_sample: None,
        })
    }

    /// Fills the film's light, for pictures in which `side` is current.
    pub fn record(&self, recording: &mut Recording, world: &World, side: Side, film: &Film) {
        let (Self { lens, looks, middle_speed, .. }, Film { light, solids, .. }) = (self, film);
        let Particles { positions, velocities, .. } = buffers(world).0;
        let (previous, positions, pixels) = (&positions[1 - side], &positions[side], film.size.min_element() as f32);
        recording.clear(light);
        for &Run { first, count, radius, area, peak, ref trails } in &self.runs {
            let (radius, middle_speed) = (radius * pixels, *middle_speed);
            let splat = Splat {
                first,
                count,
                radius,
                area,
                peak,
                middle_speed,
                lens,
                light,
                solids,
                previous,
                positions,
                velocities,
                looks,
            };
            recording.dispatch(splat, count);
            if let Some(trails) = trails {
                recording.dispatch(ExtendTrails { first, count, lens, previous, positions, trails }, count);
                let (radius, brightness) = ((0.0022 * pixels).max(1.3), peak / 8.0);
                let draw = DrawTrails { first, count, radius, brightness, lens, light, solids, trails, looks };
                recording.dispatch(draw, count * TRAIL_SAMPLES);
            }
        }
    }

    /// The time that the trails span, or zero if nothing has one.
    pub fn trail_time(&self) -> f64 {
        let has_trails = self.runs.iter().any(|run| run.trails.is_some());
        if has_trails { self.trail_interval * f64::from(TRAIL_SAMPLES) } else { 0.0 }
    }

    /// Sets the lens for a picture, and says which side to draw.
    pub fn aim(&mut self, gpu: &Gpu, world: &World, shot: &Shot, film: &Film) -> Result<Side> {
        let (Particles { frame, .. }, side) = buffers(world);
        let to_user =
            DMat4::from_translation(frame.origin_at(shot.time)) * DMat4::from_scale(DVec3::splat(frame.length));
        let sample = (shot.time / self.trail_interval) as u64;
        let due = self.trail_sample.replace(sample).and_then(|last| sample.checked_sub(last));
        let lens = Lens {
            to_pixels: (shot.camera.to_pixels(shot.size) * to_user).as_mat4(),
            size: shot.size,
            blend: shot.blend,
            magnification: (shot.camera.magnification(shot.size) * frame.length) as f32,
            has_solids: film.has_solids(),
            trail_head: (sample % u64::from(TRAIL_SAMPLES)) as u32,
            trail_due: due.unwrap_or(u64::MAX).min(TRAIL_SAMPLES.into()) as u32,
            ..Default::default()
        };
        gpu.write(&self.lens, 0, &[lens]).map(|()| side)
    }
}

/// The area that a typical particle of the crowd has to itself, as the camera sees them.
fn area_per_particle(loaded: &LoadedScene, camera: Camera) -> f64 {
    const NEIGHBOURS: f64 = 8.0;
    let (cast, [right, up, _]) = (Cast::of(loaded), camera.axes());
    let offsets = cast.crowd_sample().into_iter().map(|i| loaded.particles.positions[i] - camera.target);
    let seen: Vec<_> = offsets.map(|offset| DVec2::new(offset.dot(right), offset.dot(up))).collect();
    let share = (NEIGHBOURS / seen.len() as f64).min(1.0);
    let circle = |centre: &DVec2| PI * quantile(seen.iter().map(|point| point.distance_squared(*centre)), share);
    quantile(seen.iter().step_by(4).map(circle), 0.5) / (share * cast.crowd_count().max(1) as f64)
}
