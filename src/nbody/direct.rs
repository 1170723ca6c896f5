//! The direct sum: every pair, exactly.

use glam::Vec4;

use super::{Sources, Wanted};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::particles::Pulls;
use crate::shaders::nbody::{Direct, Symmetric};

/// Layers of partial sums give a large GPU enough workgroups. Eight keep a body within 200 bytes.
const MOST_LAYERS: u32 = 8;
/// Below this, a tournament has too few matches to fill a GPU.
const FEWEST_FOR_SYMMETRIC: u32 = 20_000;
/// Longer dispatches would near the watchdog on a slow GPU.
const PAIRS_PER_DISPATCH: u64 = 1 << 31;
const OPERATIONS_PER_PAIR: u64 = 16;

/// How the direct sum is arranged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DirectSum {
    /// Each body feels each other. It runs everywhere.
    OneSided,
    /// Each pair once. It needs subgroups.
    Symmetric,
}

impl DirectSum {
    pub(super) fn fastest(gpu: &Gpu, count: u32) -> Self {
        if gpu.info().subgroups && count >= FEWEST_FOR_SYMMETRIC { Self::Symmetric } else { Self::OneSided }
    }

    pub(super) fn pulls(gpu: &Gpu, count: u32, scale: f64) -> Result<Pulls> {
        let room = gpu.info().largest_buffer / (size_of::<Vec4>() as u64 * u64::from(count.max(1)));
        let layers = count.div_ceil(Direct::TILE).min(MOST_LAYERS).min(room.try_into().unwrap_or(u32::MAX));
        Pulls::new(gpu, count, layers.max(1), scale)
    }

    pub(super) fn record(self, recording: &mut Recording, sources: Sources, pulls: &Pulls, wanted: Wanted) {
        match self {
            Self::OneSided => one_sided(recording, sources, pulls, wanted),
            Self::Symmetric => symmetric(recording, sources, &pulls.partials, pulls.layers, wanted),
        }
    }
}

fn one_sided(recording: &mut Recording, sources: Sources, pulls: &Pulls, wanted: Wanted) {
    let (tiles, layers) = (sources.count.div_ceil(Direct::TILE), pulls.layers);
    let workgroups = tiles * layers;
    let pairs_per_tile = u64::from(workgroups.max(1)) * u64::from(Direct::TILE).pow(2);
    let tiles_per_layer = tiles.div_ceil(layers).min((PAIRS_PER_DISPATCH / pairs_per_tile) as u32).max(1);
    for first_tile in (0..tiles).step_by((tiles_per_layer * layers) as usize) {
        let sum = Direct {
            count: sources.count,
            layers,
            first_tile,
            tiles_per_layer,
            bodies: sources.bodies,
            softening: sources.softening.shared,
            softenings: &sources.softening.halves,
            pulls: &pulls.partials,
            potential: wanted == Wanted::Potentials,
            mixed: sources.is_mixed(),
        };
        recording.dispatch_workgroups(sum, workgroups);
        recording.account(pairs_per_tile * u64::from(tiles_per_layer) * OPERATIONS_PER_PAIR);
    }
}

fn symmetric(recording: &mut Recording, sources: Sources, pulls: &Buffer<Vec4>, layers: u32, wanted: Wanted) {
    let blocks = sources.count.div_ceil(Symmetric::BLOCK) | 1;
    let (matches, pairs_per_match) = (blocks.div_ceil(2), u64::from(Symmetric::BLOCK).pow(2));
    let matches_at_once = (PAIRS_PER_DISPATCH / pairs_per_match) as u32 / layers;
    let matches_at_once = matches.div_ceil(matches.div_ceil(matches_at_once));
    recording.clear(pulls);
    for first_round in (0..blocks).step_by(layers as usize) {
        let rounds = layers.min(blocks - first_round);
        for first_match in (0..matches).step_by(matches_at_once as usize) {
            let workgroups = rounds * matches_at_once.min(matches - first_match);
            let sum = Symmetric {
                count: sources.count,
                blocks,
                first_round,
                rounds,
                first_match,
                bodies: sources.bodies,
                softening: sources.softening.shared,
                softenings: &sources.softening.halves,
                pulls,
                potential: wanted == Wanted::Potentials,
                mixed: sources.is_mixed(),
            };
            recording.dispatch_workgroups(sum, workgroups);
            recording.account(u64::from(workgroups) * pairs_per_match * OPERATIONS_PER_PAIR);
        }
    }
}
