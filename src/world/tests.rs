use glam::{DVec3, dvec3};
use serde_json::json;

use super::*;
use crate::gpu::testing::gpu_tests;
use crate::reference;
use crate::testing::{cloud, load};

fn error(found: &[DVec3], exact: &[DVec3]) -> f64 {
    reference::relative_l2_error(found.iter().copied().zip(exact.iter().copied()))
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn nothing_is_read_from_a_cpu_world_that_has_blown_up() {
    let points = json!([{}]);
    let mut loaded = load(json!({ "dt": 1e9, "particles": [{ "points": points }] }));
    loaded.particles.velocities[0] = DVec3::X * 1e300;
    let mut world = World::on_cpu(&loaded).unwrap();
    let error = world.step(1).unwrap_err();
    assert_eq!(pollster::block_on(world.idle()).unwrap_err(), error);
    assert_eq!(pollster::block_on(world.read_particles()).unwrap_err(), error);
    assert_eq!(pollster::block_on(world.read_diagnostics()).unwrap_err(), error);
}

gpu_tests! {
    async fn a_step_may_be_far_longer_than_the_scene_is_wide(gpu) {
        let loaded = load(json!({ "dt": 3e13, "particles": [{ "points": [{ "velocity": [2e5, 0, 0] }] }] }));
        let mut world = World::new(&loaded, gpu).await.unwrap();
        world.step(1).unwrap();
        assert!(error(&world.read_particles().await.unwrap().positions, &[DVec3::X * 6e18]) < 1e-6);
    }

    async fn the_frame_follows_a_drift_and_refuses_a_softening_that_it_cannot_hold(gpu) {
        let pair = json!({ "orbits": { "bodies": [{ "mass": 1, "semiMajorAxis": 1 }] }, "velocity": [5, 0, 0] });
        let world = World::new(&load(json!({ "dt": 0.05, "nbody": {}, "particles": [pair] })), gpu).await.unwrap();
        assert!(world.particle_buffers().unwrap().0.frame.velocity.abs_diff_eq(DVec3::X * 5.0, 1e-12));
        let sets = json!([cloud(20, 1), { "points": [{}], "softening": 1e12 }]);
        let refusal = World::new(&load(json!({ "dt": 0.05, "nbody": {}, "particles": sets })), gpu).await.err().unwrap();
        assert!(refusal.to_string().starts_with("softening: differs"), "{refusal}");
    }

    async fn the_figure_eight_returns_after_one_period(gpu) {
        let (x, v) = (dvec3(0.97000436, -0.24308753, 0.0), dvec3(-0.93240737, -0.86473146, 0.0));
        let points = [(x, -v / 2.0), (-x, -v / 2.0), (DVec3::ZERO, v)]
            .map(|(position, velocity)| json!({ "mass": 1, "position": position, "velocity": velocity }));
        let loaded = load(json!({ "dt": 6.32591398 / 2000.0, "nbody": {}, "particles": [{ "points": points }] }));
        let mut world = World::new(&loaded, gpu).await.unwrap();
        world.step(2000).unwrap();
        for (end, start) in world.read_particles().await.unwrap().positions.iter().zip(&loaded.particles.positions) {
            assert!(end.distance(*start) < 1e-4, "{end} against {start}");
        }
    }

    async fn ias15_runs_on_the_cpu_and_is_mirrored_for_drawing(gpu) {
        let orbits = json!({ "bodies": [{ "mass": 0.1, "semiMajorAxis": 1, "eccentricity": 0.9 }] });
        let set = json!({ "orbits": orbits, "velocity": [100, 0, 0] });
        let loaded = load(json!({ "dt": 0.5, "nbody": { "integrator": "ias15" }, "particles": [set] }));
        let (mut drawn, mut alone) = (World::new(&loaded, gpu).await.unwrap(), World::on_cpu(&loaded).unwrap());
        drawn.step(3).unwrap();
        alone.step(2).unwrap();
        for age in [1, 0] {
            let (buffers, side) = drawn.particle_buffers().unwrap();
            let mirrored = gpu.read(&buffers.positions[side ^ age]).await.unwrap()[1].truncate();
            let exact = alone.read_particle_positions().await.unwrap().positions[1];
            assert!(buffers.frame.position_out(mirrored, alone.time()).distance(exact) < 1e-6);
            alone.step(age as u32).unwrap();
        }
        assert_eq!(drawn.read_particles().await.unwrap(), alone.read_particles().await.unwrap());
        let energy = drawn.read_diagnostics().await.unwrap().totals.energy();
        assert!((energy - reference::totals(&loaded).energy()).abs() < 1e-9);
    }

    async fn steps_follow_the_reference(gpu) {
        for integrator in ["leapfrog", "euler"] {
            let mut damped = cloud(40, 2);
            damped["damping"] = json!(3);
            let nbody = json!({ "G": 2, "softening": 0.1, "integrator": integrator });
            let mut loaded =
                load(json!({ "dt": 0.01, "gravity": [0, -1, 0.5], "nbody": nbody, "particles": [cloud(60, 1), damped] }));
            let mut world = World::new(&loaded, gpu).await.unwrap();
            world.step(25).unwrap();
            reference::step(&mut loaded, 25);
            let state = world.read_particles().await.unwrap();
            assert!(error(&state.positions, &loaded.particles.positions) < 1e-6);
            assert!(error(&state.velocities, &loaded.particles.velocities) < 1e-5);
            assert!(error(&state.accelerations, &reference::accelerations(&loaded)) < 1e-5);
        }
    }

    async fn a_launched_cluster_far_away_keeps_its_precision(gpu) {
        let mut set = cloud(300, 1);
        (set["position"], set["velocity"]) = (json!([1e7, 0, -3e6]), json!([0, 5e4, 100]));
        let mut loaded = load(json!({ "dt": 0.01, "gravity": [0, -1, 0], "nbody": { "softening": 0.1 }, "particles": [set] }));
        let mut world = World::new(&loaded, gpu).await.unwrap();
        world.step(20).unwrap();
        reference::step(&mut loaded, 20);
        for (found, exact) in world.read_particles().await.unwrap().positions.iter().zip(&loaded.particles.positions) {
            assert!(found.distance(*exact) < 1e-5, "{found} against {exact}");
        }
        let (found, exact) = (world.read_diagnostics().await.unwrap().totals, reference::totals(&loaded));
        assert!((found.kinetic / exact.kinetic - 1.0).abs() < 1e-6 && (found.potential / exact.potential - 1.0).abs() < 1e-6);
        assert!(error(&[found.momentum], &[exact.momentum]) < 1e-6);
        assert!(error(&[found.angular_momentum], &[exact.angular_momentum]) < 1e-6);
    }

    async fn a_slow_body_far_away_still_moves(gpu) {
        let far = json!({ "position": [1000, -3000, 5], "velocity": [0.02, 0.05, -1] });
        let points = json!([far, { "position": [0, 0, 0] }, { "position": [1, 0, 0] }]);
        let mut world = World::new(&load(json!({ "dt": 0.001, "particles": [{ "points": points }] })), gpu).await.unwrap();
        world.step(500).unwrap();
        let end = world.read_particle_positions().await.unwrap().positions[0];
        assert!((end - dvec3(1000.01, -2999.975, 4.5)).abs().cmplt(dvec3(6e-5, 2.5e-4, 5e-7)).all(), "{end}");
    }

    async fn totals_match_the_reference(gpu) {
        for count in [0, 1, 257, 1000] {
            let loaded = load(json!({ "dt": 0.01, "nbody": { "softening": 0.01 }, "particles": [cloud(count, 4)] }));
            let found = World::new(&loaded, gpu).await.unwrap().read_diagnostics().await.unwrap().totals;
            let exact = reference::totals(&loaded);
            let scalars = |totals: crate::Totals| dvec3(totals.mass, totals.kinetic, totals.potential);
            assert!(scalars(found).abs_diff_eq(scalars(exact), 1e-6), "{found:?} against {exact:?}");
            assert!(found.momentum.abs_diff_eq(exact.momentum, 1e-6));
            assert!(found.angular_momentum.abs_diff_eq(exact.angular_momentum, 1e-6));
        }
    }

    async fn reading_and_batching_change_no_bit(gpu) {
        let loaded = load(json!({ "dt": 0.01, "nbody": { "softening": 0.01 }, "particles": [cloud(600, 5)] }));
        let (mut batched, mut watched) = (World::new(&loaded, gpu).await.unwrap(), World::new(&loaded, gpu).await.unwrap());
        batched.step(7).unwrap();
        for _ in 0..7 {
            watched.read_diagnostics().await.unwrap();
            watched.step(1).unwrap();
        }
        assert_eq!(batched.read_particles().await.unwrap(), watched.read_particles().await.unwrap());
    }

    async fn each_read_shows_the_step_that_it_names(gpu) {
        let falling = json!({ "points": [{ "mass": 1, "position": [0, 0, 0] }] });
        let mut world = World::new(&load(json!({ "dt": 0.5, "gravity": [0, -8, 0], "particles": [falling] })), gpu).await.unwrap();
        let mut reads = Vec::new();
        for _ in 0..20 {
            reads.push(world.read_particle_positions());
            world.step(1).unwrap();
        }
        for (step, read) in reads.into_iter().enumerate() {
            let read = read.await.unwrap();
            assert_eq!((read.step, read.positions[0].y), (step as u64, -((step * step) as f64)));
        }
    }

    async fn a_body_takes_at_most_200_bytes(gpu) {
        let mut soft = cloud(1500, 2);
        soft["softening"] = json!(0.1);
        let before = gpu.allocated_bytes();
        let _world = World::new(&load(json!({ "dt": 1, "nbody": {}, "particles": [cloud(1500, 1), soft] })), gpu).await.unwrap();
        assert!(gpu.allocated_bytes() - before <= 200 * 3000);
    }
}
