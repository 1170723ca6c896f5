//! Spheres of any density, in isotropic equilibrium in any spherical potential.
//!
//! This is Eddington's inversion, without its integral. As a function of the potential's depth Ψ, the tabulated density
//! is a sum of ramps (Ψ − Ψₖ). Each ramp is a polytrope of index 1, whose velocities are √(2(Ψ − Ψₖ)) times three
//! coordinates of a point on the 4-dimensional unit sphere. So a particle picks a ramp, and then such a point.

use super::Phase;
use super::random::Random;

const SHELLS: usize = 2048;
const INNERMOST: f64 = 1e-4;
const OUTERMOST: f64 = 1e5;

fn radii() -> Vec<f64> {
    (0..SHELLS).map(|shell| INNERMOST * libm::pow(OUTERMOST / INNERMOST, shell as f64 / (SHELLS - 1) as f64)).collect()
}

/// A spherical distribution of mass, on shells that are evenly spaced in log r.
pub(super) struct Profile {
    radii: Vec<f64>,
    density: Vec<f64>,
    enclosed: Vec<f64>,
}

impl Profile {
    /// `density` need only be proportional to the true one.
    pub fn new(mass: f64, density: impl Fn(f64) -> f64) -> Self {
        let radii = radii();
        let density: Vec<f64> = radii.iter().map(|&r| density(r)).collect();
        let per_shell = |shell: usize| density[shell] * radii[shell] * radii[shell] * radii[shell];
        let mut enclosed = vec![0.0; SHELLS];
        for shell in 1..SHELLS {
            enclosed[shell] = enclosed[shell - 1] + per_shell(shell - 1) + per_shell(shell);
        }
        let unit = mass / enclosed[SHELLS - 1];
        enclosed.iter_mut().for_each(|inside| *inside *= unit);
        Self { radii, density, enclosed }
    }

    /// The mass within `radius`.
    pub fn mass_within(&self, radius: f64) -> f64 {
        let (shell, along) = locate(&self.radii, radius);
        between(&self.enclosed, shell, along)
    }

    /// Draws from the inner `share` of this profile's mass, in equilibrium with the gravity of `all`.
    pub fn sampler(&self, share: f64, all: &[&Self]) -> impl Fn(&mut Random) -> Phase + Sync + use<'_> {
        let Self { radii, density, enclosed } = self;
        let circular = |shell: usize| all.iter().map(|part| part.enclosed[shell]).sum::<f64>() / radii[shell];
        let spacing = libm::log(radii[1] / radii[0]);
        let mut depth = vec![circular(SHELLS - 1); SHELLS];
        // `slope[k]` is dρ/dΨ just outside shell k.
        let mut slope = vec![0.0; SHELLS];
        for shell in (0..SHELLS - 1).rev() {
            let rise = (circular(shell) + circular(shell + 1)) / 2.0 * spacing;
            depth[shell] = depth[shell + 1] + rise;
            slope[shell] = (density[shell] - density[shell + 1]) / rise;
        }

        move |random| {
            let (shell, along) = locate(enclosed, random.uniform() * share * enclosed[SHELLS - 1]);
            let here = between(&depth, shell, along);
            // The density here from all the ramps that start outside shell k.
            let from_beyond = |k: usize| density[k] + slope[k] * (here - depth[k]);
            let pick = random.uniform() * from_beyond(shell);
            let (mut inner, mut ramp) = (shell, SHELLS - 1);
            while ramp - inner > 1 {
                let middle = inner.midpoint(ramp);
                (inner, ramp) = if from_beyond(middle) > pick { (middle, ramp) } else { (inner, middle) };
            }
            let top_speed = (2.0 * (here - depth[ramp]).max(0.0)).sqrt();
            (random.on_sphere() * between(radii, shell, along), random.under_hypersphere() * top_speed)
        }
    }
}

/// The interval of a rising table that holds `value`, and how far along it that is.
fn locate(table: &[f64], value: f64) -> (usize, f64) {
    let index = table.partition_point(|&entry| entry < value).clamp(1, table.len() - 1) - 1;
    (index, (value - table[index]) / (table[index + 1] - table[index]))
}

fn between(table: &[f64], index: usize, along: f64) -> f64 {
    table[index] + (table[index + 1] - table[index]) * along
}

/// The shape of Hernquist's (1990) density.
pub(super) fn hernquist(radius: f64) -> f64 {
    1.0 / (radius * (1.0 + radius) * (1.0 + radius) * (1.0 + radius))
}
