//! A scene's patterns, and the schedule that suits them all.

use std::rc::Rc;
use std::sync::Arc;

use super::schedule::Schedule;
use super::{Fabric, Pattern, is_dynamic};
use crate::scene::{LoadedCloth, LoadedScene};
use crate::{Error, Result};

pub(crate) struct Prepared {
    /// All different.
    pub patterns: Vec<Pattern>,
    /// Which each cloth has.
    pub choices: Vec<usize>,
    pub schedule: Schedule,
    /// In a stage of the cloths that are not resident.
    pub shared_substeps: u32,
}

impl Prepared {
    pub fn new(loaded: &LoadedScene) -> Result<Self> {
        let load = loaded.bodies.iter().filter(|body| is_dynamic(&body.kind)).map(|body| body.kind.mass.mass).sum();
        let (mut patterns, mut models, mut choices) = (Vec::<Pattern>::new(), Vec::<&LoadedCloth>::new(), Vec::new());
        for (index, cloth) in loaded.cloths.iter().enumerate() {
            let known = patterns.iter().zip(&models).position(|(pattern, model)| pattern.suits(model, cloth));
            choices.push(known.unwrap_or(patterns.len()));
            if known.is_none() {
                let twin = models.iter().position(|model| Arc::ptr_eq(&model.mesh, &cloth.mesh));
                let fabric =
                    twin.map_or_else(|| Rc::new(Fabric::new(&cloth.mesh)), |twin| patterns[twin].fabric.clone());
                if fabric.triangles.is_empty() {
                    return Err(Error::input(format!("cloths[{index}].mesh"), "has no triangle with an area"));
                }
                patterns.push(Pattern::new(cloth, fabric, &loaded.scene, load));
                models.push(cloth);
            }
        }
        let schedule = Schedule::new(loaded.scene.dt, &patterns, load > 0.0);
        Ok(Self { shared_substeps: schedule.shared_substeps(&patterns), patterns, choices, schedule })
    }

    pub fn pattern_of(&self, cloth: usize) -> &Pattern {
        &self.patterns[self.choices[cloth]]
    }

    /// In each stage.
    pub fn substeps(&self, pattern: &Pattern) -> u32 {
        self.schedule.substeps(pattern, self.shared_substeps)
    }
}
