//! Cloth against shapes.

use glam::DQuat;
use rand::Rng;

use super::*;
use crate::testing::{box_corners, box_mesh, point_in_cube, random};

long_cloth_tests! {
    async fn a_patch_holds_on_a_gentle_slope_and_slides_on_a_steep_one(gpu) {
        // The two surfaces' frictions combine to 0.4.
        for (tangent, self_collision) in [(0.38f64, false), (0.38, true), (0.42, false), (0.7, true)] {
            let (angle, turn) = (tangent.atan(), DQuat::from_rotation_z(tangent.atan()));
            let keys = json!({
                "rotation": turn, "position": turn * DVec3::Y * 0.004, "friction": 0.8, "selfCollision": self_collision,
            });
            let slope = ground(json!({ "rotation": turn, "friction": 0.2 }));
            let mut world = start(gpu, json!({ "cloths": [sheet([0.5, 0.5], [5, 5], keys)], "bodies": [slope] })).await;
            let slid = -(turn.inverse() * mean(&after(&mut world, 60).await.positions)).x;
            match G * (angle.sin() - 0.4 * angle.cos()) / 2.0 {
                ..0.0 => assert!(slid.abs() < 1e-4, "it crept by {slid}"),
                expected => assert_near("the slide", slid, expected, 0.02),
            }
        }
    }

    async fn cloth_rests_on_every_kind_of_shape(gpu) {
        let size = DVec3::new(0.5, 0.4, 0.5);
        let shapes = [
            json!({ "sphere": 0.2 }),
            json!({ "capsule": { "radius": 0.15, "height": 0.4 } }),
            json!({ "box": size }),
            json!({ "hull": { "points": box_corners(size) } }),
            json!({ "mesh": box_mesh(size) }),
            json!({ "compound": [{ "shape": { "sphere": 0.1 } }, { "shape": { "box": [0.3, 0.2, 0.3] }, "position": [0, 0.1, 0] }] }),
        ];
        let at = |index: usize, height: f64| json!([3 * index, height, 0]);
        let body = |(index, shape)| json!({ "shape": shape, "motion": "fixed", "position": at(index, 0.0), "friction": 1 });
        let bodies: Vec<_> = shapes.iter().enumerate().map(body).collect();
        let cloths: Vec<_> = (0..6).map(|index| sheet([0.8, 0.8], [11, 11], json!({ "position": at(index, 0.3) }))).collect();
        let state = after(&mut start(gpu, json!({ "cloths": cloths, "bodies": bodies })).await, 50).await;
        for (shape, cloth) in shapes.iter().zip(state.positions.chunks(121)) {
            assert!((0.203..0.215).contains(&cloth[60].y) && cloth[0].y < 0.1, "{shape}: {} {}", cloth[60], cloth[0]);
        }
    }

    async fn the_grid_misses_no_contact(gpu) {
        for count in [1, 32, 33, 200, 1100] {
            // Small balls all but touch some of the vertices. Others are strewn about, in and out of reach.
            let mut random = random(count);
            let cloth = sheet([1.0, 1.0], [40, 40], json!({ "thickness": 0.02, "stretchStiffness": 10 }));
            let rest = load(json!({ "dt": 1, "cloths": [cloth] })).cloths[0].mesh.positions.clone();
            let mut centre = |index| match index % 3 {
                2 => point_in_cube(&mut random) * DVec3::new(1.0, 0.3, 1.0),
                _ => rest[random.random_range(0..rest.len())] + DVec3::Y * if index % 2 == 0 { 0.025 } else { -0.025 },
            };
            let centres: Vec<_> = (0..count).map(&mut centre).collect();
            // Each is known by its friction.
            let ball = |(index, centre): (usize, _)| {
                json!({ "shape": { "sphere": 0.01 }, "motion": "fixed", "position": centre, "friction": 2 * index * index })
            };
            let bodies: Vec<_> = centres.iter().enumerate().map(ball).collect();
            let mut world = start(gpu, json!({ "dt": 1e-5, "gravity": [0, 0, 0], "cloths": [cloth], "bodies": bodies })).await;
            world.step(1).unwrap();
            let buffers = &world.cloths().unwrap().0.buffers;
            let (rosters, contacts) = (gpu.read(&buffers.rosters), gpu.read(&buffers.contacts.borrow()));
            let (rosters, contacts, mut touching) = (rosters.await.unwrap(), contacts.await.unwrap(), 0);
            for (vertex, position) in rest.iter().enumerate() {
                let gap = |ball: &usize| centres[*ball].distance(*position);
                let mut near: Vec<_> = (0..centres.len()).filter(|ball| gap(ball) < 0.03).collect();
                near.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
                let found = contacts[vertex..].iter().step_by(rosters.len()).take(rosters[vertex].contact_count as usize);
                // Of more than three, any may be kept that are as near as the third.
                for ball in near.iter().filter(|ball| near.get(3).is_none_or(|fourth| gap(ball) < gap(fourth) - 1e-6)) {
                    let is_found = found.clone().any(|it| it.friction.round() as usize == *ball);
                    assert!(is_found, "vertex {vertex} misses ball {ball} of {count}");
                    touching += 1;
                }
            }
            assert!(touching >= count / 2);
        }
    }

    async fn a_fast_thin_capsule_does_not_pass_through(gpu) {
        // It lies between two rows of vertices, and is much thinner than their spacing.
        for (side, self_collision) in [(8, false), (16, true)] {
            let capsule = json!({
                "shape": { "capsule": { "radius": 0.01, "height": 1.6 } }, "motion": "kinematic",
                "rotation": DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2), "position": [0, -0.47, 0.01], "velocity": [0, 20, 0],
            });
            let cloth = sheet([1.0, 1.0], [side, side], json!({ "selfCollision": self_collision }));
            let state = after(&mut start(gpu, json!({ "cloths": [cloth], "bodies": [capsule] })).await, 4).await;
            let (capsule, side) = (-0.47 + 20.0 * 4.0 / 60.0, side as usize);
            for column in 0..side {
                let top = state.positions.iter().skip(column).step_by(side).map(|it| it.y).fold(f64::MIN, f64::max);
                assert!(top > capsule - 0.5 / side as f64, "column {column} is at {top}, behind {capsule}");
            }
        }
    }

    async fn a_coarse_sheet_hangs_on_a_rod_and_on_a_point(gpu) {
        let rod = json!({ "capsule": { "radius": 0.004, "height": 2 } });
        // Turned with the others, it points up.
        let points = [[0.0, 0.0, 0.0], [-2.0, 0.01, 0.0], [-2.0, -0.01, 0.01], [-2.0, -0.01, -0.01]];
        let spike = json!({ "mesh": { "points": points, "triangles": [[0, 1, 2], [0, 2, 3], [0, 3, 1]] } });
        for (shape, position) in [(rod, [0.0; 3]), (json!({ "sphere": 0.01 }), [0.02, 0.0, -0.01]), (spike, [0.03, 0.0, -0.03])] {
            let turn = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
            let body = json!({ "shape": shape, "motion": "fixed", "rotation": turn, "position": position, "friction": 2 });
            let cloth = sheet([1.0, 1.0], [8, 8], json!({ "position": [0, 0.05, 0], "friction": 2, "damping": 2 }));
            let state = after(&mut start(gpu, json!({ "cloths": [cloth], "bodies": [body] })).await, 90).await;
            let top = state.positions.iter().map(|it| it.y).fold(f64::MIN, f64::max);
            assert!(top > -0.01 && mean(&state.positions).y < -0.1, "{shape}: {top}, {}", mean(&state.positions));
        }
    }

    async fn groups_and_new_bodies_count(gpu) {
        let ghost = ground(json!({ "position": [0, -0.1, 0], "collidesWith": [1] }));
        let mut world = start(gpu, json!({ "cloths": [sheet([1.0, 1.0], [4, 4], json!({}))], "bodies": [ghost] })).await;
        world.step(5).unwrap();
        world.add_body(&serde_json::from_value(ground(json!({ "position": [0, -0.5, 0] }))).unwrap()).unwrap();
        assert_near("the height", mean(&after(&mut world, 40).await.positions).y, -0.496, 1e-3);
    }

    async fn a_new_body_does_not_sweep_in_from_where_a_removed_one_was(gpu) {
        let ball = |y: f64| json!({ "shape": { "sphere": 0.1 }, "motion": "fixed", "position": [0, y, 0] });
        let scene = json!({ "gravity": [0, 0, 0], "cloths": [sheet([1.0, 1.0], [9, 9], json!({}))], "bodies": [ball(0.3)] });
        let mut world = start(gpu, scene).await;
        world.step(1).unwrap();
        world.remove_body(world.body_handles()[0]).unwrap();
        world.step(1).unwrap();
        assert_eq!(world.add_body(&serde_json::from_value(ball(-0.3)).unwrap()).unwrap().index, 0);
        assert!(mean(&after(&mut world, 2).await.velocities).length() < 1e-4);
    }
}
