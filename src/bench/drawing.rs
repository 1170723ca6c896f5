//! Drawing a million particles.

use super::timing::time_steps;
use super::{Case, Outcome};
use crate::render::Renderer;
use crate::scene::{Assets, ParticleSet, Plummer, Scene};
use crate::{Gpu, Result, World};

pub(super) const CASES: &[Case] = &[Case { name: "draw-1m", standard: true, run: |gpu| Box::pin(draw(gpu)) }];

/// A whole picture at 1920 × 1080, glow and tone mapping included, of a cluster that fills it.
async fn draw(gpu: &Gpu) -> Result<Outcome> {
    let cluster = ParticleSet { plummer: Some(Plummer::new(1 << 20)), ..ParticleSet::default() };
    let loaded = Scene { particles: vec![cluster], ..Scene::default() }.load(&Assets::default())?;
    let world = World::new(&loaded, gpu).await?;
    let mut renderer = Renderer::new(&world, &loaded, [1920, 1080]).await?;
    let ms = time_steps(gpu, |pictures| (0..pictures).try_for_each(|_| renderer.draw(&world, 1.0))).await?;
    let pixels = renderer.read().await?.rgba;
    let dark = pixels.chunks(4).filter(|pixel| pixel[0] < 32).count();
    Ok(Outcome::timed(ms).at_most("darkShare", (4 * dark) as f64 / pixels.len() as f64, 0.95))
}
