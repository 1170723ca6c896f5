//! The top of the scene document, and parsing it.

use glam::DVec3;
use schemars::JsonSchema;

use super::catalogue::Catalogue;
use super::census::limit_of_list;
use super::{
    Assets, Body, Cloth, DensityMap, Figure, Force, Joint, Nbody, ParticleSet, Rigid, Thermostat, Units, View, Wind,
    check,
};
use crate::formats::mesh::Mesh;
use crate::formats::text::without_bom;
use crate::formats::{json, outline};
use crate::limits::LINE;
use crate::{Error, ErrorKind, Result};

const VERSION: u32 = 1;

/// A description of a world, as its JSON document has it.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Scene {
    /// The version of the document's format: 1.
    pub version: u32,
    /// The length of a step.
    pub dt: f64,
    /// Fixes all that is random.
    #[serde(default)]
    pub seed: u64,
    /// Gives the constants of nature, and the unit of energy.
    #[serde(default)]
    pub units: Units,
    /// A uniform acceleration.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    pub gravity: DVec3,
    /// When present, particles attract one another.
    pub nbody: Option<Nbody>,
    /// When present, particles and bodies feel friction and noise from a heat bath.
    pub thermostat: Option<Thermostat>,
    /// Accelerations given by a formula.
    #[serde(default)]
    pub forces: Vec<Force>,
    /// The sides of a box, centred on the origin, across which grids act by minimum images.
    pub periodic_box: Option<[f64; 3]>,
    /// Grids that average the particles' density over time.
    #[serde(default)]
    pub density_maps: Vec<DensityMap>,
    /// Sets of particles.
    #[serde(default)]
    pub particles: Vec<ParticleSet>,
    /// Rigid bodies.
    #[serde(default)]
    pub bodies: Vec<Body>,
    /// What ties them together.
    #[serde(default)]
    pub joints: Vec<Joint>,
    /// How they are solved.
    #[serde(default)]
    pub rigid: Rigid,
    /// Pieces of cloth.
    #[serde(default)]
    pub cloths: Vec<Cloth>,
    /// Animated models that carry cloth.
    #[serde(default)]
    pub figures: Vec<Figure>,
    /// When present, cloth hangs in air.
    pub wind: Option<Wind>,
    /// How the scene is drawn.
    #[serde(default)]
    pub view: View,
    /// Whether loading chooses the units, `dt`, softening and integrator to suit the particles. No document sets this.
    #[serde(skip)]
    pub fit_to_data: bool,
}

impl Default for Scene {
    /// An empty scene at 60 steps for each unit of time.
    fn default() -> Self {
        Self {
            version: VERSION,
            dt: 1.0 / 60.0,
            seed: 0,
            units: Units::default(),
            gravity: DVec3::ZERO,
            nbody: None,
            thermostat: None,
            forces: Vec::new(),
            periodic_box: None,
            density_maps: Vec::new(),
            particles: Vec::new(),
            bodies: Vec::new(),
            joints: Vec::new(),
            rigid: Rigid::default(),
            cloths: Vec::new(),
            figures: Vec::new(),
            wind: None,
            view: View::default(),
            fit_to_data: false,
        }
    }
}

impl Scene {
    /// Parses and validates a JSON document.
    pub fn parse(text: &str) -> Result<Self> {
        Self::read("scene", text.as_bytes())
    }

    fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = outline::tidy(name, bytes, LINE, limit_of_list)?;
        // A later version's keys are no mistakes.
        let version = || json::Node::root(name, &text).ok()?.read_or("version", VERSION).ok();
        let scene: Self = json::read(name, &text)
            .map_err(|error| version().and_then(|it| check_version(it).err()).unwrap_or(error))?;
        scene.validate().map(|()| scene)
    }

    /// The scene that a file stands for: the document in it, or bare data, which the assets then hold.
    pub fn from_file(name: &str, bytes: Vec<u8>) -> Result<(Self, Assets)> {
        let mut assets = Assets::new();
        if is_document(name, &bytes) {
            let scene = Self::read(name, &bytes).map_err(|error| match error.kind() {
                ErrorKind::Input { place, .. } if place.starts_with(name) => error,
                _ => Error::input(name, error),
            })?;
            return Ok((scene, assets));
        }
        assets.insert(name, bytes);
        Ok((Self::for_particle_file(name), assets))
    }

    /// The scene for a bare particle file: mutual gravity, with settings that loading fits to the data.
    pub fn for_particle_file(name: impl Into<String>) -> Self {
        let set = ParticleSet { file: Some(name.into()), ..ParticleSet::default() };
        Self { nbody: Some(Nbody::default()), particles: vec![set], fit_to_data: true, ..Self::default() }
    }

    /// The files that the scene names, each once.
    pub fn files(&self) -> Vec<&str> {
        let mut seen = Catalogue::default();
        (self.particles.iter().filter_map(|set| set.file.as_deref()))
            .chain(self.bodies.iter().flat_map(Body::files))
            .chain(self.cloths.iter().flat_map(Cloth::files))
            .chain(self.figures.iter().flat_map(Figure::files))
            .filter(|name| seen.is_new(name))
            .collect()
    }

    /// The files that `assets` still lacks. Ask again once they are in, since a glTF file may name others.
    pub fn missing_files(&self, assets: &Assets) -> Vec<String> {
        let (mut missing, mut seen) = (Vec::new(), Catalogue::default());
        for name in self.files() {
            for needed in assets.get(name).map_or_else(|_| vec![name.into()], |bytes| Mesh::companions(name, bytes)) {
                if assets.get(&needed).is_err() && seen.is_new(&needed) {
                    missing.push(needed);
                }
            }
        }
        missing
    }

    /// `nbody.G` if it is given, and otherwise that of the `units`.
    pub fn gravitational_constant(&self) -> f64 {
        self.nbody.as_ref().and_then(|nbody| nbody.g).unwrap_or(self.units.gravitational_constant())
    }

    /// Checks all that can be checked without the files.
    pub fn validate(&self) -> Result<()> {
        check_version(self.version)?;
        check::positive("", "dt", self.dt)?;
        check::finite("", "gravity", self.gravity)?;
        self.view.validate()?;
        self.nbody.as_ref().map_or(Ok(()), Nbody::validate)?;
        self.particles.iter().enumerate().try_for_each(|(index, set)| set.validate(&format!("particles[{index}]")))?;
        self.cloths.iter().enumerate().try_for_each(|(index, cloth)| cloth.validate(&format!("cloths[{index}]")))?;
        self.figures.iter().enumerate().try_for_each(|(index, it)| it.validate(&format!("figures[{index}]")))?;
        self.wind.as_ref().map_or(Ok(()), Wind::validate)?;
        self.validate_forces()?;
        self.rigid.validate()?;
        self.bodies.iter().enumerate().try_for_each(|(index, body)| body.validate(&format!("bodies[{index}]")))?;
        self.joints.iter().enumerate().try_for_each(|(index, joint)| joint.validate(&format!("joints[{index}]")))?;
        self.check_totals(None)
    }
}

fn check_version(version: u32) -> Result<()> {
    check::that(version == VERSION, "", "version", format_args!("this Orbweft reads version {VERSION}, not {version}"))
}

/// Whether a file is a scene document, and not bare data.
pub(super) fn is_document(name: &str, bytes: &[u8]) -> bool {
    let mut start = without_bom(bytes).trim_ascii_start();
    while start.starts_with(b"//") {
        start = start[start.iter().position(|&byte| byte == b'\n').unwrap_or(start.len())..].trim_ascii_start();
    }
    name.to_ascii_lowercase().ends_with(".json") || start.starts_with(b"{")
}
