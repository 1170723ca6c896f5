//! Chooses the settings that a bare particle file does not give: units, softening, integrator and step.

use glam::DVec3;
use lexical_parse_float::FromLexical;

use super::{Integrator, LoadedScene, Nbody, Units};
use crate::formats::ParticleTable;
use crate::{Error, Result, order};

/// Up to this many bodies are taken as real ones, whose close encounters matter. More are samples of a smooth system.
const FEW_BODIES: usize = 64;
/// The number of particles at which potentials and forces are measured.
const PROBES: usize = 64;
/// About the most particles that each such measurement looks at.
const SAMPLED: usize = 1 << 16;
/// A total mass above this is in kilograms or grams: it is a thousand times the heaviest cluster, in solar masses.
const METRIC_MASS: f64 = 1e19;
/// In solar masses.
const STELLAR_MASSES: std::ops::Range<f64> = 0.05..100.0;
/// The squared speeds of an orbit, over a circle's, from the far end of a long ellipse to escape.
const BOUND: std::ops::Range<f64> = 0.1..2.0;

pub(super) fn fit_to_data(loaded: &mut LoadedScene) -> Result<()> {
    let table = &loaded.particles;
    let total_mass: f64 = table.masses.iter().sum();
    if table.len() < 2 || total_mass == 0.0 {
        return Ok(());
    }
    let heaviest = (0..table.len()).max_by(|&a, &b| table.masses[a].total_cmp(&table.masses[b])).unwrap_or(0);
    let planetary = table.masses[heaviest] > 0.9 * total_mass;
    let centre =
        if planetary { (table.positions[heaviest], table.velocities[heaviest]) } else { table.centre_of_mass() };
    let probes: Vec<usize> = (0..table.len()).step_by(table.len().div_ceil(PROBES)).collect();
    let orbiters = || probes.iter().copied().filter(|&probe| !planetary || probe != heaviest);

    let sources = sample_sources(table);

    // v² / |Φ| at G = 1 is the true G on a circular orbit, and about half of it in a cluster.
    let implied_g =
        orbiters().map(|i| table.velocities[i].distance_squared(centre.1) / field(&sources, table.positions[i], 0.0).1);
    let units = choose_units(sorted(implied_g), total_mass, planetary)
        .map_err(|cause| Error::input(loaded.scene.files().join(", "), cause))?;
    let g = units.gravitational_constant();

    let few = table.len() <= FEW_BODIES;
    // A local measure, so that two galaxies far apart get the softening of one.
    let stride = table.len().div_ceil(SAMPLED);
    let sample: Vec<_> = table.positions.iter().step_by(stride).copied().collect();
    let gaps = orbiters().map(|i| nearest_neighbour(&sample, table.positions[i]) / libm::cbrt(stride as f64));
    let spacing = quantile(&sorted(gaps), 0.5);
    let smooth = if few || planetary { 0.0 } else { two_digits(spacing / 3.0) };
    for set in loaded.sets.iter_mut().filter(|set| set.softening == 0.0) {
        set.softening = smooth;
    }
    let softening = loaded.sets.iter().map(|set| set.softening).fold(f64::INFINITY, f64::min);

    let dt = if few {
        (0..table.len()).map(|i| encounter_time(table, g, i, 0..i)).fold(f64::INFINITY, f64::min) / 32.0
    } else if planetary {
        encounter_time(table, g, heaviest, 0..table.len()) / 32.0
    } else {
        // GADGET's criterion, at the strongest acceleration that was met.
        let strongest =
            orbiters().map(|i| g * field(&sources, table.positions[i], softening).0.length()).fold(0.0, f64::max);
        (0.05 * softening / strongest).sqrt()
    };

    if dt.is_normal() {
        loaded.scene.dt = two_digits(dt);
    }
    let integrator = if few { Integrator::Ias15 } else { Integrator::Leapfrog };
    loaded.scene.nbody = Some(Nbody { softening, integrator, ..Nbody::default() });
    loaded.scene.units = units;
    loaded.gravitational_constant = g;
    Ok(())
}

