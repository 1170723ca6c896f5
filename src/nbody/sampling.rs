//! Measuring the tree's force error against a direct sum.

use super::direct::{Targets, one_sided};
use super::{Sources, Wanted};
use crate::gpu::{Gpu, Recording};
use crate::particles::Pulls;
use crate::shaders::Comparison;
use crate::shaders::nbody::Compare;
use crate::{Result, reference};

const SAMPLES: u32 = 1024;
/// So few targets fill a GPU only if their sources are split many ways.
const LAYERS: u32 = 128;

/// The relative L2 error of the accelerations in `pulls`, over an evenly spread sample.
pub(super) fn force_error(
    gpu: &Gpu,
    sources: Sources,
    pulls: &Pulls,
) -> Result<impl Future<Output = Result<f64>> + use<>> {
    let stride = sources.count.div_ceil(SAMPLES).max(1);
    let samples = sources.count.div_ceil(stride);
    let (exact, comparisons) = (Pulls::new(gpu, samples, LAYERS, 1.0)?, &gpu.buffer("samples", samples as usize)?);
    let mut recording = Recording::default();
    one_sided(&mut recording, sources, Targets { count: samples, first: 0, stride }, &exact, Wanted::Accelerations);
    let compare =
        Compare { samples, stride, layers: LAYERS, in_use: &pulls.partials, pulls: &exact.partials, comparisons };
    recording.dispatch(compare, samples);
    gpu.run_once(recording)?;

    let comparisons = gpu.read(comparisons);
    let pair = |each: Comparison| (each.found.truncate().as_dvec3(), each.exact.truncate().as_dvec3());
    Ok(async move { Ok(reference::relative_l2_error(comparisons.await?.into_iter().map(pair))) })
}
