//! Grid fields and analytic forces: the definition that every engine must agree with.

use glam::{DMat3, DQuat, DVec3};

use crate::scene::{Amounts, Interpolant, LoadedBody, LoadedField, LoadedScene, Matter, Role};
use crate::{FieldForce, parallel};

/// One of a body's fields, where the body is.
#[derive(Clone, Copy)]
struct Carried<'a> {
    body: &'a LoadedBody,
    field: &'a LoadedField,
}

impl<'a> Carried<'a> {
    fn on(body: &'a LoadedBody) -> impl Iterator<Item = Self> {
        body.kind.fields.iter().map(move |field| Self { body, field })
    }

    fn to_world(self, point: DVec3) -> DVec3 {
        self.body.state.position + self.rotation() * point
    }

    /// A device's quaternions have unit length only to f32's precision, which would move nodes across faces.
    fn rotation(self) -> DQuat {
        self.body.state.rotation.normalize()
    }

    /// The centre and radius of a sphere that holds it.
    fn bounds(self) -> (DVec3, f64) {
        let grid = match &self.field.role {
            Role::Potential(Interpolant { grid, periodic: false, .. }) | Role::Amounts(Amounts::Nodes(grid)) => grid,
            _ => return (DVec3::ZERO, f64::INFINITY),
        };
        let half = (grid.lattice.counts.as_dvec3() - 1.0) / 2.0;
        (self.to_world(grid.lattice.position(half)), (DMat3::abs(&grid.lattice.basis) * half).length())
    }

    /// The energy of a unit amount at a point, the force on it, and the image of the point that feels them.
    fn felt_at(self, loaded: &LoadedScene, point: DVec3) -> (f64, DVec3, DVec3) {
        let Role::Potential(sampled) = &self.field.role else { return (0.0, DVec3::ZERO, point) };
        let centre = self.to_world(sampled.grid.lattice.position(sampled.cells() / 2.0));
        let (image, rotation) = (centre + minimum_image(loaded, point - centre), self.rotation());
        let (value, gradient) = sampled.interpolate(rotation.inverse() * (image - self.body.state.position));
        (value * self.field.scale, rotation * gradient * -self.field.scale, image)
    }

    /// Where its amounts are, if they may feel `potential`.
    fn points_near(self, loaded: &LoadedScene, potential: Self) -> Vec<(DVec3, f64)> {
        let (Role::Amounts(amounts), Role::Potential(_)) = (&self.field.role, &potential.field.role) else {
            return vec![];
        };
        let ((centre, radius), (other_centre, other_radius)) = (self.bounds(), potential.bounds());
        let is_near = minimum_image(loaded, centre - other_centre).length() <= radius + other_radius;
        let points = if is_near && self.field.key == potential.field.key { amounts.points() } else { Vec::new() };
        points.into_iter().map(|(point, amount)| (self.to_world(point), amount * self.field.scale)).collect()
    }
}

fn minimum_image(loaded: &LoadedScene, offset: DVec3) -> DVec3 {
    loaded.scene.periodic_box.map(DVec3::from).map_or(offset, |sides| offset - sides * (offset / sides).round())
}

/// For each of `targets`, what grids exert on that body, and the energy of all that is in its potentials.
pub fn field_forces(loaded: &LoadedScene, targets: &[usize]) -> Vec<(FieldForce, f64)> {
    let carriers: Vec<_> = loaded.bodies.iter().enumerate().filter(|(_, body)| !body.kind.fields.is_empty()).collect();
    parallel::map(targets.iter(), |&target| {
        let (body, mut total, mut energy) = (&loaded.bodies[target], FieldForce::default(), 0.0);
        let mut add = |force: DVec3, point: DVec3| {
            total =
                FieldForce { force: total.force + force, torque: total.torque + (point - body.centre()).cross(force) };
        };
        let others = || carriers.iter().filter(|other| other.0 != target).flat_map(|other| Carried::on(other.1));
        for own in Carried::on(body) {
            for potential in others() {
                for (point, amount) in own.points_near(loaded, potential) {
                    add(potential.felt_at(loaded, point).1 * amount, point);
                }
            }
            let couplings = loaded.couplings.get(&own.field.key).into_iter().flatten().copied();
            let particles = loaded.particles.positions.iter().copied().zip(couplings);
            for (point, amount) in others().flat_map(|amounts| amounts.points_near(loaded, own)).chain(particles) {
                let (value, force, image) = own.felt_at(loaded, point);
                add(-force * amount, image);
                energy += value * amount;
            }
        }
        (total, energy)
    })
}

/// The acceleration of each of `targets` from grids and analytic forces, at this time.
pub fn field_accelerations(loaded: &LoadedScene, targets: &[usize], time: f64) -> Vec<DVec3> {
    let (table, fields) = (&loaded.particles, loaded.bodies.iter().flat_map(Carried::on).collect::<Vec<_>>());
    let at = |&particle: &usize| {
        let (position, velocity) = (table.positions[particle], table.velocities[particle]);
        let pushes = fields.iter().filter_map(|potential| {
            let coupling = Some(loaded.couplings.get(&potential.field.key)?[particle]).filter(|it| *it != 0.0)?;
            Some(
                potential.felt_at(loaded, position).1 * coupling * loaded.scene.units.energy() / table.masses[particle],
            )
        });
        let forces = loaded.scene.accelerations_on(Matter::Particles);
        pushes.chain(forces.map(|force| force.evaluate(position, velocity, time))).sum()
    };
    targets.iter().map(at).collect()
}
