//! Stretch, shear, bending and air against their textbook answers.

use super::*;
use crate::scene::{Parameter, Value as Setting};

long_cloth_tests! {
    async fn a_hanging_strip_extends_by_its_weight_at_any_resolution_and_step(gpu) {
        for (columns, rows, rate) in [(3, 11, 60), (5, 41, 60), (3, 11, 240), (3, 11, 20)] {
            let keys = json!({ "rotation": UPRIGHT, "density": 0.2, "stretchStiffness": 49, "pins": first(columns) });
            let strip = sheet([0.1, 1.0], [columns, rows], keys);
            let mut world = start(gpu, json!({ "dt": 1.0 / f64::from(rate), "cloths": [strip] })).await;
            let state = after(&mut world, 4 * rate).await;
            let extension = -0.5 - mean(&state.positions[(columns * (rows - 1)) as usize..]).y;
            assert_near("the extension", extension, 0.2 * G / (2.0 * 49.0), 0.04);
        }
    }

    async fn stiffness_changes_while_a_strip_hangs(gpu) {
        let keys = json!({ "rotation": UPRIGHT, "stretchStiffness": 49, "pins": first(3), "damping": 20 });
        let mut loaded = load_with(json!({ "cloths": [sheet([0.1, 1.0], [3, 11], keys)] }), &Assets::new()).unwrap();
        let (mut world, own) = (World::new(&loaded, gpu).await.unwrap(), 0.2 * G / (2.0 * 49.0));
        // With no stiffness at all, it hangs at its limit.
        for (factor, expected) in [(1.0, own), (4.0, own / 4.0), (0.0, 6.0 * own), (0.5, own * 2.0)] {
            world.set(&mut loaded, Parameter::Stiffness, Setting::Number(factor)).unwrap();
            assert_near("the extension", -0.5 - after(&mut world, 90).await.positions[31].y, expected, 0.04);
        }
        world.set(&mut loaded, Parameter::Stiffness, Setting::Number(1e30)).unwrap();
        assert!((0.48..0.51).contains(&-after(&mut world, 10).await.positions[31].y));
    }

    async fn a_cantilever_follows_peirces_bending_length(gpu) {
        // The clamp acts half a cell behind the last pinned row.
        let (overhang, bending_length) = (0.5, 0.25f64);
        for cells in [10u32, 20] {
            let spacing = overhang / (f64::from(cells) + 0.5);
            let keys = json!({
                "density": 0.2, "bendStiffness": 0.2 * G * bending_length.powi(3), "damping": 8, "pins": first(8),
            });
            let strip = sheet([3.0 * spacing, spacing * f64::from(cells + 1)], [4, cells + 2], keys);
            let state = after(&mut start(gpu, json!({ "cloths": [strip] })).await, 75).await;
            let chord = mean(&state.positions[state.positions.len() - 4..]) - mean(&state.positions[..8]);
            let angle = (-chord.y).atan2(chord.z);
            let measured = overhang * ((angle / 2.0).cos() / (8.0 * angle.tan())).cbrt();
            assert_near("the bending length", measured, bending_length, 0.07);
        }
    }

    async fn a_level_sheet_reaches_its_terminal_velocity(gpu) {
        let mut world = start(gpu, json!({ "wind": {}, "cloths": [sheet([1.0, 1.0], [9, 9], json!({}))] })).await;
        let speed = -mean(&after(&mut world, 45).await.velocities).y;
        assert_near("the speed", speed, (2.0 * 0.2 * G / (1.225 * 1.2)).sqrt(), 0.01);
    }
}
