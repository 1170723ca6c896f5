//! Triangle meshes to collide with, as a tree of boxes that is walked without a stack.

use glam::{DVec3, Vec3, Vec4};

use super::bounds;
use crate::formats::mesh::Mesh;
use crate::order;

/// The fold of an edge that has no one neighbour. It is more than any angle.
const OPEN_EDGE: f64 = 4.0;

/// Triangles about the middle of their bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) half_extents: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Triangle {
    pub corners: [DVec3; 3],
    /// The angle by which the surface falls away beyond the edge from each corner to the next.
    pub folds: [f64; 3],
}

impl Surface {
    /// A mesh's surface, and where its middle was. A mesh in which no triangle has an area has none.
    pub fn of(mesh: &Mesh) -> Option<(Self, DVec3)> {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| mesh.positions[corner as usize]);
        let (low, high) = bounds(mesh.triangles.iter().flat_map(corners));
        let middle = (low + high) / 2.0;
        let welded = weld(&mesh.positions, middle);
        let (mut triangles, mut vertices) = (Vec::new(), Vec::new());
        for triangle in &mesh.triangles {
            let [a, b, c] = corners(triangle);
            if (b - a).cross(c - a).length() > 1e-7 * (b - a).length() * (c - a).length() {
                triangles.push([a - middle, b - middle, c - middle]);
                vertices.push(triangle.map(|corner| welded[corner as usize]));
            }
        }
        let folds = measure_folds(&triangles, &vertices);
        let triangles: Vec<_> =
            triangles.into_iter().zip(folds).map(|(corners, folds)| Triangle { corners, folds }).collect();
        (!triangles.is_empty()).then_some((Self { triangles, half_extents: (high - low) / 2.0 }, middle))
    }

    /// The layout that `shapes/mesh.wgsl` describes, in units of `length`.
    pub(super) fn pack(&self, length: f64) -> Vec<Vec4> {
        let centre = |triangle: &Triangle| (triangle.corners.iter().sum::<DVec3>() / length).as_vec3();
        let mut centres: Vec<_> = self.triangles.iter().map(centre).zip(0..).collect();
        let mut packed = Vec::with_capacity(7 * centres.len());
        self.pack_node(&mut centres, length, &mut packed);
        packed
    }

    /// Takes the centres and indices of a subtree's triangles, and gives its bounds.
    fn pack_node(&self, centres: &mut [(Vec3, u32)], length: f64, packed: &mut Vec<Vec4>) -> (DVec3, DVec3) {
        let (node, pack) = (packed.len(), |point: DVec3, w: f64| (point / length).extend(w).as_vec4());
        packed.extend([Vec4::ZERO; 2]);
        let (low, high) = if let [(_, index)] = *centres {
            let Triangle { corners, folds } = self.triangles[index as usize];
            packed.extend([0, 1, 2].map(|corner| pack(corners[corner], folds[corner])));
            bounds(corners)
        } else {
            let (low, high) = bounds(centres.iter().map(|centre| centre.0.as_dvec3()));
            let (axis, half) = ((high - low).max_position(), centres.len() / 2);
            order::select(centres, half, |centre| centre.0[axis].into());
            let (below, above) = centres.split_at_mut(half);
            let (below, above) = (self.pack_node(below, length, packed), self.pack_node(above, length, packed));
            (below.0.min(above.0), below.1.max(above.1))
        };
        packed[node] = pack(low, (packed.len() - node) as f64);
        packed[node + 1] = pack(high, f64::from(centres.len() == 1));
        (low, high)
    }
}

/// For each vertex, the first that is at the same place, since files split vertices along seams.
fn weld(positions: &[DVec3], middle: DVec3) -> Vec<u32> {
    let bits = |position: &DVec3| ((*position - middle).as_vec3() + 0.0).to_array().map(f32::to_bits);
    let mut places: Vec<_> = positions.iter().map(bits).zip(0..).collect();
    let hash = |bits: [u32; 3]| bits.iter().fold(0, |hash, bits| hash * 1021 + u64::from(*bits));
    order::sort_by_value_then_key(&mut places, |place| hash(place.0) as f64, |place| place.0);
    let mut firsts = vec![0; positions.len()];
    for alike in places.chunk_by(|a, b| a.0 == b.0) {
        alike.iter().for_each(|place| firsts[place.1 as usize] = alike[0].1);
    }
    firsts
}

/// Edge `3 t + k` leads from corner `k` of triangle `t`, whose welded vertices are `vertices[t]`.
fn measure_folds(triangles: &[[DVec3; 3]], vertices: &[[u32; 3]]) -> Vec<[f64; 3]> {
    let mut folds = vec![[OPEN_EDGE; 3]; triangles.len()];
    let vertex = |edge: usize, corner: usize| vertices[edge / 3][(edge + corner) % 3];
    let ends = |edge: &usize| (vertex(*edge, 0).min(vertex(*edge, 1)), vertex(*edge, 0).max(vertex(*edge, 1)));
    let mut edges: Vec<_> = (0..3 * triangles.len()).collect();
    let in_order = |(low, high): (u32, u32)| f64::from(low) * f64::from(1 << 26) + f64::from(high);
    order::sort_by_value(&mut edges, |edge| in_order(ends(edge)));
    for users in edges.chunk_by(|a, b| ends(a) == ends(b)) {
        let corners = |edge: usize| [0, 1, 2].map(|corner| triangles[edge / 3][(edge + corner) % 3]);
        let inward = |[from, to, apex]: [DVec3; 3]| (apex - from).reject_from(to - from).normalize();
        // Faces that are given twice, as for drawing both sides, count once.
        let is_alike = |a: usize, b: usize| {
            vertex(a, 2) == vertex(b, 2) || users.len() > 2 && inward(corners(a)).dot(inward(corners(b))) > 0.99
        };
        let one = users[0];
        let Some(&other) = users.iter().find(|&&user| !is_alike(user, one)) else { continue };
        if !users.iter().all(|&user| is_alike(user, one) || is_alike(user, other)) {
            continue;
        }
        for &edge in users {
            let neighbour = if is_alike(edge, one) { other } else { one };
            let [from, to, apex] = corners(edge);
            let normal = (to - from).cross(apex - from).normalize();
            let outward = (to - from).cross(normal).normalize();
            let beyond = corners(neighbour)[2] - from;
            folds[edge / 3][edge % 3] = libm::atan2(-beyond.dot(normal), beyond.dot(outward));
        }
    }
    folds
}
