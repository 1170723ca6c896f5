//! Choosing where a scene runs.

use std::path::Path;

use clap::{Args, ValueEnum};
use orbweft::scene::{Integrator, LoadedScene};
use orbweft::{Api, Error, Gpu, GpuOptions, Snapshot, World};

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
    /// Which of the backend's devices, as `orbweft devices` numbers them; `run` shares its work among several
    #[arg(long, value_name = "INDEX,...", value_delimiter = ',')]
    pub devices: Vec<usize>,
}

impl Placement {
    /// For a command that uses one device.
    pub async fn open_gpu(&self) -> Result<Gpu> {
        if self.devices.len() > 1 {
            Err("--devices: only `run` uses several")?;
        }
        self.open(self.devices.first().copied().unwrap_or(0)).await
    }

    /// The device of the rank that has this number on its machine. Ranks take turns at the devices.
    pub async fn device_of(&self, local_rank: usize) -> usize {
        if !self.devices.is_empty() {
            return self.devices[local_rank % self.devices.len()];
        }
        let apis = self.backend.map_or(vec![Api::Cuda, Api::WebGpu], |backend| backend.api().into_iter().collect());
        for api in apis.into_iter().filter(|_| local_rank > 0) {
            if let Ok(devices) = Gpu::devices(api).await {
                return local_rank % devices.iter().filter(|device| !device.software).count().max(1);
            }
        }
        0
    }

    pub fn load(&self, path: &Path) -> Result<LoadedScene> {
        let mut loaded = LoadedScene::open(path).map_err(|error| match Snapshot::open(path) {
            Ok(_) => Error::input(path.display(), "is a snapshot: name its scene, and give this to --resume"),
            Err(_) => error,
        })?;
        if loaded.scene.fit_to_data && self.backend.and_then(Backend::api).is_some() {
            use_fixed_steps(&mut loaded);
        }
        Ok(loaded)
    }

    /// A world at the snapshot, or else at the scene's start.
    pub async fn build(&self, loaded: &LoadedScene, device: usize, snapshot: Option<&Snapshot>) -> Result<World> {
        let gpu = match (self.backend, loaded.integrator()) {
            (Some(Backend::Cpu), _) | (None, Integrator::Ias15) => None,
            (Some(_), Integrator::Ias15) => Err("nbody.integrator: ias15 runs only with `--backend cpu`")?,
            _ => Some(self.open(device).await?),
        };
        Ok(match (gpu, snapshot) {
            (Some(gpu), None) => World::new(loaded, &gpu).await?,
            (Some(gpu), Some(snapshot)) => World::resume(&mut loaded.clone(), &gpu, snapshot).await?,
            (None, None) => World::on_cpu(loaded)?,
            (None, Some(snapshot)) => World::resume_on_cpu(&mut loaded.clone(), snapshot)?,
        })
    }

    async fn open(&self, index: usize) -> Result<Gpu> {
        Ok(Gpu::open(GpuOptions { api: self.backend.and_then(Backend::api), index, ..Default::default() }).await?)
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
        let mut softenings: Vec<_> = loaded.sets.iter().map(|set| format!("{:?}", set.softening as f32)).collect();
        softenings.dedup();
        let softening = softenings.join(" and ");
        let (g, dt) = (loaded.gravitational_constant, loaded.scene.dt);
        let integrator = format!("{:?}", loaded.integrator()).to_lowercase();
        say(format!("Chosen for this file: G = {g:?}, dt = {dt:?}, softening = {softening}, integrator {integrator}"));
    }
}
