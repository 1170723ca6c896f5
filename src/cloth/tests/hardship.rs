//! Ragged meshes, mistakes and violence.

use glam::DQuat;
use rand::Rng;

use super::*;
use crate::testing::{point_in_cube, random};

/// A square of jittered cells, each with its own four vertices.
fn soup(cells: u32, seed: u64) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let (mut random, side) = (random(seed), cells + 1);
    let mut jitter =
        |at: u32| f64::from(at) + if at.is_multiple_of(cells) { 0.0 } else { random.random_range(-0.3..0.3) };
    let lattice: Vec<_> =
        (0..side * side).map(|at| DVec3::new(jitter(at % side), -jitter(at / side), 0.0) / f64::from(cells)).collect();
    let firsts = (0..cells * cells).map(|cell| cell + cell / cells);
    let points = firsts.flat_map(|at| [at, at + 1, at + side, at + side + 1].map(|it| lattice[it as usize])).collect();
    (points, (0..cells * cells).flat_map(|cell| [[0, 1, 3], [0, 3, 2]].map(|it| it.map(|at| at + 4 * cell))).collect())
}

fn top_edge() -> Value {
    json!([{ "region": { "min": [-1, 0, -1], "max": [2, 1, 1] } }])
}

#[test]
fn seams_within_the_tolerance_are_all_welded() {
    let ((points, triangles), mut random) = (soup(40, 1), random(1));
    let points: Vec<_> = points.iter().map(|point| *point + point_in_cube(&mut random) * 6e-7).collect();
    let loaded = load(json!({ "dt": 1, "cloths": [{ "mesh": { "points": points, "triangles": triangles } }] }));
    assert_eq!(crate::cloth::Fabric::new(&loaded.cloths[0].mesh).positions.len(), 41 * 41);
}

