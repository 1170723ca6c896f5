//! How a scene is drawn.

use serde::Deserialize;

/// The scene's `view` key. Nothing in it changes the simulation.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct View {}
