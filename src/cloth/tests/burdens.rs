//! Dynamic bodies that cloth catches, bears or hangs from.

use super::*;
use crate::testing::assert_resumes;

fn corners_pinned(side: u32, keys: Value) -> Value {
    let pins = json!({ "pins": [0, side - 1, side * (side - 1), side * side - 1] });
    sheet([1.0, 1.0], [side, side], with(pins, keys))
}

fn fastest(state: &ClothState) -> f64 {
    state.velocities.iter().map(|it| it.length()).fold(0.0, f64::max)
}

long_cloth_tests! {
    async fn a_sheet_catches_a_ball(gpu) {
        for mass in [0.002, 0.2, 3.0] {
            let ball = json!({ "shape": { "sphere": 0.12 }, "mass": mass, "position": [0.02, 0.5, 0.01], "damping": 3 });
            let mut world = start(gpu, json!({ "cloths": [corners_pinned(11, json!({ "damping": 3 }))], "bodies": [ball] })).await;
            let state = after(&mut world, 150).await;
            let ball = world.read_bodies().await.unwrap().states[0];
            let gap = state.positions.iter().map(|it| it.distance(ball.position) - 0.12).fold(f64::MAX, f64::min);
            assert!((-0.3..0.12).contains(&ball.position.y) && ball.velocity.y.abs() < 0.1, "{mass}: {ball:?}");
            assert!((0.0..0.03).contains(&gap), "{mass}: {gap}");
        }
    }

    async fn cloth_on_the_ground_lies_still_under_a_box_of_any_weight(gpu) {
        let masses = [0.005, 0.05, 0.5, 5.0, 50.0];
        let at = |index: usize, height: f64| json!([2 * index, height, 0]);
        let cloths = [0, 1, 2, 3, 4].map(|index| sheet([0.7, 0.7], [8, 8], json!({ "position": at(index, 0.005) })));
        let cube = |index| json!({ "shape": { "box": [0.35, 0.35, 0.35] }, "mass": masses[index], "position": at(index, 0.25) });
        let bodies: Vec<_> = (0..5).map(cube).chain([ground(json!({}))]).collect();
        let mut world = start(gpu, json!({ "cloths": cloths, "bodies": bodies })).await;
        let state = after(&mut world, 50).await;
        assert!(state.positions.iter().all(|it| it.y > 0.003) && fastest(&state) < 0.005, "{}", fastest(&state));
        assert_eq!(after(&mut world, 70).await.asleep, [true; 5]);
        for rest in &world.read_bodies().await.unwrap().states[..5] {
            assert!((0.174..0.184).contains(&rest.position.y) && rest.velocity.length() < 0.005, "{rest:?}");
        }
    }

    async fn a_net_under_a_pile_comes_nearly_to_rest(gpu) {
        let pile = |shape, layers: u32, height: f64| json!({
            "shape": shape, "mass": 0.4, "damping": 4, "position": [-0.12, height, -0.12],
            "array": { "count": [2, layers, 2], "spacing": [0.24, 0.24, 0.24], "jitter": 0.005 },
        });
        let bodies = [pile(json!({ "sphere": 0.11 }), 2, 0.13), pile(json!({ "box": [0.18, 0.18, 0.18] }), 1, 0.6)];
        let keys = json!({ "density": 0.5, "stretchStiffness": 500, "stretchLimit": 0.25, "thickness": 0.008, "damping": 4 });
        let mut world = start(gpu, json!({ "cloths": [corners_pinned(16, keys)], "bodies": bodies })).await;
        let velocities = after(&mut world, 150).await.velocities;
        let speed = velocities.iter().map(|it| it.length()).sum::<f64>() / velocities.len() as f64;
        assert!(speed < 0.12, "{speed} m/s");
    }

    async fn a_sleeping_net_bears_its_load_until_that_is_struck(gpu) {
        let ball = json!({ "shape": { "sphere": 0.15 }, "mass": 0.3, "position": [0.01, 0.18, 0], "damping": 8, "angularDamping": 8 });
        let net = corners_pinned(9, json!({ "damping": 8, "thickness": 0.03 }));
        let loaded = load_with(json!({ "cloths": [net], "bodies": [ball] }), &Assets::new()).unwrap();
        let mut world = World::new(&loaded, gpu).await.unwrap();
        world.step(20).unwrap();
        assert_resumes(gpu, &loaded, &mut world, 3).await;
        assert_eq!(after(&mut world, 180).await.asleep, [true]);
        let rest = world.read_bodies().await.unwrap().states[0].position;
        assert_resumes(gpu, &loaded, &mut world, 40).await;
        assert_eq!(world.read_cloths().await.unwrap().asleep, [true]);
        assert!(world.read_bodies().await.unwrap().states[0].position.distance(rest) < 1e-3);
        world.set_body_velocity(world.body_handles()[0], DVec3::NEG_Y, DVec3::ZERO).unwrap();
        assert!(fastest(&after(&mut world, 1).await) > 0.1);
    }

    async fn a_ball_and_a_free_sheet_share_their_momentum(gpu) {
        // The second is cut into tiles.
        for (side, steps) in [(13, 40), (33, 8)] {
            let ball = json!({ "shape": { "sphere": 0.15 }, "mass": 0.4, "position": [0, 0.16, 0], "velocity": [0, -3, 0] });
            let cloth = sheet([1.0, 1.0], [side, side], json!({}));
            let mut world = start(gpu, json!({ "gravity": [0, 0, 0], "cloths": [cloth], "bodies": [ball] })).await;
            world.step(steps).unwrap();
            assert_near("the momentum", world.read_diagnostics().await.unwrap().totals.momentum.y, -1.2, 0.01);
            assert!(world.read_bodies().await.unwrap().states[0].velocity.y > -2.7);
        }
    }

    async fn pins_drag_the_body_that_holds_them(gpu) {
        let mast = json!({ "mass": 0.6, "inertia": [0.1, 0.1, 0.1], "position": [0, 0, -0.5] });
        let keys = json!({ "pins": first(9), "velocity": [0, 0, 2], "follow": { "body": 0 } });
        let scene = json!({ "gravity": [0, 0, 0], "cloths": [sheet([1.0, 1.0], [9, 9], keys)], "bodies": [mast] });
        let mut world = start(gpu, scene).await;
        world.step(30).unwrap();
        assert_near("the momentum", world.read_diagnostics().await.unwrap().totals.momentum.z, 0.4, 0.01);
        assert!(world.read_bodies().await.unwrap().states[0].velocity.z > 0.4);
    }

    async fn a_weight_of_any_size_hangs_still_from_a_strip_and_stretches_it(gpu) {
        for mass in [0.001, 0.03, 0.12] {
            let weight = json!({ "shape": { "box": [0.1, 0.02, 0.02] }, "mass": mass, "position": [0, -0.52, 0], "damping": 10 });
            let pins = json!([0, 1, 2, { "vertices": [30, 31, 32], "follow": { "body": 0 } }]);
            let strip = sheet([0.1, 1.0], [3, 11], json!({ "rotation": UPRIGHT, "pins": pins, "stretchStiffness": 200, "damping": 10 }));
            let mut world = start(gpu, json!({ "cloths": [strip], "bodies": [weight] })).await;
            let state = after(&mut world, 70).await;
            assert_near("the extension", -0.5 - state.positions[31].y, (mass + 0.01) * G / 20.0, 0.05);
            assert!(fastest(&state) < 0.01, "{mass}: {}", fastest(&state));
        }
    }

    async fn a_banner_turns_its_hinged_pole_into_the_wind(gpu) {
        let pole = json!({ "shape": { "box": [0.02, 0.02, 0.5] }, "mass": 0.1, "position": [0, 0, 0.25], "damping": 3, "collidesWith": [] });
        let hinge = json!({ "kind": "hinge", "bodies": [0], "anchor": [0, 0, 0], "axis": [0, 1, 0] });
        let keys = json!({ "position": [0.25, 0, 0.25], "pins": [0, 5, 10, 15, 20], "follow": { "body": 0 }, "damping": 3 });
        let scene = json!({ "wind": { "velocity": [-3, 0, 0] }, "cloths": [sheet([0.5, 0.5], [5, 5], keys)], "bodies": [pole], "joints": [hinge] });
        let mut world = start(gpu, scene).await;
        let state = after(&mut world, 240).await;
        let pole = world.read_bodies().await.unwrap().states[0];
        assert!(pole.position.x < -0.24 && fastest(&state) < 3.0, "{pole:?}, {}", fastest(&state));
    }
}
