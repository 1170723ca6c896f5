//! Puts every cloth of a scene into one set of arrays.

use std::rc::Rc;

use glam::{DMat4, DVec3, Vec3};

use super::pattern::{Pattern, Solver, welded_ties};
use super::tables::{Place, Tables};
use super::tracks::Tracks;
use super::{BLOCK, Fabric, Loads, NOTHING, Prepared};
use crate::order;
use crate::scene::{Carrier, LoadedCloth, LoadedScene, Tie, group_bits};
use crate::shaders::{Binding, Cloth, ClothPoint, Roster};

/// A cloth sleeps if no vertex is faster than gravity makes it in this many seconds.
const SLEEP_FALL: f64 = 5e-4;

/// What the host keeps of a cloth.
#[derive(Clone)]
pub(crate) struct Piece {
    pub fabric: Rc<Fabric>,
    /// Where its welded vertices start in the buffers.
    pub first_vertex: u32,
    pub(super) frame: Carrier,
}

impl Piece {
    /// Where each of its mesh's vertices is in the buffers.
    pub(super) fn vertices(&self) -> impl Iterator<Item = usize> + Clone {
        self.fabric.welded.iter().map(|vertex| (self.first_vertex + vertex) as usize)
    }
}

#[derive(Default)]
pub(super) struct Layout {
    pub pieces: Vec<Piece>,
    pub cloths: Vec<Cloth>,
    pub points: Vec<ClothPoint>,
    pub rosters: Vec<Roster>,
    pub block_cloths: Vec<u32>,
    pub bindings: Vec<Binding>,
    pub carriers: Vec<u32>,
    /// Where the vertices of the crowded cloths end, and those of the large ones.
    pub crowded: u32,
    pub large: u32,
}

impl Layout {
    pub fn new(loaded: &LoadedScene, loads: Loads, prepared: &Prepared, tables: &Tables, tracks: &Tracks) -> Self {
        let Prepared { patterns, choices, .. } = prepared;
        let mut layout = Self { cloths: vec![Cloth::default(); choices.len()], ..Self::default() };
        let mut in_order: Vec<_> = (0..choices.len()).collect();
        order::sort_by_key(&mut in_order, |&index| patterns[choices[index]].solver());
        for index in in_order {
            let (cloth, pattern) = (&loaded.cloths[index], &patterns[choices[index]]);
            layout.cloths[index] = layout.describe(cloth, loads, pattern, &tables.places[choices[index]]);
            layout.add_vertices(index, cloth, pattern, &tables.places[choices[index]]);
            layout.add_ties(index, cloth, &pattern.fabric, tracks);
            let end = layout.points.len() as u32;
            match pattern.solver() {
                Solver::Crowded => (layout.crowded, layout.large) = (end, end),
                Solver::Large => layout.large = end,
                Solver::Small => {}
            }
        }
        let piece = |(index, &choice): (usize, &usize)| Piece {
            fabric: patterns[choice].fabric.clone(),
            first_vertex: layout.cloths[index].first_vertex,
            frame: loaded.cloths[index].frame,
        };
        layout.pieces = choices.iter().enumerate().map(piece).collect();
        layout
    }

    fn describe(&self, loaded: &LoadedCloth, loads: Loads, pattern: &Pattern, place: &Place) -> Cloth {
        /// A backstop of so many sizes is as good as a plane. In f32, a larger one would lose its distance.
        const FLAT: f64 = 1e3;
        let (cloth, fabric) = (&loaded.cloth, &pattern.fabric);
        Cloth {
            origin: origin_near(loaded.place(fabric.centre), fabric.size),
            grabbed: NOTHING,
            linear_inertia: cloth.inertia.linear as f32,
            angular_inertia: cloth.inertia.angular as f32,
            damping: cloth.damping as f32,
            drag: cloth.drag as f32,
            lift: cloth.lift as f32,
            weave: pattern.weave,
            first_vertex: self.points.len() as u32,
            vertex_count: fabric.positions.len() as u32,
            first_triangle: self.block_cloths.len() as u32 * BLOCK,
            triangle_count: fabric.triangles.len() as u32,
            first_knot: place.first_knot,
            first_facet: place.first_facet,
            first_binding: self.bindings.len() as u32,
            first_carrier: self.carriers.len() as u32,
            size: fabric.size as f32,
            reach: pattern.reach as f32,
            thickness: cloth.thickness as f32,
            backstop: cloth.backstop.map_or(0.0, |it| it.distance) as f32,
            backstop_radius: cloth.backstop.map_or(0.0, |it| it.radius.unwrap_or(fabric.size).min(FLAT * fabric.size))
                as f32,
            friction: pattern.material.friction as f32,
            sleep_speed: if cloth.sleep { (SLEEP_FALL * loads.gravity) as f32 } else { 0.0 },
            group: 1 << cloth.group,
            partners: group_bits(cloth.collides_with.as_deref()),
            ..Cloth::default()
        }
    }

