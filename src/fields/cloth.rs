//! What fields do to cloth.

use super::{Fields, Grids, analytic_terms};
use crate::broad_phase::BroadPhase;
use crate::cloth::{Opening, Vertices};
use crate::gpu::Recording;
use crate::rigid::BodyBuffers;
use crate::scene::Matter;
use crate::shaders::fields::{CollideCloth, SteerCloth};

impl Fields {
    /// Gives the solids their bodies' latest velocities, with which they coast through the cloth's step.
    pub fn record_solids(&self, recording: &mut Recording, bodies: &BodyBuffers) {
        if self.grids.has_solid {
            self.grids.place(recording, bodies);
        }
    }

    /// Adds solids to a round of the cloth's step, or analytic forces to a stage.
    pub fn record_cloth(&self, recording: &mut Recording, bodies: &BodyBuffers, vertices: Vertices, opening: Opening) {
        let (Vertices { cloths, points, rosters, lanes, contacts }, grids) = (vertices, &*self.grids);
        let count = points.len() as u32;
        match opening {
            Opening::Stage { middle } => {
                let Some(terms) = analytic_terms(&self.scene, Matter::Cloths) else { return };
                let (dt, time, progress) = (self.scene.dt as f32, middle as f32, &bodies.progress);
                let kernel = SteerCloth { count, dt, time, points, cloths, lanes, progress };
                recording.dispatch_spliced(kernel, count, &terms);
            }
            Opening::Round { start, duration, first_body } => {
                let Grids { frame, placed, values, space, broad_phase: BroadPhase { boxes, cells }, .. } = grids;
                let kernel = CollideCloth {
                    origin: frame.origin_at(0.0).as_vec3(),
                    length: frame.length as f32,
                    speed: frame.speed as f32,
                    time: start as f32,
                    duration: duration as f32,
                    listed: grids.is_listed(),
                    has_cubic: grids.has_cubic,
                    count,
                    first_body,
                    points,
                    placed,
                    cloths,
                    rosters,
                    contacts,
                    values,
                    space,
                    boxes,
                    cells,
                };
                recording.dispatch(kernel, if grids.has_solid { count } else { 0 });
            }
        }
    }
}
