//! Pins, limits, moving frames and sleep.

use glam::DQuat;

use super::*;

fn banner(keys: Value) -> Value {
    sheet([1.0, 1.0], [9, 9], with(json!({ "pins": first(9) }), keys))
}

long_cloth_tests! {
    async fn cloth_far_from_the_origin_moves_as_it_does_at_it(gpu) {
        let mut runs = Vec::new();
        for offset in [DVec3::ZERO, DVec3::new(1000.3, -700.1, 1000.7)] {
            let ball = json!({ "shape": { "sphere": 0.2 }, "motion": "fixed", "position": offset - DVec3::Y / 2.0 });
            let mut world = start(gpu, json!({ "cloths": [banner(json!({ "position": offset }))], "bodies": [ball] })).await;
            runs.push(after(&mut world, 22).await.positions.iter().map(|it| *it - offset).collect::<Vec<_>>());
        }
        assert!(furthest(&runs[0], &runs[1]) < 5e-4, "{}", furthest(&runs[0], &runs[1]));
    }

    async fn a_long_fall_and_a_slow_drift_lose_nothing(gpu) {
        let thrown = sheet([0.5, 0.5], [4, 4], json!({ "velocity": [3000, 0, 0] }));
        let state = after(&mut start(gpu, json!({ "cloths": [thrown] })).await, 60).await;
        assert_near("the fall", mean(&state.positions).y, -G / 2.0, 5e-3);
        assert_near("the flight", mean(&state.positions).x, 3000.0, 1e-4);
        assert_near("the stretch", worst_stretch(&state.positions, 4, 0.5 / 3.0), 1.0, 1e-3);
        let drifting = sheet([1.0, 1.0], [16, 16], json!({ "velocity": [2e-4, 0, 0] }));
        let state = after(&mut start(gpu, json!({ "gravity": [0, 0, 0], "cloths": [drifting] })).await, 30).await;
        assert_near("the drift", mean(&state.positions).x, 1e-4, 0.03);
    }

    async fn pins_do_not_lag_a_fast_body(gpu) {
        for motion in ["kinematic", "dynamic"] {
            let body = json!({
                "name": "mast", "motion": motion, "mass": 1, "inertia": [1, 1, 1], "position": [0, 0, -0.5],
                "velocity": [50, 0, 0], "angularVelocity": [0, 5, 0],
            });
            let cloth = banner(json!({ "velocity": [45, 0, 0], "follow": { "body": "mast" } }));
            let mut world = start(gpu, json!({ "cloths": [cloth], "bodies": [body] })).await;
            for _ in 0..4 {
                let state = after(&mut world, 5).await;
                let mast = world.read_bodies().await.unwrap().states[0];
                assert!(state.positions[0].distance(mast.position - mast.rotation * DVec3::X / 2.0) < 1e-4);
                assert!(worst_stretch(&state.positions, 9, 0.125) < 1.15);
            }
        }
    }

    async fn limits_hold_a_soft_cloth(gpu) {
        let soft = json!({ "rotation": UPRIGHT, "stretchStiffness": 2, "damping": 8 });
        let cloths = [json!({}), json!({ "stretchLimit": 0.05 }), json!({ "maxDistance": 0.03 })].map(|it| banner(with(soft.clone(), it)));
        let state = after(&mut start(gpu, json!({ "cloths": cloths })).await, 150).await;
        let drop = |cloth: usize| -0.5 - state.positions[81 * cloth + 76].y;
        assert_near("the free stretch", drop(0), 0.2 * G / 4.0, 0.05);
        assert_near("the limited stretch", drop(1), 0.05, 0.06);
        assert_near("the greatest distance", drop(2), 0.03, 0.01);
    }

    async fn threads_stop_at_their_compression_limit(gpu) {
        // It stands on its pinned edge, too exactly upright to buckle.
        let points: Vec<_> = (0..8).map(|vertex| [f64::from(vertex % 2) * 0.1, f64::from(vertex / 2) * 0.1, 0.0]).collect();
        let triangles: Vec<_> = (0..3).flat_map(|row| [[0, 1, 3], [0, 3, 2]].map(|it| it.map(|at| at + 2 * row))).collect();
        let cloth = json!({
            "mesh": { "points": points, "triangles": triangles }, "pins": [0, 1], "stretchStiffness": 2, "shearStiffness": 1,
            "compressionLimit": 0.02, "damping": 20, "selfCollision": false,
        });
        let state = after(&mut start(gpu, json!({ "cloths": [cloth] })).await, 30).await;
        assert!((0.29..0.295).contains(&state.positions[7].y), "{}", state.positions[7]);
    }

    async fn a_backstop_bears_the_cloth(gpu) {
        let cloth = sheet([1.0, 1.0], [5, 5], json!({ "backstop": { "distance": 0.1 }, "maxDistance": 0.3 }));
        let state = after(&mut start(gpu, json!({ "cloths": [cloth] })).await, 20).await;
        assert_near("the height", mean(&state.positions).y, -0.1, 0.01);
    }

    async fn inertia_sets_how_much_of_its_frames_motion_cloth_feels(gpu) {
        let cloths = [0.0, 1.0].map(|share| banner(json!({ "inertia": { "linear": share, "angular": share } })));
        let mut world = start(gpu, json!({ "gravity": [0, 0, 0], "cloths": cloths })).await;
        let rest = after(&mut world, 1).await.positions;
        let pose = |step: u32| (f64::from(step * step) * 1e-3, DQuat::from_rotation_x(f64::from(step * step) * 1e-3));
        for (step, cloth) in (1..=20).flat_map(|step| [(step, 0), (step, 1)]) {
            world.move_cloth(cloth, DVec3::Y * pose(step).0, pose(step).1).unwrap();
            world.step(cloth as u32).unwrap();
        }
        let carried: Vec<_> = rest.iter().map(|it| DVec3::Y * pose(20).0 + pose(20).1 * *it).collect();
        let moved = world.read_cloths().await.unwrap().positions;
        assert!(furthest(&moved[..81], &carried) < 0.04, "{}", furthest(&moved[..81], &carried));
        assert!(furthest(&moved[81..], &carried) > 0.15);
    }

    async fn a_teleport_leaves_cloth_unstirred(gpu) {
        let mut world = start(gpu, json!({ "cloths": [banner(json!({})), banner(json!({}))] })).await;
        world.step(10).unwrap();
        let (there, turn) = (DVec3::new(30.0, 2.0, 0.0), DQuat::from_rotation_y(2.0));
        world.teleport_cloth(1, there, turn).unwrap();
        let state = after(&mut world, 3).await;
        let expected: Vec<_> = state.positions[..81].iter().map(|it| there + turn * *it).collect();
        assert!(furthest(&state.positions[81..], &expected) < 5e-3, "{}", furthest(&state.positions[81..], &expected));
    }

    async fn a_grabbed_vertex_comes_as_far_as_its_pins_allow(gpu) {
        let mut world = start(gpu, json!({ "cloths": [banner(json!({ "damping": 3 }))] })).await;
        world.grab_cloth(0, 76, DVec3::new(0.0, 0.4, 0.1)).unwrap();
        assert!(after(&mut world, 30).await.positions[76].distance(DVec3::new(0.0, 0.4, 0.1)) < 1e-3);
        world.grab_cloth(0, 76, DVec3::new(0.0, 50.0, 0.0)).unwrap();
        assert!((0.9..1.1).contains(&after(&mut world, 30).await.positions[76].y));
        world.release_cloth(0).unwrap();
        assert!(after(&mut world, 40).await.positions[76].y < 0.5);
        assert!(world.grab_cloth(0, 81, DVec3::ZERO).unwrap_err().to_string().contains("vertex 81"));
    }

    async fn still_cloth_sleeps_until_it_is_disturbed(gpu) {
        let cloth = sheet([1.0, 1.0], [4, 4], json!({ "position": [0, 0.01, 0] }));
        let mut world = start(gpu, json!({ "cloths": [cloth], "bodies": [ground(json!({}))] })).await;
        assert_eq!(after(&mut world, 75).await.asleep, [true]);
        world.set_wind(Some(&crate::scene::Wind { velocity: DVec3::Y * 0.01, ..Default::default() })).unwrap();
        assert_eq!(after(&mut world, 1).await.asleep, [false]);
        world.set_wind(None).unwrap();
        assert_eq!(after(&mut world, 75).await.asleep, [true]);
        world.remove_body(world.body_handles()[0]).unwrap();
        assert!(after(&mut world, 20).await.positions[0].y < -0.3);
    }

    async fn pins_stay_when_their_body_is_removed_and_another_added(gpu) {
        let mast = json!({ "motion": "kinematic", "position": [1, 2, 3], "rotation": [1, 0, 0, 2] });
        let scene = json!({ "cloths": [banner(json!({ "follow": { "body": 0 } }))], "bodies": [mast] });
        let loaded = load_with(scene, &Assets::new()).unwrap();
        let mut world = World::new(&loaded, gpu).await.unwrap();
        let pin = after(&mut world, 0).await.positions[0];
        world.remove_body(world.body_handles()[0]).unwrap();
        let twin = crate::testing::assert_resumes(gpu, &loaded, &mut world, 2).await;
        for mut world in [world, twin] {
            world.add_body(&serde_json::from_value(json!({ "motion": "fixed", "position": [20, 5, 0] })).unwrap()).unwrap();
            assert!(after(&mut world, 2).await.positions[0].distance(pin) < 1e-5);
        }
    }

    async fn of_two_pins_on_a_vertex_the_later_counts(gpu) {
        let pins = json!([0, { "vertices": [0, 8], "follow": { "body": 0 } }, 8]);
        let mast = json!({ "motion": "kinematic", "velocity": [0.6, 0, 0] });
        let state = after(&mut start(gpu, json!({ "cloths": [banner(json!({ "pins": pins }))], "bodies": [mast] })).await, 5).await;
        assert!((state.positions[0].x + 0.45).abs() < 1e-4 && (state.positions[8].x - 0.5).abs() < 1e-4, "{state:?}");
    }

    async fn damping_is_towards_a_frame_that_turns(gpu) {
        let cloth = sheet([1.0, 1.0], [5, 5], json!({ "follow": { "body": 0 }, "damping": 20 }));
        let wheel = json!({ "motion": "kinematic", "angularVelocity": [0, 1, 0] });
        let state = after(&mut start(gpu, json!({ "gravity": [0, 0, 0], "cloths": [cloth], "bodies": [wheel] })).await, 30).await;
        let turning: Vec<_> = state.positions.iter().map(|it| DVec3::Y.cross(*it)).collect();
        assert!(furthest(&state.velocities, &turning) < 0.02, "{state:?}");
    }

    async fn a_backstop_of_any_radius_holds_at_its_distance(gpu) {
        let cloth = sheet([1.0, 1.0], [3, 3], json!({ "backstop": { "distance": 0.02, "radius": 1e6 } }));
        let state = after(&mut start(gpu, json!({ "cloths": [cloth] })).await, 20).await;
        assert_near("the height", mean(&state.positions).y, -0.02, 0.02);
    }
}
