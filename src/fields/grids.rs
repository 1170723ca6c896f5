//! The grids that bodies carry, on the device, and the forces between them.

use glam::DVec3;

use super::layout::{Layout, carriers};
use super::particles::Couplings;
use crate::Result;
use crate::broad_phase::BroadPhase;
use crate::frame::Frame;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::rigid::{Bodies, BodyBuffers, BodyHandle};
use crate::scene::{Motion, Scene};
use crate::shaders::fields::{CloseBodies, Collect, CollideParticles, Pairs, Place};
use crate::shaders::{AmountPart, GridMount, Space};

/// Up to this many potentials and solids are quicker to try one by one than to look up.
const FEW_MOUNTS: usize = 16;
/// Work is divided as if each point lay in this many grids. Twenty times as many would near the system's watchdog.
const DEEPEST_OVERLAP: usize = 64;
const MOST_STRIPES: usize = 32;

/// What grids exert on one body, in the scene's units of energy and length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FieldForce {
    /// In the world's frame.
    pub force: DVec3,
    /// About the centre of mass.
    pub torque: DVec3,
}

/// The force on each body that carries a grid, with its slot and in their order, and the energy of them all as mass × speed².
pub(crate) type Measured = (Vec<(u32, FieldForce)>, f64);

pub(crate) struct Grids {
    /// The bodies that carry a grid.
    pub carriers: Vec<BodyHandle>,
    pub has_dynamic_carrier: bool,
    pub has_solid: bool,
    pub has_dynamic_solid: bool,
    pub has_cubic: bool,
    /// That of the bodies.
    pub frame: Frame,
    /// The kernels' unit of energy, as mass × speed². Their amounts and potentials are at most 1.
    pub energy: f64,
    /// The kernels' unit of amount.
    pub amount: f64,
    /// The scene's unit of energy, as mass × speed².
    scene_energy: f64,
    least_extent: f32,
    /// The number of nodes in all the parts.
    nodes: u64,
    operations_at_once: u64,
    mounts: Buffer<GridMount>,
    pub placed: Buffer<GridMount>,
    pub values: Buffer<f32>,
    pub parts: Buffer<AmountPart>,
    pub points: Buffer<glam::Vec4>,
    pub space: Buffer<Space>,
    pub broad_phase: BroadPhase,
    pub limbs: Buffer<i32>,
    pub totals: Buffer<[f32; Collect::COMPONENTS as usize]>,
}

impl Grids {
    pub(super) fn new(gpu: &Gpu, scene: &Scene, bodies: &Bodies, couplings: &Couplings) -> Result<Self> {
        let (layout, frame) = (Layout::of(bodies, couplings), bodies.frame);
        let strongest_amount = layout.amounts.iter().map(|entry| entry.2.abs()).fold(couplings.peak, f64::max);
        let amount = if strongest_amount > 0.0 { strongest_amount } else { 1.0 };
        let (potential, energy) = match layout.strongest_potential {
            0.0 => (1.0, frame.mass * frame.speed * frame.speed),
            strongest => (strongest, strongest * amount * scene.units.energy()),
        };
        let scaled = |&(mount, scale): &(GridMount, f64)| {
            let unit = if mount.key == CollideParticles::SOLID { frame.length } else { potential };
            GridMount { scale: (scale / unit) as f32, ..mount }
        };
        let (mounts, parts): (Vec<_>, _) = (layout.mounts.iter().map(scaled).collect(), layout.parts(amount));

        let handles: Vec<_> = carriers(bodies).map(|(handle, _)| handle).collect();
        let stripes = (couplings.count as usize / 1024 / handles.len().max(1)).clamp(1, MOST_STRIPES);
        let sides = scene.periodic_box.map_or(DVec3::ZERO, |sides| DVec3::from(sides) / frame.length).as_vec3();
        let inverse_sides = if scene.periodic_box.is_some() { sides.recip() } else { sides };
        let space = Space { sides, mounts: mounts.len() as u32, inverse_sides, stripes: stripes as u32 };
        let has_dynamic_solid =
            mounts.iter().any(|it| it.key == CollideParticles::SOLID && it.flags & Pairs::PUSHED != 0);
        // `fields/collide_particles.wgsl` then needs a second set.
        let sets = 1 + usize::from(has_dynamic_solid);
        let words = sets * handles.len() * stripes * (Collect::COMPONENTS * Collect::LIMBS) as usize;
        Ok(Self {
            has_dynamic_carrier: carriers(bodies).any(|(_, kind)| kind.body.motion == Motion::Dynamic),
            has_solid: mounts.iter().any(|mount| mount.key == CollideParticles::SOLID),
            has_dynamic_solid,
            has_cubic: mounts.iter().any(|mount| mount.flags & Pairs::CUBIC != 0),
            frame,
            energy,
            amount,
            scene_energy: scene.units.energy(),
            least_extent: parts.iter().map(|part| part.bounds.w).fold(0.0, f32::max),
            nodes: parts.iter().map(|part| u64::from(part.bricks * Pairs::BRICK)).sum(),
            operations_at_once: gpu.info().operations_at_once,
            mounts: gpu.upload("grids", &mounts)?,
            placed: gpu.buffer("grids", mounts.len())?,
            values: gpu.upload("nodes of potentials", &layout.potentials.values)?,
            parts: gpu.upload("parts of densities", &parts)?,
            points: gpu.upload("nodes of densities", &layout.clouds.points)?,
            space: gpu.upload("periodic boxes", &[space])?,
            broad_phase: BroadPhase::new(gpu, mounts.len())?,
            limbs: gpu.buffer("sums of forces", words)?,
            totals: gpu.buffer("sums of forces", handles.len())?,
            carriers: handles,
        })
    }

