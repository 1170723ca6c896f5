//! Changing and questioning a world while it runs.

use glam::{DQuat, DVec3, dvec3};
use serde_json::{Value, json};

use super::{after, ground, on_earth, world};
use crate::gpu::testing::gpu_tests;
use crate::scene::{Assets, Body, MeshSource, Parameter, Shape};
use crate::testing::{box_corners, box_mesh, point_in_cube, random};
use crate::{Push, RayCast};

/// Bodies that meet in the first steps, with many more pairs than the list starts with.
fn crowd() -> Value {
    let hull = json!({ "hull": { "points": box_corners(DVec3::splat(0.9)) } });
    let shapes = [
        json!({ "box": [0.9, 0.9, 0.9] }),
        json!({ "sphere": 0.5 }),
        hull,
        json!({ "capsule": { "radius": 0.3, "height": 1.2 } }),
    ];
    let layer = |(i, shape): (u32, _)| {
        let array = json!({ "count": [7, 1, 7], "spacing": [1, 1, 1], "jitter": 0.02, "randomRotation": true });
        json!({ "shape": shape, "position": [0, 1 + 2 * i, 0], "velocity": [0, -8.0 * f64::from(i), 0], "array": array, "events": i == 0 })
    };
    on_earth((0..).zip(shapes).map(layer).chain([ground()]).collect::<Vec<_>>())
}

