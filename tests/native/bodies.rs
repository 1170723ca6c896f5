//! Bodies and joints in a scene.

use orbweft::glam::{DVec3, dvec3};
use orbweft::scene::{Assets, Scene};
use serde_json::{Value, json};

use crate::command::Folder;
use crate::{assert_mentions, assert_near, document, load};

fn mistake(keys: Value) -> String {
    Scene::parse(&document(keys)).and_then(|scene| scene.load(&Assets::new())).unwrap_err().to_string()
}

#[test]
fn a_bad_body_is_refused_by_its_place() {
    let ball = json!({ "sphere": 1 });
    let square = json!([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]);
    for (body, words) in [
        (json!({ "shape": { "hull": { "points": square } } }), ["bodies[1].shape.hull", "flat"]),
        (json!({ "shape": { "hull": {} } }), ["bodies[1].shape.hull", "no vertices"]),
        (json!({ "shape": { "box": [1, 0, 1] } }), ["bodies[1].shape.box", "positive"]),
        (
            json!({ "shape": { "compound": [{ "shape": { "sphere": 0 } }] } }),
            ["shape.compound[0].shape.sphere", "positive"],
        ),
        (json!({ "shape": { "capsule": { "radius": 1, "height": 1 } } }), ["capsule.height", "tip to tip"]),
        (json!({ "shape": { "mesh": { "points": square, "triangles": [[0, 1, 4]] } } }), ["shape.mesh", "4 vertices"]),
        (json!({ "shape": { "mesh": { "points": square, "triangles": [[0, 1, 1]] } } }), ["shape.mesh", "no triangle"]),
        (json!({ "shape": { "plane": [0, 1, 0] } }), ["bodies[1].motion", "cannot be dynamic"]),
        (json!({ "shape": { "cube": 1 } }), ["bodies[1].shape", "`cube`"]),
        (json!({ "shape": ball, "mass": 0 }), ["bodies[1].mass", "positive"]),
        (json!({ "shape": ball, "rotation": [0, 0, 0, 0] }), ["bodies[1].rotation", "non-zero"]),
        (json!({ "shape": ball, "inertia": [[1, 2, 0], [2, 1, 0], [0, 0, 1]] }), ["bodies[1].inertia", "positive"]),
        (json!({ "shape": ball, "collidesWith": [32] }), ["bodies[1].collidesWith", "31"]),
        (json!({ "mass": 1 }), ["bodies[1]", "a shape, or a mass and an inertia"]),
        (json!({ "shape": ball, "stack": { "pyramid": 4e9 } }), ["bodies[1]", "limit"]),
        (json!({ "shape": ball, "array": { "count": [1e5, 1e5, 1e5], "spacing": [1, 1, 1] } }), ["bodies[1]", "limit"]),
    ] {
        assert_mentions(mistake(json!({ "bodies": [{ "shape": ball }, body] })), &words);
    }
}

#[test]
fn a_bad_joint_is_refused_by_its_place() {
    for (joint, words) in [
        (json!({ "kind": "ball", "bodies": [0, 2] }), ["joints[0].bodies[1]", "no body 2"]),
        (json!({ "kind": "ball", "bodies": ["dor"] }), ["joints[0].bodies[0]", "`dor`"]),
        (json!({ "kind": "ball", "bodies": [] }), ["joints[0].bodies", "two bodies"]),
        (json!({ "kind": "hinge", "bodies": [0] }), ["joints[0].axis", "needs an axis"]),
        (json!({ "kind": "hinge", "bodies": [0], "axis": [0, 1, 0], "limits": [-45, 45] }), ["limits", "radians"]),
        (json!({ "kind": "spring", "bodies": [0, 1], "limits": [-2, -1] }), ["limits", "below 0"]),
        (
            json!({ "kind": "spring", "bodies": [0, 1], "limits": [0, 1], "motor": { "speed": 1 } }),
            ["maxForce", "needed"],
        ),
        (json!({ "kind": "spring", "bodies": [0, 1] }), ["joints[0].stiffness", "needs"]),
    ] {
        let bodies = json!([{ "shape": { "sphere": 1 }, "name": "door" }, { "shape": { "sphere": 1 } }]);
        assert_mentions(mistake(json!({ "bodies": bodies, "joints": [joint] })), &words);
    }
}

