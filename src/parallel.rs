//! Work shared among threads natively, and done in order in WebAssembly.

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

/// Applies `work` to each item and keeps their order. A single item stays on the calling thread.
pub(crate) fn map<I: Send, O: Send>(items: impl Iterator<Item = I>, work: impl Fn(I) -> O + Send + Sync) -> Vec<O> {
    #[cfg(not(target_family = "wasm"))]
    if items.size_hint().1 != Some(1) {
        return items.collect::<Vec<_>>().into_par_iter().map(work).collect();
    }
    items.map(work).collect()
}
