use serde_json::json;

use super::*;

field_tests! {
    async fn cloth_drapes_over_a_solid_under_an_analytic_force(gpu) {
        let ball = json!({ "motion": "fixed", "fields": [{ "distance": "ball" }] });
        let sheet = json!({ "mesh": { "grid": { "size": [1.6, 1.6], "vertices": [9, 9] } }, "position": [0, 1.1, 0] });
        let forces = json!([{ "acceleration": "vec3f(0, -10, 0)", "on": ["cloths"] }]);
        let mut world = World::new(&load(json!({ "dt": 0.02, "forces": forces, "bodies": [ball], "cloths": [sheet] })), gpu).await.unwrap();
        world.step(5).unwrap();
        assert_near(1.1 - world.read_cloths().await.unwrap().positions[0].y, 0.05, 0.03);
        world.step(35).unwrap();
        let positions = world.read_cloths().await.unwrap().positions;
        assert!(positions.iter().all(|position| position.length() > 0.995), "{positions:?}");
        assert!(positions[40].abs_diff_eq(DVec3::Y, 0.03) && positions[0].y < 0.7, "{positions:?}");
    }

    async fn a_sheet_catches_a_solid_whether_or_not_it_is_watched(gpu) {
        let ball = json!({ "mass": 1, "inertia": [0.4, 0.4, 0.4], "position": [0, 1.05, 0], "fields": [{ "distance": "ball" }] });
        let sheet = json!({ "mesh": { "grid": { "size": [3, 3], "vertices": [9, 9] } }, "pins": [0, 8, 72, 80] });
        let loaded = load(json!({ "dt": 0.02, "gravity": [0, -10, 0], "bodies": [ball], "cloths": [sheet] }));
        let (mut world, mut watched) = (World::new(&loaded, gpu).await.unwrap(), World::new(&loaded, gpu).await.unwrap());
        world.step(30).unwrap();
        for _ in 0..3 {
            watched.step(10).unwrap();
            watched.read_field_forces().await.unwrap();
        }
        let (ball, middle) = (world.read_bodies().await.unwrap().states[0], world.read_cloths().await.unwrap().positions[40]);
        // In free fall it would be at -0.75.
        assert!(ball.position.y > 0.2 && ball.position.distance(middle) > 0.99, "{ball:?} over {middle}");
        assert_eq!(watched.read_bodies().await.unwrap().states[0], ball);
    }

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

    async fn particles_that_strike_a_solid_together_or_off_centre_make_no_energy(gpu) {
        // They meet a wall through the centre of mass, and go on at its speed.
        for (count, height, speed) in [(100, 0.0, 100.0 / 110.0), (1, 1.5, 1.0 - 1.0 / (1.0 + 0.1 + 2.25))] {
            let values: Vec<_> = (0..8).map(|node| if node < 4 { 4 } else { -4 }).collect();
            let wall = json!({ "counts": [2, 2, 2], "spacing": 8, "values": values });
            let body = json!({ "mass": 10, "inertia": [1, 1, 1], "friction": 0, "fields": [{ "distance": wall }] });
            let shots = json!({ "points": vec![json!({ "position": [-0.0105, height, 0], "velocity": [1, 0, 0] }); count] });
            let mut world = World::new(&load(json!({ "dt": 0.001, "bodies": [body], "particles": [shots] })), gpu).await.unwrap();
            world.step(14).unwrap();
            assert_near(world.read_particles().await.unwrap().velocities[0].x, speed, 0.01);
            assert!(world.read_diagnostics().await.unwrap().totals.energy() < 0.5 * count as f64);
        }
    }

    async fn cloth_falls_when_its_solid_goes_or_is_not_of_its_group(gpu) {
        let ball = json!({ "motion": "kinematic", "friction": 9, "fields": [{ "distance": "ball" }] });
        let patch = |groups: Value| json!({
            "mesh": { "grid": { "size": [0.1, 0.1], "vertices": [2, 2] } }, "position": [0, 1.004, 0],
            "selfCollision": false, "damping": 5, "stretchStiffness": 10, "collidesWith": groups,
        });
        let scene = json!({ "dt": 0.05, "gravity": [0, -10, 0], "bodies": [ball], "cloths": [patch(json!([0])), patch(json!([]))] });
        for is_removed in [false, true] {
            let mut world = World::new(&load(scene.clone()), gpu).await.unwrap();
            world.step(30).unwrap();
            let (rested, ball) = (world.read_cloths().await.unwrap(), world.body_handles()[0]);
            assert!(rested.positions[0].y > 0.99 && rested.positions[4].y < 0.0, "{rested:?}");
            match is_removed {
                true => world.remove_body(ball).unwrap(),
                false => world.set_body_pose(ball, DVec3::NEG_Y, glam::DQuat::IDENTITY).unwrap(),
            }
            world.step(4).unwrap();
            assert!(world.read_cloths().await.unwrap().positions[0].y < 0.9);
        }
    }

    async fn an_elastic_gas_keeps_its_energy_in_a_light_hollow(gpu) {
        let mut random = crate::testing::random(1);
        let mut vector = |size: f64| crate::testing::point_in_cube(&mut random) * size;
        let points: Vec<_> = (0..400).map(|_| json!({ "mass": 0.0025, "position": vector(0.55), "velocity": vector(2.0) })).collect();
        let hollow = json!([{ "distance": "ball", "scale": -1, "interpolation": "cubic" }]);
        let shell = json!({ "mass": 0.1, "inertia": [0.1, 0.1, 0.1], "restitution": 1, "friction": 0, "fields": hollow });
        let mut world = World::new(&load(json!({ "dt": 0.01, "bodies": [shell], "particles": [{ "points": points }] })), gpu).await.unwrap();
        let before = world.read_diagnostics().await.unwrap().totals.energy();
        world.step(100).unwrap();
        assert_near(world.read_diagnostics().await.unwrap().totals.energy(), before, 0.01);
    }
}