/// G = 1, unless the masses and motions show that it cannot be.
fn choose_units(implied_g: Vec<f64>, total_mass: f64, planetary: bool) -> Result<Units, String> {
    let typical = quantile(&implied_g, 0.5);
    let within =
        |units: Units, factor: f64| (1.0 / factor..factor).contains(&(typical / units.gravitational_constant()));
    let solar = Units::Solar.gravitational_constant();
    let keplerian = planetary && typical > 0.0 && quantile(&implied_g, 0.75) < 2.0 * quantile(&implied_g, 0.25);
    if total_mass > METRIC_MASS && (typical == 0.0 || within(Units::Si, 30.0)) {
        Ok(Units::Si)
    } else if total_mass > 1e7 && within(Units::Galactic, 10.0) {
        Ok(Units::Galactic)
    } else if planetary && STELLAR_MASSES.contains(&total_mass) && BOUND.contains(&(typical / solar)) {
        Ok(Units::Solar)
    } else if within(Units::Nbody, 200.0) || total_mass <= METRIC_MASS && !keplerian {
        Ok(Units::Nbody)
    } else {
        Err(format!(
            "the units are unclear: the motions suggest G near {typical:.1e}, which fits no named system. \
             Name the file in a scene that gives `nbody.G` and `dt`"
        ))
    }
}

/// The places and masses of a bounded sample that stands for all the particles. Heavy ones stand for themselves.
fn sample_sources(table: &ParticleTable) -> Vec<(DVec3, f64)> {
    let stride = table.len().div_ceil(SAMPLED);
    let heavy = 1e3 * table.masses[table.len() / 2];
    let heavy_stride = table.masses.iter().filter(|&&mass| mass > heavy).count().div_ceil(SAMPLED).max(1);
    let mut sources = Vec::new();
    for (is_heavy, stride) in [(true, heavy_stride), (false, stride)] {
        let alike = table.iter().filter(|&(mass, ..)| (mass > heavy) == is_heavy);
        sources.extend(alike.step_by(stride).map(|(mass, position, _)| (position, mass * stride as f64)));
    }
    sources
}

/// The acceleration and the depth of the potential at a particle's place, at G = 1.
fn field(sources: &[(DVec3, f64)], at: DVec3, softening: f64) -> (DVec3, f64) {
    let (mut acceleration, mut depth) = (DVec3::ZERO, 0.0);
    for &(position, mass) in sources.iter().filter(|source| source.0 != at) {
        let squared = position.distance_squared(at) + softening * softening;
        let term = mass / squared.sqrt();
        acceleration += (position - at) * (term / squared);
        depth += term;
    }
    (acceleration, depth)
}

/// The distance to the nearest other point.
fn nearest_neighbour(points: &[DVec3], at: DVec3) -> f64 {
    let squares = points.iter().map(|other| other.distance_squared(at));
    squares.filter(|&square| square > 0.0).fold(f64::INFINITY, f64::min).sqrt()
}

/// The shortest time in which `body` and one of `others` fall together or pass each other.
fn encounter_time(table: &ParticleTable, g: f64, body: usize, others: std::ops::Range<usize>) -> f64 {
    let time = |other: usize| {
        let distance = table.positions[body].distance(table.positions[other]);
        let orbital_speed = (g * (table.masses[body] + table.masses[other]) / distance).sqrt();
        let speed = orbital_speed.max(table.velocities[body].distance(table.velocities[other]));
        if orbital_speed > 0.0 { distance / speed } else { f64::INFINITY }
    };
    others.map(time).filter(|&time| time > 0.0).fold(f64::INFINITY, f64::min)
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    order::sort_by_value(&mut values, |value| *value);
    values
}

fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    sorted.get((fraction * sorted.len() as f64) as usize).copied().unwrap_or(0.0)
}

/// Rounds to a number that a user could have typed.
fn two_digits(value: f64) -> f64 {
    f64::from_lexical(format!("{value:.1e}").as_bytes()).unwrap_or(value)
}
