/// Cloth's own kernels use no subgroups, so these run on only one path of each engine.
macro_rules! cloth_tests {
    ($($(#[$attribute:meta])* async fn $name:ident($gpu:ident) $body:block)*) => {
        crate::gpu::testing::gpu_tests! {
            $($(#[$attribute])* async fn $name($gpu) { if $gpu.info().subgroups $body })*
        }
    };
}

/// A browser's software adapter is too slow for thousands of substeps, so there these wait for `--include-ignored`.
/// The other tests between them use every kernel.
macro_rules! long_cloth_tests {
    ($($(#[$attribute:meta])* async fn $name:ident($gpu:ident) $body:block)*) => {
        cloth_tests! {$(
            $(#[$attribute])*
            #[cfg_attr(target_family = "wasm", ignore = "needs a real GPU")]
            async fn $name($gpu) $body
        )*}
    };
}

mod agreement;
mod burdens;
mod colliders;
mod drawing;
mod figures;
mod hardship;
mod holds;
mod layers;
mod material;
mod snapshots;

use glam::DVec3;
use serde_json::{Value, json};

use crate::scene::{Assets, LoadedScene, Scene};
use crate::testing::load;
use crate::{ClothState, Gpu, World};

const G: f64 = 9.81;
/// Turns a grid so that its first row is on top, and it faces +z.
const UPRIGHT: [f64; 4] = [std::f64::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f64::consts::FRAC_1_SQRT_2];

/// A grid that passes through itself, with further keys.
fn sheet(size: [f64; 2], vertices: [u32; 2], keys: Value) -> Value {
    with(json!({ "mesh": { "grid": { "size": size, "vertices": vertices } }, "selfCollision": false }), keys)
}

fn with(mut object: Value, keys: Value) -> Value {
    keys.as_object().unwrap().iter().for_each(|(key, value)| object[key] = value.clone());
    object
}

fn first(count: u32) -> Vec<u32> {
    (0..count).collect()
}

/// At 60 Hz and under the Earth's gravity, unless the scene says otherwise.
fn parse(scene: Value) -> crate::Result<Scene> {
    Scene::parse(&with(json!({ "version": 1, "dt": 1.0 / 60.0, "gravity": [0, -G, 0] }), scene).to_string())
}

fn load_with(scene: Value, assets: &Assets) -> crate::Result<LoadedScene> {
    parse(scene)?.load(assets)
}

#[cfg(not(target_family = "wasm"))]
fn load_with_data(scene: Value) -> LoadedScene {
    let (scene, mut assets) = (parse(scene).unwrap(), Assets::new());
    let folder =
        std::path::PathBuf::from(std::env::var_os("ORBWEFT_DATA").expect("ORBWEFT_DATA names the data folder"));
    scene.files().into_iter().for_each(|name| assets.insert(name, std::fs::read(folder.join(name)).unwrap()));
    scene.load(&assets).unwrap()
}

async fn start(gpu: &Gpu, scene: Value) -> World {
    World::new(&load_with(scene, &Assets::new()).unwrap(), gpu).await.unwrap()
}

async fn after(world: &mut World, steps: u32) -> ClothState {
    world.step(steps).unwrap();
    world.read_cloths().await.unwrap()
}

fn mean(vectors: &[DVec3]) -> DVec3 {
    vectors.iter().sum::<DVec3>() / vectors.len() as f64
}

fn furthest(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

fn ground(keys: Value) -> Value {
    with(json!({ "shape": { "plane": [0, 1, 0] }, "motion": "fixed" }), keys)
}

/// The longest edge between neighbours in the rows of a grid, over its length at rest.
fn worst_stretch(positions: &[DVec3], columns: usize, spacing: f64) -> f64 {
    positions.iter().zip(&positions[columns..]).map(|(a, b)| a.distance(*b) / spacing).fold(0.0, f64::max)
}

#[track_caller]
fn assert_near(what: &str, found: f64, expected: f64, share: f64) {
    println!("{what}: {found} for {expected}");
    assert!((found / expected - 1.0).abs() <= share, "{what} is {found}, not within {share} of {expected}");
}
