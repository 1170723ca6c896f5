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
            assert!(reference::gap(&loaded.bodies[a], &loaded.bodies[b], 0.0) > 0.0 || pairs.contains(&[a, b]), "{a} and {b}");
        }
    }
}
