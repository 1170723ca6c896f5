//! Cloth on the device. docs/cloth.md describes the method.

mod control;
mod crowd;
mod elements;
mod fabric;
mod fans;
mod layout;
mod loads;
mod mounts;
mod pattern;
mod plan;
mod prepared;
mod read;
mod round;
mod schedule;
mod snapshot;
mod stage;
mod step;
mod surface;
mod tables;
#[cfg(test)]
mod tests;
mod tethers;
mod tiles;
mod tracks;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{DVec3, Vec4};

use crowd::Crowd;
pub(crate) use elements::{Hinge, Patch};
pub(crate) use fabric::Fabric;
use layout::{Layout, Piece};
use loads::Loads;
use mounts::Mounts;
pub(crate) use pattern::Pattern;
use plan::Plan;
pub(crate) use prepared::Prepared;
pub use read::ClothState;
pub(crate) use step::{Opening, Vertices};
pub(crate) use surface::Surface;
use tables::Tables;
use tracks::Tracks;

use crate::gpu::{Buffer, Gpu, Recording};
use crate::rigid::{Bodies, BodyBuffers};
use crate::scene::{BodyKind, LoadedBody, LoadedScene, Motion};
use crate::shaders::cloth::{Contacts, Substep};
use crate::shaders::{Air, Binding, BlockSummary, Cloth, ClothContact, ClothPoint, Roster};
use crate::shapes::{Geometry, Part};
use crate::{Result, Snapshot};

const BLOCK: u32 = Substep::BLOCK;
const NOTHING: u32 = Substep::NOTHING;

/// A world's cloths, and the figures that carry them.
pub(crate) struct Cloths {
    gpu: Gpu,
    /// In the order of the scene.
    pub pieces: Rc<[Piece]>,
    buffers: ClothBuffers,
    /// Those at the start, for which the plan is made.
    loads: Loads,
    plan: Plan,
    crowd: Crowd,
    /// Where the vertices of the crowded and the large cloths end.
    large: u32,
    gravity: DVec3,
    /// The wind as it was last set.
    air: Air,
    tracks: Tracks,
    mounts: RefCell<Mounts>,
    /// Whether the step as recorded pushes bodies back.
    pushes_bodies: Cell<bool>,
    /// Whether it searches edges and triangles, as it must for a collider of less than `blunt_radius`.
    searches_fans: Cell<bool>,
    blunt_radius: f64,
}

/// `cloth/state.wgsl` describes the items.
struct ClothBuffers {
    cloths: Buffer<Cloth>,
    points: Buffer<ClothPoint>,
    rosters: Buffer<Roster>,
    /// The cloth of each block of triangles.
    block_cloths: Buffer<u32>,
    bindings: Buffer<Binding>,
    carriers: Buffer<u32>,
    summaries: Buffer<BlockSummary>,
    forces: Buffer<Vec4>,
    /// Where each vertex was when the last step began.
    departures: Buffer<Vec4>,
    lanes: RefCell<Buffer<Vec4>>,
    contacts: RefCell<Buffer<ClothContact>>,
    air: Buffer<Air>,
    breakdown: Buffer<u32>,
}

impl ClothBuffers {
    fn new(gpu: &Gpu, layout: &Layout, air: Air) -> Result<Self> {
        let (points, lanes) =
            (&layout.points, if layout.large > 0 { Substep::LEASH_IMPULSE } else { Substep::SCRATCH });
        let departures: Vec<_> = points.iter().map(|point| point.position.extend(0.0)).collect();
        Ok(Self {
            cloths: gpu.upload("cloths", &layout.cloths)?,
            points: gpu.upload("cloth vertices", points)?,
            rosters: gpu.upload("cloth vertices", &layout.rosters)?,
            block_cloths: gpu.upload("blocks of cloth triangles", &layout.block_cloths)?,
            bindings: gpu.upload("tied cloth vertices", &layout.bindings)?,
            carriers: gpu.upload("carriers of cloth", &layout.carriers)?,
            summaries: gpu.buffer("blocks of cloth vertices", points.len() / BLOCK as usize)?,
            forces: gpu.buffer("corners of cloth triangles", 3 * BLOCK as usize * layout.block_cloths.len())?,
            departures: gpu.upload("cloth vertices", &departures)?,
            lanes: gpu.buffer("vectors of cloth vertices", lanes as usize * points.len())?.into(),
            contacts: gpu.buffer("cloth contacts", 0)?.into(),
            air: gpu.upload("winds", &[air])?,
            breakdown: gpu.buffer("words", 2)?,
        })
    }
}

fn is_dynamic(kind: &BodyKind) -> bool {
    kind.body.motion == Motion::Dynamic
}

