//! The scene document: its types, defaults and checks, and loading it into plain data.

mod assets;
mod body;
pub(crate) mod check;
mod cloth;
mod document;
mod dress;
mod expression;
mod field;
mod figure;
mod fit;
mod forces;
mod generators;
mod joint;
mod layout;
mod load;
mod material;
mod nbody;
#[cfg(not(target_family = "wasm"))]
mod open;
mod parameters;
mod particle_set;
mod pin;
mod rigid;
mod shape;
mod thermostat;
mod units;
mod view;
mod whole;

pub use assets::Assets;
pub(crate) use body::check_body_count;
pub use body::{Body, BodyKind, BodyState, Inertia, LoadedBody, MAX_BODIES, Motion};
pub use cloth::{Backstop, Cloth, ClothGrid, ClothMesh, FrameInertia, MAX_CLOTH_VERTICES};
pub use document::Scene;
pub use dress::{Carrier, LoadedCloth, Tie};
pub use expression::Expression;
pub use field::{Amounts, Field, GridSource, GridValues, Interpolant, Interpolation, LoadedField, Role};
pub use figure::{BoneCollider, Figure, LoadedFigure, Worn};
pub(crate) use forces::potential_keys;
pub use forces::{Coupling, DensityMap, Force, Matter};
pub use generators::{ColdSphere, Galaxy, Hernquist, Orbit, Orbits, Plummer};
pub use joint::{BodyRef, Joint, JointKind, Motor};
pub use layout::{Array, Stack};
pub use load::{LoadedScene, LoadedSet};
pub use material::{Material, Preset, Wind};
pub use nbody::{Integrator, Method, Nbody, Precision};
pub use parameters::{Parameter, Value};
pub use particle_set::{Color, ParticleSet, Point};
pub use pin::{Channel, Follow, Named, Pin, PinGroup, Region};
pub use rigid::Rigid;
pub use shape::{Child, MeshSource, Shape};
pub use thermostat::{Damping, Dynamics, Thermostat};
pub use units::Units;
pub use view::{ColorBy, Plot, Slider, View};

pub use crate::formats::SetKind;
