//! Grid fields, analytic forces and the heat bath, as one part of a world.
//!
//! They tie the particles to the bodies, so in a scene that has them the particles move within the bodies' step.

use std::rc::Rc;
use std::sync::Arc;

use super::{Reading, World, at_hand};
use crate::fields::{FieldForce, Fields, Measured, Occasion};
use crate::formats::Grid;
use crate::gpu::{Gpu, Recording};
use crate::particles::Side;
use crate::rigid::BodyBuffers;
use crate::scene::{LoadedBody, LoadedScene, Scene, potential_keys};
use crate::snapshot::Draft;
use crate::{Error, Result, Snapshot};

/// What grids exert at one step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldForces {
    /// The step that this shows.
    pub step: u64,
    /// For every body, fixed ones too, in the order of [`World::read_bodies`].
    pub bodies: Vec<FieldForce>,
    /// The energy of all amounts and particles in all potentials.
    pub energy: f64,
}

impl World {
    /// Works out the force and torque that grids exert on each body. This does not change the run.
    pub fn read_field_forces(&self) -> impl Future<Output = Result<FieldForces>> + use<> {
        let (clock, handles, unit, measured) =
            (self.clock, self.body_handles(), self.units.energy(), self.measure_fields());
        async move {
            let (forces, energy) = measured?.await?;
            if let Some((body, _)) = forces.iter().find(|(_, it)| !(it.force + it.torque).is_finite()) {
                return Err(clock.diverged(format_args!("the force on body {body}")));
            }
            let force_on = |slot| forces.binary_search_by_key(&slot, |it| it.0).map(|at| forces[at].1);
            let bodies = handles.iter().map(|handle| force_on(handle.index).unwrap_or_default()).collect();
            Ok(FieldForces { step: clock.step, bodies, energy: energy / unit })
        }
    }

    /// For each of the scene's `densityMaps`, the number of particles in a unit of volume, averaged over the steps.
    pub fn read_density_maps(&self) -> impl Future<Output = Result<Vec<Grid>>> + use<> {
        let (step, maps) =
            (self.clock.step, self.fields.as_ref().map(|fields| fields.maps.clone()).unwrap_or_default());
        let reads = self.read_settled(move |gpu| {
            let reads: Vec<_> = maps.iter().map(|map| map.read(gpu, step)).collect();
            Ok(async move {
                let mut grids = Vec::new();
                for read in reads {
                    grids.push(read.await?);
                }
                Ok(grids)
            })
        });
        let has_maps = self.fields.is_some();
        async move { if has_maps { reads.await } else { Ok(Vec::new()) } }
    }

    pub(crate) fn fields(&self) -> Option<&Fields> {
        self.fields.as_ref()
    }

    pub(super) fn measure_fields(&self) -> Result<Reading<Measured>> {
        let Some((fields, (particles, side))) = self.fields.clone().zip(self.particle_buffers()) else {
            return Ok(at_hand(Default::default()));
        };
        let (particles, bodies) = (particles.clone(), self.bodies()?.buffers()?);
        Ok(self.read_settled(move |gpu| fields.measure(gpu, &bodies, (&particles, side))))
    }

    /// Starts a read of the particles or the fields, and starts it again if the bodies' step has to be replayed.
    pub(super) fn read_settled<T: 'static, F>(&self, start: impl Fn(&Gpu) -> Result<F> + 'static) -> Reading<T>
    where
        F: Future<Output = Result<T>> + 'static,
    {
        if let (Some(bodies), Some(_)) = (&self.bodies, &self.fields) {
            return Box::pin(bodies.read_with(start));
        }
        let started = self.gpu().ok_or_else(|| Error::needs_gpu("fields")).and_then(start);
        Box::pin(async move { started?.await })
    }

    pub(super) fn start_fields(&mut self, loaded: &LoadedScene, snapshot: Option<&Snapshot>) -> Result<()> {
        let (Some(_), Some(gpu), Some((particles, _))) =
            (loaded.scene.field_key(), self.gpu(), self.particle_buffers())
        else {
            return Ok(());
        };
        let mut fields = Fields::new(gpu, loaded, self.bodies()?, particles)?;
        snapshot.map(|snapshot| fields.restore(gpu, snapshot)).transpose()?;
        self.fields = Some(fields);
        if snapshot.is_none() { self.refresh_fields() } else { Ok(()) }
    }

    pub(super) fn save_fields(&self, draft: &mut Draft) {
        if let (Some(fields), step) = (self.fields.clone(), self.clock.step) {
            draft.include(self.read_settled(move |gpu| Ok(fields.save(gpu, step))));
        }
    }

    /// Refuses bodies that do not suit the world's fields.
    pub(super) fn admit_to_fields(&self, newcomers: &[LoadedBody]) -> Result<()> {
        let (plain, mut potentials) = (Scene::default(), Vec::new());
        if newcomers.iter().any(|body| !body.kind.fields.is_empty()) {
            if self.fields.is_none() {
                return Err(Error::input("body.fields", "can only join a world whose scene has `fields` or `forces`"));
            }
            let kinds = self.bodies()?.iter().map(|(_, kind, _)| kind);
            potentials = potential_keys(kinds.chain(newcomers.iter().map(|body| &body.kind)));
        }
        let scene = self.fields.as_ref().map_or(&plain, |fields| &fields.scene);
        // Only a body's grids make its pose matter.
        let mut alike = newcomers.chunk_by(|a, b| Arc::ptr_eq(&a.kind, &b.kind) && a.kind.fields.is_empty());
        alike.try_for_each(|alike| scene.check_body("body", &alike[0], &potentials))
    }

    /// Takes up bodies that were added or removed.
    pub(super) fn refit_fields(&mut self) -> Result<()> {
        let (Some(fields), Some(device), Some(bodies)) = (&mut self.fields, &self.device, &self.bodies) else {
            return Ok(());
        };
        fields.refit(&device.gpu, bodies)?;
        self.couple()?;
        self.refresh_fields()
    }

    /// Takes up a parameter that has changed in `loaded`.
    pub(super) fn retune_fields(&mut self, loaded: &LoadedScene) -> Result<()> {
        let Some(fields) = &mut self.fields else { return Ok(()) };
        fields.scene = Rc::new(loaded.scene.clone());
        self.couple()?;
        self.refresh_fields()
    }

    /// Works out the forces that the next step starts with.
    pub(super) fn refresh_fields(&self) -> Result<()> {
        let (Some(fields), Some(particles)) = (self.fields.clone(), self.particles.on_gpu().cloned()) else {
            return Ok(());
        };
        // What it slept on, or under, may have changed.
        self.cloths.iter().try_for_each(|cloths| cloths.stir(self.bodies()?))?;
        let (bodies, side) = (self.bodies()?.buffers()?, self.clock.side());
        self.bodies()?.perform(move |gpu| {
            let mut recording = Recording::default();
            let keeps = fields.record_forces(&mut recording, &bodies, (&particles.state, side), Occasion::Refresh);
            particles.accelerate(&mut recording, side, 0.0, keeps);
            gpu.run_once(recording)
        })
    }

    /// Moves the particles from `side` to the other, and closes their step and the bodies' with the new forces.
    pub(super) fn record_fields(&self, recording: &mut Recording, bodies: &BodyBuffers, side: Side) {
        let (Some(fields), Some(particles)) = (&self.fields, self.particles.on_gpu()) else { return };
        particles.state.open_step(recording, &fields.scene, side);
        let keeps = fields.record_forces(recording, bodies, (&particles.state, 1 - side), Occasion::Step);
        particles.accelerate(recording, 1 - side, particles.state.closing_kick(), keeps);
    }
}
