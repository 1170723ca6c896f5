//! Cloth against cloth.

use glam::DQuat;

use super::*;
use crate::gpu::testing::gpu_tests;

/// The number of times that an edge passes through a triangle with which it shares no vertex.
pub fn crossings(positions: &[DVec3], triangles: &[[u32; 3]]) -> usize {
    let volume = |a: DVec3, b: DVec3, c: DVec3, d: DVec3| (b - a).cross(c - a).dot(d - a) > 0.0;
    let pierces = |[p, q]: [DVec3; 2], [a, b, c]: [DVec3; 3]| {
        volume(a, b, c, p) != volume(a, b, c, q)
            && volume(p, q, a, b) == volume(p, q, b, c)
            && volume(p, q, b, c) == volume(p, q, c, a)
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

gpu_tests! {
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

    async fn cloths_that_meet_keep_their_momentum(gpu) {
        let falling = solid([0.5, 0.5], [8, 8], json!({ "position": [0.01, 0.3, 0.02], "velocity": [0, -5, 0], "density": 0.4 }));
        let cloths = [falling, solid([0.5, 0.5], [9, 9], json!({}))];
        let mut world = start(gpu, json!({ "gravity": [0, 0, 0], "cloths": cloths })).await;
        let state = after(&mut world, 10).await;
        assert!(mean(&state.positions[..64]).y > mean(&state.positions[64..]).y + 0.03);
        assert_near("the momentum", world.read_diagnostics().await.unwrap().totals.momentum.y, -0.5, 1e-3);
    }

    #[ignore = "reads ORBWEFT_DATA, and takes a minute on a software adapter"]
    async fn a_shirt_settles_in_a_heap_without_passing_through_itself(gpu) {
        // Quicker tests take the path without subgroups.
        if !gpu.info().subgroups {
            continue;
        }
        let shirt = json!({ "mesh": { "file": "shirt.obj" }, "position": [0, -0.8, 0] });
        let loaded = load_with_data(json!({ "cloths": [shirt], "bodies": [ground(json!({}))] }));
        let mut world = World::new(&loaded, gpu).await.unwrap();
        let state = after(&mut world, if gpu.info().software { 50 } else { 240 }).await;
        let (low, high) = crate::shapes::bounds(state.positions.iter().copied());
        let speed = state.velocities.iter().map(|it| it.length()).sum::<f64>() / state.velocities.len() as f64;
        let crossed = crossings(&state.positions, &loaded.cloths[0].mesh.triangles);
        println!("{:?} substeps: from {low} to {high}, at {speed} m/s, {crossed} crossings", world.cloth_substeps());
        // There is usually none. But a heap is chaotic, and a sharp crease can nick itself.
        assert!(low.y > 0.0 && high.y < 0.3 && speed < 0.2 && crossed <= 20);
    }
}
