//! Which particles are drawn as a crowd, and which as bodies in their own right.

use std::ops::Range;

use crate::scene::{LoadedScene, LoadedSet, SetKind};

/// A set this small is of individuals, unless all such sets together have more than four times as many.
const FEW: usize = 64;
const SAMPLES: usize = 512;

#[derive(Clone, Copy)]
pub(in crate::render) struct Cast<'a> {
    sets: &'a [LoadedSet],
    has_few: bool,
    /// Dark matter is drawn like stars where there are none.
    has_stars: bool,
}

impl<'a> Cast<'a> {
    pub fn of(loaded: &'a LoadedScene) -> Self {
        let sizes = || loaded.sets.iter().map(|set| (set.kind, set.range.len()));
        Self {
            sets: &loaded.sets,
            has_few: sizes().map(|(_, size)| size).filter(|size| *size <= FEW).sum::<usize>() <= 4 * FEW,
            has_stars: sizes().any(|(kind, size)| kind != SetKind::Dark && size > FEW),
        }
    }

    pub fn is_few(self, set: &LoadedSet) -> bool {
        self.has_few && set.range.len() <= FEW
    }

    pub fn is_dim(self, set: &LoadedSet) -> bool {
        self.has_stars && set.kind == SetKind::Dark && !self.is_few(set)
    }

    fn particles(self, wanted: impl Fn(&LoadedSet) -> bool + Clone) -> impl Iterator<Item = Range<usize>> + Clone {
        self.sets.iter().filter(move |set| wanted(set)).map(|set| set.range.clone())
    }

    pub fn few(self) -> impl Iterator<Item = usize> {
        self.particles(move |set| self.is_few(set)).flatten()
    }

    fn crowd(self) -> impl Iterator<Item = Range<usize>> + Clone {
        self.particles(move |set| !self.is_few(set) && !self.is_dim(set))
    }

    /// The number of particles that shine in the crowd.
    pub fn crowd_count(self) -> usize {
        self.crowd().map(|range| range.len()).sum()
    }

    pub fn dim_count(self) -> usize {
        self.particles(move |set| self.is_dim(set)).map(|range| range.len()).sum()
    }

    /// The radius of a particle of luminosity 1, as a share of the picture's shorter side. More are drawn smaller.
    pub fn radius(self, is_few: bool) -> f64 {
        if is_few {
            0.017 * (self.few().count() as f64).powf(-0.15)
        } else {
            0.012 * (self.crowd_count() as f64).powf(-0.19)
        }
    }

    /// Some of the particles that shine in the crowd, evenly chosen.
    pub fn crowd_sample(self) -> Vec<usize> {
        self.crowd().flatten().step_by(self.crowd_count().div_ceil(SAMPLES).max(1)).collect()
    }

    /// The particles in the longest runs that are all few or all crowd, and whether they are few.
    pub fn runs(self) -> impl Iterator<Item = (Range<usize>, bool)> {
        let runs = self.sets.chunk_by(move |a, b| self.is_few(a) == self.is_few(b));
        runs.map(move |sets| (sets[0].range.start..sets[sets.len() - 1].range.end, self.is_few(&sets[0])))
    }
}
