//! Bodies that touch nothing.

use glam::{DQuat, DVec3, dvec3};
use serde_json::json;

use super::{after, world};
use crate::Push;
use crate::gpu::testing::gpu_tests;

gpu_tests! {
    async fn each_read_shows_the_exact_turn_at_its_step(gpu) {
        let spinning = json!({ "shape": { "box": [1, 2, 3] }, "angularVelocity": [0, 10, 0] });
        let mut world = world(gpu, json!({ "dt": 1.0 / 120.0, "bodies": [spinning] })).await;
        let reads = [1, 1, 4].map(|steps| {
            world.step(steps).unwrap();
            world.read_body_poses()
        });
        let expected = [(1, 0.041655, 0.999132), (2, 0.083237, 0.996530), (6, 0.247404, 0.968912)];
        for (read, (step, y, w)) in reads.into_iter().zip(expected) {
            let read = read.await.unwrap();
            assert_eq!(read.step, step);
            assert!(read.rotations[0].abs_diff_eq(DQuat::from_xyzw(0.0, y, 0.0, w), 1e-6), "{read:?}");
        }
    }

    async fn a_box_flips_about_its_middle_axis_and_keeps_its_momentum_and_energy(gpu) {
        let spinning = json!({ "shape": { "box": [1, 2, 3] }, "angularVelocity": [0.1, 10, 0.1] });
        let mut world = world(gpu, json!({ "dt": 1.0 / 120.0, "bodies": [spinning] })).await;
        let (start, mut lowest) = (world.read_diagnostics().await.unwrap().totals, 1.0);
        for _ in 0..20 {
            lowest = (after(&mut world, 60).await[0].rotation * DVec3::Y).y.min(lowest);
            let now = world.read_diagnostics().await.unwrap().totals;
            assert!((now.kinetic / start.kinetic - 1.0).abs() < 1e-3, "{now:?}");
            assert!(
                now.angular_momentum.distance(start.angular_momentum) < 1e-3 * start.angular_momentum.length(),
                "{now:?}"
            );
        }
        assert!(lowest < -0.99, "{lowest}");
    }

    async fn damped_flight_far_from_the_origin_is_the_same_at_any_time_step(gpu) {
        for steps in [2, 100] {
            let thrown = json!({
                "mass": 3e-20, "inertia": [1e-26, 1e-26, 1e-26], "position": [1e6, 0, 0], "velocity": [1, 0, 0],
                "angularVelocity": [0, 0, 3], "damping": 2, "angularDamping": 1,
            });
            let scene = json!({ "dt": 1.0 / f64::from(steps), "gravity": [0, -10, 0], "bodies": [thrown] });
            let end = after(&mut world(gpu, scene).await, steps).await[0];
            let glide = (1.0 - (-2f64).exp()) / 2.0;
            assert!(end.position.abs_diff_eq(dvec3(1e6 + glide, -5.0 * (1.0 - glide), 0.0), 2e-5), "{end:?}");
            assert!(end.rotation.abs_diff_eq(DQuat::from_rotation_z(3.0 * (1.0 - (-1f64).exp())), 2e-5), "{end:?}");
        }
    }

    async fn pushes_give_their_momentum_to_a_body_with_a_full_tensor(gpu) {
        let lopsided = json!({ "mass": 2, "inertia": [[3, 1, 0], [1, 4, -1], [0, -1, 5]], "centreOfMass": [1, 0, 0] });
        let mut world = world(gpu, json!({ "dt": 0.1, "bodies": [lopsided] })).await;
        let (body, push, point) = (world.body_handles()[0], dvec3(1.0, 2.0, 3.0), dvec3(0.0, 1.0, -2.0));
        world.apply_impulse(body, Push::At { push, point }).unwrap();
        world.apply_force(body, Push::Central(DVec3::X * 10.0)).unwrap();
        world.apply_force(body, Push::Twist(DVec3::Y * 20.0)).unwrap();
        world.step(10).unwrap();
        let totals = world.read_diagnostics().await.unwrap().totals;
        assert!(totals.momentum.abs_diff_eq(push + DVec3::X, 1e-5), "{totals:?}");
        assert!(totals.angular_momentum.abs_diff_eq(point.cross(push) + DVec3::Y * 2.0, 1e-4), "{totals:?}");
    }
}
