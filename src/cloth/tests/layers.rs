//! Cloth against cloth.

use glam::DQuat;

use super::*;

/// The number of times that an edge passes through a triangle with which it shares no vertex.
pub fn crossings(positions: &[DVec3], triangles: &[[u32; 3]]) -> usize {
    let volume = |a: DVec3, b: DVec3, c: DVec3, d: DVec3| (b - a).cross(c - a).dot(d - a);
    let pierces = |[p, q]: [DVec3; 2], [a, b, c]: [DVec3; 3]| {
        // In a flat part, every volume is rounding.
        let least = 1e-9 * p.distance(q).powi(3);
        let sides = DVec3::new(volume(p, q, a, b), volume(p, q, b, c), volume(p, q, c, a));
        volume(a, b, c, p) * volume(a, b, c, q) < 0.0 && (sides.min_element() > least || sides.max_element() < -least)
    };
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| positions[vertex as usize]);
    let mut boxes: Vec<_> = triangles.iter().map(|it| (crate::shapes::bounds(corners(it)), it)).collect();
    boxes.sort_by(|a, b| a.0.0.x.total_cmp(&b.0.0.x));
    let mut count = 0;
    for (index, ((low, high), one)) in boxes.iter().enumerate() {
        for ((other_low, other_high), other) in boxes[index + 1..].iter().take_while(|it| it.0.0.x <= high.x) {
            if other_low.cmple(*high).all() && low.cmple(*other_high).all() && !one.iter().any(|it| other.contains(it))
            {
                for (edges, face) in [(corners(one), corners(other)), (corners(other), corners(one))] {
                    count += (0..3).filter(|&k| pierces([edges[k], edges[(k + 1) % 3]], face)).count();
                }
            }
        }
    }
    count
}

fn solid(size: [f64; 2], vertices: [u32; 2], keys: Value) -> Value {
    sheet(size, vertices, with(json!({ "selfCollision": true }), keys))
}

