//! Patterns as the device holds them.

use std::collections::HashMap;

use glam::{DVec2, Vec2};

use super::schedule::Limits;
use super::{BLOCK, NOTHING, Patch, Pattern};
use crate::shaders::cloth::Resident;
use crate::shaders::{Corner, Cut, Facet, Knot, Roster};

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
    pub rosters: Vec<Roster>,
}

impl Pattern {
    pub(super) fn place(&self, limits: Limits, tables: &mut Tables) -> Placed {
        let (first_knot, first_facet) = (tables.knots.len() as u32, tables.facets.len() as u32);
        self.add_knots(self.tethers(limits), tables);
        self.add_facets(&self.hinge_factors(limits), tables);
        Placed { first_knot, first_facet, rosters: self.add_corners(&self.patch_factors(limits), tables) }
    }

    fn add_knots(&self, tethers: Vec<Option<(u32, f64)>>, tables: &mut Tables) {
        let (fabric, first) = (&*self.fabric, tables.knots.len());
        tables.knots.extend(tethers.into_iter().enumerate().map(|(vertex, tether)| Knot {
            rest: (fabric.positions[vertex] - fabric.centre).as_vec3(),
            radius: self.radius_at(vertex) as f32,
            anchor: tether.map_or(NOTHING, |it| it.0),
            tether: tether.map_or(0.0, |it| it.1) as f32,
            binding: NOTHING,
            is_loose: u32::from(fabric.areas[vertex] == 0.0),
        }));
        (0..).zip(&self.tied).for_each(|(index, (vertex, _))| tables.knots[first + *vertex as usize].binding = index);
    }

    fn add_facets(&self, factors: &[f64], tables: &mut Tables) {
        let fabric = &*self.fabric;
        for (triangle, &vertices) in fabric.triangles.iter().enumerate() {
            let (areas, vertices) = (fabric.shares(triangle).map(|area| area as f32), vertices.into());
            let area = areas.iter().sum();
            let (second_share, third_share) = (areas[1] / area, areas[2] / area);
            let mut facet = Facet { vertices, across: vertices, area, second_share, third_share, ..Facet::default() };
            for (k, hinge) in (0..3).filter_map(|k| Some((k, fabric.hinge(triangle, k)?))) {
                facet.across[k] = hinge.vertices[3];
                facet.stiffness[k] = (self.material.bend * hinge.stiffness * factors[3 * triangle + k]) as f32;
                facet.angles[k] = hinge.angle as f32;
            }
            tables.facets.push(facet);
        }
    }

    fn add_corners(&self, factors: &[f64], tables: &mut Tables) -> Vec<Roster> {
        let (fabric, block) = (&*self.fabric, BLOCK as usize);
        let patches: Vec<_> = (0..fabric.triangles.len()).map(|triangle| fabric.patch(triangle)).collect();
        let idle = Corner { cut: tables.number(Cut::default()), ..Corner::default() };
        let mut rosters = Vec::new();
        for start in (0..fabric.positions.len()).step_by(block) {
            let vertices = start..fabric.positions.len().min(start + block);
            let rows = vertices.clone().map(|vertex| fabric.fan(vertex).len()).max().unwrap_or(0);
            let first = tables.corners.len();
            tables.corners.resize(first + rows.max(Resident::USUAL_CORNERS as usize) * block, idle);
            for vertex in vertices {
                let (fan, first_corner) = (fabric.fan(vertex), first + vertex - start);
                for (row, (slot, next, last)) in fan.clone().enumerate() {
                    let cut = tables.number(self.cut(&patches[slot / 3], slot % 3, factors[slot / 3]));
                    tables.corners[first_corner + row * block] = Corner { next, last, cut, slot: slot as u32 };
                }
                let mismatch = fan.clone().fold(0, |bits, (_, next, last)| bits ^ next ^ last);
                let balance = fan.clone().fold(0u32, |sum, (_, next, last)| sum.wrapping_add(next).wrapping_sub(last));
                rosters.push(Roster {
                    first_corner: first_corner as u32,
                    corner_count: fan.len() as u32,
                    is_on_rim: u32::from(mismatch | balance != 0),
                    ..Roster::default()
                });
            }
        }
        rosters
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

impl Tables {
    fn number(&mut self, cut: Cut) -> u32 {
        *self.known_cuts.entry(bytemuck::cast(cut)).or_insert_with(|| {
            self.cuts.push(cut);
            self.cuts.len() as u32 - 1
        })
    }
}
