//! What cloths of one mesh, material and set of ties have in common.

use std::rc::Rc;

use super::elements::Ringing;
use super::schedule::Limits;
use super::tethers::tethers;
use super::tiles::MOST_MEMBERS;
use super::{Fabric, Loads};
use crate::order;
use crate::scene::{LoadedCloth, Material, Tie};
use crate::shaders::Weave;

/// The solver does not resolve a material whose own weight stretches it by less than this. Tethers do the rest.
const INVISIBLE_STRETCH: f64 = 4e-3;
/// It is always stiff enough to hold a limit to within this, under the cloth's weight.
const LIMIT_TOLERANCE: f64 = 1e-2;
/// And under bodies that would stretch it by up to this. They may never land, so they get no more.
const MOST_LADEN: f64 = 0.09;
const EARTH_GRAVITY: f64 = 9.81;
/// Threads buckle, so they resist compression with this share of their stiffness.
const COMPRESSION: f64 = 0.1;
/// Of the longest edge. The spheres then overlap enough that none fits between others.
const SPHERE_RADIUS: f64 = 0.5;
/// Of most of the cloth's. A few long edges must not slow the search for every pair.
const LARGEST_SPHERE: f64 = 1.1;
/// Others may close on a vertex by this share of its thinnest triangle's width. A sliver's hinges are too soft to keep
/// it from folding under its neighbours, which brings them twice its width nearer.
const GIVE: f64 = 0.5;
/// The most by which the `stiffness` parameter stiffens or softens.
const MOST_FACTOR: f64 = 1e6;

/// How a cloth's substeps are taken. The vertices lie in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Solver {
    /// It collides with cloth, so each substep is a dispatch.
    Crowded,
    /// In several tiles, if it can be cut into them.
    Large,
    /// In one tile.
    Small,
}

pub(crate) struct Pattern {
    pub fabric: Rc<Fabric>,
    pub material: Material,
    /// For each vertex with a tie, in order: the vertex, and whether it is pinned.
    pub tied: Vec<(u32, bool)>,
    /// Its longest edge.
    pub reach: f64,
    /// The squared frequencies that the substeps and stages should bear.
    pub threads: f64,
    pub bending: f64,
    /// The largest sphere that stands for a vertex, or zero if the cloth passes through cloth.
    pub radius: f64,
    /// That of its finer parts.
    pub fine_radius: f64,
    pub weave: Weave,
    /// The mean strain when it hangs by one end, in the wind.
    sag: f64,
    /// The squared frequency of most of its threads, at the material's full stiffness.
    ringing: f64,
    patches: Ringing<3>,
    hinges: Ringing<4>,
}

/// One tie for each welded vertex that has any, in their order. A pin beats a limit.
pub(super) fn welded_ties(loaded: &LoadedCloth, fabric: &Fabric) -> Vec<Tie> {
    let weld = |tie: &Tie| Tie { vertex: fabric.welded[tie.vertex as usize], ..*tie };
    let mut ties: Vec<_> = loaded.ties.iter().rev().map(weld).collect();
    order::sort_by_key(&mut ties, |tie| (tie.vertex, tie.max_distance != Some(0.0)));
    ties.dedup_by_key(|tie| tie.vertex);
    ties
}

/// Cloths with the same key have the same pattern.
pub(super) fn pattern_key(loaded: &LoadedCloth, fabric: &Rc<Fabric>) -> impl Eq + std::hash::Hash + use<> {
    let (cloth, Material { density, stretch, shear, bend, friction }) = (&loaded.cloth, loaded.cloth.material());
    let numbers =
        [density, stretch, shear, bend, friction, cloth.stretch_limit.unwrap_or(-1.0), cloth.compression_limit];
    (Rc::as_ptr(fabric), numbers.map(f64::to_bits), cloth.self_collision, tied(loaded, fabric))
}

