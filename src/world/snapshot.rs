//! Saving a world, and going on from where it was.

use super::{Clock, Origin, World};
use crate::gpu::Gpu;
use crate::scene::LoadedScene;
use crate::snapshot::Draft;
use crate::{Result, Snapshot};

impl World {
    /// Captures the whole state. This does not change the run, and fails if the run has blown up.
    pub fn snapshot(&self) -> impl Future<Output = Result<Snapshot>> + use<> {
        let mut draft = Draft::new(self.clock.step);
        self.origin.save(&mut draft);
        self.save_particles(&mut draft);
        self.bodies.iter().for_each(|bodies| bodies.save(&mut draft));
        self.save_fields(&mut draft);
        self.cloths().iter().for_each(|(cloths, bodies)| cloths.save(&mut draft, bodies, self.clock.step));
        draft.finish()
    }

    /// Goes on from a snapshot of a world that was made from the same scene. On the same device and build, the bits
    /// are those of a run that never stopped.
    ///
    /// Parameters that were [set](Self::set) before the snapshot are set in `loaded` too.
    pub async fn resume(loaded: &mut LoadedScene, gpu: &Gpu, snapshot: &Snapshot) -> Result<Self> {
        let start = Start::resuming(loaded, snapshot)?;
        Self::build(loaded, gpu, start).await
    }

    /// As [`Self::resume`], for a world [on the CPU](Self::on_cpu).
    pub fn resume_on_cpu(loaded: &mut LoadedScene, snapshot: &Snapshot) -> Result<Self> {
        let start = Start::resuming(loaded, snapshot)?;
        Self::build_on_cpu(loaded, start)
    }
}

/// Where a world begins: at its scene's start, or at a snapshot.
pub(super) struct Start<'a> {
    pub origin: Origin,
    pub clock: Clock,
    pub snapshot: Option<&'a Snapshot>,
}

impl<'a> Start<'a> {
    pub fn fresh(loaded: &LoadedScene) -> Self {
        Self { origin: Origin::of(loaded), clock: Clock { step: 0, dt: loaded.scene.dt }, snapshot: None }
    }

    pub fn resuming(loaded: &mut LoadedScene, snapshot: &'a Snapshot) -> Result<Self> {
        let (origin, clock) =
            (Origin::resumed(loaded, snapshot)?, Clock { step: snapshot.step(), dt: loaded.scene.dt });
        Ok(Self { origin, clock, snapshot: Some(snapshot) })
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use serde_json::{Value, json};

    use super::*;
    use crate::gpu::testing::gpu_tests;
    use crate::scene::{Parameter, Value as Setting};
    use crate::testing::{assert_resumes, cloud, load};

    fn launched_cluster(nbody: Value) -> Value {
        let set = json!({ "plummer": { "count": 300 }, "position": [900, 0, 0], "velocity": [0, 40, 0] });
        json!({ "dt": 0.01, "nbody": nbody, "particles": [set] })
    }

    gpu_tests! {
        async fn resuming_gives_the_bits_of_a_run_that_never_stopped(gpu) {
            let settings = [("method", "direct"), ("method", "tree"), ("integrator", "euler"), ("integrator", "ias15")];
            for (key, value) in settings {
                let loaded = load(launched_cluster(json!({ "softening": 0.1, key: value })));
                let mut world = World::new(&loaded, gpu).await.unwrap();
                // The tree audits itself at step 16.
                for steps in [3, 9, 6] {
                    world = assert_resumes(gpu, &loaded, &mut world, steps).await;
                }
            }
        }

        async fn parameters_that_were_set_are_resumed(gpu) {
            let original = load(launched_cluster(json!({ "softening": 0.1, "method": "tree" })));
            let (mut world, mut changed) = (World::new(&original, gpu).await.unwrap(), original.clone());
            world.step(1).unwrap();
            world.set(&mut changed, Parameter::G, Setting::Number(50.0)).unwrap();
            world.set(&mut changed, Parameter::Softening, Setting::Number(3.0)).unwrap();
            world.set(&mut changed, Parameter::Gravity, Setting::Vector(DVec3::X)).unwrap();
            let mut twin = assert_resumes(gpu, &original, &mut world, 2).await;
            assert_resumes(gpu, &changed, &mut twin, 2).await;
        }

        async fn a_run_moves_between_the_cpu_and_a_device(gpu) {
            let mut loaded = load(launched_cluster(json!({ "softening": 0.1 })));
            let mut steady = World::on_cpu(&loaded).unwrap();
            steady.step(5).unwrap();
            let mut moved = World::resume(&mut loaded, gpu, &steady.snapshot().await.unwrap()).await.unwrap();
            moved.step(5).unwrap();
            let mut moved = World::resume_on_cpu(&mut loaded, &moved.snapshot().await.unwrap()).unwrap();
            moved.step(5).unwrap();
            steady.step(10).unwrap();
            let (moved, steady) = (moved.read_particles().await.unwrap(), steady.read_particles().await.unwrap());
            assert_eq!(moved.step, 15);
            for (moved, steady) in [(moved.positions, steady.positions), (moved.velocities, steady.velocities)] {
                assert!(moved.iter().zip(steady).all(|(moved, steady)| moved.distance(steady) < 1e-5));
            }
        }

        async fn a_snapshot_of_another_scene_is_refused_by_what_differs(gpu) {
            let scene = json!({ "dt": 0.01, "nbody": {}, "particles": [cloud(20, 1)] });
            let snapshot = World::new(&load(scene.clone()), gpu).await.unwrap().snapshot().await.unwrap();
            let mut damped = cloud(20, 1);
            damped["damping"] = 1.into();
            for (key, value, words) in [
                ("particles", json!([cloud(21, 1)]), "number of particles (20 in it, 21 here)"),
                ("particles", json!([cloud(20, 2)]), "particle masses"),
                ("particles", json!([damped]), "use of damping"),
                ("forces", json!([{ "acceleration": "-position" }]), "use of fields"),
                ("dt", json!(0.02), "dt (0.01 in it, 0.02 here)"),
                ("nbody", json!({ "softening": 0.1 }), "softening"),
            ] {
                let mut other = scene.clone();
                other[key] = value;
                let error = World::resume(&mut load(other), gpu, &snapshot).await.err().unwrap().to_string();
                assert!(error.contains(words), "{error}");
            }
        }

        async fn a_blow_up_names_its_step_and_is_not_saved(gpu) {
            // A stiff spring, whose swing grows about ten thousand times a step.
            let forces = json!([{ "acceleration": "-1e4 * position" }]);
            let loaded = load(json!({ "dt": 1, "forces": forces, "particles": [{ "points": [{ "position": [1, 0, 0] }] }] }));
            let mut world = World::new(&loaded, gpu).await.unwrap();
            world.step(5).unwrap();
            world.idle().await.unwrap();
            world.step(100).unwrap();
            assert_eq!(world.idle().await, Err(crate::Error::diverged(10, "the particles")));
            assert!(matches!(world.snapshot().await.unwrap_err().kind(), crate::ErrorKind::Diverged(_)));
        }
    }
}
