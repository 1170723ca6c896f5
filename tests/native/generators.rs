use std::f64::consts::TAU;

use glam::DVec3;
use orbweft::CpuParticles;
use orbweft::formats::ParticleTable;
use orbweft::reference;
use orbweft::scene::{LoadedScene, SetKind};
use serde_json::json;

use crate::{assert_near, load};

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn evolve(loaded: &LoadedScene, steps: u32) -> LoadedScene {
    let mut engine = CpuParticles::new(loaded).unwrap();
    engine.step(steps).unwrap();
    let (masses, positions, velocities) = (loaded.particles.masses.clone(), engine.positions(), engine.velocities());
    LoadedScene { particles: ParticleTable { masses, positions, velocities }, ..loaded.clone() }
}

#[test]
fn models_are_centred_at_rest_and_in_virial_equilibrium() {
    let (g, mass, scale) = (3.0, 5.0, 2.0);
    for (key, energy) in [("plummer", Some(-3.0 * TAU / 128.0)), ("hernquist", Some(-1.0 / 12.0)), ("galaxy", None)] {
        let set = json!({ key: { "count": 6001, "mass": mass, "scale": scale } });
        let loaded = load(json!({ "nbody": { "G": g }, "particles": [set] }));
        let totals = reference::totals(&loaded);
        assert_near(totals.mass, mass, 1e-12);
        assert!(totals.momentum.length() < 1e-12 && loaded.particles.centre_of_mass().0.length() < 1e-12);
        assert_near(-2.0 * totals.kinetic / totals.potential, 1.0, 0.04);
        if let Some(energy) = energy {
            assert_near(totals.kinetic + totals.potential, energy * g * mass * mass / scale, 0.06);
        }
    }
}

#[test]
fn a_large_plummer_sphere_has_the_exact_kinetic_energy_and_half_mass_radius() {
    let particles = load(json!({ "particles": [{ "plummer": { "count": 4e5 } }] })).particles;
    assert_near(particles.iter().map(|(m, _, v)| m * v.length_squared() / 2.0).sum(), 0.25, 0.006);
    assert_near(median(particles.positions.iter().map(|x| x.length())), 0.7686, 0.006);
}

#[test]
fn a_plummer_sphere_keeps_its_energy_and_size_for_ten_crossing_times() {
    let set = json!({ "plummer": { "count": 500 } });
    let start = load(json!({ "dt": 0.02, "nbody": { "softening": 0.05 }, "particles": [set] }));
    let end = evolve(&start, 1415);
    let [before, after] = [&start, &end].map(reference::totals);
    assert_near(after.kinetic + after.potential, before.kinetic + before.potential, 1e-3);
    assert_near(median(end.particles.positions.iter().map(|x| x.length())), 0.77, 0.2);
}

#[test]
fn a_galaxy_spins_about_y_and_its_disc_keeps_its_size() {
    let nbody = json!({ "softening": 0.1, "precision": "f32" });
    let start = load(json!({ "dt": 0.25, "nbody": nbody, "particles": [{ "galaxy": { "count": 3000 } }] }));
    assert_eq!(start.sets.iter().map(|set| set.kind).collect::<Vec<_>>(), [SetKind::Stars, SetKind::Dark]);
    let end = evolve(&start, 120);
    let stars = |loaded: &LoadedScene| loaded.particles.iter().take(1800).collect::<Vec<_>>().into_iter();
    assert!(stars(&start).map(|(m, x, v)| m * x.cross(v)).sum::<DVec3>().normalize().y > 0.999);
    let radius = |loaded| median(stars(loaded).map(|(_, x, _)| x.length()));
    assert_near(radius(&end), radius(&start), 0.15);
    assert!(median(stars(&end).map(|(_, x, _)| x.y.abs())) < 0.15);
}

#[test]
fn a_cold_sphere_has_the_energy_of_a_uniform_ball() {
    let loaded = load(json!({ "nbody": {}, "particles": [{ "coldSphere": { "count": 3000, "radius": 2 } }] }));
    let totals = reference::totals(&loaded);
    assert_eq!(totals.kinetic, 0.0);
    assert_near(totals.potential, -0.3, 0.01);
}

#[test]
fn the_seed_fixes_every_bit_and_sets_differ() {
    let sets = vec![json!({ "plummer": { "count": 9000 } }); 2];
    let generate = |seed: u64| load(json!({ "seed": seed, "particles": sets })).particles;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let first = generate(1);
    assert!(first == one_thread.install(|| generate(1)));
    assert_ne!(first.positions[0], generate(2).positions[0]);
    assert_ne!(first.positions[0], first.positions[9000]);
}

#[test]
fn massive_companions_orbit_as_wholes() {
    let particles = |bodies| load(json!({ "nbody": {}, "particles": [{ "orbits": { "bodies": bodies } }] })).particles;
    let apart =
        |all: &[DVec3], pair: [usize; 2], other: usize| all[pair[0]].midpoint(all[pair[1]]).distance(all[other]);
    let far_pair = particles(json!([
        { "name": "b", "mass": 0.5, "semiMajorAxis": 100 }, { "around": "b", "mass": 0.5, "semiMajorAxis": 1 },
    ]));
    assert_near(apart(&far_pair.positions, [1, 2], 0), 100.0, 1e-12);
    assert_near(apart(&far_pair.velocities, [1, 2], 0), 0.02_f64.sqrt(), 1e-12);
    assert_near(far_pair.velocities[1].distance(far_pair.velocities[2]), 1.0, 1e-12);
    let round_both = particles(json!([{ "semiMajorAxis": 5 }, { "mass": 1, "semiMajorAxis": 0.2 }]));
    assert_near(apart(&round_both.positions, [0, 2], 1), 5.0, 1e-12);
    assert_near(apart(&round_both.velocities, [0, 2], 1), 0.4_f64.sqrt(), 1e-12);
}

#[test]
fn a_cusp_is_at_the_origin() {
    let cloud = load(json!({ "particles": [{ "hernquist": { "count": 1000 } }] })).particles.positions;
    let core: Vec<_> = cloud.into_iter().filter(|position| position.length() < 1.0).collect();
    assert!(core.iter().sum::<DVec3>().length() < 1e-9 && (200..300).contains(&core.len()));
}

#[test]
fn orbital_elements_give_their_ellipse() {
    let planet = json!({ "name": "p", "mass": 0.5, "semiMajorAxis": 2, "eccentricity": 0.9, "inclination": 30,
        "ascendingNode": 90, "argumentOfPeriapsis": 90, "meanAnomaly": 270 });
    let moon = json!({ "around": "p", "semiMajorAxis": 0.01 });
    let period = TAU * (8.0_f64 / (4.0 * 2.0)).sqrt();
    let scene = |bodies| {
        let set = json!({ "orbits": { "centralMass": 1.5, "bodies": bodies } });
        load(json!({ "dt": period / 4.0, "nbody": { "G": 4, "integrator": "ias15" }, "particles": [set] }))
    };
    let at_periapsis = evolve(&scene(json!([planet])), 1).particles.positions;
    let expected = 0.2 * DVec3::new(-0.75_f64.sqrt(), 0.5, 0.0);
    assert!((at_periapsis[1] - at_periapsis[0]).abs_diff_eq(expected, 1e-12), "{at_periapsis:?}");

    let with_moon = scene(json!([planet, moon])).particles;
    assert_near(with_moon.positions[2].distance(with_moon.positions[1]), 0.01, 1e-12);
    assert_near(with_moon.velocities[2].distance(with_moon.velocities[1]), 200.0_f64.sqrt(), 1e-12);
}
