//! Triangles to draw a shape with.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, Vec3};

use super::Geometry;

/// A vertex lies at `corner` times the shape's half extents, plus its radius along `normal`. So one model serves all
/// boxes, and one all spheres and capsules. The corners of a hull or a mesh are its own, and a plane's span ±1.
#[derive(Default)]
pub(crate) struct Model {
    pub corners: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<u32>,
}

impl Model {
    /// A round shape has `rings` from each pole to its equator.
    pub fn of(geometry: &Geometry, rings: u32) -> Self {
        let mut model = Self::default();
        let square = |out: DVec3, middle: DVec3| {
            let (u, v) = (DVec3::new(out.z, out.x, out.y), DVec3::new(out.y, out.z, out.x).abs());
            [middle + u + v, middle - u + v, middle - u - v, middle + u - v]
        };
        match geometry {
            Geometry::Sphere { .. } | Geometry::Capsule { .. } => model.add_ball(rings),
            Geometry::Box { .. } => {
                DVec3::AXES
                    .into_iter()
                    .flat_map(|axis| [axis, -axis])
                    .for_each(|out| model.add_face(&square(out, out), out));
            }
            Geometry::Plane => model.add_face(&square(DVec3::Y, DVec3::ZERO), DVec3::Y),
            Geometry::Hull(hull) => hull.faces.iter().for_each(|face| model.add_face(&face.corners, face.normal)),
            Geometry::Mesh(surface) => {
                for corners @ [a, b, c] in surface.triangles.iter().map(|triangle| triangle.corners) {
                    model.add_face(&corners, (b - a).cross(c - a).normalize());
                }
            }
        }
        model
    }

    /// Whole parts at their true size, in their body's frame. A plane is a square of a kilometre.
    #[cfg(target_family = "wasm")]
    pub fn of_parts(parts: &[super::Part], rings: u32) -> Self {
        let mut whole = Self::default();
        for part in parts {
            let (model, first) = (Self::of(&part.geometry, rings), whole.corners.len() as u32);
            let (half, radius) = match part.geometry {
                Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => {
                    (part.geometry.half_extents() - radius, radius)
                }
                Geometry::Box { half } => (half, 0.0),
                Geometry::Plane => (DVec3::splat(500.0), 0.0),
                Geometry::Hull(_) | Geometry::Mesh(_) => (DVec3::ONE, 0.0),
            };
            for (corner, normal) in model.corners.iter().zip(model.normals.iter().map(|normal| normal.as_dvec3())) {
                whole
                    .corners
                    .push((part.position + part.rotation * (corner.as_dvec3() * half + normal * radius)).as_vec3());
                whole.normals.push((part.rotation * normal).as_vec3());
            }
            whole.indices.extend(model.indices.iter().map(|index| first + index));
        }
        whole
    }

    fn add_face(&mut self, corners: &[DVec3], normal: DVec3) {
        let first = self.corners.len() as u32;
        self.indices.extend((first + 2..first + corners.len() as u32).flat_map(|last| [first, last - 1, last]));
        self.corners.extend(corners.iter().map(|corner| corner.as_vec3()));
        self.normals.resize(self.corners.len(), normal.as_vec3());
    }

    /// The equator comes twice, once for each half.
    fn add_ball(&mut self, rings: u32) {
        let around = 4 * rings;
        for row in 0..2 * rings + 2 {
            let is_upper = row <= rings;
            let (across, up) = libm::sincosf(FRAC_PI_2 * (row - u32::from(!is_upper)) as f32 / rings as f32);
            for column in 0..around {
                let (x, z) = libm::sincosf(TAU * column as f32 / around as f32);
                self.normals.push(Vec3::new(x * across, up, z * across));
                self.corners.push(if is_upper { Vec3::Y } else { Vec3::NEG_Y });
                if row > 0 {
                    let [here, next] = [column, (column + 1) % around].map(|column| row * around + column);
                    self.indices.extend([here - around, here, next, here - around, next, next - around]);
                }
            }
        }
    }
}

impl Geometry {
    /// Whether one [`Model`] serves both.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        use Geometry::{Box, Capsule, Hull, Mesh, Plane, Sphere};
        match (self, other) {
            (Sphere { .. } | Capsule { .. }, Sphere { .. } | Capsule { .. })
            | (Box { .. }, Box { .. })
            | (Plane, Plane) => true,
            (Hull(a), Hull(b)) => std::sync::Arc::ptr_eq(a, b) || a == b,
            (Mesh(a), Mesh(b)) => std::sync::Arc::ptr_eq(a, b) || a == b,
            _ => false,
        }
    }
}
