//! Each tolerance is about four standard errors.

use serde_json::json;

use super::*;
use crate::scene::{Parameter, Value as Setting};

const COUNT: usize = 4000;

/// Particles of mass 2 that all start at one point.
fn walkers(start: [f64; 3], damping: f64) -> Value {
    json!({ "points": vec![json!({ "mass": 2, "position": start }); COUNT], "damping": damping })
}

fn mean(values: impl IntoIterator<Item = DVec3>) -> DVec3 {
    values.into_iter().sum::<DVec3>() / COUNT as f64
}

fn tumblers(damping: Value, angular_damping: Value, inertia: Value) -> Value {
    let array = json!({ "count": [COUNT, 1, 1], "spacing": [0, 0, 0] });
    json!([{ "mass": 2, "inertia": inertia, "damping": damping, "angularDamping": angular_damping, "array": array }])
}

#[test]
fn threefry_gives_its_published_answer() {
    assert_eq!(reference::threefry([0; 4], 0), [0x9c6c_a96a, 0xe17e_ae66, 0xfc10_ecd4, 0x5256_a7d8]);
}

field_tests! {
    async fn a_step_draws_the_references_numbers(gpu) {
        for kind in ["brownian", "langevin"] {
            let scene = json!({
                "dt": 0.1, "seed": 0x1234_5678_9abc_u64, "gravity": [0, -3, 0], "thermostat": { "kind": kind, "kT": 0.7 },
                "particles": [walkers([1.0, 0.0, 0.0], 3.0)],
            });
            let mut loaded = load(scene);
            let mut world = World::new(&loaded, gpu).await.unwrap();
            world.step(2).unwrap();
            let before = world.read_particles().await.unwrap();
            world.step(1).unwrap();
            (loaded.particles.positions, loaded.particles.velocities) = (before.positions, before.velocities);
            let exact = reference::diffused(&loaded, &before.accelerations, 3);
            assert!(error(world.read_particles().await.unwrap().positions, exact) < 1e-4);
        }
    }

    async fn free_diffusion_gives_6dt_and_seeds_are_independent(gpu) {
        // Potassium in water: D = 196 Å²/ns.
        let (mass, diffusion) = (39.1, 196.0);
        let damping = 0.001_987_204 * 295.0 * 4.184e8 / mass / diffusion;
        let run = async |seed: u64| {
            let set = json!({ "points": vec![json!({ "mass": mass, "position": [900, 0, 0] }); COUNT], "damping": damping });
            let thermostat = json!({ "kind": "brownian", "temperature": 295 });
            let loaded = load(json!({ "dt": 1e-4, "seed": seed, "units": "molecular", "thermostat": thermostat, "particles": [set] }));
            let mut world = World::new(&loaded, gpu).await.unwrap();
            world.step(20).unwrap();
            world.read_particles().await.unwrap().positions.iter().map(|x| *x - DVec3::X * 900.0).collect::<Vec<_>>()
        };
        let (first, second, expected) = (run(1).await, run(2).await, 6.0 * diffusion * 2e-3);
        assert_near(mean(first.iter().map(|x| x * x)).element_sum(), expected, 0.05);
        for shift in 0..3 {
            assert!(mean(first.iter().zip(&second[shift..]).map(|(a, b)| a * b)).element_sum().abs() < 0.04 * expected);
        }
        assert_eq!(first, run(1).await);
    }

    async fn a_harmonic_well_gives_the_boltzmann_variance(gpu) {
        for (kind, dt, steps) in [("brownian", 0.02, 200), ("langevin", 0.5, 40)] {
            let mut set = walkers([0.0; 3], 1.0);
            set["couples"] = json!({ "k": 2 });
            let well = json!({ "motion": "fixed", "fields": [{ "key": "k", "potential": "well", "interpolation": "cubic" }] });
            let map = json!({ "size": [16, 16, 16], "spacing": 0.5, "after": steps * 3 / 4 });
            let thermostat = json!({ "kind": kind, "kT": 1 });
            let mut loaded = load(json!({ "dt": dt, "thermostat": thermostat, "bodies": [well], "particles": [set], "densityMaps": [map] }));
            let mut world = World::new(&loaded, gpu).await.unwrap();
            world.set(&mut loaded, Parameter::Temperature, Setting::Number(3.0)).unwrap();
            world.step(steps).unwrap();
            assert_near(mean(world.read_particles().await.unwrap().positions.iter().map(|x| x * x)).element_sum(), 4.5, 0.06);

            let map = &world.read_density_maps().await.unwrap()[0];
            let moment = |power| -> f64 {
                let term = |node: UVec3| map.at(node) * map.lattice.position(node.as_dvec3()).length().powi(power);
                map.lattice.nodes().map(term).sum::<f64>() * map.lattice.voxel_volume() / COUNT as f64
            };
            assert_near(moment(0), 1.0, 1e-6);
            assert_near(moment(2), 4.5, 0.06);
        }
    }

    async fn brownian_bodies_diffuse_along_each_axis_and_forget_their_direction(gpu) {
        let (thermostat, inertia) = (json!({ "kind": "brownian", "kT": 1 }), json!([1, 2, 4]));
        let bodies = tumblers(json!([1, 2, 4]), json!([1e9, 1e9, 1e9]), inertia.clone());
        let mut world = World::new(&load(json!({ "dt": 0.1, "gravity": [0, 0, -8], "thermostat": thermostat, "bodies": bodies })), gpu).await.unwrap();
        world.step(10).unwrap();
        let positions = world.read_body_poses().await.unwrap().positions;
        let spread = mean(positions.iter().map(|x| (x + DVec3::Z * 2.0).powf(2.0)));
        assert!((spread / dvec3(1.0, 0.5, 0.25) - 1.0).abs().max_element() < 0.09, "{spread}");

        // Dr is 1, 1 and 0.25 about the three axes, and an axis decays at the sum of the other two.
        let bodies = tumblers(json!(1), json!([1, 0.5, 1]), inertia);
        let mut world = World::new(&load(json!({ "dt": 0.01, "thermostat": thermostat, "bodies": bodies })), gpu).await.unwrap();
        world.step(50).unwrap();
        let rotations = world.read_body_poses().await.unwrap().rotations;
        let memory = mean(rotations.iter().map(|rotation| DMat3::from_quat(*rotation).diagonal()));
        assert!(memory.abs_diff_eq((dvec3(1.25, 1.25, 2.0) * -0.5).exp(), 0.035), "{memory}");
    }

    async fn brownian_bodies_settle_on_the_ground_and_leave_the_particles_alone(gpu) {
        let array = json!({ "count": [20, 1, 20], "spacing": [3, 0, 3] });
        let balls = json!({ "shape": { "sphere": 0.5 }, "mass": 1, "position": [0, 0.5, 0], "damping": 10, "angularDamping": 10, "array": array });
        let (thermostat, ground) = (json!({ "kind": "brownian", "kT": 1 }), json!({ "shape": { "plane": [0, 1, 0] }, "motion": "fixed" }));
        let mut scene = json!({ "dt": 0.01, "gravity": [0, -5, 0], "thermostat": thermostat, "particles": [walkers([0.0; 3], 1.0)] });
        let mut alone = World::new(&load(scene.clone()), gpu).await.unwrap();
        scene["bodies"] = json!([balls, ground]);
        let mut world = World::new(&load(scene), gpu).await.unwrap();
        [&mut alone, &mut world].into_iter().for_each(|world| world.step(150).unwrap());
        assert_eq!(world.read_particles().await.unwrap(), alone.read_particles().await.unwrap());
        let heights = world.read_body_poses().await.unwrap().positions[..400].iter().map(|at| at.y - 0.5).sum::<f64>();
        assert_near(heights / 400.0, 0.2, 0.3);
    }

    async fn langevin_bodies_share_out_the_heat(gpu) {
        let bodies = tumblers(json!([2, 3, 4]), json!([2, 5, 3]), json!([[2, 0.5, 0], [0.5, 3, 0.2], [0, 0.2, 4]]));
        let forces = json!([{ "acceleration": "-2 * position" }]);
        let loaded = load(json!({ "dt": 0.1, "thermostat": { "kind": "langevin", "kT": 1.5 }, "forces": forces, "bodies": bodies }));
        let mut world = World::new(&loaded, gpu).await.unwrap();
        world.step(50).unwrap();
        let states = world.read_bodies().await.unwrap().states;
        assert_near(mean(states.iter().map(|it| it.position * it.position)).element_sum(), 3.0 * 1.5 / 4.0, 0.05);
        assert_near(mean(states.iter().map(|it| it.velocity * it.velocity)).element_sum(), 3.0 * 1.5 / 2.0, 0.05);
        assert_near(world.read_diagnostics().await.unwrap().totals.kinetic / COUNT as f64, 3.0 * 1.5, 0.04);
    }

    async fn a_slow_particle_far_out_moves_in_a_bath(gpu) {
        let points = json!([{}, { "position": [1, 0, 0] }, { "position": [1000, 0, 0], "velocity": [0.02, 0, 0] }]);
        let scene = json!({ "dt": 0.001, "thermostat": { "kind": "langevin", "kT": 0 }, "particles": [{ "points": points }] });
        let mut world = World::new(&load(scene), gpu).await.unwrap();
        world.step(100).unwrap();
        assert_near(world.read_particles().await.unwrap().positions[2].x - 1000.0, 0.002, 0.04);
    }
}
