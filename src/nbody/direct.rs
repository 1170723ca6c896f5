//! The direct sum: every pair, exactly.

use glam::Vec4;

use super::{Sources, Wanted};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::particles::Pulls;
use crate::shaders::nbody::{Direct, Symmetric, SymmetricFinish};

/// Layers of partial sums give a large GPU enough workgroups. Eight, or seven beside each body's own softening, keep
/// a body within 200 bytes.
const MOST_LAYERS: u64 = 8;
/// Below this there are too few blocks to fill a GPU.
const FEWEST_FOR_SYMMETRIC: u32 = 10_000;
/// With this many workgroups in a dispatch, little is lost while the last ones finish.
const AMPLE_WORKGROUPS: u64 = 8192;
const OPERATIONS_PER_PAIR: u64 = 16;
const LIMBS_PER_BODY: usize = 4 * Symmetric::LIMBS as usize;

pub(super) struct DirectSum {
    arrangement: Arrangement,
    pairs_per_dispatch: u64,
}

enum Arrangement {
    /// Each body feels each other. It runs everywhere.
    OneSided { layers: u32 },
    /// Each pair once, into exact sums. It needs subgroups.
    Symmetric { limbs: Buffer<i32> },
}

impl DirectSum {
    pub fn fastest(gpu: &Gpu, sources: Sources) -> Result<Self> {
        let count = sources.count;
        let limbs_fit = u64::from(count) * size_of::<[i32; LIMBS_PER_BODY]>() as u64 <= gpu.info().largest_buffer;
        if gpu.info().subgroups && count >= FEWEST_FOR_SYMMETRIC && limbs_fit {
            Self::symmetric(gpu, count)
        } else {
            Ok(Self::one_sided(gpu, count, MOST_LAYERS - u64::from(sources.is_mixed())))
        }
    }

    pub fn one_sided(gpu: &Gpu, count: u32, most_layers: u64) -> Self {
        let room = gpu.info().largest_buffer / (size_of::<Vec4>() as u64 * u64::from(count.max(1)));
        let layers = count.div_ceil(Direct::TILE).min(room.min(most_layers) as u32).max(1);
        Self::on(gpu, Arrangement::OneSided { layers })
    }

    pub fn symmetric(gpu: &Gpu, count: u32) -> Result<Self> {
        let limbs = gpu.buffer("partial forces", LIMBS_PER_BODY * count as usize)?;
        Ok(Self::on(gpu, Arrangement::Symmetric { limbs }))
    }

    fn on(gpu: &Gpu, arrangement: Arrangement) -> Self {
        Self { arrangement, pairs_per_dispatch: gpu.info().operations_at_once / OPERATIONS_PER_PAIR }
    }

    /// The layers that its [`Pulls`] must have.
    pub fn layers(&self) -> u32 {
        match self.arrangement {
            Arrangement::OneSided { layers } => layers,
            Arrangement::Symmetric { .. } => 1,
        }
    }

    pub fn record(&self, recording: &mut Recording, sources: Sources, pulls: &Pulls, wanted: Wanted) {
        let potential = wanted == Wanted::Potentials;
        match &self.arrangement {
            Arrangement::OneSided { .. } => self.record_one_sided(recording, sources, pulls, potential),
            Arrangement::Symmetric { limbs } => {
                self.record_meetings(recording, sources, limbs, potential);
                let count = sources.count;
                recording.dispatch(SymmetricFinish { count, limbs, pulls: &pulls.partials, potential }, count);
            }
        }
    }

    fn record_one_sided(&self, recording: &mut Recording, sources: Sources, pulls: &Pulls, potential: bool) {
        let (tiles, layers) = (sources.count.div_ceil(Direct::TILE), pulls.layers);
        let pairs_per_tile = u64::from((tiles * layers).max(1)) * u64::from(Direct::TILE).pow(2);
        let tiles_per_layer = tiles.div_ceil(layers).min((self.pairs_per_dispatch / pairs_per_tile) as u32).max(1);
        for first_tile in (0..tiles).step_by((tiles_per_layer * layers) as usize) {
            let sum = Direct {
                count: sources.count,
                softening: sources.softening.shared,
                layers,
                first_tile,
                tiles_per_layer,
                bodies: sources.bodies,
                softenings: &sources.softening.halves,
                pulls: &pulls.partials,
                potential,
                mixed: sources.is_mixed(),
            };
            recording.dispatch_workgroups(sum, tiles * layers);
            recording.account(pairs_per_tile * u64::from(tiles_per_layer) * OPERATIONS_PER_PAIR);
        }
    }

    fn record_meetings(&self, recording: &mut Recording, sources: Sources, limbs: &Buffer<i32>, potential: bool) {
        let (blocks, block) = (sources.count.div_ceil(Symmetric::BLOCK) | 1, u64::from(Symmetric::BLOCK));
        let reach = u64::from(blocks.div_ceil(2)) * block;
        let pairs = u64::from(blocks) * block * reach;
        let dispatches = (pairs / self.pairs_per_dispatch).max(1);
        let visitors_each = (pairs / dispatches / AMPLE_WORKGROUPS / block).clamp(Symmetric::THREADS.into(), block);
        let share = 1 << visitors_each.ilog2();
        let per_block = (reach / share) as u32;
        let meetings = u64::from(blocks) * u64::from(per_block);
        for dispatch in 0..dispatches {
            let [first_meeting, end_meeting] = [dispatch, dispatch + 1].map(|at| (meetings * at / dispatches) as u32);
            let sum = Symmetric {
                count: sources.count,
                softening: sources.softening.shared,
                blocks,
                share: share as u32,
                first_meeting,
                end_meeting,
                bodies: sources.bodies,
                softenings: &sources.softening.halves,
                limbs,
                potential,
                mixed: sources.is_mixed(),
            };
            recording.dispatch_workgroups(sum, end_meeting - first_meeting);
            recording.account(pairs / dispatches * OPERATIONS_PER_PAIR);
        }
    }
}
