//! One entry of the scene's `cloths` list.

use glam::{DQuat, DVec2, DVec3};
use schemars::JsonSchema;

use super::{Channel, Color, Follow, Material, Pin, Preset, check};
use crate::Result;

/// A piece of cloth. Its defaults are in metres, kilograms and seconds.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Cloth {
    /// Its shape at rest.
    pub mesh: ClothMesh,
    /// Where the mesh's origin is.
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    /// How the mesh is turned.
    #[schemars(with = "[f64; 4]")]
    pub rotation: DQuat,
    /// That of every vertex, at the start.
    #[schemars(with = "[f64; 3]")]
    pub velocity: DVec3,
    /// Gives the density, stiffnesses and friction that are left out.
    pub material: Preset,
    /// Mass per area.
    pub density: Option<f64>,
    /// Force per width, per unit strain along the threads.
    pub stretch_stiffness: Option<f64>,
    /// Force per width, per radian of shear. At most half the stretch stiffness.
    pub shear_stiffness: Option<f64>,
    /// Moment per width, per unit curvature.
    pub bend_stiffness: Option<f64>,
    /// Coulomb's coefficient. A contact takes the geometric mean.
    pub friction: Option<f64>,
    /// The strain at which threads stop stretching: by default 0.1, or more if its own weight asks for that.
    pub stretch_limit: Option<f64>,
    /// The strain at which threads stop giving way to compression: 0.05 by default.
    pub compression_limit: f64,
    /// How far it stays from colliders: 0.004 by default.
    pub thickness: f64,
    /// The rate, per unit time, at which velocities relative to what it follows decay.
    pub damping: f64,
    /// Its drag coefficient, face on to the `wind`: 1.2 by default.
    pub drag: f64,
    /// Its lift coefficient: 1.2 by default.
    pub lift: f64,
    /// Whether it collides with itself, and with other cloths that do.
    pub self_collision: bool,
    /// The collision group, from 0 to 31.
    pub group: u32,
    /// The groups that it collides with: all by default.
    pub collides_with: Option<Vec<u32>>,
    /// Whether it stops being simulated while all is still.
    pub sleep: bool,
    /// The vertices that are held.
    pub pins: Vec<Pin>,
    /// What carries its pins, limits and frame. A figure with no bone skins the cloth.
    pub follow: Option<Follow>,
    /// How far a vertex may stray from where it is carried.
    pub max_distance: Option<f64>,
    /// The channel of the vertex colours that multiplies `maxDistance`.
    pub max_distance_paint: Option<Channel>,
    /// Keeps each vertex out of a sphere behind where it is carried.
    pub backstop: Option<Backstop>,
    /// How much it feels of the motion of what it follows.
    pub inertia: FrameInertia,
    /// A label.
    pub name: Option<String>,
    /// The colour in which it is drawn.
    pub color: Option<Color>,
    /// The colour of its other side.
    pub back_color: Option<Color>,
    /// A PNG or JPEG file to draw on it, in place of the mesh's own.
    pub texture: Option<String>,
}

/// A cloth's shape at rest, from exactly one source.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClothMesh {
    /// Source: a rectangle.
    pub grid: Option<ClothGrid>,
    /// Source: an OBJ or glTF file, relative to the scene.
    pub file: Option<String>,
    /// Source: vertices written out, with `triangles`.
    #[schemars(with = "Vec<[f64; 3]>")]
    pub points: Vec<DVec3>,
    /// Indices into `points`.
    pub triangles: Vec<[u32; 3]>,
    /// Multiplies every coordinate.
    pub scale: Option<f64>,
}

/// A rectangle in the xz-plane, centred on the origin. Vertex `ix + nx * iz` counts up along x and z.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClothGrid {
    /// Its extents along x and z.
    #[schemars(with = "[f64; 2]")]
    pub size: DVec2,
    /// The number of vertices along each.
    pub vertices: [u32; 2],
}

/// A sphere behind each vertex, on the side away from its normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Backstop {
    /// From the vertex to the sphere's surface.
    pub distance: f64,
    /// The sphere's radius: by default the size of the cloth.
    pub radius: Option<f64>,
}

