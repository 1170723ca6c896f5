//! Bodies that touch.

use glam::{DQuat, DVec3, dvec3};
use serde_json::{Value, json};

use super::{G, after, ground, on_earth, world};
use crate::gpu::testing::gpu_tests;
use crate::testing::{box_corners, box_mesh};

/// Level triangles at y = 0, half a metre across, from x = −2 to 18 and z = −2 to 2.
fn tiled_floor() -> Value {
    let points: Vec<_> =
        (0..41 * 9).map(|i| dvec3(f64::from(i / 9) / 2.0 - 2.0, 0.0, f64::from(i % 9) / 2.0 - 2.0)).collect();
    let corners = (0..40 * 9).filter(|i| i % 9 < 8);
    let triangles: Vec<_> = corners.flat_map(|i| [[i, i + 1, i + 10], [i, i + 10, i + 9]]).collect();
    json!({ "shape": { "mesh": { "points": points, "triangles": triangles } }, "motion": "fixed" })
}

/// Each kind of solid, and the height at which it rests.
fn solids() -> [(Value, f64); 5] {
    let lying = json!({ "shape": { "capsule": { "radius": 0.2, "height": 1 } }, "rotation": [0, 0, 1, 1] });
    let foot = |x: f64| json!({ "shape": { "box": [0.2, 0.6, 0.6] }, "position": [x, 0, 0] });
    [
        (json!({ "sphere": 0.3 }), 0.3),
        (json!({ "compound": [lying] }), 0.2),
        (json!({ "box": [0.8, 0.5, 0.6] }), 0.25),
        (json!({ "hull": { "points": box_corners(dvec3(0.7, 0.4, 0.9)) } }), 0.2),
        (json!({ "compound": [foot(-0.3), foot(0.3)] }), 0.3),
    ]
}

