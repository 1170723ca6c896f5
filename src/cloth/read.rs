//! Reading cloth back, in the meshes' own order.

use std::ops::Range;

use glam::DVec3;

use super::Cloths;
use crate::rigid::Bodies;
use crate::shaders::{Cloth, ClothPoint};
use crate::{Result, Totals};

/// Every cloth at one step, in the input's order and units.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClothState {
    /// The step that this shows.
    pub step: u64,
    /// Where each cloth's vertices are in the other lists.
    pub ranges: Vec<Range<usize>>,
    /// The positions.
    pub positions: Vec<DVec3>,
    /// The velocities.
    pub velocities: Vec<DVec3>,
    /// Whether each cloth sleeps.
    pub asleep: Vec<bool>,
}

impl ClothState {
    /// Each cloth's positions and velocities.
    pub fn cloths(&self) -> impl Iterator<Item = (&[DVec3], &[DVec3])> {
        self.ranges.iter().map(|range| (&self.positions[range.clone()], &self.velocities[range.clone()]))
    }
}

fn position(cloths: &[Cloth], point: &ClothPoint) -> DVec3 {
    cloths[point.cloth as usize].origin.as_dvec3() + point.position.as_dvec3()
}

impl Cloths {
    pub fn read(&self, bodies: &Bodies, step: u64) -> impl Future<Output = Result<ClothState>> + use<> {
        let (pieces, read) = (self.pieces.clone(), self.read_points(bodies));
        async move {
            let ((cloths, points), mut state) = (read.await?, ClothState { step, ..ClothState::default() });
            for (piece, cloth) in pieces.iter().zip(&cloths) {
                let (first, welded) = (state.positions.len(), &piece.fabric.welded);
                let own = welded.iter().map(|vertex| &points[(piece.first_vertex + vertex) as usize]);
                state.positions.extend(own.clone().map(|point| position(&cloths, point)));
                state.velocities.extend(own.map(|point| point.velocity.as_dvec3()));
                state.ranges.push(first..first + welded.len());
                state.asleep.push(cloth.is_idle == 1);
            }
            Ok(state)
        }
    }

    /// The potential energy is that of gravity alone.
    pub fn read_totals(&self, bodies: &Bodies) -> impl Future<Output = Result<Totals>> + use<> {
        let (gravity, read) = (self.gravity, self.read_points(bodies));
        async move {
            let (cloths, points) = read.await?;
            let totals = |point: &ClothPoint| {
                let position = position(&cloths, point);
                Totals::of_point(point.mass.into(), position, point.velocity.as_dvec3(), -gravity.dot(position))
            };
            Ok(points.iter().map(totals).sum())
        }
    }

    fn read_points(&self, bodies: &Bodies) -> impl Future<Output = Result<(Vec<Cloth>, Vec<ClothPoint>)>> + use<> {
        let (cloths, points) = (self.buffers.cloths.clone(), self.buffers.points.clone());
        bodies.read_with(move |gpu| {
            let (cloths, points) = (gpu.read(&cloths), gpu.read(&points));
            Ok(async move { Ok((cloths.await?, points.await?)) })
        })
    }
}
