//! What cloths of one mesh, material and set of ties have in common, and its layout on the device.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DVec2, Vec2};

use super::elements::{Patch, Ringing};
use super::schedule::Limits;
use super::tethers::tethers;
use super::{BLOCK, Fabric, NOTHING};
use crate::scene::{LoadedCloth, Material, Tie};
use crate::shaders::cloth::Resident;
use crate::shaders::{Corner, Cut, Drive, Facet, Knot, Weave};

/// The solver does not resolve a material whose own weight stretches it by less than this. Tethers do the rest.
const INVISIBLE_STRETCH: f64 = 1e-3;
/// It is always stiff enough to hold a limit to within this, under the cloth's weight.
const LIMIT_TOLERANCE: f64 = 1e-2;
const EARTH_GRAVITY: f64 = 9.81;
/// Threads buckle, so they resist compression with this share of their stiffness.
const COMPRESSION: f64 = 0.1;
/// Of the longest edge. The spheres then overlap enough that none fits between others.
const SPHERE_RADIUS: f64 = 0.45;

pub(super) struct Pattern {
    pub fabric: Rc<Fabric>,
    pub material: Material,
    /// For each vertex with a tie, in order: the vertex, and whether it is pinned.
    tied: Vec<(u32, bool)>,
    /// Its longest edge.
    pub reach: f64,
    /// The squared frequencies that the substeps and stages should bear.
    pub threads: f64,
    pub bending: f64,
    /// The largest sphere that stands for a vertex, or zero if the cloth passes through cloth.
    pub radius: f64,
    pub weave: Weave,
    /// The mean strain when it hangs by one end.
    sag: f64,
    patches: Ringing<3>,
    hinges: Ringing<4>,
}

/// All patterns, as the device holds them.
#[derive(Default)]
pub(super) struct Tables {
    pub knots: Vec<Knot>,
    pub corners: Vec<Corner>,
    pub cuts: Vec<Cut>,
    pub facets: Vec<Facet>,
    known_cuts: HashMap<[u32; 6], u32>,
}

/// Where one pattern is in the tables.
pub(super) struct Placed {
    pub first_knot: u32,
    pub first_facet: u32,
    /// Each vertex's, before anything acts on it.
    pub drives: Vec<Drive>,
}

/// One tie for each welded vertex that has any, in their order. A pin beats a limit.
pub(super) fn welded_ties(loaded: &LoadedCloth, fabric: &Fabric) -> Vec<Tie> {
    let weld = |tie: &Tie| Tie { vertex: fabric.welded[tie.vertex as usize], ..*tie };
    let mut ties: Vec<_> = loaded.ties.iter().rev().map(weld).collect();
    ties.sort_by_key(|tie| (tie.vertex, tie.max_distance != Some(0.0)));
    ties.dedup_by_key(|tie| tie.vertex);
    ties
}

impl Pattern {
    /// `load` is the mass of the bodies that may land on it.
    pub fn new(loaded: &LoadedCloth, fabric: Rc<Fabric>, gravity: f64, load: f64) -> Self {
        let (cloth, material) = (&loaded.cloth, loaded.cloth.fabric());
        let (patches, hinges) = (Ringing::of_patches(&fabric, &material), Ringing::of_hinges(&fabric, &material));
        let sag = material.density * gravity.max(EARTH_GRAVITY) * fabric.size / (2.0 * material.stretch);
        let laden = sag * (1.0 + load / (material.density * fabric.areas.iter().sum::<f64>()));
        let resolved = (laden / INVISIBLE_STRETCH).min(1.0).max(sag / LIMIT_TOLERANCE);
        let radius =
            if cloth.self_collision { SPHERE_RADIUS * fabric.typical(|it| fabric.longest_edge(it)) } else { 0.0 };
        let weave = Weave {
            shear: (material.shear / material.stretch) as f32,
            compression: COMPRESSION.max(2.0 * material.shear / material.stretch) as f32,
            stretch_limit: cloth.stretch_limit.unwrap_or((6.0 * sag).clamp(0.1, 1e3)) as f32,
            compression_limit: cloth.compression_limit as f32,
        };
        let (threads, bending) = (resolved * patches.typical(&fabric), hinges.typical(&fabric));
        let reach = (0..fabric.positions.len()).map(|it| fabric.longest_edge(it)).fold(0.0, f64::max);
        Self {
            tied: tied(loaded, &fabric),
            fabric,
            material,
            reach,
            threads,
            bending,
            radius,
            weave,
            sag,
            patches,
            hinges,
        }
    }

    /// Whether `loaded` has this pattern, which was made for `model`.
    pub fn suits(&self, model: &LoadedCloth, loaded: &LoadedCloth) -> bool {
        let key = |it: &LoadedCloth| {
            let cloth = &it.cloth;
            (
                std::sync::Arc::as_ptr(&it.mesh),
                cloth.fabric(),
                cloth.self_collision,
                cloth.stretch_limit,
                cloth.compression_limit,
            )
        };
        key(model) == key(loaded) && self.tied == tied(loaded, &self.fabric)
    }

    /// Whether one workgroup can run a whole stage of it.
    pub fn is_resident(&self) -> bool {
        self.radius == 0.0 && self.fabric.positions.len() <= Resident::MOST_VERTICES as usize
    }

