//! The drawn surface, textures, and taking hold of cloth along a ray.

use super::*;
use crate::render::{Ray, Renderer};

const SIZE: [u32; 2] = [64, 64];

/// Upright cloths, seen from the front.
async fn stage(gpu: &Gpu, cloths: Value) -> (World, Renderer) {
    let view = json!({ "target": [0, 0, 0], "distance": 2, "azimuth": 0, "elevation": 0 });
    let mut assets = Assets::new();
    assets.insert("quarters.jpg", include_bytes!("../../../tests/fixtures/quarters.jpg").to_vec());
    let loaded = load_with(json!({ "gravity": [0, 0, 0], "cloths": cloths, "view": view }), &assets).unwrap();
    let world = World::new(&loaded, gpu).await.unwrap();
    let renderer = Renderer::new(&world, &loaded, SIZE).await.unwrap();
    (world, renderer)
}

cloth_tests! {
    async fn the_drawn_surface_lies_between_two_steps_with_its_normals(gpu) {
        let keys = json!({ "rotation": UPRIGHT, "velocity": [6, 0, 0] });
        let scene = json!({ "gravity": [0, 0, 0], "cloths": [sheet([1.0, 1.0], [3, 3], keys)] });
        let loaded = load_with(scene, &Assets::new()).unwrap();
        let mut world = World::new(&loaded, gpu).await.unwrap();
        world.step(2).unwrap();
        let (cloths, _) = world.cloths().unwrap();
        let surface = cloths.surface(&loaded).unwrap();
        cloths.show(&surface, 0.5).unwrap();
        let middle = gpu.read(&surface.vertices).await.unwrap()[4];
        assert!(middle.position.abs_diff_eq(glam::Vec3::X * 0.15, 1e-5), "{}", middle.position);
        assert!(middle.normal.abs_diff_eq(glam::Vec3::Z, 1e-5), "{}", middle.normal);
    }

    async fn a_jpeg_is_drawn_the_right_way_up(gpu) {
        if gpu.webgpu().is_none() {
            continue;
        }
        let cloth = sheet([1.0, 1.0], [2, 2], json!({ "rotation": UPRIGHT, "texture": "quarters.jpg" }));
        let (world, mut renderer) = stage(gpu, json!([cloth])).await;
        renderer.draw(&world, 1.0).unwrap();
        let picture = renderer.read().await.unwrap();
        for (channel, [x, y]) in [[22, 22], [42, 22], [22, 42]].into_iter().enumerate() {
            let pixel = &picture.rgba[4 * (y * SIZE[0] + x) as usize..][..3];
            assert!((0..3).all(|other| other == channel || pixel[other] < pixel[channel] / 2), "{pixel:?} at {x}, {y}");
        }
    }

    async fn a_ray_takes_the_nearest_vertex_of_the_nearest_cloth(gpu) {
        if gpu.webgpu().is_none() {
            continue;
        }
        let upright = |z: f64| sheet([1.0, 1.0], [3, 3], json!({ "rotation": UPRIGHT, "position": [0, 0, z] }));
        let (mut world, renderer) = stage(gpu, json!([upright(-0.5), upright(0.0), upright(3.0)])).await;
        assert!(renderer.grab(&world, renderer.ray(&world, [1.0, 1.0])).await.unwrap().is_none());
        let ray = renderer.ray(&world, [47.0, 30.0]);
        let mut hold = renderer.grab(&world, ray).await.unwrap().unwrap();
        let rest = world.read_cloths().await.unwrap().positions;
        let target = ray.origin - ray.direction * (ray.origin.z / ray.direction.z) + DVec3::Z * 0.2;
        hold.drag(&mut world, Ray { origin: ray.origin + DVec3::Z * 0.2, ..ray }).unwrap();
        let pulled = after(&mut world, 12).await.positions;
        assert!(pulled[9 + 5].distance(target) < 0.01, "{pulled:?}");
        assert!(furthest(&pulled[..9], &rest[..9]) + furthest(&pulled[18..], &rest[18..]) < 1e-5);
    }
}
