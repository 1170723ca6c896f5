//! A scene with its files read and its generators run.

use std::collections::BTreeMap;
use std::ops::Range;

use super::catalogue::Catalogue;
use super::generators::Context;
use super::{
    Assets, Body, Integrator, Joint, LoadedBody, LoadedCloth, LoadedFigure, Scene, SetKind, dress, fit, joint,
};
use crate::formats::{ParticleFile, ParticleTable};
use crate::{Error, Result};

/// All that a world is built from, in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadedScene {
    /// The document. For a bare particle file it holds the settings that were chosen.
    pub scene: Scene,
    /// G. It acts only if `scene.nbody` is present.
    pub gravitational_constant: f64,
    /// All the sets, joined in the order of the input.
    pub particles: ParticleTable,
    /// Runs that cover `particles`, in order. None is empty. One entry of the document may give several.
    pub sets: Vec<LoadedSet>,
    /// For each key that a set is coupled to, the amount of every particle.
    pub couplings: BTreeMap<String, Vec<f64>>,
    /// Every body, in the order of the input. One entry of the document may give many.
    pub bodies: Vec<LoadedBody>,
    /// The joints, with their bodies named by number.
    pub joints: Vec<Joint>,
    /// The figures, in the order of the input.
    pub figures: Vec<LoadedFigure>,
    /// The cloths, in the order of the input.
    pub cloths: Vec<LoadedCloth>,
    /// Multiplies the stretch, shear and bending stiffness of every cloth. It is 1 until it is set.
    pub cloth_stiffness: f64,
}

/// What a run of particles has in common.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadedSet {
    /// The rows of the table.
    pub range: Range<usize>,
    /// The rate, per unit time, at which velocities decay.
    pub damping: f64,
    /// The Plummer softening length. A pair uses the mean of its two squared lengths.
    pub softening: f64,
    /// Red, green and blue from 0 to 1, in sRGB.
    pub color: Option<[f32; 3]>,
    /// What the particles stand for.
    pub kind: SetKind,
    /// The label of the document's entry.
    pub name: Option<String>,
}

impl Scene {
    /// Validates the scene, reads its files and runs its generators.
    pub fn load(&self, assets: &Assets) -> Result<LoadedScene> {
        self.validate()?;
        self.clone().into_loaded(assets)
    }

    /// The same for a scene that is valid, without a copy of it.
    pub(super) fn into_loaded(self, assets: &Assets) -> Result<LoadedScene> {
        self.check_totals(Some(assets))?;
        let mut loaded = LoadedScene {
            scene: Self::default(),
            gravitational_constant: self.gravitational_constant(),
            particles: ParticleTable::default(),
            sets: Vec::new(),
            couplings: BTreeMap::new(),
            bodies: Vec::with_capacity(self.bodies.iter().map(Body::count).sum()),
            joints: Vec::new(),
            figures: Vec::new(),
            cloths: Vec::new(),
            cloth_stiffness: 1.0,
        };
        self.load_particles(&mut loaded, assets)?;
        for (index, body) in self.bodies.iter().enumerate() {
            loaded.bodies.extend(body.make(&format!("bodies[{index}]"), assets, self.seed ^ (index as u64) << 32)?);
        }
        let body_names = Catalogue::of_firsts(&mut loaded.bodies.iter().map(|body| body.kind.body.name.as_deref()));
        loaded.joints = joint::load(&self.joints, loaded.bodies.len(), &body_names)?;
        let mut hulls = Catalogue::default();
        for (index, figure) in self.figures.iter().enumerate() {
            loaded.figures.push(figure.load(&format!("figures[{index}]"), assets, &mut hulls)?);
        }
        loaded.scene = self;
        loaded.cloths = dress::load(&loaded, assets, body_names)?;
        if loaded.scene.fit_to_data {
            fit::fit_to_data(&mut loaded)?;
        }
        loaded.check_forces()?;
        loaded.check_sliders()?;
        Ok(loaded)
    }

    fn load_particles(&self, loaded: &mut LoadedScene, assets: &Assets) -> Result<()> {
        let LoadedScene { particles, sets, couplings, gravitational_constant, .. } = loaded;
        let common_softening = self.nbody.as_ref().map_or(0.0, |nbody| nbody.softening);
        let is_alone = self.particles.len() == 1;
        if !is_alone {
            *particles = ParticleTable::with_room(self.particle_count(Some(assets))?, "particles")?;
        }
        for (index, set) in self.particles.iter().enumerate() {
            let (path, start) = (&format!("particles[{index}]"), particles.len());
            let context = Context { g: *gravitational_constant, seed: self.seed, set: index, path };
            let (ParticleFile { table, families }, columns) = set.load(&context, assets)?;
            if is_alone {
                *particles = table
            } else {
                particles.append(&table)
            }
            set.couple(couplings, start..particles.len(), &columns);
            sets.extend(families.iter().filter(|family| !family.range.is_empty()).map(|family| LoadedSet {
                range: start + family.range.start..start + family.range.end,
                damping: set.damping,
                softening: set.softening.unwrap_or(if self.fit_to_data { family.softening } else { common_softening }),
                color: set.color.map(|color| color.0),
                kind: family.kind,
                name: set.name.clone(),
            }));
        }
        couplings.values_mut().for_each(|amounts| amounts.resize(particles.len(), 0.0));
        Ok(())
    }
}

impl LoadedScene {
    /// The scene's integrator. Without `nbody` it is leapfrog.
    pub fn integrator(&self) -> Integrator {
        self.scene.integrator()
    }

    /// Fails, with the key at fault, if the scene holds more than the particles that the CPU runs.
    pub fn check_for_cpu(&self) -> Result<()> {
        let key = if self.bodies.is_empty() { (!self.cloths.is_empty()).then_some("cloths") } else { Some("bodies") };
        key.or(self.scene.field_key()).map_or(Ok(()), |key| Err(Error::needs_gpu(key)))
    }

    /// For a bare particle file, a document with the settings that were fitted to it, for a user to edit.
    pub fn fitted_document(&self) -> Option<String> {
        let (scene, g) = (&self.scene, self.gravitational_constant);
        let nbody = scene.nbody.as_ref().filter(|_| scene.fit_to_data)?;
        let (dt, softening, integrator) =
            (scene.dt, nbody.softening, format!("{:?}", nbody.integrator).to_ascii_lowercase());
        let differ = self.sets.iter().any(|set| set.softening != softening);
        let remark = if differ {
            "\n  // The file's families have softenings of their own. This is the least, and is given to all."
        } else {
            ""
        };
        let file = serde_json::to_string(scene.files().first()?).ok()?;
        Some(format!(
            r#"{{
  "version": 1,
  "dt": {dt:?},{remark}
  "nbody": {{ "G": {g:?}, "softening": {softening:?}, "integrator": "{integrator}" }},
  "particles": [{{ "file": {file} }}]
}}
"#
        ))
    }

    /// A property of the sets, once for each particle.
    pub fn per_particle<T: Clone>(&self, property: impl Fn(&LoadedSet) -> T) -> Vec<T> {
        self.sets.iter().flat_map(|set| std::iter::repeat_n(property(set), set.range.len())).collect()
    }
}
