//! The scene's `rigid` key.

use schemars::JsonSchema;
use serde::Deserialize;

use super::check;
use super::whole::whole;
use crate::Result;

/// How bodies are solved.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Rigid {
    /// The parts into which the solver cuts a step: 4 by default. More make contacts and joints stiffer.
    #[serde(deserialize_with = "whole")]
    pub substeps: u32,
    /// Whether bodies that have come to rest stop being solved.
    pub sleep: bool,
}

impl Default for Rigid {
    fn default() -> Self {
        Self { substeps: 4, sleep: true }
    }
}

impl Rigid {
    pub(super) fn validate(&self) -> Result<()> {
        let cause = format_args!("must be from 1 to 64, not {}", self.substeps);
        check::that((1..=64).contains(&self.substeps), "rigid", "substeps", cause)
    }
}