impl Cloths {
    /// Gives `None` for a scene with no cloth and no figure.
    pub fn new(gpu: &Gpu, loaded: &LoadedScene, bodies: &mut Bodies, saved: Option<&Snapshot>) -> Result<Option<Self>> {
        if loaded.cloths.is_empty() && loaded.figures.is_empty() {
            return Ok(None);
        }
        let loads = saved.map_or(Ok(Loads::of(loaded)), snapshot::saved_loads)?;
        let prepared = Prepared::new(loaded, loads, &[])?;
        let (tables, tracks) = (Tables::new(&prepared), Tracks::new(gpu, loaded)?);
        let layout = Layout::new(loaded, loads, &prepared, &tables, &tracks);
        let followed = layout.carriers.iter().filter_map(|&mount| (mount as usize).checked_sub(tracks.list.len()));
        followed.for_each(|slot| bodies.reserve_slot(slot));
        let first_poses = || Ok(tracks.first_poses(bodies.frame.origin_at(0.0).as_vec3()));
        let poses = saved.map_or_else(first_poses, snapshot::saved_poses)?;
        let air = control::air(loaded.scene.wind.as_ref());
        // A shape can sink between vertices by about reach² / 8 over its radius.
        let blunt_radius = |it: &Cloth| f64::from(it.reach * it.reach / (8.0 * it.thickness) - it.thickness);
        let mut cloths = Self {
            gpu: gpu.clone(),
            pieces: layout.pieces.clone().into(),
            buffers: ClothBuffers::new(gpu, &layout, air)?,
            loads,
            plan: Plan::new(gpu, &prepared, &tables)?,
            crowd: Crowd::new(gpu, &prepared.patterns, layout.crowded)?,
            large: layout.large,
            gravity: loaded.scene.gravity,
            air,
            mounts: Mounts::new(gpu, loaded, &tracks, &poses, bodies)?.into(),
            tracks,
            pushes_bodies: Cell::new(false),
            searches_fans: Cell::new(loaded.figures.iter().any(|figure| !figure.worn.is_empty())),
            blunt_radius: layout.cloths.iter().map(blunt_radius).fold(0.0, f64::max),
        };
        saved.map_or(Ok(()), |saved| cloths.restore(saved, layout))?;
        let mut recording = Recording::default();
        cloths.record_summaries(&mut recording, &bodies.buffers()?, false);
        gpu.run_once(recording).map(|()| Some(cloths))
    }

    /// Fits the colliders to the bodies. It must come before recording.
    pub fn make_room(&self, bodies: &Bodies, buffers: &BodyBuffers) -> Result<()> {
        let mut mounts = self.mounts.borrow_mut();
        mounts.make_room(bodies, self.pieces.len(), buffers)?;
        self.pushes_bodies.set(bodies.iter().any(|(_, kind, _)| is_dynamic(kind)));
        self.searches_fans.update(|searches| searches || bodies.iter().any(|(_, kind, _)| self.is_sharp(kind)));
        let ClothBuffers { points, contacts, lanes, .. } = &self.buffers;
        if mounts.collider_count > 0 || bodies.iter().any(|(_, kind, _)| kind.has_solid()) {
            let longer = bodies.with_room(
                "cloth contacts",
                &contacts.borrow(),
                Contacts::MOST_CONTACTS as usize * points.len(),
            )?;
            contacts.replace(longer);
        }
        if self.pushes_bodies.get() {
            let needed = (Substep::CONTACT_IMPULSE + Contacts::MOST_CONTACTS) as usize * points.len();
            let longer = bodies.with_room("vectors of cloth vertices", &lanes.borrow(), needed)?;
            lanes.replace(longer);
        }
        Ok(())
    }

    /// Whether these new bodies ask for more than the step does, so that it must be recorded again.
    pub fn is_unready_for(&self, bodies: &[LoadedBody]) -> bool {
        let (pushes, searches) = (self.pushes_bodies.get(), self.searches_fans.get());
        bodies.iter().any(|body| (!pushes && is_dynamic(&body.kind)) || (!searches && self.is_sharp(&body.kind)))
    }

    fn is_sharp(&self, kind: &BodyKind) -> bool {
        let radius = |part: &Part| match part.geometry {
            Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => radius,
            Geometry::Plane => f64::INFINITY,
            _ => 0.0,
        };
        kind.parts.iter().any(|part| radius(part) < self.blunt_radius)
    }

    /// The number of substeps in a step of a cloth.
    pub fn substeps(&self, cloth: usize) -> u32 {
        self.plan.schedule.rounds * self.plan.schedule.stages * self.plan.substeps[cloth]
    }

    /// With the padding.
    fn vertex_count(&self) -> usize {
        self.buffers.points.len()
    }
}
