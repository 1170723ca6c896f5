//! Which scene a world came from, and which of its parameters have been set since.

use glam::DVec3;
use lexical_parse_float::FromLexical;

use crate::checksum::checksum;
use crate::scene::{LoadedScene, Parameter, Value};
use crate::snapshot::Draft;
use crate::{Result, Snapshot};

/// A snapshot's state only makes sense in a scene with the same facts.
pub(super) struct Origin {
    pub facts: Vec<(&'static str, String)>,
    changes: Vec<(Parameter, Value)>,
}

impl Origin {
    pub fn of(loaded: &LoadedScene) -> Self {
        let scene = &loaded.scene;
        // Platforms may differ in the last place of a derived number.
        let rounded = |number: f64| {
            f64::from_lexical(format!("{number:.9e}").as_bytes()).map_or(String::new(), |it| format!("{it:?}"))
        };
        let softenings = loaded.sets.iter().map(|set| set.softening);
        let facts = vec![
            ("number of particles", loaded.particles.len().to_string()),
            ("number of bodies", loaded.bodies.len().to_string()),
            ("number of joints", loaded.joints.len().to_string()),
            ("number of cloths", loaded.cloths.len().to_string()),
            ("number of figures", loaded.figures.len().to_string()),
            ("dt", rounded(scene.dt)),
            ("seed", scene.seed.to_string()),
            ("gravity", scene.gravity.to_array().map(rounded).join(", ")),
            ("G", scene.nbody.as_ref().map_or("none".into(), |_| rounded(loaded.gravitational_constant))),
            ("softening", digest(softenings)),
            ("particle masses", digest(loaded.particles.masses.iter().copied())),
            ("bodies' masses", digest(loaded.bodies.iter().map(|body| body.kind.mass.mass))),
            // Without these, particles may be held in a moving frame, in which neither would act rightly.
            ("use of damping", loaded.sets.iter().any(|set| set.damping != 0.0).to_string()),
            (
                "use of fields, forces, a thermostat, density maps or a periodic box",
                scene.field_key().is_some().to_string(),
            ),
        ];
        Self { facts, changes: Vec::new() }
    }

    /// Refuses a snapshot of another scene, and otherwise repeats its changes in `loaded`.
    pub fn resumed(loaded: &mut LoadedScene, snapshot: &Snapshot) -> Result<Self> {
        let changes = saved_changes(snapshot).ok_or_else(|| snapshot.damaged("parameters"))?;
        let origin = Self { changes, ..Self::of(loaded) };
        // A later release may know more facts than the snapshot does.
        for (name, then) in snapshot.text("scene")?.lines().filter_map(|line| line.split_once(": ")) {
            let is_overridden = origin.changes.iter().any(|(parameter, _)| parameter.name() == name);
            let other = origin.facts.iter().find(|fact| fact.0 == name && fact.1 != then && !is_overridden);
            if let Some((_, now)) = other {
                let values = if now.starts_with('#') { String::new() } else { format!(" ({then} in it, {now} here)") };
                return Err(snapshot.refusal(format!("is of another scene: they differ in the {name}{values}")));
            }
        }
        origin.changes.iter().try_for_each(|&(parameter, value)| loaded.set(parameter, value))?;
        Ok(origin)
    }

    pub fn note(&mut self, parameter: Parameter, value: Value) {
        self.changes.retain(|change| change.0 != parameter);
        self.changes.push((parameter, value));
    }

    pub fn save(&self, draft: &mut Draft) {
        let facts: String = self.facts.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        draft.put("scene", facts.as_bytes());
        let names: String = self.changes.iter().map(|(parameter, _)| parameter.name() + "\n").collect();
        draft.put("parameters", names.as_bytes());
        for (parameter, value) in &self.changes {
            let numbers = match value {
                Value::Number(number) => std::slice::from_ref(number),
                Value::Vector(vector) => vector.as_ref(),
            };
            draft.put(&format!("parameters.{}", parameter.name()), numbers);
        }
    }
}

fn saved_changes(snapshot: &Snapshot) -> Option<Vec<(Parameter, Value)>> {
    let change = |name: &str| {
        let value = match snapshot.items::<f64>(&format!("parameters.{name}")).ok()?[..] {
            [number] => Value::Number(number),
            [x, y, z] => Value::Vector(DVec3::new(x, y, z)),
            _ => return None,
        };
        Some((Parameter::named(name).ok()?, value))
    };
    snapshot.text("parameters").ok()?.lines().map(change).collect()
}

/// A checksum of the numbers' exponents and first seven digits.
pub(super) fn digest(numbers: impl Iterator<Item = f64>) -> String {
    let leading: Vec<u64> = numbers.map(|number| number.to_bits().wrapping_add(1 << 28) >> 29).collect();
    format!("#{:08x}", checksum(bytemuck::cast_slice(&leading)))
}
