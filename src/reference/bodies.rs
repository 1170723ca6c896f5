//! Rigid bodies: free flight, the distance between two shapes, and how far joints have come apart.

use glam::{DQuat, DVec3};

use crate::Totals;
use crate::scene::{BodyRef, BodyState, JointKind, LoadedBody, LoadedScene, Motion};
use crate::shapes::{Geometry, Model, Part};

/// The dynamic bodies' energies and momenta.
pub fn body_totals(bodies: &[LoadedBody], gravity: DVec3) -> Totals {
    bodies.iter().map(|body| Totals::of_body(&body.kind, &body.state, gravity)).sum()
}

/// A body that touches nothing, after `time`. It takes midpoint steps of a thousandth of a radian.
pub fn free_flight(body: &LoadedBody, gravity: DVec3, time: f64) -> BodyState {
    let (kind, start) = (&body.kind, body.state);
    let (centre, rotation, velocity, angular_velocity) = if kind.body.motion == Motion::Dynamic {
        let (inertia, inverse) = (
            kind.mass.inertia,
            (kind.mass.inertia / kind.mass.inertia.x_axis.x).inverse() / kind.mass.inertia.x_axis.x,
        );
        let spin = |rotation: DQuat, momentum: DVec3| rotation * (inverse * (rotation.inverse() * momentum));
        let mut momentum = start.rotation * (inertia * (start.rotation.inverse() * start.angular_velocity));
        let dampings = [kind.body.damping, kind.body.angular_damping].map(|rate| rate.per_axis().x);
        let rate = start.angular_velocity.length() + dampings[0] + dampings[1];
        let steps = (rate * time * 1e3).ceil().clamp(1.0, 1e6);
        let h = time / steps;
        let [slowing, braking] = dampings.map(|rate| (-rate * h / 2.0).exp());
        let (mut centre, mut rotation, mut velocity) = (body.centre(), start.rotation, start.velocity);
        for _ in 0..steps as u32 {
            let middle = (velocity + gravity * h / 2.0) * slowing;
            (centre, velocity) = (centre + middle * h, middle * slowing + gravity * h / 2.0);
            momentum *= braking;
            let halfway = DQuat::from_scaled_axis(spin(rotation, momentum) * h / 2.0) * rotation;
            rotation = (DQuat::from_scaled_axis(spin(halfway, momentum) * h) * rotation).normalize();
            momentum *= braking;
        }
        (centre, rotation, velocity, spin(rotation, momentum))
    } else {
        let rotation = DQuat::from_scaled_axis(start.angular_velocity * time) * start.rotation;
        (body.centre() + start.velocity * time, rotation, start.velocity, start.angular_velocity)
    };
    BodyState { position: centre - rotation * kind.mass.centre, rotation, velocity, angular_velocity }
}

/// The least distance between two bodies, or minus the depth of their deepest parts in one another. Parts that are
/// more than `within` apart may be left out, and with none left it is infinite.
pub fn gap(a: &LoadedBody, b: &LoadedBody, within: f64) -> f64 {
    let mut least = f64::INFINITY;
    for (first, second) in a.kind.parts.iter().flat_map(|first| b.kind.parts.iter().map(move |second| (first, second)))
    {
        let [from, to] =
            [(first, a), (second, b)].map(|(part, body)| body.state.position + body.state.rotation * part.position);
        let is_endless = first.geometry == Geometry::Plane || second.geometry == Geometry::Plane;
        if is_endless || from.distance(to) <= first.geometry.reach() + second.geometry.reach() + within {
            let others = Polytope::all_of(second, &b.state);
            for one in Polytope::all_of(first, &a.state) {
                least = others
                    .iter()
                    .filter(|other| one.is_near(other, within))
                    .map(|other| one.gap(other))
                    .fold(least, f64::min);
            }
        }
    }
    least
}

/// For each joint, the distance by which its anchors have parted since `start`, where they may not.
pub fn joint_gaps(start: &LoadedScene, now: &[BodyState]) -> Vec<f64> {
    let gap = |joint: &crate::scene::Joint| {
        let numbers = joint
            .bodies
            .iter()
            .filter_map(|body| if let BodyRef::Number(number) = body { Some(*number as usize) } else { None });
        let numbers: Vec<_> = numbers.collect();
        let anchor = joint.anchor.unwrap_or(start.bodies[numbers[numbers.len() - 1]].centre());
        let carried = |body: usize| {
            let turn = now[body].rotation * start.bodies[body].state.rotation.inverse();
            (now[body].position + turn * (anchor - start.bodies[body].state.position), turn)
        };
        let (first, turn) = if numbers.len() == 2 { carried(numbers[0]) } else { (anchor, DQuat::IDENTITY) };
        let apart = carried(numbers[numbers.len() - 1]).0 - first;
        match joint.kind {
            JointKind::Spring => 0.0,
            JointKind::Slider => apart.reject_from(turn * joint.axis.unwrap_or(DVec3::X)).length(),
            JointKind::Ball | JointKind::Hinge | JointKind::Fixed => apart.length(),
        }
    };
    start.joints.iter().map(gap).collect()
}