/// Shares from 0, where the cloth is carried along unstirred, to 1, which is physical and the default.
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FrameInertia {
    /// Of the frame's acceleration.
    pub linear: f64,
    /// Of its turning.
    pub angular: f64,
}

impl Default for FrameInertia {
    fn default() -> Self {
        Self { linear: 1.0, angular: 1.0 }
    }
}

impl Default for Cloth {
    fn default() -> Self {
        Self {
            mesh: ClothMesh::default(),
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            material: Preset::default(),
            density: None,
            stretch_stiffness: None,
            shear_stiffness: None,
            bend_stiffness: None,
            friction: None,
            stretch_limit: None,
            compression_limit: 0.05,
            thickness: 0.004,
            damping: 0.0,
            drag: 1.2,
            lift: 1.2,
            self_collision: true,
            group: 0,
            collides_with: None,
            sleep: true,
            pins: Vec::new(),
            follow: None,
            max_distance: None,
            max_distance_paint: None,
            backstop: None,
            inertia: FrameInertia::default(),
            name: None,
            color: None,
            back_color: None,
            texture: None,
        }
    }
}

impl Cloth {
    /// The preset, with what the entry gives in its place.
    pub fn material(&self) -> Material {
        let preset = self.material.material();
        let stretch = self.stretch_stiffness.unwrap_or(preset.stretch);
        Material {
            density: self.density.unwrap_or(preset.density),
            stretch,
            shear: self.shear_stiffness.unwrap_or(stretch * preset.shear / preset.stretch),
            bend: self.bend_stiffness.unwrap_or(preset.bend),
            friction: self.friction.unwrap_or(preset.friction),
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &str> {
        self.mesh.file.iter().chain(&self.texture).map(String::as_str)
    }

    /// Checks all that needs no file and no other part of the scene.
    pub(super) fn validate(&self, path: &str) -> Result<()> {
        self.mesh.validate(&format!("{path}.mesh"))?;
        check::files(path, &mut self.files())?;
        check::rotation(path, "rotation", self.rotation)?;
        let Material { density, stretch, shear, bend, friction } = self.material();
        let backstop = self.backstop.unwrap_or_default();
        // Products of a few such numbers stay in f32's range.
        let (tiny, huge) = (1e-12, 1e12);
        for (key, value, least, most) in [
            ("density", density, tiny, huge),
            ("stretchStiffness", stretch, tiny, huge),
            ("shearStiffness", shear, 0.0, stretch / 2.0),
            ("bendStiffness", bend, 0.0, huge),
            ("friction", friction, 0.0, huge),
            ("stretchLimit", self.stretch_limit.unwrap_or(0.0), 0.0, huge),
            ("compressionLimit", self.compression_limit, 0.0, 1.0),
            ("thickness", self.thickness, tiny, huge),
            ("damping", self.damping, 0.0, huge),
            ("drag", self.drag, 0.0, 100.0),
            ("lift", self.lift, 0.0, 100.0),
            ("maxDistance", self.max_distance.unwrap_or(0.0), 0.0, huge),
            ("backstop.distance", backstop.distance, 0.0, huge),
            ("backstop.radius", backstop.radius.unwrap_or(1.0), tiny, huge),
            ("inertia.linear", self.inertia.linear, 0.0, 1.0),
            ("inertia.angular", self.inertia.angular, 0.0, 1.0),
            ("group", self.group.into(), 0.0, 31.0),
            ("collidesWith", self.collides_with.iter().flatten().copied().max().unwrap_or(0).into(), 0.0, 31.0),
        ] {
            check::within(path, key, value, least, most)?;
        }
        check::modest(path, "position", self.position)?;
        check::modest(path, "velocity", self.velocity)?;
        let has_distance = self.max_distance.is_some() || self.max_distance_paint.is_none();
        check::that(has_distance, path, "maxDistancePaint", format_args!("needs a maxDistance to multiply"))
    }
}
