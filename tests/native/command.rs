use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use orbweft::scene::LoadedScene;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{assert_mentions, assert_near, document};

/// A scratch folder in which the command runs.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Holds `scene.json`.
    pub fn with_scene(keys: Value) -> Self {
        let folder = Self::new();
        folder.write("scene.json", document(keys));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orbweft"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs the command, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "orbweft {arguments}\n{stdout}{stderr}");
        stdout
    }

    /// Runs the command, which must fail without a panic, and returns its message.
    #[track_caller]
    pub fn fail(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "orbweft {arguments}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// The numbers under a CSV file's header.
    pub fn rows(&self, name: &str) -> Vec<Vec<f64>> {
        let text = fs::read_to_string(self.path(name)).unwrap();
        text.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

/// The backends that work on this machine. WebGPU and the CPU must.
pub fn backends() -> Vec<&'static str> {
    let has_cuda = Folder::new().succeed("devices").contains("cuda    0");
    ["cpu", "webgpu"].into_iter().chain(has_cuda.then_some("cuda")).collect()
}

pub fn cluster() -> Value {
    json!({ "nbody": { "softening": 0.05 }, "particles": [{ "galaxy": { "count": 300 } }] })
}

#[test]
fn zero_steps_give_the_forces_and_totals_at_the_start() {
    let points =
        json!([{ "mass": 2, "velocity": [0, 1, 0] }, { "mass": 8, "position": [2, 0, 0], "velocity": [0, 0, 1] }]);
    let folder = Folder::with_scene(json!({ "nbody": {}, "particles": [{ "points": points }] }));
    for backend in backends() {
        folder.succeed(&format!("run scene.json --steps 0 --out {backend} --backend {backend}"));
        let text = |name| fs::read_to_string(folder.path(&format!("{backend}/{name}"))).unwrap();
        assert!(text("particles.csv").starts_with("mass,x,y,z,vx,vy,vz,ax,ay,az\n"));
        assert!(text("diagnostics.csv").starts_with("step,time,kinetic,potential,px,py,pz,lx,ly,lz,"));
        let found = ["particles", "diagnostics"].map(|name| folder.rows(&format!("{backend}/{name}.csv")).concat());
        let expected: [&[f64]; 3] = [
            &[2.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 2.0, 0.0, 0.0],
            &[8.0, 2.0, 0.0, 0.0, 0.0, 0.0, 1.0, -0.5, 0.0, 0.0],
            &[0.0, 0.0, 5.0, -8.0, 0.0, 2.0, 8.0, 0.0, -16.0, 0.0, 10.0, 0.4, 0.0],
        ];
        assert_eq!(found.concat().len(), 33);
        found.concat().into_iter().zip(expected.concat()).for_each(|(value, exact)| assert_near(value, exact, 1e-6));
    }
}

#[test]
fn a_run_goes_on_exactly_from_its_own_table() {
    let folder = Folder::with_scene(cluster());
    folder.succeed("run scene.json --steps 4 --out first --backend cpu");
    let rest = json!({ "nbody": cluster()["nbody"], "particles": [{ "file": "particles.csv" }] });
    folder.write("first/rest.json", document(rest));
    folder.succeed("run first/rest.json --steps 6 --out rest --backend cpu");
    folder.succeed("run scene.json --steps 10 --out whole --backend cpu");
    assert!(folder.rows("rest/particles.csv") == folder.rows("whole/particles.csv"));
}

#[test]
fn periodic_output_comes_at_its_steps() {
    let folder = Folder::with_scene(cluster());
    folder.succeed("run scene.json --steps 7 --out out --every 5 --diagnostics-every 3 --format tipsy");
    let files = [
        "diagnostics.csv",
        "particles-000000.tipsy",
        "particles-000005.tipsy",
        "particles.csv",
        "particles.tipsy",
        "state.orbweft",
    ];
    assert_eq!(folder.list("out"), files);
    assert_eq!(Vec::from_iter(folder.rows("out/diagnostics.csv").iter().map(|row| row[0])), [0.0, 3.0, 5.0, 6.0, 7.0]);
    let [csv, tipsy] =
        ["out/particles.csv", "out/particles.tipsy"].map(|name| LoadedScene::open(folder.path(name)).unwrap());
    // TIPSY puts the 120 dark particles before the 180 stars.
    assert_eq!(tipsy.particles.positions[120].as_vec3(), csv.particles.positions[0].as_vec3());
    assert_near(tipsy.sets[1].softening, 0.05, 1e-7);
}

#[test]
fn earlier_results_are_replaced_only_when_asked() {
    let folder = Folder::with_scene(cluster());
    folder.succeed("run scene.json --steps 1 --every 1 --out out --backend cpu");
    folder.write("out/particles-mine.csv", "");
    let before = folder.rows("out/particles.csv");
    assert_mentions(
        folder.fail("run scene.json --steps 2 --out out --backend cpu"),
        &["already exists", "--overwrite"],
    );
    assert!(folder.rows("out/particles.csv") == before);
    folder.succeed("run scene.json --steps 2 --out out --backend cpu --overwrite");
    assert!(folder.rows("out/particles.csv") != before);
    assert_eq!(folder.list("out"), ["diagnostics.csv", "particles-mine.csv", "particles.csv", "state.orbweft"]);
}

#[test]
fn a_guess_of_g_that_binds_nothing_is_pointed_out() {
    let folder = Folder::with_scene(cluster());
    for (speed, is_unbound) in [(0.5, false), (3.0, true)] {
        folder.write("pair.csv", format!("1 -1 0 0 9 {speed} 0\n1 1 0 0 9 -{speed} 0"));
        assert_eq!(folder.succeed("run pair.csv --steps 1").contains("fly apart"), is_unbound);
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::with_scene(json!({ "particles": [{ "file": "particles.csv" }] }));
    folder.write("particles.csv", "1 0 0 0 0 0 0");
    for scene in ["scene.json", "particles.csv"] {
        let error = folder.fail(&format!("run {scene} --steps 1 --out . --backend cpu --overwrite"));
        assert_mentions(error, &["particles.csv", "is an input"]);
    }
    assert_eq!(folder.list(""), ["particles.csv", "scene.json"]);
}

#[test]
fn bad_input_fails_with_its_cause_and_writes_nothing() {
    let folder = Folder::with_scene(cluster());
    folder.write("cut.tipsy", [0; 20]);
    folder.write("nan.csv", "1 0 0 0 0 0 0\n1 nan 0 0 0 0 0");
    folder.write("negative.csv", "-1 0 0 0 0 0 0");
    let set = |set| document(json!({ "particles": [set] }));
    folder.write("key.json", set(json!({ "points": [], "dampng": 1 })));
    folder.write("lost.json", set(json!({ "file": "lost.csv" })));
    folder.write("many.json", set(json!({ "plummer": { "count": 4_000_000_000_u64 } })));
    folder.write("heavy.json", set(json!({ "points": [{ "mass": 1e42 }] })));
    folder.write("falling.csv", "1 -1 0 0 0 0 0\n1 1 0 0 0 0 0");
    folder.write("adaptive.json", document(json!({ "nbody": { "integrator": "ias15" } })));
    for (arguments, parts) in [
        ("cut.tipsy", ["cut.tipsy", "truncated"]),
        ("nan.csv", ["nan.csv, line 2", "NaN"]),
        ("negative.csv", ["negative.csv, line 1", "negative"]),
        ("key.json", ["key.json: particles[0].dampng", "`damping`"]),
        ("lost.json", ["lost.csv", "os error 2"]),
        ("many.json", ["plummer.count", "limit"]),
        ("heavy.json --format tipsy", ["particle 1", "too large"]),
        ("falling.csv", ["step", "collide"]),
        ("adaptive.json --backend webgpu", ["ias15", "--backend cpu"]),
        ("scene.json --backend webgpu --devices 99", ["no webgpu device 99", "this machine has"]),
    ] {
        assert_mentions(folder.fail(&format!("run {arguments} --steps 100 --out out")), &parts);
        assert_eq!(folder.list("out"), [""; 0], "{arguments}");
    }
    assert_mentions(folder.fail("run scene.json --steps 1 --out nan.csv/out"), &["nan.csv/out"]);
}

#[test]
fn missing_cuda_is_named() {
    let folder = Folder::with_scene(cluster());
    let mut command = folder.command("run scene.json --steps 1 --backend cuda");
    let output = command.env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(String::from_utf8(output.stderr).unwrap(), &["CUDA"]);
}

#[test]
fn a_run_that_blows_up_writes_no_result() {
    let set = json!({ "points": [{}, { "position": [1, 0, 0] }] });
    let folder = Folder::with_scene(json!({ "dt": 1e300, "nbody": {}, "particles": [set] }));
    for backend in backends() {
        assert_mentions(
            folder.fail(&format!("run scene.json --steps 5 --out out --backend {backend}")),
            &["step", "finite"],
        );
        assert_eq!(folder.list("out"), [""; 0]);
    }
}

#[test]
fn validate_passes_what_is_right_however_awkward() {
    let tight_pair = json!([{ "position": [1.1, 0, 0] }, { "position": [1.1001, 0, 0] }]);
    let orbits = json!({ "bodies": [{ "mass": 1e-3, "semiMajorAxis": 1, "eccentricity": 0.9 }] });
    for scene in [
        json!({ "nbody": { "precision": "f32" }, "particles": [{ "plummer": { "count": 200 } }, { "points": tight_pair }] }),
        json!({ "nbody": { "integrator": "ias15" }, "particles": [{ "orbits": orbits, "position": [1e3, 0, 0] }] }),
        json!({ "gravity": [0, -9.81, 0], "particles": [{ "points": [{ "position": [0, 0.1, 0] }], "damping": 5 }] }),
        json!({ "nbody": { "integrator": "euler" }, "particles": [{ "points": vec![json!({}); 5] }] }),
    ] {
        assert_mentions(
            Folder::with_scene(scene).succeed("validate scene.json"),
            &["webgpu", "cpu: ok", "paths agree"],
        );
    }
}

#[test]
fn validate_fails_when_a_path_cannot_hold_the_scene() {
    let sets = json!([{ "plummer": { "count": 20 } }, { "points": [{ "position": [1e30, 0, 0] }] }]);
    let folder = Folder::with_scene(json!({ "nbody": {}, "particles": sets }));
    assert_mentions(folder.fail("validate scene.json"), &["disagree"]);
}

#[test]
fn bench_prints_json_and_refuses_an_unknown_case() {
    let printed: Value = serde_json::from_str(&Folder::new().succeed("bench cpu-8k-f32 --json")).unwrap();
    assert_eq!([&printed[0]["case"], &printed[0]["backend"]], ["cpu-8k-f32", "cpu"]);
    assert!(printed[0]["valid"] == true && printed[0]["ms"].is_f64() && printed[0]["error"].is_f64());
    assert_mentions(Folder::new().fail("bench direct-5k"), &["direct-5k", "direct-4k"]);
}

#[test]
fn render_saves_frames_that_show_something_and_move() {
    let folder =
        Folder::with_scene(json!({ "dt": 0.5, "nbody": cluster()["nbody"], "particles": cluster()["particles"] }));
    folder.succeed("render scene.json --steps 4 --every 4 --size 90x50");
    assert_eq!(folder.list("frames"), ["frame-000000.png", "frame-000001.png"]);
    let [first, last] = [0, 1].map(|frame| {
        let bytes = fs::read(folder.path(&format!("frames/frame-00000{frame}.png"))).unwrap();
        let mut pixels = vec![0; 90 * 50 * 4];
        png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap().next_frame(&mut pixels).unwrap();
        pixels
    });
    assert!(first != last && first.chunks(4).any(|pixel| pixel[0] > 100));
    assert_mentions(folder.fail("render scene.json"), &["already exists"]);
    assert_mentions(folder.fail("render scene.json --size 0x5 --out other"), &["pixels"]);
}
