use std::f64::consts::PI;

use glam::{DMat3, Vec4, dvec3};
use serde_json::{Value, json};

use super::*;
use crate::gpu::Recording;
use crate::gpu::testing::gpu_tests;
use crate::scene::{Assets, Shape};
use crate::shaders::shapes::Probe;
use crate::testing::{box_corners, box_mesh, point_in_cube, random};

fn parts(shape: Value) -> Vec<Part> {
    serde_json::from_value::<Shape>(shape).unwrap().load("shape", &Assets::new()).unwrap()
}

#[test]
fn a_turned_box_weighs_the_same_as_a_hull_and_as_two_halves() {
    let (size, turn, shift) =
        (dvec3(1.0, 2.0, 3.0), DQuat::from_scaled_axis(dvec3(0.3, -0.7, 0.5)), dvec3(5.0, 1.0, -2.0));
    let mut random = random(1);
    let inside = (0..200).map(|_| point_in_cube(&mut random) * size / 2.0);
    let points: Vec<_> = inside.chain(box_corners(size)).map(|point| shift + turn * point).collect();
    let hull = parts(json!({ "hull": { "points": points } }));
    let Geometry::Hull(polyhedron) = &hull[0].geometry else { panic!("{hull:?}") };
    assert_eq!((polyhedron.vertices.len(), polyhedron.faces.len()), (8, 6));

    let half =
        |x: f64| json!({ "shape": { "box": [0.5, 2, 3] }, "position": shift + turn * DVec3::X * x, "rotation": turn });
    let moments = dvec3(13.0, 10.0, 5.0) / 2.0;
    let inertia = DMat3::from_quat(turn) * DMat3::from_diagonal(moments) * DMat3::from_quat(turn.inverse());
    for found in [hull, parts(json!({ "compound": [half(-0.25), half(0.25)] }))].map(|parts| MassProperties::of(&parts))
    {
        assert!((found.mass - 6.0).abs() < 1e-9 && found.centre.abs_diff_eq(shift, 1e-9), "{found:?}");
        assert!(found.inertia.abs_diff_eq(inertia, 1e-9), "{found:?}");
        let (moments, axes) = found.principal();
        let rebuilt = DMat3::from_quat(axes) * DMat3::from_diagonal(moments) * DMat3::from_quat(axes.inverse());
        assert!(rebuilt.abs_diff_eq(inertia, 1e-9));
    }
}

#[test]
fn a_capsule_weighs_what_its_slices_do() {
    let found = MassProperties::of(&parts(json!({ "capsule": { "radius": 0.5, "height": 3 } })));
    let slices = (0..30_000).map(|slice| {
        let y = (f64::from(slice) + 0.5) * 1e-4 - 1.5;
        let square = 0.25 - (y.abs() - 1.0).max(0.0).powi(2);
        dvec3(1.0, square / 4.0 + y * y, square / 2.0) * PI * square * 1e-4
    });
    assert!(dvec3(found.mass, found.inertia.x_axis.x, found.inertia.y_axis.y).abs_diff_eq(slices.sum(), 1e-6));
}

#[test]
fn hulls_of_clouds_and_lattices_are_closed_and_hold_their_points() {
    let mut random = random(2);
    for case in 0..200 {
        let point =
            |_| if case % 2 == 0 { point_in_cube(&mut random) } else { (point_in_cube(&mut random) * 2.0).round() };
        let points: Vec<_> = (0..8 + case).map(point).collect();
        let (hull, centroid) = Hull::of(&points).unwrap();
        let area: DVec3 = hull.triangles().map(|[a, b, c]| (b - a).cross(c - a)).sum();
        assert!(area.length() < 1e-9, "case {case}");
        for face in &hull.faces {
            assert!(
                points.iter().all(|point| (*point - centroid - face.corners[0]).dot(face.normal) < 1e-4),
                "case {case}"
            );
        }
    }
}

gpu_tests! {
    async fn distances_are_exact(gpu) {
        let size = dvec3(1.0, 0.6, 0.8);
        let to_box = |point: DVec3| {
            let beyond = point.abs() - size / 2.0;
            beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
        };
        let cases: [(Value, &dyn Fn(DVec3) -> f64); 6] = [
            (json!({ "sphere": 0.5 }), &|point| point.length() - 0.5),
            (json!({ "capsule": { "radius": 0.25, "height": 1 } }), &|it| {
                it.distance(DVec3::Y * it.y.clamp(-0.25, 0.25)) - 0.25
            }),
            (json!({ "box": size }), &to_box),
            (json!({ "hull": { "points": box_corners(size) } }), &to_box),
            (json!({ "mesh": box_mesh(size) }), &|point| to_box(point).abs()),
            (json!({ "plane": [0, 0, 2] }), &|point| point.z),
        ];
        let (mut random, turn) = (random(3), DQuat::from_scaled_axis(dvec3(0.3, -0.7, 0.5)));
        let mut store = ShapeStore::new(gpu, 1.0).unwrap();
        for (shape, exact) in cases {
            let part = &parts(json!({ "compound": [{ "shape": shape, "rotation": turn }] }))[0];
            let asked: Vec<_> = (0..256).map(|_| point_in_cube(&mut random)).collect();
            let points =
                gpu.upload("points", &asked.iter().map(|it| it.as_vec3().extend(0.0)).collect::<Vec<Vec4>>()).unwrap();
            let mut recording = Recording::default();
            recording.dispatch(
                Probe { shape: store.add(part, DVec3::ZERO), points: &points, geometry: store.buffer().unwrap() },
                256,
            );
            gpu.run_once(recording).unwrap();
            for (point, found) in asked.iter().zip(gpu.read(&points).await.unwrap()) {
                let on_surface = *point - (found.truncate() * found.w).as_dvec3();
                assert!(
                    (exact(turn.inverse() * *point) - f64::from(found.w)).abs() < 1e-5,
                    "{shape} at {point}: {found}"
                );
                assert!(exact(turn.inverse() * on_surface).abs() < 1e-5, "{shape} at {point}: {found}");
            }
        }
    }
}
