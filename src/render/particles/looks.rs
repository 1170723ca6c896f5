//! Each particle's colour and luminosity.

use glam::Vec3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::Cast;
use crate::render::framing::{median_point, quantile};
use crate::scene::{LoadedScene, LoadedSet, SetKind};
use crate::shaders::render::Splat;

/// For individuals, and for sets that are not stars. All colours here are sRGB.
const PALETTE: [u32; 8] = [0xffc46b, 0x6bb8ff, 0xff7a8a, 0x6fe8c0, 0xc89bff, 0xff9d5c, 0x7fe3ff, 0xf5e98c];
/// The young stars of one galaxy after another, so that a merger shows where they came from.
const YOUNG_STARS: [u32; 3] = [0x7dadff, 0xb4a8ff, 0x7fe0e8];
const OLD_STARS: u32 = 0xffc485;
const NEBULAE: u32 = 0xff6f9f;
const DARK_MATTER: u32 = 0x6a5cd8;
/// All the dark matter together gives this share of the stars' light.
const DARK_LIGHT: f32 = 0.22;

/// Red, green and blue in sRGB, and the luminosity's logarithm.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Look([u8; 4]);

impl Look {
    fn new(color: Vec3, luminosity: f32) -> Self {
        let level = (luminosity.log2() - Splat::FAINTEST_OCTAVE) * Splat::STEPS_PER_OCTAVE;
        Self((color * 255.0).extend(level).to_array().map(|value| (value + 0.5) as u8))
    }
}

fn rgb(hex: u32) -> Vec3 {
    let [_, channels @ ..] = hex.to_be_bytes();
    Vec3::from(channels.map(f32::from)) / 255.0
}

pub(super) fn looks(loaded: &LoadedScene) -> Vec<Look> {
    let (cast, masses) = (Cast::of(loaded), &loaded.particles.masses);
    let heaviest = cast.few().map(|i| masses[i]).fold(f64::MIN_POSITIVE, f64::max);
    let dim = (DARK_LIGHT * cast.crowd_count() as f32 / cast.dim_count() as f32).min(DARK_LIGHT * 2.0);
    let (mut palette, mut young_stars) = (PALETTE.into_iter().cycle(), YOUNG_STARS.into_iter().cycle());
    let mut next_color = || palette.next().map(rgb).unwrap_or_default();
    let mut random = Pcg64::seed_from_u64(0);

    let mut looks = Vec::with_capacity(masses.len());
    for set in &loaded.sets {
        let (own_color, particles) = (set.color.map(Vec3::from), set.range.clone());
        if cast.is_few(set) {
            let luminosity = |i: usize| ((masses[i] / heaviest) as f32).powf(0.2).max(0.04);
            looks.extend(particles.map(|i| Look::new(own_color.unwrap_or_else(&mut next_color), luminosity(i))));
        } else if cast.is_dim(set) {
            looks.resize(particles.end, Look::new(own_color.unwrap_or(rgb(DARK_MATTER)), dim));
        } else if loaded.scene.nbody.is_none() || set.kind == SetKind::Gas {
            looks.resize(particles.end, Look::new(own_color.unwrap_or_else(&mut next_color), 1.0));
        } else if let Some(color) = own_color {
            looks.extend(particles.map(|_| Look::new(color, star_luminosity(&mut random))));
        } else {
            looks.extend(stars(loaded, set, young_stars.next().map(rgb).unwrap_or_default(), &mut random));
        }
    }
    looks
}

/// A particle as a plain disc, for a canvas without a GPU.
#[cfg(target_family = "wasm")]
pub(crate) struct Dot {
    pub color: [u8; 3],
    /// As a share of the picture's shorter side.
    pub radius: f64,
    pub opacity: f64,
    pub is_few: bool,
}

#[cfg(target_family = "wasm")]
pub(crate) fn dots(loaded: &LoadedScene) -> impl Iterator<Item = Dot> {
    let (cast, view) = (Cast::of(loaded), &loaded.scene.view);
    let runs = loaded.per_particle(|set| (cast.is_few(set), cast.radius(cast.is_few(set))));
    looks(loaded).into_iter().zip(runs).map(|(Look([color @ .., level]), (is_few, radius))| {
        let luminosity = (f32::from(level) / Splat::STEPS_PER_OCTAVE + Splat::FAINTEST_OCTAVE).exp2();
        let radius = radius * view.particle_size * f64::from(luminosity.powf(Splat::GROWTH));
        let opacity = if is_few { 1.0 } else { 0.6 * f64::from(luminosity) };
        Dot { color, radius, opacity: (opacity * view.exposure).min(1.0), is_few }
    })
}

/// A few stars outshine the rest, so a crowd sparkles and its motion shows. The mean is about 1.
fn star_luminosity(random: &mut Pcg64) -> f32 {
    0.42 * (random.random::<f32>() + 1e-3).powf(-0.62)
}

/// Old yellow stars in the middle, and young blue ones among pink nebulae further out.
fn stars(loaded: &LoadedScene, set: &LoadedSet, young: Vec3, random: &mut Pcg64) -> impl Iterator<Item = Look> {
    let positions = &loaded.particles.positions[set.range.clone()];
    let sample = positions.iter().copied().step_by(positions.len().div_ceil(512));
    let centre = median_point(sample.clone());
    let half_light = quantile(sample.map(|position| position.distance(centre)), 0.5).max(f64::MIN_POSITIVE);
    positions.iter().map(move |position| {
        let radius = (position.distance(centre) / half_light) as f32;
        let youth = (1.15 * radius - 0.35 + 0.7 * (random.random::<f32>() - 0.5)).clamp(0.0, 1.0);
        let luminosity = star_luminosity(random);
        let is_nebula = luminosity > 3.0 && random.random::<f32>() < 0.22 * youth;
        Look::new(if is_nebula { rgb(NEBULAE) } else { rgb(OLD_STARS).lerp(young, youth) }, luminosity)
    })
}