    /// Whether these bodies carry just the grids that are here.
    pub(super) fn is_for(&self, bodies: &Bodies) -> bool {
        carriers(bodies).map(|(handle, _)| handle).eq(self.carriers.iter().copied())
    }

    pub fn is_listed(&self) -> bool {
        self.mounts.len() > FEW_MOUNTS
    }

    /// The cost of taking so many points through the grids that hold them.
    pub(super) fn operations(&self, points: u64) -> u64 {
        points * self.mounts.len().min(DEEPEST_OVERLAP) as u64 * if self.has_cubic { 400 } else { 60 }
    }

    /// The kernels' unit of force, as mass × acceleration.
    pub(super) fn force(&self) -> f64 {
        self.energy / self.frame.length
    }

    /// Moves the potentials and solids to their bodies, and lists them.
    pub fn place(&self, recording: &mut Recording, BodyBuffers { poses, velocities, .. }: &BodyBuffers) {
        let Self { least_extent, ref mounts, ref placed, ref space, ref broad_phase, .. } = *self;
        let boxes = &broad_phase.boxes;
        recording
            .dispatch(Place { least_extent, mounts, poses, velocities, placed, boxes, space }, mounts.len() as u32);
        if self.is_listed() {
            broad_phase.build(recording, mounts.len() as u32);
        }
    }

    /// Adds the forces between grids to the sums of the dynamic bodies, or of all.
    pub(super) fn pair(&self, recording: &mut Recording, bodies: &BodyBuffers, for_all: bool) {
        let Self { parts, points, placed, values, space, limbs, broad_phase: BroadPhase { boxes, cells }, .. } = self;
        let pairs = Pairs {
            first: 0,
            end: 0,
            flags: u32::from(for_all) * Pairs::PUSHED,
            poses: &bodies.poses,
            progress: &bodies.progress,
            listed: self.is_listed(),
            has_cubic: self.has_cubic,
            parts,
            points,
            placed,
            values,
            space,
            limbs,
            boxes,
            cells,
        };
        let count = parts.len() as u64;
        let dispatches = self.operations(self.nodes).div_ceil(self.operations_at_once).clamp(1, count.max(1));
        for dispatch in 0..dispatches {
            let [first, end] = [dispatch, dispatch + 1].map(|dispatch| (count * dispatch / dispatches) as u32);
            recording.dispatch_workgroups(Pairs { first, end, ..pairs }, end - first);
            recording.account(self.operations(self.nodes) / dispatches);
        }
    }

    /// Moves the sums to the totals.
    pub(super) fn collect(&self, recording: &mut Recording) {
        let (Self { space, limbs, totals, .. }, count) = (self, self.carriers.len() as u32);
        recording.dispatch(Collect { count, totals, limbs, space }, count * Collect::COMPONENTS);
    }

    /// The totals, in the user's units.
    pub(super) fn read(&self, gpu: &Gpu) -> impl Future<Output = Result<Measured>> + use<> {
        let slots: Vec<u32> = self.carriers.iter().map(|handle| handle.index).collect();
        let (totals, energy, length) = (gpu.read(&self.totals), self.energy, self.frame.length);
        let torque = energy / self.scene_energy;
        async move {
            let totals: Vec<_> = totals.await?.iter().map(|total| total.map(f64::from)).collect();
            let forces = totals.iter().map(|total| FieldForce {
                force: DVec3::from_slice(&total[CloseBodies::FORCE as usize..]) * torque / length,
                torque: DVec3::from_slice(&total[CloseBodies::TORQUE as usize..]) * torque,
            });
            let total: f64 = totals.iter().map(|total| total[Pairs::ENERGY as usize]).sum();
            Ok((slots.into_iter().zip(forces).collect(), total * energy))
        }
    }
}