    pub fn place(&self, limits: Limits, tables: &mut Tables) -> Placed {
        let (first_knot, first_facet) = (tables.knots.len() as u32, tables.facets.len() as u32);
        let headroom = limits.threads / self.patches.typical(&self.fabric);
        self.add_knots(headroom < 1.0, tables);
        self.add_facets(limits.bending, tables);
        let factors = self.patches.factors(&self.fabric, limits.threads, headroom.max(1.0));
        Placed { first_knot, first_facet, drives: self.add_corners(&factors, tables) }
    }

    fn add_knots(&self, is_softened: bool, tables: &mut Tables) {
        let (fabric, first) = (&*self.fabric, tables.knots.len());
        // Tethers leave a material its own stretch, even in a hard swing, and take only what softening adds.
        let own_stretch = if is_softened { (10.0 * self.sag).max(5e-3) } else { f64::INFINITY };
        let slack = 1.0 + own_stretch.min(self.weave.stretch_limit.into());
        let tethers = tethers(fabric, self.tied.iter().filter(|it| it.1).map(|it| it.0));
        tables.knots.extend(tethers.into_iter().enumerate().map(|(vertex, tether)| Knot {
            rest: (fabric.positions[vertex] - fabric.centre).as_vec3(),
            radius: (SPHERE_RADIUS * fabric.longest_edge(vertex)).min(self.radius) as f32,
            anchor: tether.map_or(NOTHING, |it| it.0),
            tether: tether.map_or(0.0, |it| it.1 * slack) as f32,
            binding: NOTHING,
            is_loose: u32::from(fabric.areas[vertex] == 0.0),
        }));
        (0..).zip(&self.tied).for_each(|(index, (vertex, _))| tables.knots[first + *vertex as usize].binding = index);
    }

    fn add_facets(&self, limit: f64, tables: &mut Tables) {
        let (fabric, factors) = (&*self.fabric, self.hinges.factors(&self.fabric, limit, 1.0));
        for (triangle, &vertices) in fabric.triangles.iter().enumerate() {
            let areas = fabric.shares(triangle).map(|area| area as f32);
            let mut facet = Facet { vertices, across: vertices, areas, ..Facet::default() };
            for (k, hinge) in (0..3).filter_map(|k| Some((k, fabric.hinge(triangle, k)?))) {
                facet.across[k] = hinge.vertices[3];
                facet.stiffness[k] = (self.material.bend * hinge.stiffness * factors[3 * triangle + k]) as f32;
                facet.angles[k] = hinge.angle as f32;
            }
            tables.facets.push(facet);
        }
    }

    fn add_corners(&self, factors: &[f64], tables: &mut Tables) -> Vec<Drive> {
        let (fabric, block) = (&*self.fabric, BLOCK as usize);
        let patches: Vec<_> = (0..fabric.triangles.len()).map(|triangle| fabric.patch(triangle)).collect();
        let idle = Corner { cut: tables.number(Cut::default()), ..Corner::default() };
        let mut drives = Vec::new();
        for start in (0..fabric.positions.len()).step_by(block) {
            let vertices = start..fabric.positions.len().min(start + block);
            let rows = vertices.clone().map(|vertex| fabric.fan(vertex).len()).max().unwrap_or(0);
            let first = tables.corners.len();
            tables.corners.resize(first + rows.next_multiple_of(Resident::CORNER_BATCH as usize) * block, idle);
            for vertex in vertices {
                let (fan, first_corner) = (fabric.fan(vertex), first + vertex - start);
                for (row, (slot, next, last)) in fan.clone().enumerate() {
                    let cut = tables.number(self.cut(&patches[slot / 3], slot % 3, factors[slot / 3]));
                    tables.corners[first_corner + row * block] = Corner { next, last, cut, slot: slot as u32 };
                }
                let mismatch = fan.clone().fold(0, |bits, (_, next, last)| bits ^ next ^ last);
                let balance = fan.clone().fold(0u32, |sum, (_, next, last)| sum.wrapping_add(next).wrapping_sub(last));
                drives.push(Drive {
                    first_corner: first_corner as u32,
                    corner_count: fan.len() as u32,
                    is_on_rim: u32::from(mismatch | balance != 0),
                    ..Drive::default()
                });
            }
        }
        drives
    }

    fn cut(&self, patch: &Patch, k: usize, factor: f64) -> Cut {
        // Without its rounding errors, a grid has only a few different cuts.
        let tidy = |it: DVec2| Vec2::select(it.abs().cmplt(DVec2::splat(1e-9 * it.length())), Vec2::ZERO, it.as_vec2());
        let stiffness = patch.area * self.material.stretch;
        Cut {
            next: tidy(patch.gradients[(k + 1) % 3]),
            last: tidy(patch.gradients[(k + 2) % 3]),
            stiffness: stiffness as f32,
            stiffest: (stiffness * factor) as f32,
        }
    }
}

fn tied(loaded: &LoadedCloth, fabric: &Fabric) -> Vec<(u32, bool)> {
    welded_ties(loaded, fabric).iter().map(|tie| (tie.vertex, tie.max_distance == Some(0.0))).collect()
}

impl Tables {
    fn number(&mut self, cut: Cut) -> u32 {
        *self.known_cuts.entry(bytemuck::cast(cut)).or_insert_with(|| {
            self.cuts.push(cut);
            self.cuts.len() as u32 - 1
        })
    }
}
