//! Masses, centres and inertia tensors.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};

use super::{Geometry, Hull, Part};

/// How a body's mass is spread, in the body's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    /// The mass.
    pub mass: f64,
    /// The centre of mass.
    pub centre: DVec3,
    /// The inertia tensor about the centre of mass.
    pub inertia: DMat3,
}

impl MassProperties {
    /// Of parts of density 1. Where two overlap, both count. Planes and meshes weigh nothing.
    pub fn of(parts: &[Part]) -> Self {
        let placed = |part: &Part| {
            let (own, turn) = (Self::of_geometry(&part.geometry), DMat3::from_quat(part.rotation));
            Self { centre: part.position, inertia: turn * own.inertia * turn.transpose(), ..own }
        };
        Self::joined(&parts.iter().map(placed).collect::<Vec<_>>())
    }

    /// The principal moments of inertia, and the rotation from their axes to the body's, by Jacobi's method.
    pub fn principal(&self) -> (DVec3, DQuat) {
        let (mut tensor, mut axes) = (self.inertia, DQuat::IDENTITY);
        let is_diagonal = tensor == DMat3::from_diagonal(tensor.diagonal());
        for axis in (0..3).cycle().take(if is_diagonal { 0 } else { 36 }) {
            let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
            let (coupling, gap) = (tensor.col(i)[j], tensor.col(i)[i] - tensor.col(j)[j]);
            if coupling.abs() > 1e-14 * (tensor.col(i)[i] + tensor.col(j)[j]).abs() {
                let turn = DQuat::from_axis_angle(DVec3::AXES[axis], libm::atan(2.0 * coupling / gap) / 2.0);
                tensor = DMat3::from_quat(turn.inverse()) * tensor * DMat3::from_quat(turn);
                axes *= turn;
            }
        }
        (tensor.diagonal(), axes.normalize())
    }

    fn of_geometry(geometry: &Geometry) -> Self {
        let solid =
            |mass: f64, moments: DVec3| Self { mass, centre: DVec3::ZERO, inertia: DMat3::from_diagonal(moments) };
        let capsule = |r: f64, h: f64| {
            let (tube, caps) = (PI * r * r * 2.0 * h, PI * r * r * r * 4.0 / 3.0);
            let across = tube * (r * r / 4.0 + h * h / 3.0) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
            solid(tube + caps, DVec3::new(across, (tube / 2.0 + 0.4 * caps) * r * r, across))
        };
        match *geometry {
            Geometry::Sphere { radius } => capsule(radius, 0.0),
            Geometry::Capsule { radius, half_length } => capsule(radius, half_length),
            Geometry::Box { half } => {
                let (mass, DVec3 { x, y, z }) = (8.0 * half.element_product(), half * half);
                solid(mass, DVec3::new(y + z, z + x, x + y) * mass / 3.0)
            }
            Geometry::Hull(ref hull) => Self::of_hull(hull),
            Geometry::Plane | Geometry::Mesh(_) => solid(0.0, DVec3::ZERO),
        }
    }

    /// The sum of the signed tetrahedra between the origin and each face.
    pub(super) fn of_hull(hull: &Hull) -> Self {
        let tetrahedron = |[a, b, c]: [DVec3; 3]| {
            let (mass, centre) = (a.dot(b.cross(c)) / 6.0, (a + b + c) / 4.0);
            let inertia = [DVec3::ZERO, a, b, c].map(|corner| point_inertia(mass / 20.0, corner - centre));
            Self { mass, centre, inertia: inertia.iter().sum() }
        };
        Self::joined(&hull.triangles().map(tetrahedron).collect::<Vec<_>>())
    }

    fn joined(pieces: &[Self]) -> Self {
        let mass: f64 = pieces.iter().map(|piece| piece.mass).sum();
        let moment: DVec3 = pieces.iter().map(|piece| piece.centre * piece.mass).sum();
        let centre = if mass > 0.0 { moment / mass } else { DVec3::ZERO };
        let inertia = pieces.iter().map(|piece| piece.inertia + point_inertia(piece.mass, piece.centre - centre)).sum();
        Self { mass, centre, inertia }
    }
}

/// Where this is inlined, the SLP vectoriser of LLVM 22 (Rust 1.95, at opt-level 3) gives hulls a wrong tensor.
#[inline(never)]
fn point_inertia(mass: f64, at: DVec3) -> DMat3 {
    (DMat3::IDENTITY * at.length_squared() - DMat3::from_cols(at * at.x, at * at.y, at * at.z)) * mass
}
