//! Cloth on the device. docs/cloth.md describes the method.

mod control;
mod elements;
mod fabric;
mod layout;
mod mounts;
mod pattern;
mod read;
mod schedule;
mod step;
#[cfg(test)]
mod tests;
mod tethers;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{DVec3, Vec4};

pub(crate) use elements::{Hinge, Patch};
pub(crate) use fabric::Fabric;
use layout::Layout;
pub(crate) use layout::Piece;
use mounts::{Mounts, Tracks};
pub use read::ClothState;
use schedule::Schedule;

pub(crate) use step::{Opening, Vertices};

use crate::Result;
use crate::gpu::{Buffer, Gpu};
use crate::primitives::SpatialHash;
use crate::rigid::{Bodies, BodyBuffers};
use crate::scene::{LoadedBody, LoadedScene, Motion};
use crate::shaders::cloth::{Contacts, Pairs, Resident};
use crate::shaders::{
    Air, Binding, BlockSummary, Cloth, ClothContact, ClothPair, ClothPoint, Corner, Cut, Drive, Facet, Knot, Probe,
};

const BLOCK: u32 = Resident::BLOCK;
const NOTHING: u32 = Resident::NOTHING;

/// A world's cloths, and the figures that carry them.
pub(crate) struct Cloths {
    gpu: Gpu,
    /// In the order of the scene.
    pub pieces: Rc<[Piece]>,
    pub buffers: ClothBuffers,
    schedule: Schedule,
    /// Of the cloths that take a dispatch for each substep. Their vertices come first.
    shared_substeps: u32,
    has_residents: bool,
    gravity: DVec3,
    /// The wind as it was last set.
    air: Air,
    tracks: Tracks,
    mounts: RefCell<Mounts>,
    /// Present if any cloth collides with cloth. Those vertices come first of all.
    crowd: Option<Crowd>,
    /// Whether the step as recorded pushes bodies back.
    pushes_bodies: Cell<bool>,
}

/// `cloth/state.wgsl` describes the items.
pub(crate) struct ClothBuffers {
    pub cloths: Buffer<Cloth>,
    pub points: Buffer<ClothPoint>,
    pub drives: Buffer<Drive>,
    pub corners: Buffer<Corner>,
    knots: Buffer<Knot>,
    cuts: Buffer<Cut>,
    facets: Buffer<Facet>,
    /// The cloth of each block of triangles.
    block_cloths: Buffer<u32>,
    bindings: Buffer<Binding>,
    carriers: Buffer<u32>,
    summaries: Buffer<BlockSummary>,
    forces: Buffer<Vec4>,
    probes: Buffer<Probe>,
    pairs: Buffer<ClothPair>,
    pub contacts: RefCell<Buffer<ClothContact>>,
    air: Buffer<Air>,
}

/// The vertices that collide with cloth.
struct Crowd {
    count: u32,
    cell_size: f32,
    hash: SpatialHash,
}

fn is_dynamic(body: &LoadedBody) -> bool {
    body.kind.body.motion == Motion::Dynamic && !body.kind.parts.is_empty()
}

impl Cloths {
    /// Gives `None` for a scene with no cloth and no figure.
    pub fn new(gpu: &Gpu, loaded: &LoadedScene, bodies: &mut Bodies) -> Result<Option<Self>> {
        if loaded.cloths.is_empty() && loaded.figures.is_empty() {
            return Ok(None);
        }
        let tracks = Tracks::new(gpu, loaded)?;
        let layout = Layout::new(loaded, &tracks)?;
        let crowd = (layout.crowded > 0).then(|| {
            let hash = SpatialHash::new(gpu, layout.crowded)?;
            // A pair is listed from well before it touches.
            Result::<_>::Ok(Crowd { count: layout.crowded, cell_size: (3.5 * layout.largest_radius) as f32, hash })
        });
        let (probed, air) = (layout.probed as usize, control::air(loaded.scene.wind.as_ref()));
        let buffers = ClothBuffers {
            cloths: gpu.upload("cloths", &layout.cloths)?,
            drives: gpu.upload("cloth vertices", &layout.drives)?,
            points: gpu.upload("cloth vertices", &layout.points)?,
            corners: gpu.upload("corners of cloth triangles", &layout.tables.corners)?,
            knots: gpu.upload("cloth vertices", &layout.tables.knots)?,
            cuts: gpu.upload("corners of cloth triangles", &layout.tables.cuts)?,
            facets: gpu.upload("cloth triangles", &layout.tables.facets)?,
            block_cloths: gpu.upload("blocks of cloth triangles", &layout.block_cloths)?,
            bindings: gpu.upload("tied cloth vertices", &layout.bindings)?,
            carriers: gpu.upload("carriers of cloth", &layout.carriers)?,
            summaries: gpu.upload("blocks of cloth vertices", &layout.summaries())?,
            forces: gpu.buffer("corners of cloth triangles", 3 * BLOCK as usize * layout.block_cloths.len())?,
            probes: gpu.buffer("cloth probes", 2 * probed)?,
            pairs: gpu.buffer("cloth pairs", if crowd.is_some() { Pairs::MOST_PAIRS as usize * probed } else { 0 })?,
            contacts: gpu.buffer("cloth contacts", 0)?.into(),
            air: gpu.upload("winds", &[air])?,
        };
        Ok(Some(Self {
            gpu: gpu.clone(),
            buffers,
            schedule: layout.schedule,
            shared_substeps: layout.shared_substeps,
            has_residents: layout.points.len() > probed,
            pieces: layout.pieces.into(),
            gravity: loaded.scene.gravity,
            air,
            mounts: Mounts::new(gpu, loaded, &tracks, bodies)?.into(),
            tracks,
            crowd: crowd.transpose()?,
            pushes_bodies: Cell::new(false),
        }))
    }

    /// Fits the colliders to the bodies. It must come before recording.
    pub fn make_room(&self, bodies: &Bodies, buffers: &BodyBuffers) -> Result<()> {
        let mut mounts = self.mounts.borrow_mut();
        mounts.make_room(&self.gpu, self.pieces.len(), buffers)?;
        let is_dynamic = |kind: &crate::scene::BodyKind| kind.body.motion == Motion::Dynamic;
        self.pushes_bodies
            .set(bodies.iter().any(|(_, kind, parts)| is_dynamic(kind) && (!parts.is_empty() || kind.has_solid())));
        if mounts.collider_count > 0 || bodies.iter().any(|(_, kind, _)| kind.has_solid()) {
            let needed = Contacts::MOST_CONTACTS as usize * self.buffers.points.len();
            let contacts = self.gpu.with_room("cloth contacts", &self.buffers.contacts.borrow(), needed)?;
            self.buffers.contacts.replace(contacts);
        }
        Ok(())
    }

    /// Whether these new bodies are the first that cloth can push, so that the step must be recorded again.
    pub fn must_learn_to_push(&self, bodies: &[LoadedBody]) -> bool {
        !self.pushes_bodies.get() && bodies.iter().any(is_dynamic)
    }

    /// The number of substeps in a step of a cloth.
    pub fn substeps(&self, cloth: usize) -> u32 {
        self.schedule.rounds * self.schedule.stages * self.pieces[cloth].substeps
    }
}