    fn add_vertices(&mut self, index: usize, loaded: &LoadedCloth, pattern: &Pattern, place: &Place) {
        /// A loose vertex falls as a speck, with this share of an average one's mass.
        const SPECK: f64 = 1e-9;
        let (fabric, cloth, origin) = (&pattern.fabric, index as u32, self.cloths[index].origin.as_dvec3());
        let speck = SPECK * fabric.size * fabric.size / fabric.positions.len() as f64;
        self.points.extend(fabric.positions.iter().zip(&fabric.areas).map(|(position, &area)| ClothPoint {
            position: (loaded.place(*position) - origin).as_vec3(),
            mass: (pattern.material.density * if area > 0.0 { area } else { speck }).max(1e-30) as f32,
            velocity: loaded.cloth.velocity.as_vec3(),
            cloth,
        }));
        let padded = self.points.len().next_multiple_of(BLOCK as usize);
        self.points.resize(padded, ClothPoint { cloth, ..ClothPoint::default() });
        self.rosters.extend(&place.rosters);
        // Padding loads through its spokes before it finds that it has nothing to do.
        self.rosters.resize(padded, Roster { spoke_count: 0, ..place.rosters[0] });
        self.block_cloths.extend(std::iter::repeat_n(cloth, fabric.triangles.len().div_ceil(BLOCK as usize)));
    }

    fn add_ties(&mut self, index: usize, loaded: &LoadedCloth, fabric: &Fabric, tracks: &Tracks) {
        let (cloth, mut used) = (&loaded.cloth, Vec::new());
        for Tie { vertex, carriers, max_distance } in welded_ties(loaded, fabric) {
            let mounts = carriers.map(|(carrier, _)| tracks.mount_of(index, carrier));
            let weights = carriers.map(|(_, weight)| weight);
            // Blended about the vertex, since the weights' rounding would otherwise scale its distance from the origin.
            let about_vertex = DMat4::from_translation(-loaded.place(fabric.at(vertex)));
            let weighted = |k: usize| about_vertex * tracks.start(mounts[k]) * f64::from(weights[k]);
            let unskin = (0..4).map(weighted).sum::<DMat4>().inverse();
            used.extend((0..4).filter(|&k| weights[k] > 0.0).map(|k| mounts[k]));
            self.bindings.push(Binding {
                position: unskin.w_axis.truncate().as_vec3(),
                max_distance: max_distance.unwrap_or(-1.0) as f32,
                normal: unskin.transform_vector3(cloth.rotation * fabric.normal(vertex as usize)).as_vec3(),
                carriers: mounts.into(),
                weights: weights.into(),
                ..Binding::default()
            });
        }
        crate::order::sort_by_value(&mut used, |&mount| mount.into());
        used.dedup();
        self.cloths[index].carrier_count = 1 + used.len() as u32;
        self.carriers.extend([tracks.mount_of(index, loaded.frame)].into_iter().chain(used));
    }
}

/// A point near `centre` that f32 holds exactly, and can move in such steps as the survey takes.
pub(super) fn origin_near(centre: DVec3, size: f64) -> Vec3 {
    let unit = f64::from(f32::from_bits((size as f32 / 2.0).to_bits() & 0x7f80_0000));
    ((centre / unit).round() * unit).as_vec3()
}
