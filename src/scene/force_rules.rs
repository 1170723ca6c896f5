//! The rules on how forces, grids, thermostats and a periodic box go together.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::{
    BodyKind, Damping, Dynamics, Integrator, Interpolant, LoadedBody, LoadedScene, Motion, Role, Scene, check,
};
use crate::formats::hint;
use crate::{Error, Result, order};

impl Scene {
    pub(super) fn integrator(&self) -> Integrator {
        self.nbody.as_ref().map_or(Integrator::Leapfrog, |nbody| nbody.integrator)
    }

    pub(super) fn validate_forces(&self) -> Result<()> {
        self.thermostat.map_or(Ok(()), |thermostat| thermostat.validate(self.units))?;
        let refused = match self.integrator() {
            Integrator::Ias15 => self.field_key(),
            Integrator::Euler => self.thermostat.map(|_| "thermostat"),
            Integrator::Leapfrog => None,
        };
        let cause = format_args!("only leapfrog can go with `{}`", refused.unwrap_or_default());
        check::that(refused.is_none(), "nbody", "integrator", cause)?;
        if let Some(sides) = self.periodic_box {
            sides.iter().try_for_each(|side| check::positive("", "periodicBox", *side))?;
            check::that(self.nbody.is_none(), "", "periodicBox", format_args!("`nbody` has no periodic images"))?;
            check::that(self.cloths.is_empty(), "", "periodicBox", format_args!("cloth has no periodic images"))?;
        }
        for (index, set) in self.particles.iter().enumerate() {
            self.check_friction(&format!("particles[{index}]"), "damping", Damping::Uniform(set.damping))?;
        }
        let mut maps = self.density_maps.iter().enumerate();
        maps.try_for_each(|(index, map)| map.validate(&format!("densityMaps[{index}]"), self))
    }

    fn check_friction(&self, path: &str, key: &str, damping: Damping) -> Result<()> {
        let cause = format_args!("a rate for each axis needs a `thermostat`");
        check::that(self.thermostat.is_some() || matches!(damping, Damping::Uniform(_)), path, key, cause)?;
        let is_brownian = self.thermostat.is_some_and(|thermostat| thermostat.kind == Dynamics::Brownian);
        let cause = format_args!("must be positive under a brownian thermostat, where it sets the rate of diffusion");
        check::that(!is_brownian || damping.per_axis().min_element() > 0.0, path, key, cause)
    }

    /// Checks that a body suits the scene's thermostat and box, and that its amounts have a potential to feel.
    /// `potentials` is what [`potential_keys`] gives.
    pub(crate) fn check_body(&self, path: &str, body: &LoadedBody, potentials: &[&str]) -> Result<()> {
        let BodyKind { body: entry, fields, .. } = &*body.kind;
        if entry.motion == Motion::Dynamic {
            self.check_friction(path, "damping", entry.damping)?;
            self.check_friction(path, "angularDamping", entry.angular_damping)?;
        }
        let cause = format_args!("contacts have no periodic images, so a shape cannot go with `periodicBox`");
        check::that(self.periodic_box.is_none() || entry.shape.is_none(), path, "shape", cause)?;
        let own = potential_keys([&body.kind]);
        for (index, field) in fields.iter().enumerate() {
            let path = &format!("{path}.fields[{index}]");
            match &field.role {
                Role::Amounts(_) => check_key(path, &field.key, potentials)?,
                Role::Surface { .. } if field.key.is_empty() => {}
                Role::Surface { .. } => check_key(path, &field.key, &own)?,
                Role::Potential(sampled) | Role::Distance(sampled) => {
                    let Some(sides) = self.periodic_box else { continue };
                    fit_in_box(sampled, body, sides.into()).map_err(|cause| Error::input(path, cause))?;
                }
            }
        }
        Ok(())
    }
}

impl LoadedScene {
    /// The checks that need the files.
    pub(super) fn check_forces(&self) -> Result<()> {
        let kinds = self.bodies.chunk_by(|a, b| Arc::ptr_eq(&a.kind, &b.kind));
        let (scene, potentials) = (&self.scene, potential_keys(kinds.map(|alike| &alike[0].kind)));
        let mut first = 0;
        for (index, entry) in scene.bodies.iter().enumerate() {
            let alike = &self.bodies[first..][..entry.count()];
            let checked = if scene.periodic_box.is_some() { alike } else { &alike[..alike.len().min(1)] };
            checked.iter().try_for_each(|body| scene.check_body(&format!("bodies[{index}]"), body, &potentials))?;
            first += alike.len();
        }
        for (index, set) in scene.particles.iter().enumerate() {
            set.couples
                .keys()
                .try_for_each(|key| check_key(&format!("particles[{index}].couples"), key, &potentials))?;
        }
        let is_coupled = |particle: usize| self.couplings.values().any(|amounts| amounts[particle] != 0.0);
        for set in &self.sets {
            let is_warm = scene.thermostat.is_some() && set.damping > 0.0;
            let is_stuck =
                |&particle: &usize| self.particles.masses[particle] == 0.0 && (is_warm || is_coupled(particle));
            if let Some(particle) = set.range.clone().find(is_stuck) {
                let cause = "needs a mass, since a potential or a thermostat pushes it";
                return Err(Error::input(format!("particle {}", particle + 1), cause));
            }
        }
        Ok(())
    }
}

/// The key of every potential that these bodies carry, each once and in order.
pub(crate) fn potential_keys<'a>(bodies: impl IntoIterator<Item = &'a Arc<BodyKind>>) -> Vec<&'a str> {
    let fields = bodies.into_iter().flat_map(|kind| &kind.fields).filter(|it| matches!(it.role, Role::Potential(_)));
    let mut keys: Vec<_> = fields.map(|field| field.key.as_str()).collect();
    order::sort_by_key(&mut keys, |key| *key);
    keys.dedup();
    keys
}

fn check_key(path: &str, key: &str, potentials: &[&str]) -> Result<()> {
    if potentials.binary_search(&key).is_ok() {
        return Ok(());
    }
    let hint = hint("key", key, &mut potentials.iter().copied());
    Err(Error::input(path, format!("no potential has the key `{key}`{hint}")))
}

/// A point must meet one image of a grid at most, and all images of a periodic grid must agree.
fn fit_in_box(sampled: &Interpolant, body: &LoadedBody, sides: DVec3) -> Result<(), String> {
    const SLACK: f64 = 1e-4;
    let is_fixed = body.kind.body.motion == Motion::Fixed;
    let edges = DMat3::from_quat(body.state.rotation) * sampled.grid.lattice.basis.mul_diagonal_scale(sampled.cells());
    if sampled.periodic {
        let periods = (edges.inverse() * DMat3::from_diagonal(sides)).to_cols_array();
        let agrees = is_fixed && periods.iter().all(|count| (count - count.round()).abs() < SLACK);
        let cause =
            "in a `periodicBox`, a periodic grid must be fixed and repeat a whole number of times along each side";
        return if agrees { Ok(()) } else { Err(cause.into()) };
    }
    let diagonals = [1.0, -1.0].map(|y| [1.0, -1.0].map(|z| (edges * DVec3::new(1.0, y, z)).length()));
    let longest = diagonals.as_flattened().iter().copied().fold(0.0, f64::max);
    let extent = if is_fixed { edges.abs() * DVec3::ONE } else { DVec3::splat(longest) };
    if extent.cmple(sides * (1.0 + SLACK)).all() {
        return Ok(());
    }
    let turned = if is_fixed { "" } else { " as it turns" };
    Err(format!("the grid spans {extent:.4}{turned}, which is more than the `periodicBox`"))
}
