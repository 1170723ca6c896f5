//! The geometry that bodies and cloth collide with, and its mass properties.

mod hull;
mod mass;
mod model;
mod store;
mod surface;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DQuat, DVec3};

pub(crate) use hull::Face;
pub use hull::{Hull, MAX_HULL_VERTICES};
pub use mass::MassProperties;
pub(crate) use model::Model;
pub(crate) use store::ShapeStore;
pub use surface::Surface;
pub(crate) use surface::Triangle;

/// One convex piece, or one triangle mesh, about its own origin.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// All within `radius` of a segment on the y axis.
    Capsule {
        /// Its radius.
        radius: f64,
        /// Half the length of the segment.
        half_length: f64,
    },
    /// A cuboid.
    Box {
        /// Half its extents.
        half: DVec3,
    },
    /// A convex polyhedron about its centroid.
    Hull(Arc<Hull>),
    /// All that is below y = 0.
    Plane,
    /// Triangles, which have two sides and no inside.
    Mesh(Arc<Surface>),
}

/// A piece of geometry, placed in its body's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The piece.
    pub geometry: Geometry,
    /// Where its origin is.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
}

impl Geometry {
    /// Half the extents of a box about the origin that holds it. A plane counts as a point.
    pub fn half_extents(&self) -> DVec3 {
        match *self {
            Self::Sphere { radius } => DVec3::splat(radius),
            Self::Capsule { radius, half_length } => DVec3::Y * half_length + radius,
            Self::Box { half } => half,
            Self::Hull(ref hull) => hull.vertices.iter().fold(DVec3::ZERO, |half, vertex| half.max(vertex.abs())),
            Self::Plane => DVec3::ZERO,
            Self::Mesh(ref surface) => surface.half_extents,
        }
    }

    /// The distance from the origin to the farthest point. A plane counts as a point.
    pub fn reach(&self) -> f64 {
        match self {
            Self::Sphere { .. } | Self::Capsule { .. } => self.half_extents().y,
            Self::Hull(hull) => hull.vertices.iter().fold(0.0, |reach, vertex| reach.max(vertex.length())),
            _ => self.half_extents().length(),
        }
    }
}

impl Part {
    /// The lowest and highest corner of a box in the body's frame that holds it.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        if let Geometry::Hull(hull) = &self.geometry {
            return bounds(hull.vertices.iter().map(|vertex| self.position + self.rotation * *vertex));
        }
        let half = glam::DMat3::from_quat(self.rotation).abs() * self.geometry.half_extents();
        (self.position - half, self.position + half)
    }
}

impl From<Geometry> for Part {
    fn from(geometry: Geometry) -> Self {
        Self { geometry, position: DVec3::ZERO, rotation: DQuat::IDENTITY }
    }
}

/// The lowest and highest corner of the box round some points.
pub(crate) fn bounds(points: impl IntoIterator<Item = DVec3>) -> (DVec3, DVec3) {
    let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    points.into_iter().fold(empty, |(low, high), point| (low.min(point), high.max(point)))
}