#[test]
fn mistakes_are_named() {
    let grid = json!({ "grid": { "size": [1, 1], "vertices": [2, 2] } });
    for (cloth, message) in [
        (json!({ "pins": [0, 4] }), "cloths[0].pins[1]: vertex 4 is out of range: the mesh has 4"),
        (json!({ "pins": [-1] }), "cloths[0].pins[0]: -1 is negative"),
        (json!({ "pins": [{ "vertices": [9] }] }), "cloths[0].pins[0].vertices: vertex 9 is out of range"),
        (json!({ "pins": [{ "regoin": {} }] }), "nearest known key is `region`"),
        (json!({ "pins": [{ "region": { "min": [5, 5, 5], "max": [6, 6, 6] } }] }), "pins[0]: chooses no vertex"),
        (json!({ "pins": [{ "painted": "red" }] }), "needs vertex colours"),
        (json!({ "follow": { "body": 0 } }), "cloths[0].follow.body: is 0, but there are 0 bodies"),
        (json!({ "follow": { "bone": "neck" } }), "cloths[0].follow.figure: is 0, but there are 0 figures"),
        (json!({ "mesh": { "points": [[0, 0, 0]] } }), "cloths[0].mesh: has no triangles"),
        (json!({ "mesh": { "grid": { "size": [1, 1], "vertices": [1, 9] } } }), "grid.vertices: needs at least 2"),
        (json!({ "mesh": { "grid": { "size": [1, 1], "vertices": [1e5, 1e5] } } }), "more than the limit"),
        (json!({ "mesh": {} }), "needs exactly one of grid, file and points"),
        (json!({ "density": 0 }), "cloths[0].density: must be from"),
        (json!({ "material": "slik" }), "nearest known value is `silk`"),
    ] {
        let error = load_with(json!({ "cloths": [with(json!({ "mesh": grid }), cloth)] }), &Assets::new()).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn tethers_run_straight_over_a_flat_mesh_and_round_a_hole() {
    let (points, mut triangles) = soup(12, 1);
    let lengths = |triangles: &[[u32; 3]]| {
        let mesh = crate::formats::mesh::Mesh {
            positions: points.clone(),
            triangles: triangles.to_vec(),
            ..Default::default()
        };
        let fabric = super::super::Fabric::new(&mesh);
        let found = super::super::tethers::tethers(&fabric, [0].into_iter());
        let excess =
            found.iter().zip(&fabric.positions).skip(1).filter_map(|(it, at)| Some(it.as_ref()?.1 / at.length()));
        excess.fold(1.0, f64::max)
    };
    assert!(lengths(&triangles) < 1.03, "{}", lengths(&triangles));
    // A slit from the left edge, below the first row of cells.
    triangles.drain(24..44);
    assert!(lengths(&triangles) > 5.0);
}

long_cloth_tests! {
    async fn a_ragged_mesh_hangs_like_a_clean_one(gpu) {
        let (mut points, mut triangles) = soup(8, 2);
        let count = points.len() as u32;
        // A loose vertex, a line, a point, a double, a flipped triangle, a sliver and a fin on an inner edge.
        points.extend([DVec3::splat(3.0), points[100].midpoint(points[103]) + DVec3::Z * 1e-4, points[140] + DVec3::Z * 0.02]);
        triangles.extend([[0, 1, 1], [5, 5, 5], triangles[9], [100, 103, count + 1], [140, 143, count + 2]]);
        triangles[20].reverse();
        let keys = json!({ "pins": top_edge(), "stretchStiffness": 49, "damping": 10 });
        let cloth = with(json!({ "mesh": { "points": points, "triangles": triangles } }), keys);
        let state = after(&mut start(gpu, json!({ "cloths": [cloth] })).await, 45).await;
        let hem: Vec<_> = points.iter().zip(&state.positions).filter(|it| it.0.y == -1.0).map(|it| *it.1).collect();
        assert_near("the extension", -1.0 - mean(&hem).y, 0.2 * G / (2.0 * 49.0), 0.06);
        assert_eq!(state.positions[1], state.positions[4], "a seam has opened");
        assert!(state.positions[count as usize].y < 2.9);
    }

    async fn an_irregular_mesh_with_every_feature_takes_under_a_kilobyte_a_vertex(gpu) {
        const CELLS: u32 = 128;
        let ((points, mut triangles), mut random) = (soup(CELLS, 3), random(3));
        for (first, cell) in (0..).step_by(4).zip(triangles.chunks_mut(2)).filter(|_| random.random()) {
            cell.copy_from_slice(&[[0, 1, 2], [1, 3, 2]].map(|it| it.map(|at| at + first)));
        }
        for self_collision in [true, false] {
            let keys = json!({ "pins": top_edge(), "maxDistance": 1, "backstop": {}, "selfCollision": self_collision });
            let cloth = with(json!({ "mesh": { "points": points, "triangles": triangles } }), keys);
            let (bodies, before) = (json!([{ "shape": { "sphere": 0.1 } }]), gpu.allocated_bytes());
            let alone = start(gpu, json!({ "bodies": bodies })).await;
            let for_bodies = gpu.allocated_bytes() - before;
            let both = start(gpu, json!({ "bodies": bodies, "cloths": [cloth] })).await;
            let bytes = (gpu.allocated_bytes() - before - 2 * for_bodies) / u64::from(CELLS + 1).pow(2);
            assert!(bytes <= 1000, "{bytes} bytes, with selfCollision {self_collision}");
            drop((alone, both));
        }
    }

    async fn a_mesh_of_lines_is_refused(gpu) {
        let mesh = json!({ "points": [[0, 0, 0], [1, 0, 0], [2, 0, 0]], "triangles": [[0, 1, 2]] });
        let error = World::new(&load(json!({ "dt": 0.01, "cloths": [{ "mesh": mesh }] })), gpu).await.err().unwrap();
        assert_eq!(error.to_string(), "cloths[0].mesh: has no triangle with an area");
    }

    async fn light_cloth_gales_and_jumping_colliders_leave_cloth_whole(gpu) {
        for seed in 0..6 {
            let mut random = random(seed);
            let mut power = |low: f64, high: f64| 10f64.powf(random.random_range(low..high));
            let keys = json!({
                "density": power(-7.0, 0.5), "stretchStiffness": power(0.0, 6.0), "bendStiffness": power(-9.0, -5.0),
                "pins": first(7), "selfCollision": seed == 0,
            });
            let wind = json!({ "velocity": DVec3::new(0.6, 0.3, 0.7) * power(0.5, 2.2), "gusts": 1 });
            let ball = json!({ "shape": { "sphere": 0.3 }, "motion": "kinematic" });
            let scene = json!({ "wind": wind, "cloths": [sheet([1.0, 1.0], [7, 7], keys)], "bodies": [ball] });
            let mut world = start(gpu, scene.clone()).await;
            for _ in 0..8 {
                let place = point_in_cube(&mut random) * if random.random() { 0.6 } else { 1e3 };
                world.set_body_pose(world.body_handles()[0], place, DQuat::IDENTITY).unwrap();
                world.step(1).unwrap();
            }
            world.remove_body(world.body_handles()[0]).unwrap();
            let state = after(&mut world, 8).await;
            let reach = state.positions.iter().map(|it| it.length()).fold(0.0, f64::max);
            // The softest hangs to several times its length, as it should.
            assert!(reach < 10.0, "{scene} reaches {reach}");
        }
    }
}
