//! The order of the cloth's step.

use glam::{Vec2, Vec4};

use super::mounts::Mounts;
use super::{BLOCK, ClothBuffers, Cloths};
use crate::gpu::{Buffer, Recording};
use crate::rigid::BodyBuffers;
use crate::shaders::cloth::{self as kernels, BuildGrid, Finish, Settle, Survey, Sweeps};
use crate::shaders::{Cloth, ClothContact, ClothPoint, Roster};

/// A mount that is put further off than this speed would take it, in metres a second, has jumped.
const FASTEST_MOVE: f64 = 40.0;
/// Roughly, to try one collider against one cloth.
const GRID_OPERATIONS: u64 = 50;

/// The buffers through which another system acts on cloth. `cloth/state.wgsl` describes them.
#[derive(Clone, Copy)]
pub(crate) struct Vertices<'a> {
    pub cloths: &'a Buffer<Cloth>,
    pub points: &'a Buffer<ClothPoint>,
    pub rosters: &'a Buffer<Roster>,
    pub lanes: &'a Buffer<Vec4>,
    pub contacts: &'a Buffer<ClothContact>,
}

/// When another system may act. Times are since the start of the step.
#[derive(Clone, Copy)]
pub(crate) enum Opening {
    /// It may add contacts, to those of the colliders.
    Round { start: f64, duration: f64, first_body: u32 },
    /// It may add to the lane `SLOW`.
    Stage { middle: f64 },
}

impl Cloths {
    /// All that comes before the bodies move.
    pub fn record_step(
        &self,
        recording: &mut Recording,
        bodies: &BodyBuffers,
        others: impl Fn(&mut Recording, Vertices, Opening),
    ) {
        let ClothBuffers { cloths, points, rosters, lanes, contacts, .. } = &self.buffers;
        let vertices = Vertices { cloths, points, rosters, lanes: &lanes.borrow(), contacts: &contacts.borrow() };
        let Mounts { track_count: first_body, collider_count, .. } = *self.mounts.borrow();
        let schedule = self.plan.schedule;
        self.record_survey(recording, bodies);
        if collider_count > 0 {
            self.record_grids(recording, bodies);
        }
        for round in 0..schedule.rounds {
            let shares = Vec2::new(round as f32, round as f32 + 1.0) / schedule.rounds as f32;
            let (start, duration) = (f64::from(round) * schedule.round(), schedule.round());
            self.record_contacts(recording, bodies, shares);
            others(recording, vertices, Opening::Round { start, duration, first_body });
            self.record_pairs(recording);
            for stage in 0..schedule.stages {
                let time = f64::from(stage) * schedule.stage();
                self.record_slow_forces(recording, bodies, start + time);
                others(recording, vertices, Opening::Stage { middle: start + time + schedule.stage() / 2.0 });
                self.record_single_substeps(recording, time);
                self.record_tiles(recording, time);
            }
            if self.pushes_bodies.get() {
                self.record_reactions(recording, bodies, shares.y);
            }
        }
    }

    /// All that comes after.
    pub fn record_finish(&self, recording: &mut Recording, bodies: &BodyBuffers) {
        let BodyBuffers { masses, poses, velocities, progress, .. } = bodies;
        let Mounts { ref mounts, ref proxies, units, track_count: first_body, .. } = *self.mounts.borrow();
        let (count, cloths) = (bodies.capacity(), &self.buffers.cloths);
        let drop = (self.gravity * self.plan.schedule.dt.powi(2)).as_vec3();
        let settle =
            Settle { units, drop, count, first_body, masses, poses, proxies, mounts, velocities, cloths, progress };
        recording.dispatch(settle, count);
        self.record_summaries(recording, bodies, true);
    }

    pub(super) fn record_summaries(&self, recording: &mut Recording, bodies: &BodyBuffers, has_stepped: bool) {
        let ClothBuffers { cloths, points, summaries, bindings, breakdown, .. } = &self.buffers;
        let (knots, mounts, progress) = (&self.plan.knots, &self.mounts.borrow().mounts, &bodies.progress);
        let (blocks, has_stepped) = (summaries.len() as u32, has_stepped.into());
        let finish =
            Finish { blocks, has_stepped, cloths, knots, points, summaries, breakdown, mounts, bindings, progress };
        recording.dispatch(finish, blocks * BLOCK);
    }

    fn record_survey(&self, recording: &mut Recording, bodies: &BodyBuffers) {
        let ClothBuffers { cloths, points, summaries, carriers, air, breakdown, .. } = &self.buffers;
        let BodyBuffers { masses, poses, velocities, progress, .. } = bodies;
        let Mounts { ref mounts, ref proxies, units, body_base, track_count, .. } = *self.mounts.borrow();
        let (dt, gravity, count) = (self.plan.schedule.dt as f32, self.gravity.as_vec3(), cloths.len() as u32);
        let largest = self.pieces.iter().map(|piece| piece.fabric.size / 4.0).fold(1.0, f64::max);
        let follow = kernels::Mounts {
            units,
            body_base,
            dt,
            gravity,
            longest_move: (FASTEST_MOVE * largest) as f32 * dt.max(1.0 / 60.0),
            track_count,
            body_count: bodies.capacity(),
            tracks: &self.tracks.buffer,
            keys: &self.tracks.keys,
            poses,
            velocities,
            masses,
            proxies,
            mounts,
            progress,
        };
        recording.dispatch(follow, track_count + bodies.capacity());
        let fall_speed = gravity.length() * dt;
        let survey =
            Survey { count, dt, fall_speed, summaries, mounts, carriers, air, cloths, points, breakdown, progress };
        recording.dispatch_workgroups(survey, count);
    }

    fn record_grids(&self, recording: &mut Recording, bodies: &BodyBuffers) {
        let ClothBuffers { cloths, breakdown, .. } = &self.buffers;
        let BodyBuffers { colliders, geometry, progress, .. } = bodies;
        let attached @ &Mounts { ref mounts, ref sweeps, ref grid, worn_count, collider_count, .. } =
            &*self.mounts.borrow();
        let dt = self.plan.schedule.dt;
        let sweep = Sweeps {
            length: attached.units.length,
            fall: (2.0 * self.gravity.length() * dt * dt) as f32,
            dt: dt as f32,
            worn_count,
            count: collider_count,
            first_body: attached.track_count,
            colliders,
            mounts,
            sweeps,
            geometry,
            progress,
        };
        recording.dispatch(sweep, collider_count);
        let (count, rows_per_cloth) = (cloths.len() as u32, attached.rows_per_cloth());
        let build = BuildGrid { count, collider_count, rows_per_cloth, sweeps, cloths, grid, breakdown, progress };
        recording.dispatch_workgroups(build, count);
        recording.account(GRID_OPERATIONS * u64::from(count) * u64::from(collider_count));
    }
}