#[test]
fn stacks_and_arrays_lay_bodies_out_in_order() {
    let places = |layout: Value| {
        let mut body = json!({ "shape": { "box": [2, 1, 1] }, "position": [0, 0.5, 0] });
        body.as_object_mut().unwrap().extend(layout.as_object().unwrap().clone());
        load(json!({ "bodies": [body] })).bodies.iter().map(|body| body.state.position.to_array()).collect::<Vec<_>>()
    };
    assert_eq!(places(json!({ "stack": { "pyramid": 2 } })), [[0.0, 0.5, 0.0], [2.0, 0.5, 0.0], [1.0, 1.5, 0.0]]);
    assert_eq!(
        places(json!({ "stack": { "wall": [2, 3] } }))[2..],
        [[1.0, 1.5, 0.0], [0.0, 2.5, 0.0], [2.0, 2.5, 0.0]]
    );
    let towers = places(json!({ "stack": { "tower": 2 }, "array": { "count": [2, 1, 2], "spacing": [5, 0, 7] } }));
    assert_eq!((towers.len(), towers[3], towers[4]), (8, [5.0, 1.5, 0.0], [0.0, 0.5, 7.0]));
    let wedge = json!({ "hull": { "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] } });
    assert_near(places(json!({ "shape": wedge, "stack": { "tower": 2 } }))[1][1], 1.5, 1e-12);
}

#[test]
fn mass_comes_from_density_and_a_compound_balances_at_its_centre() {
    let halves = json!([{ "shape": { "box": [1, 1, 1] } }, { "shape": { "box": [3, 1, 1] }, "position": [2, 0, 0] }]);
    let loaded = load(json!({ "bodies": [{ "shape": { "compound": halves }, "density": 3, "position": [0, 1, 0] }] }));
    assert_near(loaded.bodies[0].kind.mass.mass, 12.0, 1e-12);
    assert_near((loaded.bodies[0].kind.mass.inertia * DVec3::Y).y, 17.0, 1e-12);
    assert!(loaded.bodies[0].centre().abs_diff_eq(dvec3(1.5, 1.0, 0.0), 1e-12));
}

#[test]
fn a_run_saves_its_bodies_in_order_with_a_hull_and_a_floor_from_files() {
    let hull = json!({ "shape": { "hull": { "file": "cube.obj", "scale": 0.5 } }, "position": [0, 0.2, 0], "mass": 1 });
    let floor = json!({ "shape": { "mesh": { "file": "floor.obj" } }, "motion": "fixed" });
    let thrown =
        json!({ "shape": { "sphere": 1 }, "position": [9, 9, 0], "velocity": [1, 0, 0], "angularVelocity": [0, 2, 0] });
    let folder = Folder::with_scene(json!({ "gravity": [0, -10, 0], "bodies": [hull, floor, thrown] }));
    folder.write("cube.obj", (0..8).map(|i| format!("v {} {} {}\n", i & 1, i >> 1 & 1, i >> 2)).collect::<String>());
    folder.write("floor.obj", "v -2 0 -2\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nf 1 2 3 4\n");
    folder.succeed("run scene.json --steps 100 --out out");
    let rows = folder.rows("out/bodies.csv");
    let expected = [10.0, 4.0, 0.0, 0.0, 1f64.sin(), 0.0, 1f64.cos(), 1.0, -10.0, 0.0, 0.0, 2.0, 0.0];
    assert!(rows.len() == 3 && rows[2].len() == 19 && rows[0][1].abs() < 1e-3, "{rows:?}");
    assert!(rows[2].iter().zip(expected).all(|(found, exact)| (found - exact).abs() < 1e-4), "{rows:?}");
    assert_mentions(folder.fail("run scene.json --steps 1 --backend cpu"), &["bodies", "cpu"]);
}

#[test]
fn validate_passes_a_machine_and_tumbling_handles() {
    for (scene, check) in [("machine", "gaps in joints"), ("flipping-handle", "bodies' momentum")] {
        let folder = Folder::new();
        folder.write("scene.json", std::fs::read(format!("www/scenes/{scene}.json")).unwrap());
        assert_mentions(folder.succeed("validate scene.json --steps 40"), &[check, "free flight", "paths agree"]);
    }
}
