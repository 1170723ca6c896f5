use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use super::{Picture, Renderer};
use crate::gpu::testing::gpu_tests;
use crate::testing::load;
use crate::{Gpu, World};

/// Not a multiple of the rows' alignment.
const SIZE: [u32; 2] = [150, 100];

async fn stage(gpu: &Gpu, scene: Value) -> (World, Renderer) {
    let loaded = load(scene);
    let world = World::new(&loaded, gpu).await.unwrap();
    let renderer = Renderer::new(&world, &loaded, SIZE).await.unwrap();
    (world, renderer)
}

async fn picture(world: &World, renderer: &mut Renderer, blend: f64) -> Picture {
    renderer.draw(world, blend).unwrap();
    renderer.read().await.unwrap()
}

async fn first_picture(gpu: &Gpu, scene: Value) -> Picture {
    let (world, mut renderer) = stage(gpu, scene).await;
    picture(&world, &mut renderer, 1.0).await
}

/// The centres of the pixels whose strongest channel passes `level`.
fn lit(picture: &Picture, level: u8) -> Vec<DVec2> {
    let pixels = picture.rgba.chunks(4).zip(0u32..).filter(|(pixel, _)| pixel[..3].iter().any(|value| *value > level));
    pixels.map(|(_, index)| DVec2::new((index % picture.width).into(), (index / picture.width).into()) + 0.5).collect()
}

fn middle(points: &[DVec2]) -> DVec2 {
    points.iter().sum::<DVec2>() / points.len() as f64
}

fn mover(view: Value) -> Value {
    json!({ "dt": 1, "particles": [{ "points": [{ "position": [0, 1, 0], "velocity": [2, 0, 0] }] }], "view": view })
}

fn head_on(trails: f64) -> Value {
    json!({ "target": [0, 0, 0], "distance": 10, "azimuth": 0, "elevation": 0, "trails": trails, "particleSize": 2 })
}

gpu_tests! {
    async fn a_particle_is_drawn_on_its_ray_between_two_steps(gpu) {
        let (mut world, mut renderer) = stage(gpu, mover(head_on(0.0))).await;
        world.step(1).unwrap();
        for (size, blend) in [(SIZE, 0.0), (SIZE, 0.5), (SIZE, 1.0), ([97, 211], 1.0)] {
            renderer.resize(&world, size).unwrap();
            let spot = middle(&lit(&picture(&world, &mut renderer, blend).await, 200));
            let ray = renderer.ray(&world, spot.into());
            let seen = ray.origin - ray.direction * ray.origin.z / ray.direction.z;
            assert!(seen.distance(DVec3::new(2.0 * blend, 1.0, 0.0)) < 0.05, "{seen} at {blend}");
            assert!(spot.y < f64::from(size[1]) / 2.0, "y points up");
        }
    }

    async fn a_trail_marks_the_way_that_a_body_came(gpu) {
        let mut lit_on_the_way = Vec::new();
        for trails in [0.0, 20.0] {
            let (mut world, mut renderer) = stage(gpu, mover(head_on(trails))).await;
            renderer.draw(&world, 1.0).unwrap();
            world.step(2).unwrap();
            let pixels = lit(&picture(&world, &mut renderer, 1.0).await, 120);
            lit_on_the_way.push(pixels.iter().any(|pixel| pixel.distance(DVec2::new(89.0, 36.0)) < 1.0));
        }
        assert_eq!(lit_on_the_way, [false, true]);
    }

    async fn exposure_and_framing_suit_any_count_scale_and_outlier(gpu) {
        for (count, scale, far) in [(300, 1.0, 0.0), (3_000, 1e12, 0.0), (3_000, 1.0, 1e6), (100_000, 1e-6, 0.0)] {
            let cluster = json!({ "plummer": { "count": count, "scale": scale }, "position": [1e3 * scale, 0, 0] });
            let outlier = json!({ "points": [{ "position": [1e3 * scale, far, 0] }] });
            let picture = first_picture(gpu, json!({ "dt": 1, "particles": [cluster, outlier] })).await;
            let (visible, burnt) = (lit(&picture, 60), lit(&picture, 250));
            assert!((500..9_000).contains(&visible.len()) && burnt.len() < 150, "{} of {count}", visible.len());
            assert!(middle(&visible).distance(DVec2::new(75.0, 50.0)) < 6.0);
        }
    }

    async fn the_same_state_gives_the_same_picture(gpu) {
        let scene = json!({ "dt": 1, "particles": [{ "galaxy": { "count": 5000 } }], "view": { "colorBy": "speed" } });
        assert!(first_picture(gpu, scene.clone()).await == first_picture(gpu, scene).await);
    }

    async fn a_solid_hides_the_particles_behind_it(gpu) {
        if gpu.webgpu().is_none() {
            continue;
        }
        for (floor, is_seen) in [(0.5, true), (1.5, false)] {
            let view = json!({ "floor": floor, "distance": 10, "particleSize": 2 });
            let picture = first_picture(gpu, mover(view)).await;
            assert_eq!(!lit(&picture, 200).is_empty(), is_seen);
            assert!(lit(&picture, 50).len() > 5_000, "the floor is lit");
        }
    }

    async fn an_empty_scene_shows_its_background(gpu) {
        let picture = first_picture(gpu, json!({ "dt": 1, "view": { "background": "#204060" } })).await;
        let is_background = |pixel: &[u8]| pixel.iter().zip([0x20, 0x40, 0x60, 255]).all(|(a, b)| a.abs_diff(b) <= 1);
        assert!(picture.rgba.len() == 4 * 150 * 100 && picture.rgba.chunks(4).all(is_background));
    }

    async fn an_impossible_size_is_refused_and_the_old_one_kept(gpu) {
        let (world, mut renderer) = stage(gpu, mover(json!({}))).await;
        for size in [[0, 10], [10, 9000], [8192, 8192]] {
            assert!(renderer.resize(&world, size).is_err());
        }
        assert!(!lit(&picture(&world, &mut renderer, 1.0).await, 200).is_empty());
    }
}