gpu_tests! {
    #[cfg(not(target_family = "wasm"))]
    async fn every_solid_comes_to_rest_on_every_floor(gpu) {
        let size = dvec3(30.0, 2.0, 8.0);
        let slab = |shape| json!({ "shape": shape, "position": [5, -1, 0], "motion": "fixed" });
        let plane = json!({ "shape": { "plane": [0, 1, 0] }, "motion": "fixed" });
        let hull = slab(json!({ "hull": { "points": box_corners(size) } }));
        for floor in [ground(), plane, hull, slab(json!({ "mesh": box_mesh(size) })), tiled_floor()] {
            let tilt = DQuat::from_scaled_axis(dvec3(0.2, 0.5, 0.1));
            let drop = |(i, (shape, _))| json!({ "shape": shape, "position": [3 * i, 1, 0], "rotation": tilt, "angularDamping": 3 });
            let bodies: Vec<_> = (0..).zip(solids()).map(drop).chain([floor.clone()]).collect();
            for (end, (shape, height)) in after(&mut world(gpu, on_earth(bodies)).await, 120).await.iter().zip(solids())
            {
                assert!(
                    (end.position.y - height).abs() < 2e-3 && end.velocity.length() < 0.1,
                    "{shape}: {end:?} on {floor}"
                );
            }
        }
    }

    async fn edges_and_corners_stop_at_the_right_distance(gpu) {
        let cube = json!({ "box": [1, 1, 1] });
        let rod = json!({ "capsule": { "radius": 0.25, "height": 2 } });
        let turn = |axis: DVec3, degrees: f64| DQuat::from_axis_angle(axis, degrees.to_radians());
        let (edge, ridge) = (0.5f64.sqrt(), turn(DVec3::Z, 45.0));
        let peak = DQuat::from_rotation_arc(DVec3::ONE.normalize(), DVec3::Y);
        let cases = [
            (&cube, ridge, &cube, turn(DVec3::X, 45.0), 2.0 * edge),
            (&cube, ridge, &rod, turn(DVec3::Z, 90.0), edge + 0.25),
            (&cube, peak, &json!({ "sphere": 0.5 }), DQuat::IDENTITY, 0.75f64.sqrt() + 0.5),
            (&rod, turn(DVec3::X, 90.0), &rod, turn(DVec3::Z, 90.0), 0.5),
            (&rod, turn(DVec3::Z, 90.0), &rod, turn(DVec3::Z, 90.0), 0.5),
            (&json!({ "mesh": box_mesh(DVec3::ONE) }), ridge, &cube, turn(DVec3::X, 45.0), 2.0 * edge),
            (&json!({ "mesh": box_mesh(DVec3::ONE) }), ridge, &cube, DQuat::IDENTITY, edge + 0.5),
        ];
        let bodies: Vec<_> = (0..)
            .zip(&cases)
            .flat_map(|(i, (lower, lower_turn, upper, upper_turn, height))| {
                [
                    json!({ "shape": lower, "rotation": lower_turn, "position": [4 * i, 0, 0], "motion": "fixed" }),
                    json!({ "shape": upper, "rotation": upper_turn, "position": [4 * i, height + 0.05, 0] }),
                ]
            })
            .collect();
        let ends = after(&mut world(gpu, on_earth(bodies)).await, 15).await;
        for (pair, case) in ends.chunks(2).zip(cases) {
            assert!(
                (pair[1].position - pair[0].position).abs_diff_eq(DVec3::Y * case.4, 3e-3),
                "{case:?}: {:?}",
                pair[1]
            );
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_box_holds_on_a_gentle_slope_and_slides_down_a_steep_one(gpu) {
        // The geometric mean is 0.5, whose angle is 26.6°.
        for degrees in [25f64, 30.0, 40.0] {
            let (slope, (sin, cos)) = (DQuat::from_rotation_z(-degrees.to_radians()), degrees.to_radians().sin_cos());
            let ramp = json!({ "shape": { "box": [100, 1, 4] }, "rotation": slope, "motion": "fixed", "friction": 1 });
            let block = json!({ "shape": { "box": [1, 1, 1] }, "rotation": slope, "position": slope * DVec3::Y, "friction": 0.25 });
            let end = after(&mut world(gpu, on_earth([block, ramp])).await, 90).await[0];
            let speed = (G * (sin - 0.5 * cos) * 1.5).max(0.0);
            assert!(end.velocity.distance(slope * DVec3::X * speed) <= 0.01 * speed + 1e-4, "{degrees}°: {end:?}");
            assert!(speed > 0.0 || end.position.distance(slope * DVec3::Y) < 2e-3, "{end:?}");
        }
    }

    async fn a_sliding_ball_rolls_on_at_five_sevenths_of_its_speed(gpu) {
        let ball = json!({ "shape": { "sphere": 0.5 }, "position": [0, 0.5, 0], "velocity": [7, 0, 0] });
        let end = after(&mut world(gpu, on_earth([ball, ground()])).await, 60).await[0];
        assert!(
            end.velocity.abs_diff_eq(DVec3::X * 5.0, 0.02) && end.angular_velocity.abs_diff_eq(DVec3::Z * -10.0, 0.05),
            "{end:?}"
        );
    }

    #[cfg(not(target_family = "wasm"))]
    async fn balls_and_boxes_bounce_to_e_squared_of_their_height(gpu) {
        let cases: Vec<_> =
            [0.5, 0.8, 1.0].into_iter().flat_map(|e| [1.0, 1.37, 2.0, 3.1].map(|height| (e, height))).collect();
        for shape in [json!({ "sphere": 0.25 }), json!({ "box": [0.5, 0.5, 0.5] })] {
            let drop = |(i, (e, height)): (u32, &(f64, f64))| json!({ "shape": shape, "position": [2 * i, height + 0.25, 0], "restitution": e });
            let mut world =
                world(gpu, on_earth((0..).zip(&cases).map(drop).chain([ground()]).collect::<Vec<_>>())).await;
            let mut peaks = vec![None; cases.len()];
            for _ in 0..14 {
                for (peak, now) in peaks.iter_mut().zip(after(&mut world, 4).await) {
                    *peak = peak
                        .or((now.velocity.y > 0.1).then(|| now.position.y - 0.25 + now.velocity.y.powi(2) / (2.0 * G)));
                }
            }
            for (peak, (e, height)) in peaks.iter().zip(&cases) {
                assert!(
                    (peak.unwrap() / (e * e * height) - 1.0).abs() < 0.03,
                    "{shape}, e = {e} from {height}: {peak:?}"
                );
            }
        }
    }

    async fn balls_trade_their_speeds_wherever_in_a_step_they_meet(gpu) {
        let pair = |i: u32| {
            [
                json!({ "shape": { "sphere": 0.1 }, "position": [-1.0 - f64::from(i) / 100.0, i, 0], "velocity": [12, 0, 0], "restitution": 0.5 }),
                json!({ "shape": { "sphere": 0.1 }, "position": [0, i, 0] }),
            ]
        };
        let scene = json!({ "dt": 1.0 / 60.0, "bodies": (0..21).flat_map(pair).collect::<Vec<_>>() });
        for pair in after(&mut world(gpu, scene).await, 10).await.chunks(2) {
            assert!(
                pair[0].velocity.abs_diff_eq(DVec3::X * 3.0, 1e-3)
                    && pair[1].velocity.abs_diff_eq(DVec3::X * 9.0, 1e-3),
                "{pair:?}"
            );
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_tower_of_ten_stands_and_falls_asleep_until_its_foot_is_taken(gpu) {
        for size in [1.0, 0.3, 0.05] {
            let tower = json!({ "shape": { "box": [size, size, size] }, "position": [0, size / 2.0, 0], "stack": { "tower": 10 } });
            let mut world = world(gpu, on_earth([tower, ground()])).await;
            let top = after(&mut world, 240).await[9];
            assert!(top.position.distance(DVec3::Y * 9.5 * size) < 0.02, "{top:?}");
            assert_eq!(world.read_bodies().await.unwrap().asleep[..10], [true; 10]);
            world.remove_body(world.body_handles()[0]).unwrap();
            let fall = after(&mut world, 4).await.iter().map(|now| now.velocity.y).sum::<f64>() / 9.0;
            assert!((fall + G / 15.0).abs() < 1e-3, "{fall}");
        }
    }

    #[ignore = "3,600 steps take a software adapter some time"]
    #[cfg(not(target_family = "wasm"))]
    async fn a_tower_of_ten_stands_awake_for_a_minute(gpu) {
        let mut scene = on_earth([
            json!({ "shape": { "box": [1, 1, 1] }, "position": [0, 0.5, 0], "stack": { "tower": 10 } }),
            ground(),
        ]);
        scene["rigid"] = json!({ "sleep": false });
        let top = after(&mut world(gpu, scene).await, 3600).await[9];
        assert!(top.position.distance(DVec3::Y * 9.5) < 0.02 && top.velocity.length() < 1e-3, "{top:?}");
    }

    async fn a_fast_ball_stops_at_a_thin_wall_and_is_not_slowed_by_one_that_it_passes(gpu) {
        let size = dvec3(0.01, 2.0, 2.0);
        for shape in [json!({ "box": size }), json!({ "mesh": box_mesh(size) })] {
            let ball =
                |x: f64, y: f64| json!({ "shape": { "sphere": 0.05 }, "position": [x, y, 0], "velocity": [100, 0, 0] });
            let wall = json!({ "shape": shape, "motion": "fixed" });
            let scene = json!({ "dt": 1.0 / 60.0, "bodies": [ball(-3.0, 0.0), ball(-4.1, 0.5), ball(-1.66, 0.9), ball(-3.0, 1.08), wall] });
            let ends = after(&mut world(gpu, scene).await, 10).await;
            assert!(ends[..3].iter().all(|end| (end.position.x + 0.055).abs() < 5e-3), "{ends:?}");
            assert_eq!(ends[3].velocity, DVec3::X * 100.0);
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn solids_slide_over_a_mesh_without_catching(gpu) {
        for (shape, height) in solids() {
            let slider =
                json!({ "shape": shape, "position": [0, height, 0.1], "velocity": [6, 0, 0.3], "friction": 0 });
            let mut world = world(gpu, on_earth([slider, tiled_floor()])).await;
            for _ in 0..8 {
                let now = after(&mut world, 10).await[0];
                assert!(
                    now.velocity.abs_diff_eq(dvec3(6.0, 0.0, 0.3), 0.02) && now.angular_velocity.length() < 0.05,
                    "{shape}: {now:?}"
                );
            }
        }
    }

    async fn bodies_inside_one_another_part_gently(gpu) {
        let twins = (0..)
            .zip(solids())
            .flat_map(|(i, (shape, _))| [0.0, 0.01].map(|y| json!({ "shape": shape, "position": [5 * i, y, 0] })));
        let mut world = world(gpu, json!({ "dt": 1.0 / 60.0, "bodies": twins.collect::<Vec<_>>() })).await;
        for _ in 0..12 {
            assert!(after(&mut world, 10).await.iter().all(|now| now.velocity.length() < 1.0));
        }
        for pair in world.read_bodies().await.unwrap().states.chunks(2) {
            assert!(pair[0].position.distance(pair[1].position) > 0.19, "{pair:?}");
        }
    }

    async fn a_plate_carries_hundreds_of_boxes_and_a_collision_with_them_keeps_momentum(gpu) {
        let plate = json!({ "shape": { "box": [24, 0.5, 24] }, "position": [0, 0.25, 0], "mass": 200 });
        let array = json!({ "count": [15, 1, 15], "spacing": [1.5, 0, 1.5] });
        let mut boxes =
            json!({ "shape": { "box": [1, 1, 1] }, "position": [-10.5, 1.05, -10.5], "mass": 1, "array": array });
        let ends = after(&mut world(gpu, on_earth([&plate, &boxes, &ground()])).await, 60).await;
        assert!(
            ends[1..226].iter().all(|end| (end.position.y - 1.0).abs() < 0.01 && end.velocity.length() < 0.01),
            "{:?}",
            ends[1]
        );

        boxes["velocity"] = json!([0.2, -2, 0]);
        let mut world = world(gpu, json!({ "dt": 1.0 / 60.0, "bodies": [plate, boxes] })).await;
        assert!((after(&mut world, 20).await[0].velocity.y + 2.0 * 225.0 / 425.0).abs() < 0.1);
        let momentum = world.read_diagnostics().await.unwrap().totals.momentum;
        assert!(momentum.abs_diff_eq(dvec3(45.0, -450.0, 0.0), 0.05), "{momentum}");
    }

    #[ignore = "thousands of bodies take a software adapter some time"]
    #[cfg(not(target_family = "wasm"))]
    async fn a_plate_carries_thousands_of_boxes_with_the_same_bits_twice(gpu) {
        let plate = json!({ "shape": { "box": [80, 1, 80] }, "position": [0, 0.5, 0], "mass": 2000 });
        let array = json!({ "count": [50, 1, 50], "spacing": [1.5, 0, 1.5], "jitter": 0.04 });
        let boxes = json!({ "shape": { "box": [1, 1, 1] }, "position": [-37, 1.6, -37], "mass": 1, "array": array });
        let scene = on_earth([plate, boxes, ground()]);
        let ends = after(&mut world(gpu, scene.clone()).await, 50).await;
        assert!(ends[1..2501].iter().all(|end| (end.position.y - 1.5).abs() < 0.01 && end.velocity.length() < 0.01));
        assert!(ends == after(&mut world(gpu, scene).await, 50).await);
    }

    async fn a_kinematic_platform_carries_a_box_and_groups_let_another_through(gpu) {
        let platform =
            json!({ "shape": { "box": [9, 1, 4] }, "motion": "kinematic", "velocity": [1, 0.5, 0], "group": 3 });
        let rider = json!({ "shape": { "box": [1, 1, 1] }, "position": [0, 1, 0], "collidesWith": [3] });
        let ghost = json!({ "shape": { "box": [1, 1, 1] }, "position": [2, 1, 0], "collidesWith": [0, 1] });
        let ends = after(&mut world(gpu, on_earth([platform, rider, ghost])).await, 60).await;
        assert!(
            ends[0].position.abs_diff_eq(dvec3(1.0, 0.5, 0.0), 1e-4)
                && ends[1].velocity.abs_diff_eq(ends[0].velocity, 1e-3)
        );
        assert!((ends[2].velocity.y + G).abs() < 1e-3, "{ends:?}");
    }

    #[cfg(not(target_family = "wasm"))]
    async fn bodies_slide_freely_over_a_mesh_whose_faces_are_given_twice(gpu) {
        let mut floor = tiled_floor();
        let triangles = floor["shape"]["mesh"]["triangles"].as_array_mut().unwrap();
        // The backs of the squares are cut along their other diagonals.
        let backs = |pair: &[Value]| [json!([pair[1][2], pair[0][2], pair[0][1]]), json!([pair[1][2], pair[0][1], pair[0][0]])];
        triangles.extend(triangles.clone().chunks(2).flat_map(backs));
        let slide = |shape, z| json!({ "shape": shape, "position": [0, 0.25, z], "velocity": [8, 0, 0], "friction": 0 });
        floor["friction"] = 0.into();
        let bodies = [slide(json!({ "box": [0.5, 0.5, 0.5] }), 0.7), slide(json!({ "sphere": 0.25 }), -0.7), floor];
        for end in &after(&mut world(gpu, on_earth(bodies)).await, 60).await[..2] {
            assert!(end.velocity.abs_diff_eq(DVec3::X * 8.0, 0.02), "{end:?}");
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_slab_comes_to_rest_on_a_column_of_many_sides(gpu) {
        let table = |(x, sides): (u32, u32)| {
            let turn = |at| DQuat::from_rotation_y(std::f64::consts::TAU * f64::from(at) / f64::from(sides));
            let points: Vec<_> = (0..sides).flat_map(|at| [-4.0, 0.0].map(|y| turn(at) * dvec3(0.5, y, 0.0))).collect();
            let column = json!({ "shape": { "hull": { "points": points } }, "position": [4 * x, 0, 0], "motion": "fixed" });
            [json!({ "shape": { "box": [2, 0.2, 2] }, "position": [4 * x, 0.11, 0.1] }), column]
        };
        let mut scene = on_earth((0..).zip([16, 32, 64]).flat_map(table).collect::<Vec<_>>());
        scene["rigid"] = json!({ "sleep": false });
        for slab in after(&mut world(gpu, scene).await, 120).await.iter().step_by(2) {
            assert!(slab.angular_velocity.length() < 2e-3 && (slab.position.y - 0.1).abs() < 2e-3, "{slab:?}");
        }
    }
}
