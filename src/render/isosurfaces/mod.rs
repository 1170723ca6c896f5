//! Grids drawn as surfaces that move with their bodies: one instanced draw for each.

mod nets;

use std::sync::Arc;

use glam::DVec3;

use self::nets::Net;
use super::bodies::upload_frame;
use super::layer::Layer;
use super::stage::{Draws, Geometry};
use super::{Shot, from_srgb};
use crate::formats::Grid;
use crate::gpu::{Buffer, Gpu};
use crate::rigid::{Bodies, BodyBuffers};
use crate::scene::{BodyKind, LoadedField, LoadedScene, Role};
use crate::shaders::{BodyFrame, IsosurfaceInstance, IsosurfaceVertex, render};
use crate::{Result, World};

/// sRGB, for bodies without a `color`.
const IVORY: [f32; 3] = [0.88, 0.87, 0.84];

pub(super) struct Isosurfaces {
    gpu: Gpu,
    bounds: Option<[DVec3; 2]>,
    frame: Buffer<BodyFrame>,
    batches: Vec<Batch>,
    /// That of the bodies which `batches` list.
    revision: Option<u64>,
}

/// What decides a surface's vertices. Grids are the same if they are shared.
#[derive(PartialEq)]
struct Look {
    grid: *const Grid,
    level: f64,
    color_range: Option<f64>,
    potentials: Vec<(*const Grid, f64)>,
}

struct Batch {
    look: Look,
    /// Keeps the grids alive, so that no other takes their address.
    _kind: Arc<BodyKind>,
    reach: f64,
    vertices: Buffer<IsosurfaceVertex>,
    indices: Buffer<u32>,
    instances: Buffer<IsosurfaceInstance>,
}

impl Isosurfaces {
    pub fn layer(gpu: &Gpu, world: &World, loaded: &LoadedScene) -> Result<Option<Box<dyn Layer>>> {
        if loaded.scene.field_key().is_none() {
            return Ok(None);
        }
        let bodies = world.bodies()?;
        let frame = upload_frame(gpu, bodies)?;
        let mut layer = Self { gpu: gpu.clone(), bounds: None, frame, batches: Vec::new(), revision: None };
        layer.list(bodies)?;
        let corners = loaded.bodies.iter().flat_map(|body| {
            let looks: Vec<_> = surfaces(&body.kind).map(|(look, ..)| look).collect();
            let batches = layer.batches.iter().filter(move |batch| looks.contains(&batch.look));
            // The camera frames the sphere round a box, which is wider than the box by this factor.
            batches.map(|batch| [-1.0, 1.0].map(|side| body.state.position + side * batch.reach / 3f64.sqrt()))
        });
        layer.bounds = corners.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
        Ok(Some(Box::new(layer)))
    }

    fn list(&mut self, bodies: &Bodies) -> Result<()> {
        let mut lists: Vec<Vec<IsosurfaceInstance>> = Vec::new();
        for (handle, kind, _) in bodies.iter() {
            for (look, grid, key) in surfaces(kind) {
                let batch = self.batches.iter().position(|batch| batch.look == look).unwrap_or(self.batches.len());
                if batch == self.batches.len() {
                    self.batches.push(Batch::new(&self.gpu, kind, look, grid, key)?);
                }
                let color = from_srgb(kind.body.color.map_or(IVORY, |color| color.0));
                let centre = kind.mass.centre.as_vec3();
                lists.resize(self.batches.len(), Vec::new());
                lists[batch].push(IsosurfaceInstance { color, body: handle.index, centre, ..Default::default() });
            }
        }
        lists.resize(self.batches.len(), Vec::new());
        for (batch, instances) in self.batches.iter_mut().zip(lists) {
            batch.instances = self.gpu.upload("drawn surfaces", &instances)?;
        }
        self.batches.retain(|batch| batch.instances.len() > 0);
        self.revision = Some(bodies.revision());
        Ok(())
    }
}

/// A body's surfaces, each with its grid and key. A solid is drawn if nothing else shows its body.
fn surfaces(kind: &BodyKind) -> impl Iterator<Item = (Look, &Arc<Grid>, &str)> {
    let is_shown = !kind.parts.is_empty() || kind.fields.iter().any(|field| matches!(field.role, Role::Surface { .. }));
    kind.fields.iter().filter(|_| kind.body.visible).filter_map(move |LoadedField { key, scale, role }| {
        let (grid, level, color_range) = match role {
            Role::Surface { grid, level, color_range } => (grid, level / scale, *color_range),
            Role::Distance(sampled) if !is_shown => (&sampled.grid, 0.0, None),
            _ => return None,
        };
        let potentials = potentials(kind, key).map(|(sampled, scale)| (Arc::as_ptr(&sampled.grid), scale)).collect();
        level.is_finite().then_some((
            Look { grid: Arc::as_ptr(grid), level, color_range, potentials },
            grid,
            key.as_str(),
        ))
    })
}

fn potentials<'a>(kind: &'a BodyKind, key: &str) -> impl Iterator<Item = (&'a crate::scene::Interpolant, f64)> {
    kind.fields.iter().filter_map(move |field| match &field.role {
        Role::Potential(sampled) if field.key == key => Some((sampled, field.scale)),
        _ => None,
    })
}

impl Batch {
    fn new(gpu: &Gpu, kind: &Arc<BodyKind>, look: Look, grid: &Arc<Grid>, key: &str) -> Result<Self> {
        let Net { positions, normals, indices } = Net::of(grid, look.level);
        let felt =
            |position| potentials(kind, key).map(|(sampled, scale)| sampled.interpolate(position).0 * scale).sum();
        let values: Vec<f64> = positions.iter().copied().map(felt).collect();
        let typical = (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt();
        let range = look.color_range.unwrap_or(2.0 * typical).max(f64::MIN_POSITIVE);
        let vertex = |((position, normal), value): ((&DVec3, DVec3), f64)| IsosurfaceVertex {
            position: position.as_vec3(),
            tint: (value / range).clamp(-1.0, 1.0) as f32,
            normal: normal.as_vec3(),
            ..Default::default()
        };
        Ok(Self {
            look,
            _kind: kind.clone(),
            reach: positions.iter().map(|position| position.length()).fold(0.0, f64::max),
            vertices: gpu
                .upload("vertices", &positions.iter().zip(normals).zip(values).map(vertex).collect::<Vec<_>>())?,
            indices: gpu.upload("indices", &indices)?,
            instances: gpu.buffer("drawn surfaces", 0)?,
        })
    }
}

impl Layer for Isosurfaces {
    fn bounds(&self) -> Option<[DVec3; 2]> {
        self.bounds
    }

    fn draw(&mut self, world: &World, _: &Shot, draws: &mut Draws) -> Result<()> {
        let bodies = world.bodies()?;
        if self.revision != Some(bodies.revision()) {
            self.list(bodies)?;
        }
        let BodyBuffers { poses, previous_poses, .. } = &bodies.buffers()?;
        for Batch { vertices, indices, instances, .. } in self.batches.iter().filter(|batch| batch.indices.len() > 0) {
            let all = Geometry::new(indices.len() as u32, instances.len() as u32);
            let triangles = Geometry { indices: Some(indices.clone()), two_sided: true, ..all };
            draws
                .add(render::Isosurfaces { frame: &self.frame, vertices, instances, previous_poses, poses }, triangles);
        }
        Ok(())
    }
}