impl Pattern {
    /// `factor` multiplies the stiffnesses, and leaves the limits as they are.
    pub(super) fn new(loaded: &LoadedCloth, fabric: Rc<Fabric>, loads: Loads, factor: f64) -> Self {
        let (cloth, given, gravity) = (&loaded.cloth, loaded.cloth.material(), loads.gravity.max(EARTH_GRAVITY));
        let hanging = given.density * gravity * fabric.size / (2.0 * given.stretch);
        let weave = Weave {
            shear: (given.shear / given.stretch) as f32,
            compression: COMPRESSION.max(2.0 * given.shear / given.stretch) as f32,
            stretch_limit: cloth.stretch_limit.unwrap_or((6.0 * hanging).clamp(0.1, 1e3)) as f32,
            compression_limit: cloth.compression_limit as f32,
        };
        let factor = factor.clamp(1.0 / MOST_FACTOR, MOST_FACTOR);
        let [stretch, shear, bend] = [given.stretch, given.shear, given.bend].map(|stiffness| stiffness * factor);
        let material = Material { stretch, shear, bend, ..given };

        let strain_per_pressure = fabric.size / (2.0 * material.stretch);
        let sag = (material.density * gravity + loads.wind) * strain_per_pressure;
        let laden = sag + loads.mass * gravity / fabric.areas.iter().sum::<f64>() * strain_per_pressure;
        let most_laden = MOST_LADEN / factor.min(1.0);
        let resolved = (laden / INVISIBLE_STRETCH).min(1.0).max(sag.max(laden.min(most_laden)) / LIMIT_TOLERANCE);
        let (patches, hinges) = (Ringing::of_patches(&fabric, &material), Ringing::of_hinges(&fabric, &material));
        let (ringing, bending) = (patches.typical(&fabric), hinges.typical(&fabric));

        let edges: Vec<_> = (0..fabric.positions.len()).map(|it| fabric.longest_edge(it)).collect();
        let reach = edges.iter().copied().fold(0.0, f64::max);
        let radii = || {
            let (coarse, fine) = (fabric.typical(|it| edges[it]), -fabric.typical(|it| -edges[it]));
            (SPHERE_RADIUS * reach.min(LARGEST_SPHERE * coarse), SPHERE_RADIUS * fine)
        };
        let (radius, fine_radius) = if cloth.self_collision { radii() } else { (0.0, 0.0) };
        let (tied, threads) = (tied(loaded, &fabric), resolved * ringing);
        Self {
            fabric,
            material,
            tied,
            reach,
            threads,
            bending,
            radius,
            fine_radius,
            weave,
            sag,
            ringing,
            patches,
            hinges,
        }
    }

    pub(super) fn solver(&self) -> Solver {
        match self.fabric.positions.len() {
            _ if self.radius > 0.0 => Solver::Crowded,
            ..=MOST_MEMBERS => Solver::Small,
            _ => Solver::Large,
        }
    }

    pub fn give_at(&self, vertex: usize) -> f64 {
        self.fabric.thinnest(vertex).map_or(0.0, |width| GIVE * width)
    }

    pub fn radius_at(&self, vertex: usize) -> f64 {
        (SPHERE_RADIUS * self.fabric.longest_edge(vertex)).min(self.radius)
    }

    /// The stiffest that each triangle may be, over the material's stiffness.
    pub fn patch_factors(&self, limits: Limits) -> Vec<f64> {
        self.patches.factors(&self.fabric, limits.threads, self.headroom(limits).max(1.0))
    }

    /// The share of its stiffness that the hinge at each corner keeps.
    pub fn hinge_factors(&self, limits: Limits) -> Vec<f64> {
        self.hinges.factors(&self.fabric, limits.bending, 1.0)
    }

    /// Each vertex's nearest pin, and the furthest that it may be from it.
    pub fn tethers(&self, limits: Limits) -> Vec<Option<(u32, f64)>> {
        // Tethers leave a material its own stretch, even in a hard swing, and take only what softening adds.
        let own_stretch = if self.headroom(limits) < 1.0 { (4.0 * self.sag).max(5e-3) } else { f64::INFINITY };
        let slack = 1.0 + own_stretch.min(self.weave.stretch_limit.into());
        let tethers = tethers(&self.fabric, self.tied.iter().filter(|it| it.1).map(|it| it.0));
        tethers.into_iter().map(|tether| tether.map(|(pin, distance)| (pin, distance * slack))).collect()
    }

    fn headroom(&self, limits: Limits) -> f64 {
        limits.threads / self.ringing
    }
}

fn tied(loaded: &LoadedCloth, fabric: &Fabric) -> Vec<(u32, bool)> {
    welded_ties(loaded, fabric).iter().map(|tie| (tie.vertex, tie.max_distance == Some(0.0))).collect()
}
