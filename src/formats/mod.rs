//! Bytes to plain data and back. Nothing here knows of the GPU or of the file system.

pub mod bodies;
pub mod cloths;
mod columns;
pub mod dx;
mod grid;
pub(crate) mod json;
pub mod mesh;
pub mod mrc;
mod particles;
pub mod pqr;
mod rows;
pub mod table;
pub mod tipsy;

pub(crate) use grid::check_value;
pub use grid::{Grid, Lattice, MAX_NODES};
pub use particles::{Family, MAX_PARTICLES, ParticleFile, ParticleTable, SetKind};
pub(crate) use particles::{check_count, check_particle};

/// The entry of `known` that a user who typed `word` most likely meant.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |other: &str| strsim::jaro(&word.to_ascii_lowercase(), &other.to_ascii_lowercase());
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
