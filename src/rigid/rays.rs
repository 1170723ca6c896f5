//! Ray casts.

use std::rc::Rc;

use glam::DVec3;

use super::machine::Machine;
use super::{Bodies, BodyBuffers, BodyHandle};
use crate::gpu::Recording;
use crate::shaders::rigid::Cast;
use crate::shaders::{Beam, Strike};
use crate::{Error, Result};

/// Keeps each dispatch well short of the system's watchdog.
const TESTS_PER_DISPATCH: u32 = 1 << 26;

/// A question: what lies first along this ray?
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayCast {
    /// Where it starts. A solid that holds this point is not met.
    pub origin: DVec3,
    /// Any length will do.
    pub direction: DVec3,
    /// How far it goes.
    pub max_distance: f64,
    /// A bit for each collision group that it meets.
    pub groups: u32,
}

impl RayCast {
    /// An endless ray that meets every group.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction, max_distance: f64::INFINITY, groups: u32::MAX }
    }
}

/// Where a ray met a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The body.
    pub body: BodyHandle,
    /// From the ray's origin.
    pub distance: f64,
    /// In the world's frame.
    pub point: DVec3,
    /// The same point in the body's frame.
    pub local_point: DVec3,
    /// Out of the surface, in the world's frame.
    pub normal: DVec3,
}

/// The answers to some rays at one step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHits {
    /// The step that this shows.
    pub step: u64,
    /// One for each ray.
    pub hits: Vec<Option<RayHit>>,
}

impl Bodies {
    /// `by_sight` lets the rays through bodies that are not visible.
    pub fn cast_rays(&self, rays: &[RayCast], by_sight: bool) -> Result<impl Future<Output = Result<RayHits>> + use<>> {
        let (frame, step, members) = (self.frame, self.journal.steps(), Rc::new(self.members.frozen()));
        let beam = |(index, ray): (usize, &RayCast)| {
            let (origin, direction) = (frame.position_in(ray.origin, 0.0), ray.direction.normalize_or_zero().as_vec3());
            if !(origin.is_finite() && direction != glam::Vec3::ZERO && ray.max_distance >= 0.0) {
                let cause = "needs a finite origin, a non-zero direction and a distance that is not negative";
                return Err(Error::input(format!("ray {index}"), cause));
            }
            Ok(Beam {
                origin,
                direction,
                length: (ray.max_distance / frame.length).min(1e14) as f32,
                groups: ray.groups,
            })
        };
        let beams = rays.iter().enumerate().map(beam).collect::<Result<Vec<_>>>()?;
        self.flush()?;
        let strikes = self.journal.read(move |machine| cast(machine, &beams, by_sight.into()));

        let rays = rays.to_vec();
        let hit = move |(ray, strike): (RayCast, Strike)| {
            let Strike { body: index, generation, normal, .. } = strike;
            let member = members.get("body", index, generation).ok().filter(|_| normal != glam::Vec3::ZERO)?;
            let distance = f64::from(strike.distance) * frame.length;
            Some(RayHit {
                body: BodyHandle { index, generation },
                distance,
                point: ray.origin + ray.direction.normalize() * distance,
                local_point: strike.point.as_dvec3() * frame.length + member.kind.mass.centre,
                normal: normal.as_dvec3().normalize(),
            })
        };
        Ok(async move { Ok(RayHits { step, hits: rays.into_iter().zip(strikes.await?).map(hit).collect() }) })
    }
}

fn cast(machine: &Machine, beams: &[Beam], by_sight: u32) -> Result<impl Future<Output = Result<Vec<Strike>>> + use<>> {
    let (gpu, BodyBuffers { colliders, poses, geometry, .. }) = (&machine.gpu, &machine.bodies);
    let (rays, strikes) = (&gpu.upload("rays", beams)?, &gpu.buffer("ray hits", beams.len())?);
    let count = colliders.len() as u32;
    let batch = (TESTS_PER_DISPATCH / count.max(1)).clamp(1, 4096);
    let mut recording = Recording::default();
    for first_ray in (0..beams.len() as u32).step_by(batch as usize) {
        let workgroups = batch.min(beams.len() as u32 - first_ray);
        recording.dispatch_workgroups(
            Cast { first_ray, count, by_sight, rays, colliders, poses, strikes, geometry },
            workgroups,
        );
        recording.account(u64::from(workgroups) * u64::from(count) * 256);
    }
    gpu.run_once(recording)?;
    Ok(gpu.read(strikes))
}
