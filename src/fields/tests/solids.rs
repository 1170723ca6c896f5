use serde_json::json;

use super::*;
use crate::gpu::testing::gpu_tests;

gpu_tests! {
    async fn a_particle_bounces_off_a_solid_and_pushes_it(gpu) {
        let ball = json!({ "mass": 3, "inertia": [1, 1, 1], "restitution": 1, "fields": [{ "distance": "ball", "interpolation": "cubic" }] });
        let shot = json!({ "points": [{ "position": [-1.5, 0, 0], "velocity": [2, 0, 0] }] });
        let mut world = World::new(&load(json!({ "dt": 0.01, "bodies": [ball], "particles": [shot] })), gpu).await.unwrap();
        world.step(50).unwrap();
        let velocities = [world.read_particles().await.unwrap().velocities[0], world.read_bodies().await.unwrap().states[0].velocity];
        assert!(error(velocities, [DVec3::NEG_X, DVec3::X]) < 1e-3, "{velocities:?}");
    }

    async fn brownian_particles_fill_a_hollow_solid_evenly(gpu) {
        let hollow = json!({ "motion": "fixed", "fields": [{ "distance": "ball", "scale": -1 }] });
        let set = json!({ "points": vec![json!({}); 3000], "damping": 1 });
        let scene = json!({ "dt": 0.004, "thermostat": { "kind": "brownian", "kT": 1 }, "bodies": [hollow], "particles": [set] });
        let mut world = World::new(&load(scene), gpu).await.unwrap();
        world.step(100).unwrap();
        let positions = world.read_particles().await.unwrap().positions;
        assert!(positions.iter().all(|position| position.length() < 1.001));
        assert_near(positions.iter().map(|position| position.length_squared()).sum::<f64>() / 3000.0, 0.6, 0.035);
    }
}
