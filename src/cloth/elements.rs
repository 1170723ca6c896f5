//! The rest shapes of triangles and hinges, and how fast each makes its vertices ring.

use glam::{DVec2, DVec3};

use super::Fabric;
use crate::scene::Material;

/// A triangle of threads.
pub(crate) struct Patch {
    pub area: f64,
    /// The warp and weft are the sums of the vertices' positions times these.
    pub gradients: [DVec2; 3],
}

/// Two triangles that share an edge.
pub(crate) struct Hinge {
    /// The tip, the two ends of the edge and the far tip.
    pub vertices: [u32; 4],
    /// The moment per radian, for a bending stiffness of 1.
    pub stiffness: f64,
    /// Positive if it folds towards the first triangle's normal.
    pub angle: f64,
    /// The angle by which it opens for each length that a vertex moves.
    levers: [f64; 4],
}

impl Fabric {
    /// The warp runs up a garment, and along x where the mesh is level.
    pub fn patch(&self, triangle: usize) -> Patch {
        let points = self.points(triangle);
        let scaled = (points[1] - points[0]).cross(points[2] - points[0]);
        let normal = scaled.normalize();
        let warp = if normal.y.abs() < 0.95 { DVec3::Y } else { DVec3::X }.reject_from_normalized(normal).normalize();
        let gradient = |k: usize| normal.cross(points[(k + 2) % 3] - points[(k + 1) % 3]) / scaled.length();
        let gradients = [0, 1, 2].map(|k| DVec2::new(gradient(k).dot(warp), gradient(k).dot(normal.cross(warp))));
        Patch { area: scaled.length() / 2.0, gradients }
    }

    /// At the edge opposite a triangle's vertex `k`.
    pub fn hinge(&self, triangle: usize, k: usize) -> Option<Hinge> {
        let own = self.triangles[triangle];
        let vertices = [own[k], own[(k + 1) % 3], own[(k + 2) % 3], self.across[triangle][k]?];
        let [tip, a, b, far] = vertices.map(|vertex| self.at(vertex));
        let (edge, span) = (b - a, a.distance(b));
        let (normal, far_normal) = (edge.cross(tip - a), (far - a).cross(edge));
        let (near_lever, far_lever) = (span / normal.length(), span / far_normal.length());
        let on_b = (near_lever * (tip - a) + far_lever * (far - a)).dot(edge) / (span * span);
        Some(Hinge {
            vertices,
            stiffness: 2.0 * span * span / (normal.length() + far_normal.length()),
            angle: (span * (far - a).dot(normal)).atan2(far_normal.dot(normal)),
            levers: [near_lever, on_b - near_lever - far_lever, -on_b, far_lever],
        })
    }
}

/// Gershgorin's bound on squared angular frequency: the part that each element adds at each of its vertices.
pub(super) struct Ringing<const N: usize>(Vec<[(u32, f64); N]>);

impl Ringing<3> {
    pub fn of_patches(fabric: &Fabric, material: &Material) -> Self {
        let ring = |(triangle, vertices): (usize, &[u32; 3])| {
            let Patch { area, gradients } = fabric.patch(triangle);
            [0, 1, 2].map(|k| {
                let sums: DVec2 = gradients.iter().map(|other| (gradients[k] * *other).abs()).sum();
                let stiffness = material.stretch * sums.max_element() + 2.0 * material.shear * sums.min_element();
                (vertices[k], area * stiffness / (material.density * fabric.areas[vertices[k] as usize]))
            })
        };
        Self(fabric.triangles.iter().enumerate().map(ring).collect())
    }
}

impl Ringing<4> {
    /// Each hinge comes twice, once for each of its triangles, and so counts half.
    pub fn of_hinges(fabric: &Fabric, material: &Material) -> Self {
        let ring = |corner: usize| match fabric.hinge(corner / 3, corner % 3) {
            None => [(0, 0.0); 4],
            Some(Hinge { vertices, stiffness, levers, .. }) => {
                let sum = material.bend * stiffness * levers.iter().map(|lever| lever.abs()).sum::<f64>() / 2.0;
                let mass = |vertex: u32| material.density * fabric.areas[vertex as usize];
                [0, 1, 2, 3].map(|k| (vertices[k], sum * levers[k].abs() / mass(vertices[k])))
            }
        };
        Self((0..3 * fabric.triangles.len()).map(ring).collect())
    }
}

impl<const N: usize> Ringing<N> {
    /// The bound that holds for most of the cloth.
    pub fn typical(&self, fabric: &Fabric) -> f64 {
        let totals = self.totals(fabric, &vec![1.0; self.0.len()]);
        fabric.typical(|vertex| totals[vertex])
    }

    /// The factor by which each element can be stiffened, or must be softened, for no vertex to pass `limit`.
    pub fn factors(&self, fabric: &Fabric, limit: f64, most: f64) -> Vec<f64> {
        // A sliver is first cut down on its own, so that it does not soften its neighbours.
        let worst = |parts: &[(u32, f64); N]| parts.iter().fold(0.0, |worst, part| part.1.max(worst));
        let first: Vec<_> = self.0.iter().map(|parts| (limit / worst(parts)).min(most)).collect();
        let totals = self.totals(fabric, &first);
        let room =
            |parts: &[(u32, f64); N]| parts.iter().fold(1.0, |room, it| (limit / totals[it.0 as usize]).min(room));
        self.0.iter().zip(first).map(|(parts, factor)| factor * room(parts)).collect()
    }

    fn totals(&self, fabric: &Fabric, factors: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; fabric.positions.len()];
        for (parts, factor) in self.0.iter().zip(factors) {
            parts.iter().for_each(|(vertex, part)| totals[*vertex as usize] += part * factor);
        }
        totals
    }
}
