//! Changing the wind and the stiffness, moving cloths and bones, and grabbing, between steps.

use std::mem::offset_of;

use glam::{DMat4, DQuat, DVec3};

use super::plan::Plan;
use super::tables::Tables;
use super::tracks::pose;
use super::{Cloths, NOTHING, Prepared};
use crate::rigid::{Bodies, BodyHandle};
use crate::scene::{Carrier, LoadedScene, Wind, check};
use crate::shaders::{Air, Cloth, Mount, MountPose};
use crate::{Error, Result};

pub(super) fn air(wind: Option<&Wind>) -> Air {
    let Wind { velocity, density, gusts, gust_size } =
        wind.copied().unwrap_or(Wind { density: 0.0, ..Wind::default() });
    Air {
        velocity: velocity.as_vec3(),
        density: density as f32,
        gusts: gusts as f32,
        gust_size: gust_size as f32,
        ..Air::default()
    }
}

/// Where a field of a cloth is, among the words of their buffer.
fn word_of(cloth: usize, offset: usize) -> u32 {
    ((cloth * size_of::<Cloth>() + offset) / 4) as u32
}

impl Cloths {
    /// `step` is the number of steps taken.
    pub fn set_wind(&mut self, bodies: &Bodies, step: u64, wind: Option<&Wind>) -> Result<()> {
        wind.map_or(Ok(()), Wind::validate)?;
        let time = f64::from((step as u32).wrapping_sub(self.air.since)) * self.plan.schedule.dt;
        self.air = Air { blown: self.air.blown + self.air.velocity * time as f32, since: step as u32, ..air(wind) };
        bodies.write(&self.buffers.air, vec![(0, self.air)])
    }

    /// The step must then be recorded again.
    pub fn set_gravity(&mut self, bodies: &Bodies, gravity: DVec3) -> Result<()> {
        self.gravity = gravity;
        self.stir(bodies)
    }

    /// Takes the scene's stiffness, with the substeps that it needs. The step must then be recorded again.
    pub fn set_stiffness(&mut self, bodies: &Bodies, loaded: &LoadedScene) -> Result<()> {
        let prepared = Prepared::new(loaded, self.loads, &self.pieces)?;
        self.plan = Plan::new(&self.gpu, &prepared, &Tables::new(&prepared))?;
        self.stir(bodies)
    }

    /// Keeps new bodies from sweeping in from where their slots' last holders were.
    pub fn introduce(&self, bodies: &Bodies, newcomers: &[BodyHandle]) -> Result<()> {
        let (mounts, scale) = (self.mounts.borrow(), offset_of!(Mount, end) + offset_of!(MountPose, scale));
        let word = |body: &BodyHandle| (mounts.track_count + body.index) as usize * size_of::<Mount>() / 4 + scale / 4;
        let forgotten = newcomers.iter().filter(|body| body.generation > 0).map(|body| (word(body) as u32, 0u32));
        bodies.write(&mounts.mounts.cast(), forgotten.collect())
    }

    /// Wakes every cloth.
    pub fn stir(&self, bodies: &Bodies) -> Result<()> {
        let stir = |cloth| (word_of(cloth, offset_of!(Cloth, is_stirred)), 1u32);
        bodies.write(&self.buffers.cloths.cast(), (0..self.pieces.len()).map(stir).collect())
    }

    /// Has a cloth's own frame reach this pose in the next step, or with `jumps_at` be there at its start.
    pub fn move_frame(
        &self,
        bodies: &Bodies,
        cloth: usize,
        position: DVec3,
        rotation: DQuat,
        jumps_at: Option<u64>,
    ) -> Result<()> {
        let place = self.check_cloth(cloth)?;
        check::modest(&place, "position", position)?;
        check::rotation(&place, "rotation", rotation)?;
        if self.pieces[cloth].frame != Carrier::Own {
            return Err(Error::input(place, "follows a body or a figure: move that"));
        }
        self.set_tracks(bodies, cloth, &[DMat4::from_rotation_translation(rotation.normalize(), position)], jumps_at)
    }

    /// The same for a figure's bones. That ends its animation.
    pub fn move_bones(&self, bodies: &Bodies, figure: usize, bones: &[DMat4], jumps_at: Option<u64>) -> Result<()> {
        let (place, count) = (format!("figure {figure}"), self.tracks.figures.len());
        let tracks =
            self.tracks.figures.get(figure).ok_or_else(|| Error::input(&place, format!("there are only {count}")))?;
        if bones.len() != tracks.len() {
            return Err(Error::input(
                place,
                format!("has {} bones, and was given {} matrices", tracks.len(), bones.len()),
            ));
        }
        let is_sound = |it: &DMat4| it.abs().to_cols_array().iter().all(|part| *part < 1e9) && it.determinant() > 0.0;
        if let Some(bone) = bones.iter().position(|matrix| !is_sound(matrix)) {
            return Err(Error::input(place, format!("the matrix of bone {bone} is flat, mirrored or not finite")));
        }
        let skin: Vec<_> =
            bones.iter().zip(&self.tracks.from_mesh[tracks.clone()]).map(|(bone, it)| *bone * *it).collect();
        self.set_tracks(bodies, tracks.start, &skin, jumps_at)
    }

    /// Draws a vertex of the mesh towards a point, or lets go.
    pub fn grab(&self, bodies: &Bodies, cloth: usize, hold: Option<(usize, DVec3)>) -> Result<()> {
        let place = self.check_cloth(cloth)?;
        let (welded, (vertex, target)) = (&self.pieces[cloth].fabric.welded, hold.unwrap_or_default());
        check::modest(&place, "target", target)?;
        let missing =
            || Error::input(&place, format!("vertex {vertex} is out of range: the mesh has {}, from 0", welded.len()));
        let grabbed = if hold.is_some() { *welded.get(vertex).ok_or_else(missing)? } else { NOTHING };
        let words = [target.as_vec3().to_array().map(f32::to_bits).as_slice(), &[grabbed]].concat();
        let first = word_of(cloth, offset_of!(Cloth, grab_target));
        bodies.write(&self.buffers.cloths.cast(), (first..).zip(words).collect())
    }

    fn set_tracks(&self, bodies: &Bodies, first: usize, matrices: &[DMat4], jumps_at: Option<u64>) -> Result<()> {
        let slots = (first as u32..).zip(&self.tracks.list[first..]).zip(matrices);
        let held =
            (first as u32..).take(matrices.len()).map(|at| (at, self.tracks.held(at, jumps_at.unwrap_or(0) as u32)));
        bodies.write(&self.tracks.buffer, held.collect())?;
        bodies.write(&self.tracks.keys, slots.map(|((at, track), matrix)| (at, pose(*matrix, track.base))).collect())
    }

    fn check_cloth(&self, cloth: usize) -> Result<String> {
        let (place, count) = (format!("cloth {cloth}"), self.pieces.len());
        if cloth < count { Ok(place) } else { Err(Error::input(place, format!("there are only {count}"))) }
    }
}
