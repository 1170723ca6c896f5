//! Cloth through the command.

use orbweft::formats::mesh::Mesh;

use crate::assert_mentions;
use crate::command::Folder;

/// Two squares with a seam between them, in the xy-plane. The top is painted red.
const CURTAIN: &str = "v 0 2 0 1 0 0\nv 1 2 0 1 0 0\nv 0 1 0 1 1 1\nv 1 1 0 1 1 1\nv 0 1 0 1 1 1\nv 1 1 0 1 1 1\n\
    v 0 0 0 0 0 0\nv 1 0 0 0 0 0\nvt 0 0\nvt 1 0.25\nf 1/1 3/1 4/2 2/2\nf 5/1 7/1 8/2 6/2\n";
const SCENE: &str = r#"{ "version": 1, "dt": 0.02, "gravity": [0, -10, 0], "cloths": [
    { "mesh": { "file": "curtain.obj" }, "pins": [{ "painted": "red" }], "stretchStiffness": 100, "damping": 20 },
    { "mesh": { "grid": { "size": [2, 1], "vertices": [3, 2] } }, "position": [5, 0, 0], "velocity": [1, 0, 0] }] }"#;

fn curtain() -> Folder {
    let folder = Folder::new();
    folder.write("scene.json", SCENE);
    folder.write("curtain.obj", CURTAIN);
    folder
}

#[test]
fn a_run_saves_cloths_in_the_order_of_their_meshes() {
    let folder = curtain();
    folder.succeed("run scene.json --steps 50 --out out");
    let rows = folder.rows("out/cloths.csv");
    let near = |row: usize, expected: [f64; 7]| rows[row].iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01);
    assert!(rows.len() == 14 && rows[2] == rows[4], "{rows:?}");
    assert!(near(1, [0.0, 1.0, 2.0, 0.0, 0.0, 0.0, 0.0]) && near(6, [0.0, 0.0, -0.04, 0.0, 0.0, 0.0, 0.0]), "{rows:?}");
    assert!((rows[13][2] + 5.0).abs() < 0.03 && near(13, [1.0, 7.0, rows[13][2], 0.5, 1.0, -10.0, 0.0]), "{rows:?}");

    let (saved, given) =
        (std::fs::read(folder.path("out/cloths.obj")).unwrap(), Mesh::read("", CURTAIN.as_bytes()).unwrap());
    let saved = Mesh::read("", &saved).unwrap();
    assert!(saved.positions.iter().zip(&rows).all(|(position, row)| position.to_array() == row[1..4]));
    assert_eq!((&saved.triangles[..4], &saved.uvs[..4]), (&given.triangles[..], &given.uvs[..]));
    assert_mentions(folder.fail("run scene.json --steps 1 --backend cpu"), &["cloths", "GPU"]);
}

#[test]
fn validate_passes_cloth() {
    assert_mentions(curtain().succeed("validate scene.json"), &["cloth's free motion", "cloth's pins", "paths agree"]);
}

#[test]
fn the_gallerys_cloth_is_drawn() {
    for scene in ["flag", "cape", "net", "silk"] {
        let folder = Folder::new();
        for file in [&format!("{scene}.json"), "flag.png", "walker.glb"] {
            folder.write(file, std::fs::read(format!("www/scenes/{file}")).unwrap());
        }
        let command = format!("render {scene}.json --size 32x32 --overwrite");
        assert_mentions(folder.succeed(&command), &["Frames saved"]);
        if scene == "flag" {
            folder.write("flag.png", "no picture");
            assert_mentions(folder.fail(&command), &["cloths[0].texture", "PNG or JPEG"]);
        }
    }
}
