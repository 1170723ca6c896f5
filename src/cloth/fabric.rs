//! A mesh made fit to simulate: seams welded, and useless triangles dropped.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use glam::{DVec3, I64Vec3};

use super::fans::Fans;
use crate::formats::mesh::Mesh;
use crate::order;
use crate::shapes::bounds;

/// Vertices are one if they are closer than about this share of the mesh's size.
const WELD: f64 = 1e-6;
/// A triangle is a line if it is thinner than this share of its length.
const THINNEST: f64 = 1e-4;

pub(crate) struct Fabric {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The vertex that each of the mesh's has become.
    pub welded: Vec<u32>,
    /// The part of the area that each vertex stands for. It is zero for a loose one.
    pub areas: Vec<f64>,
    /// For each edge of each triangle, the far vertex of the triangle beyond it. Edge k lies opposite vertex k.
    pub across: Vec<[Option<u32>; 3]>,
    /// The centre and the diagonal of the triangles' bounds.
    pub centre: DVec3,
    pub size: f64,
    pub fans: Fans,
}

impl Fabric {
    pub fn new(mesh: &Mesh) -> Self {
        let (low, high) = bounds(mesh.triangles.as_flattened().iter().map(|&vertex| mesh.positions[vertex as usize]));
        let size = low.distance(high);
        let (positions, welded) = weld(&mesh.positions, low, WELD * size);

        let mut seen = HashSet::new();
        let is_useful = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            let [i, j, k] = *triangle;
            let sorted = [i.min(j).min(k), k.clamp(i.min(j), i.max(j)), i.max(j).max(k)];
            (b - a).cross(c - a).length() > THINNEST * longest_side([a, b, c]).powi(2) && seen.insert(sorted)
        };
        let triangles: Vec<_> =
            mesh.triangles.iter().map(|it| it.map(|at| welded[at as usize])).filter(is_useful).collect();

        let fans = Fans::new(&triangles, positions.len());
        let (areas, across, centre) = (vec![0.0; positions.len()], hinges(&triangles), low.midpoint(high));
        let mut fabric = Self { positions, triangles, welded, areas, across, centre, size, fans };
        for triangle in 0..fabric.triangles.len() {
            for (vertex, area) in fabric.triangles[triangle].into_iter().zip(fabric.shares(triangle)) {
                fabric.areas[vertex as usize] += area;
            }
        }
        fabric
    }

    pub fn at(&self, vertex: u32) -> DVec3 {
        self.positions[vertex as usize]
    }

    pub fn points(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|vertex| self.at(vertex))
    }

    /// The mixed Voronoi areas of Meyer et al., which load a grid evenly however its diagonals run.
    pub fn shares(&self, triangle: usize) -> [f64; 3] {
        let points = self.points(triangle);
        let edges = [0, 1, 2].map(|k| points[(k + 2) % 3] - points[(k + 1) % 3]);
        let twice = edges[0].cross(edges[1]).length();
        let cotangents = [0, 1, 2].map(|k| -edges[(k + 1) % 3].dot(edges[(k + 2) % 3]) / twice);
        if cotangents.iter().any(|cotangent| *cotangent < 0.0) {
            return cotangents.map(|cotangent| twice / if cotangent < 0.0 { 4.0 } else { 8.0 });
        }
        let weight = |k: usize| edges[k % 3].length_squared() * cotangents[k % 3] / 8.0;
        [0, 1, 2].map(|k| weight(k + 1) + weight(k + 2))
    }

    pub fn normal(&self, vertex: usize) -> DVec3 {
        let own = self.positions[vertex];
        let sum: DVec3 =
            self.fans.corners(vertex).iter().map(|it| (self.at(it.next) - own).cross(self.at(it.last) - own)).sum();
        sum.normalize_or_zero()
    }

    pub fn longest_edge(&self, vertex: usize) -> f64 {
        self.fans.spokes(vertex).map(|spoke| self.at(spoke.end).distance(self.positions[vertex])).fold(0.0, f64::max)
    }

    /// The least width of a vertex's triangles, if it has any.
    pub fn thinnest(&self, vertex: usize) -> Option<f64> {
        let width = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length() / longest_side([a, b, c]);
        self.fans.corners(vertex).iter().map(|corner| width(self.points(corner.index as usize / 3))).reduce(f64::min)
    }

    /// The value below which most of the area lies. A few bad triangles do not move it.
    pub fn typical(&self, value: impl Fn(usize) -> f64) -> f64 {
        const MOST: f64 = 0.9;
        let used = (0..self.areas.len()).filter(|&vertex| self.areas[vertex] > 0.0);
        let mut values: Vec<_> = used.map(|vertex| (value(vertex), self.areas[vertex])).collect();
        order::sort_by_value(&mut values, |value| value.0);
        let mut left = MOST * self.areas.iter().sum::<f64>();
        let is_enough = |(_, area): &&(f64, f64)| {
            left -= area;
            left <= 0.0
        };
        values.iter().find(is_enough).map_or(0.0, |it| it.0)
    }
}

fn longest_side([a, b, c]: [DVec3; 3]) -> f64 {
    a.distance(b).max(b.distance(c)).max(c.distance(a))
}

/// Pairs the triangles along each edge. Where an odd number meet, the last swings freely.
fn hinges(triangles: &[[u32; 3]]) -> Vec<[Option<u32>; 3]> {
    let (mut across, mut waiting) = (vec![[None; 3]; triangles.len()], HashMap::new());
    for (index, triangle) in triangles.iter().enumerate() {
        for k in 0..3 {
            let (a, b) = (triangle[(k + 1) % 3], triangle[(k + 2) % 3]);
            if let Some((other, j)) = waiting.insert((a.min(b), a.max(b)), (index, k)) {
                (across[index][k], across[other][j]) = (Some(triangles[other][j]), Some(triangle[k]));
                waiting.remove(&(a.min(b), a.max(b)));
            }
        }
    }
    across
}

/// The distinct points, and which of them stands for each of `points`.
fn weld(points: &[DVec3], corner: DVec3, tolerance: f64) -> (Vec<DVec3>, Vec<u32>) {
    // Cells are far wider than the tolerance, so that most points look in only one.
    let cell_of = |point: DVec3| ((point - corner) / (16.0 * tolerance) + 0.5).floor().as_i64vec3();
    let (mut distinct, mut welded) = (Vec::<DVec3>::new(), Vec::with_capacity(points.len()));
    let (mut last_in_cell, mut earlier_in_cell) = (HashMap::new(), Vec::new());
    for &point in points {
        let (low, high) = (cell_of(point - tolerance), cell_of(point + tolerance));
        let cells = (0..8).map(|bits| I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2));
        let twin = (cells.filter(|step| step.cmple(high.saturating_sub(low)).all()))
            .flat_map(|step| {
                successors(last_in_cell.get(&(low + step)).copied(), |&at: &u32| earlier_in_cell[at as usize])
            })
            .find(|&at| distinct[at as usize].abs_diff_eq(point, tolerance));
        welded.push(twin.unwrap_or(distinct.len() as u32));
        if twin.is_none() {
            earlier_in_cell.push(last_in_cell.insert(cell_of(point), distinct.len() as u32));
            distinct.push(point);
        }
    }
    (distinct, welded)
}
