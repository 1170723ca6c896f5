//! Gathers the grids of all the bodies, on the host.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::amounts::{Cloud, Clouds};
use super::particles::Couplings;
use super::potentials::Potentials;
use crate::rigid::{Bodies, BodyHandle};
use crate::scene::{BodyKind, Motion, Role, group_bits};
use crate::shaders::fields::{CollideParticles, Pairs};
use crate::shaders::{AmountPart, GridMount};

/// Enough workgroups to fill a large GPU.
const ENOUGH_PARTS: usize = 2048;

pub(super) fn carriers(bodies: &Bodies) -> impl Iterator<Item = (BodyHandle, &Arc<BodyKind>)> {
    bodies.iter().map(|(handle, kind, _)| (handle, kind)).filter(|(_, kind)| !kind.fields.is_empty())
}

/// The grids as the host lays them out. Each mount and cloud comes with its scale in the user's units.
#[derive(Default)]
pub(super) struct Layout {
    pub potentials: Potentials,
    pub clouds: Clouds,
    pub mounts: Vec<(GridMount, f64)>,
    pub amounts: Vec<(Cloud, AmountPart, f64)>,
    pub strongest_potential: f64,
}

impl Layout {
    pub fn of(bodies: &Bodies, couplings: &Couplings) -> Self {
        let (mut layout, frame) = (Self::default(), bodies.frame);
        let mut keys: HashMap<&str, u32> = couplings.keys.iter().map(String::as_str).zip(0..).collect();
        for ((handle, kind), carrier) in carriers(bodies).zip(0..) {
            let is_dynamic = kind.body.motion == Motion::Dynamic;
            let (body, flags) = (handle.index, u32::from(is_dynamic) * Pairs::PUSHED);
            let arm_to = |point: DVec3| ((point - kind.mass.centre) / frame.length).as_vec3();
            let (inverse_mass, inverse_inertia) = match is_dynamic {
                true => {
                    (frame.mass / kind.mass.mass, (kind.mass.inertia / (frame.mass * frame.length.powi(2))).inverse())
                }
                false => (0.0, DMat3::ZERO),
            };
            for field in &kind.fields {
                let unused = keys.len() as u32;
                let key = *keys.entry(&field.key).or_insert(unused);
                match &field.role {
                    Role::Potential(sampled) | Role::Distance(sampled) => {
                        let is_solid = matches!(field.role, Role::Distance(_));
                        let (packed, peak) = layout.potentials.add(sampled, frame.length);
                        let mount = GridMount {
                            key: if is_solid { CollideParticles::SOLID } else { key },
                            flags: packed.flags | flags,
                            arm: arm_to(sampled.grid.lattice.position(sampled.cells() / 2.0)),
                            carrier,
                            body,
                            friction: kind.body.friction.min(1e9) as f32,
                            restitution: kind.body.restitution as f32,
                            group: 1 << kind.body.group,
                            partners: group_bits(kind.body.collides_with.as_deref()),
                            inverse_mass: inverse_mass as f32,
                            inverse_inertia: inverse_inertia.as_mat3().into(),
                            ..packed
                        };
                        layout.mounts.push((mount, field.scale));
                        if !is_solid {
                            layout.strongest_potential = layout.strongest_potential.max(field.scale.abs() * peak);
                        }
                    }
                    Role::Amounts(amounts) => {
                        let cloud = layout.clouds.add(amounts, frame.length);
                        let origin = arm_to(cloud.origin);
                        let owner = AmountPart { origin, key, body, carrier, flags, ..AmountPart::default() };
                        layout.amounts.push((cloud, owner, field.scale * cloud.peak));
                    }
                    Role::Surface { .. } => {}
                }
            }
        }
        layout
    }

    /// The work for `fields/pairs.wgsl`: small parts when there are few nodes, so that more workgroups share them.
    pub fn parts(&self, amount_unit: f64) -> Vec<AmountPart> {
        let bricks: usize = self.amounts.iter().map(|(cloud, ..)| cloud.bricks).sum();
        let size = (bricks / ENOUGH_PARTS).next_power_of_two().clamp(16, Pairs::THREADS as usize);
        let (mut parts, mut cut) = (Vec::new(), HashMap::new());
        for (cloud, owner, scale) in self.amounts.iter().filter(|(cloud, ..)| cloud.bricks > 0) {
            let scale = (scale / amount_unit) as f32;
            for part in cut.entry(cloud.first_node).or_insert_with(|| self.clouds.parts(cloud, size)) {
                let AmountPart { bounds, first_sphere, first_node, bricks, .. } = *part;
                parts.push(AmountPart { bounds, first_sphere, first_node, bricks, scale, ..*owner });
            }
        }
        parts
    }
}
