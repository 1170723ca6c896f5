use glam::DVec3;
use orbweft::formats::table;
use orbweft::scene::{Assets, Integrator, LoadedScene, Scene, Units};
use orbweft::shapes::Geometry;
use orbweft::{Result, reference};
use serde_json::json;

use crate::{assert_mentions, assert_near, document, load};

#[test]
fn a_bad_document_is_refused_with_its_path_and_cause() {
    let set = |set| json!({ "particles": [{ "points": [] }, set] });
    for (keys, parts) in [
        (json!({ "nbody": { "softning": 1 } }), ["nbody.softning", "`softening`"]),
        (json!({ "nbody": { "g": 1 } }), ["nbody.g", "`G`"]),
        (json!({ "nbody": { "method": "tre" } }), ["nbody.method", "`tree`"]),
        (json!({ "nbody": { "method": "tree", "integrator": "ias15" } }), ["nbody.integrator", "direct"]),
        (json!({ "nbody": { "tolerance": 0 } }), ["nbody.tolerance", "between"]),
        (json!({ "dt": -1 }), ["dt", "positive"]),
        (json!({ "gravity": [0, 1] }), ["gravity", "needs 3 items, not 2"]),
        (set(json!({})), ["particles[1]", "exactly one source"]),
        (set(json!({ "file": "a", "points": [] })), ["particles[1]", "has 2"]),
        (set(json!({ "points": [{ "mass": -1 }] })), ["particles[1].points[0]", "negative"]),
        (set(json!({ "points": [], "color": "red" })), ["particles[1].color", "#ffcc00"]),
        (set(json!({ "points": [], "rotation": [0, 0, 0, 0] })), ["particles[1].rotation", "quaternion"]),
        (set(json!({ "plummer": { "count": 1_000_000_000_000_u64 } })), ["particles[1].plummer.count", "limit"]),
        (set(json!({ "plummer": { "count": 1.5 } })), ["plummer.count", "whole"]),
        (set(json!({ "plummer": { "count": -1 } })), ["plummer.count", "negative"]),
        (set(json!({ "galaxy": { "count": 9, "haloFraction": 1 } })), ["galaxy.haloFraction", "disc"]),
        (set(json!({ "orbits": { "bodies": [{}] } })), ["orbits.bodies[0].semiMajorAxis", "positive"]),
        (json!({ "particles": vec![json!({ "plummer": { "count": 60_000_000 } }); 2] }), ["particles", "limit"]),
    ] {
        assert_mentions(Scene::parse(&document(keys)).unwrap_err(), &parts);
    }
    assert_mentions(Scene::parse(r#"{ "version": 2, "dt": 1 }"#).unwrap_err(), &["version", "not 2"]);
    assert_mentions(Scene::parse(r#"{ "novelty": 1, "version": 2 }"#).unwrap_err(), &["version", "not 2"]);
    assert_eq!(
        Scene::from_file(
            "a.jsonc",
            br#"// note
        { "version": 1, "dt": 2 }"#
                .to_vec()
        )
        .unwrap()
        .0
        .dt,
        2.0
    );
    assert_mentions(Scene::parse(r#"{ "version": 1 }"#).unwrap_err(), &["missing", "dt"]);
    assert_mentions(Scene::parse(r#"{ "version": 1, "#).unwrap_err(), &["line 1"]);
    assert_mentions(Scene { dt: f64::NAN, ..Scene::default() }.load(&Assets::new()).unwrap_err(), &["dt"]);
}

#[test]
fn a_document_reads_the_same_however_it_was_typed() {
    let text = "{\n \"version\": 1,\n \"dt\": 0.5,\n \"particles\": [{ \"file\": \"a // b, #]\\\".csv\" }]\n}\n";
    let open = |text: &str| Scene::from_file("a.JSON", text.into()).map(|(scene, _)| scene);
    for typed in [
        format!("\u{feff}{}", text.replace('\n', "\r\n\r\n").replace("\n ", "\n\t")),
        format!("// Café, \"1\n# {{\n{}", text.replace(",\n", ", // note]\r").replace(": ", ": /* a\n* b */")),
        text.replace(" }]\n", ", },],\n"),
    ] {
        assert_eq!(open(&typed), Ok(Scene::parse(text).unwrap()), "{typed}");
    }
    for (typed, parts) in [
        (text.replace("0.5", "0,5"), ["line 3", "decimal comma"]),
        (format!("My scene\n{text}"), ["line 1", "`My scene`"]),
        (format!("/*\n*/{}", text.replace("dt", "DT")), ["line 4", "`dt`"]),
        (text.replace("\"dt\"", "\"dt"), ["line 3", "not closed"]),
        (text.replace(",\n", ";\n"), ["line 2", "expected"]),
    ] {
        assert_mentions(open(&typed).unwrap_err(), &["a.JSON", parts[0], parts[1]]);
    }
}

#[test]
fn couplings_come_from_the_rows_that_give_the_particles() {
    let (mut assets, grid) = (Assets::new(), json!({ "counts": [2, 2, 2], "values": vec![0; 8] }));
    assets.insert("ions.csv", b"q;m;x;y;z;size\ne;amu;A;A;A;A\n-1;1;0;0;0;0,5\n# 9;9;9;9;9;9\n2;1;0;0;0;3".into());
    let fields = ["a", "b", "c"].map(|key| json!({ "key": key, "potential": grid }));
    let ions = json!({ "file": "ions.csv", "couples": { "a": "SIZE", "b": 7, "c": "q" } });
    let sets = json!([{ "points": [{}] }, ions, { "points": [{}] }]);
    let keys = json!({ "particles": sets, "bodies": [{ "motion": "fixed", "fields": fields }] });
    let couplings = Scene::parse(&document(keys)).unwrap().load(&assets).unwrap().couplings;
    let expected = [[0.0, 0.5, 3.0, 0.0], [0.0, 7.0, 7.0, 0.0], [0.0, -1.0, 2.0, 0.0]];
    assert_eq!(Vec::from_iter(couplings.into_values()), expected);
}

#[test]
fn entries_that_name_one_mesh_share_it_at_each_scale() {
    let mut assets = Assets::new();
    assets.insert("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 6".into());
    let bodies =
        [2, 1, 2].map(|scale| json!({ "shape": { "hull": { "file": "a.obj", "scale": scale } }, "density": 1 }));
    let bodies = Scene::parse(&document(json!({ "bodies": bodies }))).unwrap().load(&assets).unwrap().bodies;
    for (body, scale) in bodies.iter().zip([2.0, 1.0, 2.0]) {
        assert_near(body.kind.mass.mass, scale * scale * scale, 1e-12);
        assert_near(body.centre().z, 1.5 * scale, 1e-12);
    }
    let [Geometry::Hull(first), Geometry::Hull(last)] = [0, 2].map(|at| &bodies[at].kind.parts[0].geometry) else {
        panic!("they are hulls");
    };
    assert!(std::sync::Arc::ptr_eq(first, last));
}

#[test]
fn sets_are_turned_placed_launched_and_joined() {
    let point = json!({ "mass": 2, "position": [1, 0, 0], "velocity": [0, 1, 0] });
    let loaded = load(json!({ "nbody": { "softening": 0.5 }, "particles": [
        { "points": [point] },
        { "points": [point], "rotation": [0, 0, 1, 1], "position": [0, 0, 5], "velocity": [0, 0, 7],
          "softening": 0.1, "color": "#FF0000" },
    ] }));
    assert!(loaded.particles.positions[1].abs_diff_eq(DVec3::new(0.0, 1.0, 5.0), 1e-15));
    assert!(loaded.particles.velocities[1].abs_diff_eq(DVec3::new(-1.0, 0.0, 7.0), 1e-15));
    assert_eq!(loaded.per_particle(|set| (set.softening, set.color)), [(0.5, None), (0.1, Some([1.0, 0.0, 0.0]))]);
    assert_near(reference::totals(&loaded).potential, -4.0 / (27.0_f64 + (0.25 + 0.01) / 2.0).sqrt(), 1e-14);
}

#[test]
fn units_give_g_unless_the_scene_does() {
    assert_near(load(json!({ "units": "solar" })).gravitational_constant, 39.476_926, 1e-7);
    assert_near(load(json!({ "units": "galactic" })).gravitational_constant, 4.300_917e-6, 1e-6);
    assert_eq!(load(json!({ "units": "si", "nbody": { "G": 2 } })).gravitational_constant, 2.0);
}

fn load_bare(bytes: impl Into<Vec<u8>>) -> Result<LoadedScene> {
    let mut assets = Assets::new();
    assets.insert("bare.csv", bytes.into());
    Scene::for_particle_file("bare.csv").load(&assets)
}

#[test]
fn a_bare_file_gets_the_units_that_its_motions_show() {
    for (text, units) in [
        ("2e30 0 0 0 0 0 0\n6e24 1.5e11 0 0 0 3e4 0", Units::Si),
        ("1 0 0 0 0 0 0\n3e-6 1 0 0 0 6.28 0", Units::Solar),
        ("1 0 0 0 0 0 0\n3e-6 1.6 0 0 0 3.14 0", Units::Solar),
        ("1 0 0 0 0 0 0\n3e-6 1 0 0 0 1 0", Units::Nbody),
        ("3 1 3 0 0 0 0\n4 -2 -1 0 0 0 0\n5 1 -1 0 0 0 0", Units::Nbody),
    ] {
        let loaded = load_bare(text).unwrap();
        assert_eq!((loaded.scene.units, loaded.integrator()), (units, Integrator::Ias15), "{text}");
        assert_eq!(loaded.sets[0].softening, 0.0);
    }
    for unnamed in ["2e33 0 0 0 0 0 0\n6e27 1.5e13 0 0 0 3e6 0", "1 0 0 0 0 0 0\n3e-6 1 0 0 0 0.0172 0"] {
        assert_mentions(load_bare(unnamed).unwrap_err(), &["bare.csv", "nbody.G"]);
    }
}

#[test]
fn a_bare_cluster_gets_a_step_that_keeps_its_energy() {
    let plummer = json!({ "count": 300, "mass": 1e10, "scale": 3 });
    let particles = load(json!({ "units": "galactic", "particles": [{ "plummer": plummer }] })).particles;
    let mut text = Vec::new();
    table::write(&mut text, &particles, &particles.positions).unwrap();
    let mut loaded = load_bare(text).unwrap();
    assert_eq!(loaded.scene.units, Units::Galactic);
    let before = reference::totals(&loaded);
    reference::step(&mut loaded, 100);
    let after = reference::totals(&loaded);
    assert_near(after.kinetic + after.potential, before.kinetic + before.potential, 1e-3);
}
