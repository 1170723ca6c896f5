//! Collision detection against the reference.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use rand::Rng;
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use crate::gpu::testing::gpu_tests;
use crate::scene::LoadedScene;
use crate::shaders::Contact;
use crate::shaders::rigid::CollideNarrow;
use crate::testing::{load, point_in_cube, random};
use crate::{Gpu, World, reference};

fn any_solid(random: &mut Pcg64) -> Value {
    let size = point_in_cube(random) * 0.4 + 0.7;
    let ring = |i: u32| {
        DQuat::from_rotation_y(f64::from(i / 2) * std::f64::consts::TAU / 10.0)
            * DVec3::new(0.5, f64::from(i % 2) - 0.5, 0.0)
    };
    match random.random_range(0..9) {
        0 | 1 => json!({ "sphere": size.x / 2.0 }),
        2 | 3 => json!({ "capsule": { "radius": size.x / 4.0, "height": size.y + size.x } }),
        4..=6 => json!({ "box": size }),
        7 => json!({ "hull": { "points": (0..9).map(|_| point_in_cube(random) * size).collect::<Vec<_>>() } }),
        _ => json!({ "hull": { "points": (0..20).map(ring).collect::<Vec<_>>() } }),
    }
}

/// The contacts of the first step, with gaps in the scene's units.
async fn contacts(gpu: &Gpu, loaded: &LoadedScene) -> Vec<([usize; 2], f64)> {
    let mut world = World::new(loaded, gpu).await.unwrap();
    world.step(1).unwrap();
    world.idle().await.unwrap();
    let bodies = world.bodies().unwrap();
    let (sorted, progress) =
        bodies.journal.machine(|it| (gpu.read(&it.contacts.sorted), gpu.read(&it.bodies.progress)));
    let summary = |contact: &Contact| {
        let points = &contact.points[..(contact.flags & CollideNarrow::POINT_COUNT) as usize];
        let gap = points.iter().map(|point| f64::from(point.w)).fold(f64::MAX, f64::min);
        ([contact.bodies.min_element() as usize, contact.bodies.max_element() as usize], gap * bodies.frame.length)
    };
    sorted.await.unwrap()[..progress.await.unwrap()[0].contacts as usize].iter().map(summary).collect()
}

gpu_tests! {
    async fn random_pairs_have_the_reference_s_gap(gpu) {
        let mut random = random(7);
        let body = |i: u32| {
            let rotation = DQuat::from_scaled_axis(point_in_cube(&mut random) * if i % 8 < 2 { 0.01 } else { 3.0 });
            json!({ "shape": any_solid(&mut random), "rotation": rotation, "position": [i / 2 % 20 * 6, i / 40 * 6, 0] })
        };
        let mut loaded = load(json!({ "dt": 0.01, "bodies": (0..600).map(body).collect::<Vec<_>>() }));
        let mut gaps = Vec::new();
        for pair in loaded.bodies.chunks_mut(2) {
            let (away, wanted) = (point_in_cube(&mut random).normalize(), random.random_range(-0.03..0.005));
            pair[1].state.position += pair[0].centre() - pair[1].centre() + away * 2.5;
            for _ in 0..6 {
                pair[1].state.position -= away * (reference::gap(&pair[0], &pair[1], 9.0) - wanted);
            }
            gaps.push(reference::gap(&pair[0], &pair[1], 9.0));
        }
        let found = contacts(gpu, &loaded).await;
        for (pair, exact) in gaps.into_iter().enumerate().filter(|(_, gap)| *gap < 0.003) {
            let gap = found.iter().find(|contact| contact.0 == [2 * pair, 2 * pair + 1]).map(|contact| contact.1);
            let shapes = [0, 1].map(|side| loaded.bodies[2 * pair + side].kind.body.shape.as_ref());
            assert!(gap.is_some_and(|gap| (gap - exact).abs() < 5e-3), "{gap:?} for {exact} between {shapes:?}");
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_random_heap_settles_in_a_bumpy_bowl_and_gains_no_energy(gpu) {
        let mut random = random(9);
        let height = |x: f64, z: f64| 0.12 * (x * x + z * z) + 0.15 * (2.0 * x).sin() * (3.0 * z).cos();
        let places = (0..17 * 17).map(|i| (f64::from(i / 17 - 8) * 0.9, f64::from(i % 17 - 8) * 0.9));
        let points: Vec<_> = places.map(|(x, z)| [x, height(x, z), z]).collect();
        let corners = (0..16 * 17).filter(|i| i % 17 < 16);
        let triangles: Vec<_> = corners.flat_map(|i| [[i, i + 1, i + 18], [i, i + 18, i + 17]]).collect();
        let bowl = json!({ "shape": { "mesh": { "points": points, "triangles": triangles } }, "motion": "fixed" });
        let body = |i: i32| {
            let rotation = DQuat::from_scaled_axis(point_in_cube(&mut random) * 3.0);
            let (shape, place) = (any_solid(&mut random), [i % 3 * 3 - 3, 4 + i / 9 * 3, i / 3 % 3 * 3 - 3]);
            json!({ "shape": shape, "rotation": rotation, "position": place, "angularDamping": 1 })
        };
        let mut loaded = load(super::on_earth((0..45).map(body).chain([bowl]).collect::<Vec<_>>()));
        let mut world = World::new(&loaded, gpu).await.unwrap();
        let mut totals = vec![world.read_diagnostics().await.unwrap().totals];
        for _ in 0..14 {
            world.step(30).unwrap();
            totals.push(world.read_diagnostics().await.unwrap().totals);
        }
        let scale = totals[0].energy();
        assert!(totals.windows(2).all(|pair| pair[1].energy() < pair[0].energy() + 1e-4 * scale), "{totals:?}");
        assert!(totals[14].kinetic < 1e-4 * scale, "{:?}", totals[14]);
        for (body, state) in loaded.bodies.iter_mut().zip(world.read_bodies().await.unwrap().states) {
            body.state = state;
        }
        for (index, body) in loaded.bodies[..45].iter().enumerate() {
            let gaps = loaded.bodies[index + 1..].iter().map(|other| reference::gap(body, other, 0.0));
            let (least, at) = (gaps.fold(0.0, f64::min), body.centre());
            assert!(least > -0.02 && at.y > height(at.x, at.z) - 0.15, "body {index} at {at}: {least}");
        }
    }

    async fn every_overlap_is_found_once_among_sizes_from_a_millimetre_to_a_kilometre(gpu) {
        let mut random = random(8);
        let ball = |_| {
            let radius = 10f64.powf(random.random_range(-3.0..3.0));
            json!({ "shape": { "sphere": radius }, "mass": 1, "position": point_in_cube(&mut random) * radius * 4.0 })
        };
        let loaded = load(json!({ "dt": 0.01, "bodies": (0..400).map(ball).collect::<Vec<_>>() }));
        let found = contacts(gpu, &loaded).await;
        let pairs: BTreeSet<_> = found.iter().map(|contact| contact.0).collect();
        assert!(pairs.len() == found.len() && pairs.len() > 500, "{} of {}", pairs.len(), found.len());
        for [a, b] in (0..400).flat_map(|b| (0..b).map(move |a| [a, b])) {
            assert!(
                reference::gap(&loaded.bodies[a], &loaded.bodies[b], 0.0) > 0.0 || pairs.contains(&[a, b]),
                "{a} and {b}"
            );
        }
    }
}
