//! Files that other programs wrote, from the folder that `ORBWEFT_DATA` names, on every backend.

use std::path::PathBuf;

use glam::{DMat3, DVec3};
use orbweft::formats::Grid;
use orbweft::scene::{LoadedScene, SetKind, Units};
use serde_json::json;

use crate::assert_near;
use crate::command::{Folder, backends};

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ORBWEFT_DATA").expect("ORBWEFT_DATA must name the data folder")).join(name)
}

#[test]
#[ignore = "needs ORBWEFT_DATA"]
fn bonsais_galaxy_has_its_known_mass_and_energies() {
    let bare = LoadedScene::open(data("galaxy.tipsy")).unwrap();
    let sets: Vec<_> = bare.sets.iter().map(|set| (set.kind, set.range.len())).collect();
    assert_eq!((sets, bare.scene.units), (vec![(SetKind::Dark, 20_000), (SetKind::Stars, 2_000)], Units::Nbody));

    let nbody = json!({ "softening": 0.05, "method": "direct" });
    let folder = Folder::with_scene(json!({ "nbody": nbody, "particles": [{ "file": data("galaxy.tipsy") }] }));
    for backend in backends() {
        folder.succeed(&format!("run scene.json --steps 0 --out {backend} --backend {backend}"));
        let row = &folder.rows(&format!("{backend}/diagnostics.csv"))[0];
        assert_near(row[2], 411.73272, 1e-5);
        assert_near(row[3], -826.36386, 1e-5);
        assert_near(row[10], 97.27809, 1e-5);
    }
}

#[test]
#[ignore = "needs ORBWEFT_DATA"]
fn the_planets_end_at_their_known_places_and_neptune_orbits() {
    assert_eq!(LoadedScene::open(data("planets.csv")).unwrap().scene.units, Units::Si);

    let (g, radius, time) = (6.67e-11, 4.495e12_f64, 25_000.0 * 6312.0);
    let speed = (g * 1.989e30 / radius).sqrt();
    let neptune = json!({ "mass": 1.024e26, "position": [radius, 0, 0], "velocity": [0, speed, 0] });
    let sets = json!([{ "file": data("planets.csv") }, { "points": [neptune] }]);
    let folder =
        Folder::with_scene(json!({ "dt": 25_000, "nbody": { "G": g, "integrator": "euler" }, "particles": sets }));
    for backend in backends() {
        folder.succeed(&format!("run scene.json --steps 6312 --out {backend} --backend {backend}"));
        let rows = folder.rows(&format!("{backend}/particles.csv"));
        let off = |body: usize, known: DVec3| DVec3::from_slice(&rows[body][1..]).distance(known) / known.length();
        assert!(off(0, DVec3::new(1.492535e11, -1.046650e10, 0.0)) < 1e-3, "Earth on {backend}: {:?}", rows[0]);
        let (sin, cos) = (speed / radius * time).sin_cos();
        assert!(off(5, radius * DVec3::new(cos, sin, 0.0)) < 1e-4, "Neptune on {backend}: {:?}", rows[5]);
    }
}

#[test]
#[ignore = "needs ORBWEFT_DATA"]
fn every_grid_has_its_known_lattice_and_sum() {
    let read = |name| Grid::read(name, &std::fs::read(data(name)).unwrap()).unwrap();
    let sum = |grid: &Grid| grid.values.iter().map(|value| f64::from(*value)).sum::<f64>();
    for (name, counts, origin, spacing, known_sum) in [
        ("test.dx", [2; 3], [20.1, 3.0, -10.0], [1.0; 3], -999_993.999_999),
        ("test.dx.gz", [2; 3], [20.1, 3.0, -10.0], [1.0; 3], -999_993.999_999),
        ("1jzv.ccp4", [76, 96, 70], [-12.54048, -2.18095, 57.15188], [0.545238, 0.545238, 0.560313], -296.27327),
        ("diffusion.dx", [57; 3], [-20.0; 3], [0.7017544; 3], 314_828.1),
        ("ion-potential.dx", [33; 3], [-12.0; 3], [0.75; 3], 46_240.677),
        ("ion-potential.dxbin", [33; 3], [-12.0; 3], [0.75; 3], 46_240.677),
        ("ion-charge.dx", [33; 3], [-12.0; 3], [0.75; 3], 2.370_371),
    ] {
        let grid = read(name);
        assert_eq!(grid.lattice.counts.to_array(), counts, "{name}");
        assert!(grid.lattice.origin.abs_diff_eq(origin.into(), 1e-5), "{name}: {:?}", grid.lattice);
        assert!(
            grid.lattice.basis.abs_diff_eq(DMat3::from_diagonal(spacing.into()), 1e-6),
            "{name}: {:?}",
            grid.lattice
        );
        assert_near(sum(&grid), known_sum, 3e-7);
    }
    let skewed = read("EMD-3001.map");
    assert_eq!(skewed.lattice.counts.to_array(), [43, 25, 73]);
    assert_near(skewed.lattice.basis.x_axis.angle_between(skewed.lattice.basis.z_axis).to_degrees(), 94.326, 1e-6);
    assert_near(sum(&skewed), 41.82456, 1e-6);
}
