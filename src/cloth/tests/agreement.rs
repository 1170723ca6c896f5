//! Each engine against itself and the reference. Between them these run every kernel of a step.

use glam::DQuat;

use super::*;
use crate::gpu::testing::gpu_tests;

gpu_tests! {
    async fn two_runs_give_the_same_bits(gpu) {
        let net = sheet([1.0, 1.0], [10, 10], json!({ "pins": [0, 9, 90, 99], "selfCollision": true }));
        let scarf = sheet([0.3, 0.8], [4, 9], json!({ "position": [0, 0.2, 0], "selfCollision": true }));
        let bodies = [0.0, 0.3].map(|x| json!({ "shape": { "box": [0.2, 0.2, 0.2] }, "mass": 0.5, "position": [x, 0.35, 0] }));
        let scene = json!({ "wind": { "velocity": [2, 0, 0], "gusts": 0.5 }, "cloths": [net, scarf, sheet([1.0, 1.0], [5, 5], json!({}))], "bodies": bodies });
        let (mut at_once, mut singly) = (start(gpu, scene.clone()).await, start(gpu, scene).await);
        for _ in 1..24 {
            after(&mut singly, 1).await;
        }
        assert_eq!(after(&mut at_once, 24).await, after(&mut singly, 1).await);
    }

    async fn both_solvers_agree_with_the_reference(gpu) {
        for (side, material) in [(12, "leather"), (33, "silk")] {
            let keys = json!({ "material": material, "pins": [0, side - 1], "rotation": DQuat::from_rotation_x(0.7), "damping": 1 });
            let scene = json!({ "dt": 0.02, "gravity": [0, -G, 0], "wind": { "velocity": [1, 2, 3] }, "cloths": [sheet([1.0, 1.0], [side, side], keys)] });
            let alone = crate::reference::cloths_alone(&load(scene)).unwrap();
            let state = after(&mut World::new(&alone, gpu).await.unwrap(), 3).await;
            let error = furthest(&state.positions, &crate::reference::cloth_positions(&alone, 0, 3).unwrap());
            assert!(error < 1e-4, "{error}");
        }
    }
}
