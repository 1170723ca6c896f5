//! Bodies that are tied.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};
use serde_json::{Value, json};

use super::{G, after, on_earth, world};
use crate::World;
use crate::gpu::testing::gpu_tests;
use crate::scene::{BodyState, Joint, JointKind, Motor};

fn jointed(bodies: Value, joints: Value) -> Value {
    let mut scene = on_earth(bodies);
    scene["joints"] = joints;
    scene
}

/// Twice the time between the first two zeros of `offset`, and the greatest size that it has between them.
async fn period(world: &mut World, offset: impl Fn(&BodyState) -> f64) -> (f64, f64) {
    let (mut zeros, mut last, mut amplitude) = (Vec::new(), offset(&after(world, 1).await[0]), 0f64);
    while zeros.len() < 2 {
        let now = offset(&after(world, 1).await[0]);
        zeros.extend((now * last < 0.0).then(|| world.time() - world.dt() * now / (now - last)));
        (last, amplitude) = (now, if zeros.is_empty() { 0.0 } else { amplitude.max(now.abs()) });
        assert!(world.time() < 5.0);
    }
    (2.0 * (zeros[1] - zeros[0]), amplitude)
}

gpu_tests! {
    #[cfg(not(target_family = "wasm"))]
    async fn a_pendulum_has_its_period_on_any_kind_of_joint(gpu) {
        let bob = json!([{ "shape": { "sphere": 0.02 }, "position": [0.1f64.sin(), -0.1f64.cos(), 0] }]);
        for joint in [
            json!({ "kind": "ball", "bodies": [0], "anchor": [0, 0, 0] }),
            json!({ "kind": "hinge", "bodies": [0], "anchor": [0, 0, 0], "axis": [0, 0, 1] }),
            json!({ "kind": "spring", "bodies": [0], "anchor": [0, 0, 0], "limits": [0, 1] }),
        ] {
            let (period, amplitude) =
                period(&mut world(gpu, jointed(bob.clone(), json!([joint]))).await, |it| it.position.x).await;
            assert!((period / (TAU / G.sqrt() * (1.0 + 0.01 / 16.0)) - 1.0).abs() < 2e-3, "{joint}: {period}");
            assert!((amplitude / 0.1f64.sin() - 1.0).abs() < 0.01, "{joint}: {amplitude}");
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_mass_on_a_spring_swings_about_its_stretch(gpu) {
        let weight = json!([{ "shape": { "sphere": 0.1 }, "mass": 2, "position": [0, -1, 0] }]);
        for joint in [
            json!({ "kind": "spring", "bodies": [0], "anchor": [0, 0, 0], "stiffness": 200 }),
            json!({ "kind": "slider", "bodies": [0], "axis": [0, 1, 0], "stiffness": 200 }),
        ] {
            let stretch = G / 100.0;
            let mut world = world(gpu, jointed(weight.clone(), json!([joint]))).await;
            let (period, amplitude) = period(&mut world, |it| it.position.y + 1.0 + stretch).await;
            assert!(
                (period / (TAU / 10.0) - 1.0).abs() < 5e-3 && (amplitude / stretch - 1.0).abs() < 0.02,
                "{joint}: {period} {amplitude}"
            );
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_fast_top_precesses_and_does_not_fall(gpu) {
        let top = json!([{ "mass": 1, "inertia": [0.2, 0.1, 0.1], "position": [0.3, 0, 0], "angularVelocity": [60, 0, 0] }]);
        let pivot = json!([{ "kind": "ball", "bodies": [0], "anchor": [0, 0, 0] }]);
        let end = after(&mut world(gpu, jointed(top, pivot)).await, 120).await[0];
        let (sin, cos) = (2.0 * G * 0.3 / (0.2 * 60.0)).sin_cos();
        assert!(end.position.distance(dvec3(cos, 0.0, -sin) * 0.3) < 0.01, "{end:?}");
        assert!((end.angular_velocity.length() / 60.0 - 1.0).abs() < 0.01, "{end:?}");
    }

    async fn limits_stop_a_hinge_a_ball_and_a_slider(gpu) {
        let arm = |z: f64| json!({ "shape": { "box": [1, 0.1, 0.1] }, "position": [1, 0, z] });
        let joints = json!([
            { "kind": "hinge", "bodies": [0], "anchor": [0, 0, 0], "axis": [0, 0, 1], "limits": [-0.5, 1] },
            { "kind": "ball", "bodies": [1], "anchor": [0, 0, 1], "axis": [1, 0, 0], "limits": [0, 0.5] },
            { "kind": "slider", "bodies": [2], "axis": [3, -4, 0], "limits": [-1, 0.5] },
        ]);
        let ends = after(&mut world(gpu, jointed(json!([arm(0.0), arm(1.0), arm(2.0)]), joints)).await, 90).await;
        let (sin, cos) = 0.5f64.sin_cos();
        for (end, place) in ends.iter().zip([dvec3(cos, -sin, 0.0), dvec3(cos, -sin, 1.0), dvec3(1.3, -0.4, 2.0)]) {
            assert!(end.position.distance(place) < 2e-3, "{end:?}");
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_motor_gives_its_torque_until_it_has_its_speed(gpu) {
        let wheel = json!([{ "name": "wheel", "mass": 1, "inertia": [[2, 0.5, 0], [0.5, 3, 0], [0, 0, 4]] }]);
        let hinge =
            json!({ "kind": "hinge", "bodies": ["wheel"], "axis": [1, 0, 0], "motor": { "speed": 6, "maxForce": 20 } });
        let mut world = world(gpu, jointed(wheel, json!([hinge]))).await;
        assert!(after(&mut world, 30).await[0].angular_velocity.abs_diff_eq(DVec3::X * 5.0, 0.05));
        assert!(after(&mut world, 30).await[0].angular_velocity.abs_diff_eq(DVec3::X * 6.0, 0.02));
        world.set_joint_motor(world.joint_handles()[0], None).unwrap();
        assert!(after(&mut world, 60).await[0].angular_velocity.abs_diff_eq(DVec3::X * 6.0, 0.06));
        world.set_joint_motor(world.joint_handles()[0], Some(Motor { speed: -1.0, max_force: None })).unwrap();
        assert!(after(&mut world, 3).await[0].angular_velocity.abs_diff_eq(-DVec3::X, 0.02));
    }

    #[cfg(not(target_family = "wasm"))]
    async fn welded_bodies_overlap_in_peace_and_fall_when_their_holder_is_removed(gpu) {
        let links =
            json!([{ "shape": { "box": [1, 0.5, 0.5] }, "array": { "count": [3, 1, 1], "spacing": [0.8, 0, 0] } }]);
        let mut world = world(gpu, on_earth(links)).await;
        let bodies = world.body_handles();
        let wall = world.add_joint(&Joint::new(JointKind::Fixed, [bodies[0]])).unwrap();
        for pair in bodies.windows(2) {
            world.add_joint(&Joint::new(JointKind::Fixed, pair.iter().copied())).unwrap();
        }
        let tip = after(&mut world, 120).await[2];
        assert!(tip.position.distance(DVec3::X * 1.6) < 0.02, "{tip:?}");
        assert_eq!(world.read_bodies().await.unwrap().asleep, [true; 3]);
        world.remove_body(bodies[0]).unwrap();
        assert!(after(&mut world, 30).await.iter().all(|end| (end.velocity.y + G / 2.0).abs() < 0.2));
        assert_eq!(world.remove_joint(wall).unwrap_err().to_string(), "joint 0: was removed");
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_light_link_under_a_heavy_swing_gains_no_energy(gpu) {
        let bodies = json!([{ "shape": { "sphere": 0.05 }, "position": [0.5, 0.3, 0] }, { "shape": { "sphere": 0.3 }, "position": [1.5, 0, 0.5] }]);
        let joints = json!([{ "kind": "ball", "bodies": [0], "anchor": [0, 0, 0] }, { "kind": "ball", "bodies": [0, 1], "anchor": [1, 0, 0] }]);
        let mut scene = jointed(bodies, joints);
        scene["rigid"] = json!({ "substeps": 4 });
        let mut world = world(gpu, scene).await;
        for _ in 0..4 {
            let reach = after(&mut world, 40).await[1].position.length();
            let energy = world.read_diagnostics().await.unwrap().totals.energy();
            // The swing trades 1,900 J, and starts with a total of about none.
            assert!(reach < 1.8 && energy < 100.0, "{reach} {energy}");
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_small_body_rests_at_the_end_of_a_long_lever(gpu) {
        let (start, z) = (dvec3(3.0, 0.5, 1.0), [0, 0, 1]);
        let joints = [
            (json!({ "kind": "fixed" }), 0.0),
            (json!({ "kind": "hinge", "axis": z, "limits": [-0.1, 0.1] }), -0.1),
            (json!({ "kind": "hinge", "axis": z, "motor": { "speed": 0 } }), 0.0),
            (json!({ "kind": "hinge", "axis": z, "stiffness": 1e6, "damping": 1e4 }), 0.0),
        ];
        for (mut joint, angle) in joints {
            (joint["bodies"], joint["anchor"]) = (json!([0]), json!([0, 0, 0]));
            let mut scene = on_earth([json!({ "shape": { "sphere": 0.1 }, "position": start })]);
            (scene["joints"], scene["rigid"]) = (json!([joint]), json!({ "substeps": 4 }));
            let end = after(&mut world(gpu, scene).await, 40).await[0];
            let expected = glam::DQuat::from_rotation_z(angle) * start;
            assert!(end.position.distance(expected) < 2e-3 && end.velocity.length() < 1e-2, "{joint}: {end:?}");
        }
    }

    async fn hundreds_of_chains_hang_alike(gpu) {
        let beads = json!([{ "shape": { "sphere": 0.2 }, "position": [1, 0, 0], "array": { "count": [2, 1, 150], "spacing": [1, 0, 1] } }]);
        let links = (0..150).flat_map(|i| {
            [
                json!({ "kind": "ball", "bodies": [2 * i], "anchor": [0, 0, i] }),
                json!({ "kind": "ball", "bodies": [2 * i, 2 * i + 1], "anchor": [1, 0, i] }),
            ]
        });
        let ends = after(&mut world(gpu, jointed(beads, links.collect())).await, 30).await;
        for pair in ends.chunks(2) {
            assert!(
                (pair[0].position.truncate().length() - 1.0).abs() < 2e-3
                    && (pair[0].position.distance(pair[1].position) - 1.0).abs() < 2e-3
            );
            assert!(
                pair[1].position.truncate().distance(ends[1].position.truncate()) < 1e-4 && pair[1].position.y < -1.0,
                "{pair:?}"
            );
        }
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_hinge_counts_whole_turns(gpu) {
        let hinge = |body: usize| json!({ "kind": "hinge", "bodies": [body], "axis": [0, 1, 0] });
        let (mut joints, angles) = ([0, 1, 2, 3].map(hinge), [2.0, 8.0, TAU / 2.0, 3.0]);
        for (joint, angle) in joints.iter_mut().zip(angles).take(2) {
            (joint["stiffness"], joint["damping"], joint["rest"]) = (100.into(), 4.into(), angle.into());
        }
        for (joint, angle) in joints.iter_mut().zip(angles).skip(2) {
            (joint["limits"], joint["motor"]) = (json!([0, angle]), json!({ "speed": 9, "maxForce": 10 }));
        }
        let wheels = json!([{ "mass": 1, "inertia": [1, 1, 1], "array": { "count": [4, 1, 1], "spacing": [2, 0, 0] } }]);
        for (end, angle) in after(&mut world(gpu, jointed(wheels, json!(joints))).await, 300).await.iter().zip(angles) {
            let error = end.rotation.angle_between(glam::DQuat::from_rotation_y(angle));
            assert!(error < 0.01 && end.angular_velocity.length() < 0.01, "{angle}: {end:?}");
        }
    }

    async fn a_hinge_may_be_put_anywhere_within_its_limits(gpu) {
        let hinge = json!([{ "kind": "hinge", "bodies": [0], "axis": [0, 1, 0], "limits": [-2, 2] }]);
        let mut world = world(gpu, jointed(json!([{ "mass": 1, "inertia": [1, 1, 1] }]), hinge)).await;
        world.step(1).unwrap();
        for turn in [1.7, -1.7].map(glam::DQuat::from_rotation_y) {
            world.set_body_pose(world.body_handles()[0], DVec3::ZERO, turn).unwrap();
            assert!(after(&mut world, 3).await[0].rotation.angle_between(turn) < 0.01);
        }
    }
}