/// All within `radius` of the hull of some points, in the world's frame; or all below a plane.
struct Polytope {
    points: Vec<DVec3>,
    edges: Vec<[DVec3; 2]>,
    normals: Vec<DVec3>,
    radius: f64,
    is_plane: bool,
}

impl Polytope {
    fn all_of(part: &Part, state: &BodyState) -> Vec<Self> {
        let (origin, turn) = (state.position + state.rotation * part.position, state.rotation * part.rotation);
        let of = |faces: &[Vec<DVec3>], radius| {
            let faces: Vec<Vec<_>> =
                faces.iter().map(|face| face.iter().map(|point| origin + turn * *point).collect()).collect();
            let edges =
                faces.iter().flat_map(|face| (0..face.len()).map(|i| [face[i], face[(i + 1) % face.len()]])).collect();
            let normals = faces
                .iter()
                .filter(|face| face.len() > 2)
                .map(|face| (face[1] - face[0]).cross(face[2] - face[0]))
                .collect();
            Self { points: faces.concat(), edges, normals, radius, is_plane: part.geometry == Geometry::Plane }
        };
        let squares = |half: DVec3| {
            let corners: Vec<_> =
                Model::of(&part.geometry, 0).corners.iter().map(|corner| corner.as_dvec3() * half).collect();
            corners.chunks(4).map(<[_]>::to_vec).collect::<Vec<_>>()
        };
        match part.geometry {
            Geometry::Sphere { radius } => vec![of(&[vec![DVec3::ZERO]], radius)],
            Geometry::Capsule { radius, half_length } => {
                vec![of(&[vec![DVec3::Y * half_length, DVec3::Y * -half_length]], radius)]
            }
            Geometry::Box { half } => vec![of(&squares(half), 0.0)],
            Geometry::Plane => vec![of(&squares(DVec3::ONE), 0.0)],
            Geometry::Hull(ref hull) => {
                vec![of(&hull.faces.iter().map(|face| face.corners.clone()).collect::<Vec<_>>(), 0.0)]
            }
            Geometry::Mesh(ref surface) => surface.triangles.iter().map(|it| of(&[it.corners.to_vec()], 0.0)).collect(),
        }
    }

    /// How far `other` lies beyond it along a direction.
    fn gap_along(&self, other: &Self, direction: DVec3) -> f64 {
        let farthest = |it: &Self, along: DVec3| {
            it.points.iter().map(|point| point.dot(along)).fold(f64::MIN, f64::max) + it.radius
        };
        direction.try_normalize().map_or(f64::MIN, |unit| -farthest(other, -unit) - farthest(self, unit))
    }

    fn is_near(&self, other: &Self, within: f64) -> bool {
        let is_near_along = |axis: &DVec3| self.gap_along(other, *axis).max(self.gap_along(other, -*axis)) <= within;
        self.is_plane || other.is_plane || DVec3::AXES.iter().all(is_near_along)
    }

    /// The best of every direction along which two polytopes can be nearest.
    fn gap(&self, other: &Self) -> f64 {
        if self.is_plane || other.is_plane {
            let (plane, solid) = if self.is_plane { (self, other) } else { (other, self) };
            return plane.gap_along(solid, plane.normals[0]);
        }
        let between_edges = |(&[a, b], &[c, d]): (&[DVec3; 2], &[DVec3; 2])| {
            let across = |offset: DVec3, edge: DVec3| edge.cross(offset).cross(edge);
            [(b - a).cross(d - c), c - a, across(c - a, b - a), across(c - a, d - c)]
        };
        let pairs = self.edges.iter().flat_map(|one| other.edges.iter().map(move |another| (one, another)));
        let axes =
            pairs.flat_map(between_edges).chain(self.normals.iter().chain(&other.normals).copied()).chain([DVec3::Y]);
        axes.flat_map(|axis| [axis, -axis]).map(|axis| self.gap_along(other, axis)).fold(f64::MIN, f64::max)
    }
}
