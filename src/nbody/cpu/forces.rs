//! Accelerations and potentials in the user's units, from the SIMD direct sum.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::DVec3;

use super::kernel::{self, Body, Field, Real};
use crate::scene::{LoadedScene, Precision};
use crate::{Error, Result, order, parallel};

/// The least work that is worth handing to another thread.
const PAIRS_PER_TASK: usize = 1 << 16;
/// A multiple of every vector's number of lanes.
const WIDEST_VECTOR: usize = 16;

/// Fills in the other ranks' items, which are this many words each.
pub(crate) type Gather = Arc<dyn Fn(&mut [u32], usize) -> Result<()> + Send + Sync>;

pub(super) struct Forces {
    /// G times each mass, or zero without `nbody`.
    pub strengths: Vec<f64>,
    /// Half of each squared softening length.
    pub softenings: Vec<f64>,
    uniform: DVec3,
    precision: Precision,
    level: Level,
    fields: Vec<Field>,
    /// The bodies that this rank sums for, if it is one of several.
    pub portion: Option<(Range<usize>, Gather)>,
    /// Why the other ranks' forces are missing.
    pub failure: Option<Error>,
}

impl Forces {
    pub fn new(loaded: &LoadedScene) -> Self {
        let nbody = loaded.scene.nbody.as_ref();
        let g = nbody.map_or(0.0, |_| loaded.gravitational_constant);
        Self {
            strengths: loaded.particles.masses.iter().map(|mass| g * mass).collect(),
            softenings: loaded.per_particle(|set| set.softening * set.softening / 2.0),
            uniform: loaded.scene.gravity,
            precision: nbody.map_or(Precision::F64, |nbody| nbody.precision),
            level: Level::new(),
            fields: vec![Field::default(); loaded.particles.len()],
            portion: None,
            failure: None,
        }
    }

    /// Sums the forces at `positions`.
    pub fn update(&mut self, positions: &[DVec3]) {
        match self.precision {
            Precision::F32 => self.update_in::<f32>(positions),
            Precision::F64 => self.update_in::<f64>(positions),
        }
        if let (Some((_, gather)), None) = (&self.portion, &self.failure) {
            self.failure =
                gather(bytemuck::cast_slice_mut(&mut self.fields), size_of::<Field>() / size_of::<u32>()).err();
        }
    }

    /// A body's acceleration at the last update, with uniform gravity.
    pub fn acceleration(&self, body: usize) -> DVec3 {
        self.fields[body].pull + self.uniform
    }

    /// A body's potential per unit mass at the last update.
    pub fn potential(&self, body: usize) -> f64 {
        -self.fields[body].depth
    }

    fn update_in<T: Real>(&mut self, positions: &[DVec3]) {
        let strongest = self.strengths.iter().copied().fold(0.0, f64::max);
        if strongest == 0.0 {
            return;
        }
        let (origin, length) = if T::NEEDS_FRAME { self.frame(positions) } else { (DVec3::ZERO, 1.0) };
        let mut sources = Vec::with_capacity(positions.len());
        let body = |(index, &position): (usize, &DVec3)| {
            let massive = self.strengths[index] > 0.0;
            let body = Body {
                position: ((position - origin) / length).to_array().map(T::round_from),
                mass: T::round_from(self.strengths[index] / strongest),
                softening: T::round_from(self.softenings[index] / (length * length)),
                source: if massive { sources.len() as u32 } else { u32::MAX },
            };
            sources.extend(massive.then_some(body));
            body
        };
        let targets: Vec<Body<T>> = positions.iter().enumerate().map(body).collect();

        let (level, potential_unit) = (self.level, strongest / length);
        let share = PAIRS_PER_TASK.div_ceil(sources.len()).next_multiple_of(WIDEST_VECTOR);
        let own = self.portion.as_ref().map_or(0..targets.len(), |(own, _)| own.clone());
        parallel::map(
            targets[own.clone()].chunks(share).zip(self.fields[own].chunks_mut(share)),
            |(targets, fields)| {
                dispatch!(level, simd => kernel::sum(simd, &sources, targets, fields));
                for field in fields {
                    field.pull *= potential_unit / length;
                    field.depth *= potential_unit;
                }
            },
        );
    }

    /// An origin among the bodies and a typical distance from it. Medians keep outliers from setting either.
    fn frame(&self, positions: &[DVec3]) -> (DVec3, f64) {
        let sample = order::sample(positions.len(), 63);
        let median = |values: Vec<f64>| order::nth_least(&values, values.len() / 2).unwrap_or(0.0);
        let middle = |axis: usize| median(sample.iter().map(|&body| positions[body][axis]).collect());
        let origin = DVec3::new(middle(0), middle(1), middle(2));
        let reach = |body: usize| (positions[body].distance_squared(origin) + self.softenings[body]).sqrt();
        let typical = median(sample.iter().map(|&body| reach(body)).collect());
        let length = if typical > 0.0 { typical } else { (0..positions.len()).map(reach).fold(0.0, f64::max) };
        (origin, if length > 0.0 { length } else { 1.0 })
    }
}
