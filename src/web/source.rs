//! A scene on its way to becoming a world, while JavaScript fetches its files.

use wasm_bindgen::prelude::*;

use super::arguments::as_json;
use super::device::Device;
use super::{Handle, JsWorld, promise};
use crate::scene::{Assets, Scene};
use crate::{Error, Result, Snapshot, World};

/// The most particles that a page's own thread can step at a watchable rate.
const MOST_WITHOUT_GPU: usize = 2048;

/// A checked scene, and the files that have arrived for it.
#[wasm_bindgen]
pub struct Source {
    scene: Scene,
    pub(super) assets: Assets,
    snapshot: Option<Snapshot>,
}

#[wasm_bindgen]
impl Source {
    /// Parses a scene document.
    pub fn parse(#[wasm_bindgen(unchecked_param_type = "object | string")] scene: JsValue) -> Result<Source> {
        let text = &scene.as_string().map_or_else(|| as_json("scene", &scene), Ok)?;
        Ok(Self { scene: Scene::parse(text)?, assets: Assets::new(), snapshot: None })
    }

    /// Takes a file that is either a scene document or bare data.
    #[wasm_bindgen(js_name = fromFile)]
    pub fn from_file(name: &str, bytes: Vec<u8>) -> Result<Source> {
        Scene::from_file(name, bytes).map(|(scene, assets)| Self { scene, assets, snapshot: None })
    }

    /// The files that the scene still needs. Ask again once they are in, since a glTF file may name others.
    #[wasm_bindgen(js_name = missingFiles)]
    pub fn missing_files(&self) -> Vec<String> {
        self.scene.missing_files(&self.assets)
    }

    /// Supplies one of them.
    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.assets.insert(name, bytes);
    }

    /// Has the world go on from a snapshot. `name` is for errors.
    #[wasm_bindgen(js_name = resumeFrom)]
    pub fn resume_from(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        Snapshot::from_bytes(name, bytes).map(|snapshot| self.snapshot = Some(snapshot))
    }

    /// Builds the world on a device.
    #[wasm_bindgen(js_name = onDevice, unchecked_return_type = "Promise<World>")]
    pub fn on_device(&mut self, device: &Device) -> Result<js_sys::Promise> {
        let (mut loaded, gpu, snapshot) = (self.scene.load(&self.assets)?, device.0.clone(), self.snapshot.take());
        Ok(promise(async move {
            let world = match snapshot {
                Some(snapshot) => World::resume(&mut loaded, &gpu, &snapshot).await?,
                None => World::new(&loaded, &gpu).await?,
            };
            Ok(JsWorld(Handle::new(world, loaded)))
        }))
    }

    /// Builds the world on the CPU. If that is for want of a GPU, `reason` says why, and only a small scene will do.
    #[wasm_bindgen(js_name = onCpu)]
    pub fn on_cpu(&self, reason: Option<String>) -> Result<JsWorld> {
        let refusal = reason.map(|reason| {
            Error::device(format!("{reason}. Without it, only scenes of up to {MOST_WITHOUT_GPU} particles can run"))
        });
        let fits = |count: usize| refusal.clone().filter(|_| count > MOST_WITHOUT_GPU).map_or(Ok(()), Err);
        fits(self.scene.particle_count(None)?)?;
        let mut loaded = self.scene.load(&self.assets)?;
        fits(loaded.particles.len())?;
        loaded.check_for_cpu().map_err(|error| refusal.unwrap_or(error))?;
        let world = match &self.snapshot {
            Some(snapshot) => World::resume_on_cpu(&mut loaded, snapshot)?,
            None => World::on_cpu(&loaded)?,
        };
        Ok(JsWorld(Handle::new(world, loaded)))
    }
}