gpu_tests! {
    async fn growing_lists_and_dividing_the_work_change_no_bit(gpu) {
        let mut runs = Vec::new();
        for is_roomy in [false, true] {
            let mut world = world(gpu, crowd()).await;
            let journal = world.bodies().unwrap().journal.clone();
            if is_roomy {
                journal.machine(|machine| {
                    machine.contacts.reserve(gpu, 40_000, 0).unwrap();
                    machine.solver.wide_colours = 5;
                });
            }
            let bodies = world.body_handles();
            let (mut reads, mut events) = (Vec::new(), Vec::new());
            for round in 0..6 {
                world.step(4).unwrap();
                world.apply_impulse(bodies[round], Push::Central(DVec3::X * 500.0)).unwrap();
                world.remove_body(bodies[100 + round]).unwrap();
                let position = dvec3(3.0, 3.0 + round as f64, 3.0);
                world.add_body(&Body { shape: Some(Shape::Sphere(1.0)), position, ..Body::default() }).unwrap();
                reads.push(world.read_bodies());
                events.push(world.take_contact_events());
                if is_roomy {
                    world.idle().await.unwrap();
                }
            }
            let mut results = Vec::new();
            for (read, events) in reads.into_iter().zip(events) {
                results.push((read.await.unwrap(), events.await.unwrap()));
            }
            assert!(is_roomy || journal.machine(|machine| machine.contacts.capacity()) > 1500);
            runs.push(results);
        }
        assert!(runs[0] == runs[1] && runs[0][5].0.step == 24 && !runs[0][5].1.is_empty());
    }

    async fn more_contacts_than_the_device_holds_are_an_error(gpu) {
        let heap = json!({ "shape": { "sphere": 1 }, "array": { "count": [1500, 1, 1], "spacing": [0, 0, 0] } });
        let mut world = world(gpu, on_earth([heap])).await;
        world.step(1).unwrap();
        for _ in 0..2 {
            assert!(world.read_bodies().await.unwrap_err().to_string().contains("in one place"));
        }
    }

    async fn contacts_are_sought_only_once_a_body_is_dynamic(gpu) {
        let lift = json!({ "shape": { "box": [4, 1, 4] }, "motion": "kinematic", "velocity": [0, 1, 0] });
        let mut world = world(gpu, on_earth([lift, ground()])).await;
        world.step(30).unwrap();
        assert_eq!(world.bodies().unwrap().journal.machine(|machine| machine.contacts.capacity()), 0);
        world.add_body(&Body { shape: Some(Shape::Sphere(0.5)), position: DVec3::Y * 1.5, ..Body::default() }).unwrap();
        let ends = after(&mut world, 15).await;
        assert!((ends[0].position.y - 0.75).abs() < 1e-5 && (ends[2].position.y - 1.75).abs() < 0.01, "{ends:?}");
    }

    async fn hulls_that_come_and_go_leave_no_memory_behind(gpu) {
        let mut random = random(3);
        let mut add_rock = |world: &mut crate::World, x: f64| {
            let points = (0..40).map(|_| point_in_cube(&mut random).normalize()).chain([DVec3::Y * 2.0]).collect();
            let shape = Some(Shape::Hull(MeshSource { points, ..MeshSource::default() }));
            world.add_body(&Body { shape, position: DVec3::X * x, ..Body::default() }).unwrap()
        };
        let mut world = world(gpu, json!({ "dt": 1 })).await;
        let mut latest = add_rock(&mut world, 9.0);
        let kept = add_rock(&mut world, 0.0);
        for _ in 0..150 {
            world.remove_body(latest).unwrap();
            latest = add_rock(&mut world, 9.0);
            assert!(world.bodies().unwrap().buffers().unwrap().geometry.len() < 30_000);
        }
        let hits = world.cast_rays(&[0.0, 9.0].map(|x| RayCast::new(dvec3(x, 5.0, 0.0), DVec3::NEG_Y))).await.unwrap().hits;
        for (hit, body) in hits.into_iter().zip([kept, latest]) {
            assert!(hit.is_some_and(|hit| hit.body == body && (hit.distance - 3.0).abs() < 1e-4), "{hit:?}");
        }
    }

    async fn a_stale_handle_is_an_error_and_the_world_goes_on(gpu) {
        let mut world = world(gpu, json!({ "dt": 0.5 })).await;
        world.step(3).unwrap();
        let ball = Body { shape: Some(Shape::Sphere(1.0)), velocity: DVec3::X, ..Body::default() };
        let old = world.add_body(&ball).unwrap();
        world.remove_body(old).unwrap();
        world.step(1).unwrap();
        let new = world.add_body(&ball).unwrap();
        assert_eq!((new.index, new.generation), (old.index, 1));
        assert_eq!(world.set_body_pose(old, DVec3::Y, DQuat::IDENTITY).unwrap_err().to_string(), "body 0: was removed");
        assert!(world.set_body_pose(new, DVec3::Y, DQuat::from_array([0.0; 4])).is_err());
        assert!(world.set_body_velocity(new, DVec3::NAN, DVec3::ZERO).is_err());
        world.set_body_pose(new, DVec3::Z, DQuat::IDENTITY).unwrap();
        assert_eq!(after(&mut world, 2).await[0].position, dvec3(1.0, 0.0, 1.0));

        let many: Body = serde_json::from_value(json!({ "shape": { "sphere": 1 }, "position": [0, 9, 0], "array": { "count": [10, 10, 10], "spacing": [3, 3, 3] } })).unwrap();
        let handles = world.add_bodies(&many.load("many", &Assets::new(), 0).unwrap()).unwrap();
        world.set_body_velocity(handles[999], DVec3::Y * 2.0, DVec3::ZERO).unwrap();
        let ends = after(&mut world, 1).await;
        assert_eq!((ends[0].position, ends[1000].position), (dvec3(1.5, 0.0, 1.0), dvec3(27.0, 37.0, 27.0)));
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_thrown_ball_wakes_a_sleeping_row_as_if_it_had_been_awake(gpu) {
        let mut ends = Vec::new();
        for sleep in [true, false] {
            let row = json!({ "shape": { "box": [1, 1, 1] }, "position": [0, 0.5, 0], "friction": 0, "stack": { "wall": [4, 1] } });
            let mut scene = on_earth([row, ground()]);
            scene["rigid"] = json!({ "sleep": sleep });
            let mut world = world(gpu, scene).await;
            world.step(60).unwrap();
            assert_eq!(world.read_bodies().await.unwrap().asleep[3], sleep);
            let (position, velocity) = (dvec3(-1.5, 0.6, 0.0), DVec3::X * 10.0);
            world
                .add_body(&Body {
                    shape: Some(Shape::Sphere(0.4)),
                    mass: Some(1000.0),
                    position,
                    velocity,
                    ..Body::default()
                })
                .unwrap();
            ends.push(after(&mut world, 12).await[3].velocity);
        }
        assert!(ends[0].distance(ends[1]) < 0.1 && ends[0].x > 1.9, "{ends:?}");
    }

    async fn sleepers_wake_when_gravity_turns(gpu) {
        let mut loaded = crate::testing::load(on_earth([
            json!({ "shape": { "box": [1, 1, 1] }, "position": [0, 0.5, 0] }),
            ground(),
        ]));
        let mut world = crate::World::new(&loaded, gpu).await.unwrap();
        world.step(60).unwrap();
        assert!(world.read_bodies().await.unwrap().asleep[0]);
        world.set(&mut loaded, Parameter::Gravity, crate::scene::Value::Vector(DVec3::Y * 6.0)).unwrap();
        assert!(after(&mut world, 10).await[0].velocity.abs_diff_eq(DVec3::Y, 0.01));
    }

    async fn the_pointer_lifts_a_sleeping_box_by_the_point_that_it_hit(gpu) {
        let glass =
            json!({ "shape": { "box": [4, 4, 0.1] }, "position": [0, 2, 3], "motion": "fixed", "visible": false });
        let mut world =
            world(gpu, on_earth([json!({ "shape": { "box": [1, 1, 1] }, "position": [0, 0.5, 0] }), glass, ground()]))
                .await;
        world.step(60).unwrap();
        let hit = world
            .bodies()
            .unwrap()
            .cast_pointer(RayCast::new(dvec3(0.2, 0.9, 9.0), -DVec3::Z))
            .unwrap()
            .await
            .unwrap()
            .unwrap();
        let mut grab = None;
        for target in [DVec3::Y * 2.0, dvec3(2.0, 3.0, 0.0)] {
            world.bodies_mut().unwrap().pull(&mut grab, &hit, Some(target)).unwrap();
            let end = after(&mut world, 60).await[0];
            assert!((end.position + end.rotation * hit.local_point).distance(target) < 0.2, "{end:?}");
        }
        world.bodies_mut().unwrap().pull(&mut grab, &hit, None).unwrap();
        assert!(after(&mut world, 120).await[0].position.y < 0.9);
    }

    async fn rays_find_the_first_surface_of_every_shape(gpu) {
        let shapes = [
            json!({ "sphere": 1 }),
            json!({ "capsule": { "radius": 1, "height": 4 } }),
            json!({ "box": [2, 2, 2] }),
            json!({ "hull": { "points": box_corners(DVec3::splat(2.0)) } }),
            json!({ "mesh": box_mesh(DVec3::splat(2.0)) }),
        ];
        let turned = |(i, shape): (u32, _)| json!({ "shape": shape, "position": [5 * i, 0, 0], "rotation": [0, 1, 0, 1], "motion": "fixed" });
        let behind = json!({ "shape": { "plane": [0, 0, 1] }, "position": [0, 0, -7], "motion": "fixed", "group": 1 });
        let world = world(gpu, on_earth((0..).zip(shapes).map(turned).chain([behind]).collect::<Vec<_>>())).await;
        let at = |x: f64, y: f64| RayCast::new(dvec3(x, y, 10.0), DVec3::Z * -2.0);
        let cases = [
            (at(0.6, 0.0), Some((0, 9.2, dvec3(0.6, 0.0, 0.8)))),
            (at(5.6, 0.5), Some((1, 9.2, dvec3(0.6, 0.0, 0.8)))),
            (at(5.0, 1.6), Some((1, 9.2, dvec3(0.0, 0.6, 0.8)))),
            (at(10.9, 0.9), Some((2, 9.0, DVec3::Z))),
            (at(15.9, -0.9), Some((3, 9.0, DVec3::Z))),
            (at(20.0, 0.0), Some((4, 9.0, DVec3::Z))),
            (at(11.1, 0.0), Some((5, 17.0, DVec3::Z))),
            (RayCast { groups: 2, ..at(0.0, 0.0) }, Some((5, 17.0, DVec3::Z))),
            (RayCast { max_distance: 8.9, ..at(10.0, 0.0) }, None),
            (RayCast::new(DVec3::ZERO, DVec3::X), Some((1, 4.0, -DVec3::X))),
            (RayCast::new(DVec3::ZERO, DVec3::Y), None),
        ];
        let hits = world.cast_rays(&cases.map(|case| case.0)).await.unwrap().hits;
        for (hit, (ray, expected)) in hits.iter().zip(cases) {
            let agrees = |(hit, (body, distance, normal)): (crate::RayHit, (u32, f64, DVec3))| {
                hit.body.index == body && (hit.distance - distance).abs() < 1e-4 && hit.normal.abs_diff_eq(normal, 1e-4)
            };
            assert!(hit.zip(expected).map_or(hit.is_none() && expected.is_none(), agrees), "{ray:?}: {hit:?}");
        }
        assert!(hits[0].unwrap().local_point.abs_diff_eq(dvec3(-0.8, 0.0, 0.6), 1e-4));
    }

    async fn many_rays_find_the_nearest_of_many_balls(gpu) {
        let mut random = random(2);
        for count in [1, 8, 9, 700] {
            let balls: Vec<_> = (0..count).map(|i| (point_in_cube(&mut random) * 20.0, 0.3 + f64::from(i % 5))).collect();
            let ball = |(position, radius): &(DVec3, f64)| json!({ "shape": { "sphere": radius }, "position": position, "motion": "fixed" });
            let world = world(gpu, on_earth(balls.iter().map(ball).collect::<Vec<_>>())).await;
            let towards = |i: usize| {
                let origin = point_in_cube(&mut random) * 40.0;
                RayCast::new(origin, (balls[i % balls.len()].0 + 2.0 * point_in_cube(&mut random) - origin).normalize())
            };
            let rays: Vec<_> = (0..300).map(towards).collect();
            for (ray, hit) in rays.iter().zip(world.cast_rays(&rays).await.unwrap().hits) {
                let entry = |(centre, radius): &(DVec3, f64)| {
                    let nearest = (centre - ray.origin).dot(ray.direction);
                    nearest - (radius * radius - centre.distance_squared(ray.origin + ray.direction * nearest)).sqrt()
                };
                let exact = balls.iter().map(entry).filter(|distance| *distance >= 0.0).reduce(f64::min);
                assert!((hit.map_or(-1.0, |hit| hit.distance) - exact.unwrap_or(-1.0)).abs() < 1e-3, "{hit:?} against {exact:?}");
            }
        }
    }

    async fn a_body_that_blows_up_stops_the_world_and_is_named_with_its_step(gpu) {
        let mut world = world(gpu, json!({ "dt": 0.5, "bodies": [ground(), { "mass": 1, "inertia": [1, 1, 1] }] })).await;
        world.step(3).unwrap();
        let before = world.read_bodies();
        world.set_body_velocity(world.body_handles()[1], DVec3::X * 3e38 * world.bodies().unwrap().frame.speed, DVec3::ZERO).unwrap();
        world.step(1).unwrap();
        let at_once = world.idle();
        world.step(9).unwrap();
        let error = crate::Error::diverged(4, "body 1");
        assert_eq!(world.read_bodies().await, Err(error.clone()));
        assert_eq!(world.snapshot().await.unwrap_err(), error);
        assert_eq!((at_once.await, world.step(1)), (Err(error.clone()), Err(error)));
        assert_eq!(before.await.unwrap().step, 3);
    }

    async fn a_bounce_and_a_removal_give_one_event_each_way(gpu) {
        let floor =
            json!({ "shape": { "mesh": box_mesh(dvec3(20.0, 2.0, 20.0)) }, "position": [0, -1, 0], "motion": "fixed" });
        let cube = |x: f64, e: f64, events| json!({ "shape": { "box": [1, 1, 1] }, "position": [x, 1.5, x], "restitution": e, "events": events });
        let mut world =
            world(gpu, on_earth([cube(0.0, 0.8, true), cube(3.0, 0.0, true), cube(6.0, 0.0, false), floor])).await;
        world.step(40).unwrap();
        world.remove_body(world.body_handles()[1]).unwrap();
        world.step(1).unwrap();
        let events = world.take_contact_events().await.unwrap();
        let story: Vec<_> = events.iter().map(|event| (event.bodies.map(|body| body.index), event.began)).collect();
        assert_eq!(story, [([0, 3], true), ([1, 3], true), ([0, 3], false), ([1, 3], false)]);
        assert!(events[0].step == 28 && events[3].step == 41 && (events[0].speed - 4.43).abs() < 0.05, "{events:?}");
        assert!(events[0].normal.abs_diff_eq(DVec3::Y, 1e-4) && events[0].point.y.abs() < 1e-4, "{events:?}");
        assert!(world.take_contact_events().await.unwrap().is_empty());
    }

    #[cfg(not(target_family = "wasm"))]
    async fn a_mesh_that_is_refused_for_its_size_leaves_nothing_behind(gpu) {
        use std::sync::Arc;

        let entry = json!({ "shape": { "mesh": box_mesh(DVec3::ONE) }, "motion": "fixed" });
        let small = crate::testing::load(on_earth([entry])).bodies;
        let mut huge = small.clone();
        let crate::shapes::Geometry::Mesh(surface) = &mut Arc::make_mut(&mut huge[0].kind).parts[0].geometry else { panic!() };
        Arc::make_mut(surface).triangles = surface.triangles.repeat(100_000);
        let mut world = world(gpu, on_earth([ground()])).await;
        assert!(world.add_bodies(&huge).unwrap_err().to_string().contains("hulls and meshes"));
        world.add_bodies(&small).unwrap();
        assert_eq!(after(&mut world, 1).await.len(), 2);
    }
}