long_cloth_tests! {
    async fn a_ribbon_folds_into_a_pile_without_passing_through_itself(gpu) {
        for self_collision in [true, false] {
            let keys = json!({ "rotation": DQuat::from_rotation_x(1.55), "position": [0, 0.8, 0], "selfCollision": self_collision });
            let scene = json!({ "cloths": [sheet([0.16, 1.56], [5, 40], keys)], "bodies": [ground(json!({}))] });
            let triangles = load(with(json!({ "dt": 1 }), scene.clone())).cloths[0].mesh.triangles.clone();
            let (mut world, mut crossed) = (start(gpu, scene).await, 0);
            for _ in 0..5 {
                crossed += crossings(&after(&mut world, 10).await.positions, &triangles);
            }
            assert_eq!(crossed == 0, self_collision, "{crossed} crossings");
        }
    }

    async fn a_row_of_slivers_does_not_fold_under_its_neighbours(gpu) {
        // Two squares with a seam between them, which stands a little askew. They are thrown at one another.
        let across = [0.0, 0.05, 0.1, 0.105, 0.155, 0.205];
        let points: Vec<_> = (0..18).map(|at| [across[at / 3], if at < 9 { 0.0 } else { 1e-3 }, 0.05 * (at % 3) as f64]).collect();
        let cells = (0..15).filter(|at| at % 3 < 2);
        let triangles: Vec<_> = cells.flat_map(|at| [[at, at + 1, at + 4], [at, at + 4, at + 3]]).collect();
        let cloth = json!({ "mesh": { "points": points, "triangles": triangles }, "pins": first(9), "velocity": [-0.5, 0, 0] });
        let mut world = start(gpu, json!({ "gravity": [-20, 0, 0], "cloths": [cloth] })).await;
        for _ in 0..4 {
            let positions = after(&mut world, 1).await.positions;
            assert!((9..12).all(|at| positions[at].x > 0.1), "{positions:?}");
        }
    }

    async fn a_fine_cloth_does_not_pass_through_a_coarse_one(gpu) {
        let coarse = solid([1.0, 1.0], [3, 3], json!({ "pins": first(9) }));
        let fine = solid([0.06, 0.06], [3, 3], json!({ "position": [0.25, 0.6, 0.25] }));
        let state = after(&mut start(gpu, json!({ "cloths": [coarse, fine] })).await, 40).await;
        assert!(state.positions[9..].iter().all(|it| it.y > 0.3), "{state:?}");
    }

    async fn one_cloth_bears_another_and_holds_it_by_friction(gpu) {
        for (friction, holds) in [(1.0, true), (0.0, false)] {
            let slope = DQuat::from_rotation_z(0.6);
            let below = solid([1.6, 0.6], [33, 13], json!({ "rotation": slope, "pins": first(33 * 13), "friction": friction }));
            let above = solid([0.3, 0.3], [6, 6], json!({ "rotation": slope, "position": slope * DVec3::Y * 0.08, "friction": friction }));
            let state = after(&mut start(gpu, json!({ "cloths": [below, above] })).await, 24).await;
            let centre = slope.inverse() * mean(&state.positions[33 * 13..]);
            // One that slides may hop on the other's spheres.
            assert!((0.03..0.12).contains(&centre.y) && (centre.x > -0.12) == holds, "{centre}");
        }
    }

    async fn a_far_cloth_does_not_spoil_the_collisions_of_others(gpu) {
        let square = |keys| solid([0.2, 0.2], [9, 9], keys);
        let (bed, cover) = (square(json!({ "pins": first(81) })), square(json!({ "position": [0, 0.1, 0] })));
        let cloths = [square(json!({ "position": [1e6, 1e6, 1e6] })), bed, cover];
        let height = after(&mut start(gpu, json!({ "cloths": cloths })).await, 20).await.positions[2 * 81 + 40].y;
        assert!((0.015..0.05).contains(&height), "{height}");
    }

    async fn cloths_that_meet_keep_their_momentum(gpu) {
        let falling = solid([0.5, 0.5], [8, 8], json!({ "position": [0.01, 0.3, 0.02], "velocity": [0, -5, 0], "density": 0.4 }));
        let cloths = [falling, solid([0.5, 0.5], [9, 9], json!({}))];
        let mut world = start(gpu, json!({ "gravity": [0, 0, 0], "cloths": cloths })).await;
        let state = after(&mut world, 10).await;
        assert!(mean(&state.positions[..64]).y > mean(&state.positions[64..]).y + 0.03);
        assert_near("the momentum", world.read_diagnostics().await.unwrap().totals.momentum.y, -0.5, 1e-3);
    }

    #[cfg(not(target_family = "wasm"))]
    #[ignore = "reads ORBWEFT_DATA, and takes a minute on a software adapter"]
    async fn a_shirt_settles_in_a_heap_without_passing_through_itself(gpu) {
        use rayon::prelude::*;

        use crate::testing::{point_in_cube, random};

        // A card drops it in many poses, from up to 2 m and in every material.
        let (poses, steps) = if gpu.info().software { (1, 50) } else { (24, 240) };
        let mut random = random(1);
        let shirt = |index: usize| {
            let turn = if index == 0 { DQuat::IDENTITY } else { DQuat::from_scaled_axis(point_in_cube(&mut random) * 3.0) };
            let centre = DVec3::new(3.0 * index as f64, [0.45, 0.8, 2.4][index % 3], 0.0);
            let material = ["cotton", "silk", "denim", "leather"][index % 4];
            json!({ "mesh": { "file": "shirt.obj" }, "rotation": turn, "position": centre - turn * DVec3::Y * 1.25, "material": material })
        };
        let loaded = load_with_data(json!({ "cloths": (0..poses).map(shirt).collect::<Vec<_>>(), "bodies": [ground(json!({}))] }));
        let (mut world, mut crossed) = (World::new(&loaded, gpu).await.unwrap(), Vec::new());
        for _ in 0..steps / 10 {
            let (state, triangles) = (after(&mut world, 10).await, &loaded.cloths[0].mesh.triangles);
            let counts: Vec<_> = state.ranges.par_iter().map(|it| crossings(&state.positions[it.clone()], triangles)).collect();
            crossed.extend(counts.into_iter().enumerate().filter(|it| it.1 > 0).map(|(pose, count)| (state.step, pose, count)));
        }
        assert_eq!(crossed, [], "these are the steps, poses and numbers of crossings");
        for (positions, velocities) in world.read_cloths().await.unwrap().cloths() {
            let (low, high) = crate::shapes::bounds(positions.iter().copied());
            let speed = velocities.iter().map(|it| it.length()).sum::<f64>() / velocities.len() as f64;
            assert!(low.y > 0.0 && high.y < 0.3 && speed < 0.2, "from {low} to {high}, at {speed} m/s");
        }
    }
}
