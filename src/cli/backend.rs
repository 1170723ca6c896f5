//! Choosing where a scene runs.

use std::path::Path;

use clap::{Args, ValueEnum};
use orbweft::scene::{Integrator, LoadedScene};
use orbweft::{Api, Gpu, GpuOptions, World};

use super::{Result, say};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    Webgpu,
    Cuda,
    Cpu,
}

impl Backend {
    pub fn api(self) -> Option<Api> {
        match self {
            Self::Webgpu => Some(Api::WebGpu),
            Self::Cuda => Some(Api::Cuda),
            Self::Cpu => None,
        }
    }
}

#[derive(Args)]
pub struct Placement {
    /// Where to compute [default: the fastest GPU, or the CPU for the ias15 integrator]
    #[arg(long)]
    pub backend: Option<Backend>,
    /// Which of the backend's devices, as `orbweft devices` numbers them
    #[arg(long, value_name = "INDEX", default_value_t = 0)]
    pub devices: usize,
}

impl Placement {
    pub async fn open_gpu(&self) -> orbweft::Result<Gpu> {
        Gpu::open(GpuOptions { api: self.backend.and_then(Backend::api), index: self.devices, ..Default::default() })
            .await
    }

    /// Loads a scene, and reports what was chosen for a bare particle file.
    pub fn load(&self, path: &Path) -> Result<LoadedScene> {
        let mut loaded = LoadedScene::open(path)?;
        if loaded.scene.fit_to_data && self.backend.and_then(Backend::api).is_some() {
            use_fixed_steps(&mut loaded);
        }
        report_choices(&loaded);
        Ok(loaded)
    }

    pub async fn build(&self, loaded: &LoadedScene) -> Result<World> {
        Ok(match (self.backend, loaded.integrator()) {
            (Some(Backend::Cpu), _) | (None, Integrator::Ias15) => World::on_cpu(loaded)?,
            (Some(_), Integrator::Ias15) => Err("nbody.integrator: ias15 runs only with `--backend cpu`")?,
            _ => World::new(loaded, &self.open_gpu().await?).await?,
        })
    }
}

/// Puts leapfrog in the place of IAS15, which no GPU runs.
pub fn use_fixed_steps(loaded: &mut LoadedScene) {
    if let Some(nbody) = loaded.scene.nbody.as_mut().filter(|nbody| nbody.integrator == Integrator::Ias15) {
        nbody.integrator = Integrator::Leapfrog;
    }
}

/// Prints the settings that were fitted to a bare particle file.
pub fn report_choices(loaded: &LoadedScene) {
    if loaded.scene.fit_to_data {
        let softening = loaded.sets.first().map_or(0.0, |set| set.softening) as f32;
        let (g, dt) = (loaded.gravitational_constant, loaded.scene.dt);
        let integrator = format!("{:?}", loaded.integrator()).to_lowercase();
        say(format!(
            "Chosen for this file: G = {g:?}, dt = {dt:?}, softening = {softening:?}, integrator {integrator}"
        ));
    }
}
