//! Shapes as the device holds them.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec4};

use super::{Geometry, Hull, Part};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::shaders::Shape;
use crate::shaders::rigid::CollideBound as Kinds;

const REMEMBERED: usize = 64;
const SPARE_ENTRIES: usize = 1 << 14;

/// Turns parts into [`Shape`]s, and keeps each distinct hull and mesh once.
pub(crate) struct ShapeStore {
    /// The device's unit of length.
    length: f64,
    gpu: Gpu,
    buffer: Buffer<Vec4>,
    /// The entries in `buffer`, and those that are to follow them.
    uploaded: usize,
    waiting: Vec<Vec4>,
    /// So many of the first entries never move.
    pinned: usize,
    /// The number of entries when all were last known to be in use.
    in_use: usize,
    /// Where each packed hull or mesh starts, by its bits.
    starts: HashMap<Vec<u32>, u32>,
    /// The latest hulls and meshes, which entries that name one file ask for again and again.
    latest: Vec<(Geometry, Shape)>,
}

impl ShapeStore {
    pub fn new(gpu: &Gpu, length: f64) -> Result<Self> {
        let (gpu, buffer) = (gpu.clone(), gpu.buffer("hulls and meshes", 0)?);
        Ok(Self {
            length,
            gpu,
            buffer,
            uploaded: 0,
            waiting: Vec::new(),
            pinned: 0,
            in_use: 0,
            starts: HashMap::new(),
            latest: Vec::new(),
        })
    }

    /// The part, placed relative to the point `centre` of its body.
    pub fn add(&mut self, part: &Part, centre: DVec3) -> Shape {
        let known = self.latest.iter().find(|(known, _)| match (known, &part.geometry) {
            (Geometry::Hull(old), Geometry::Hull(new)) => Arc::ptr_eq(old, new),
            (Geometry::Mesh(old), Geometry::Mesh(new)) => Arc::ptr_eq(old, new),
            _ => false,
        });
        let shape = known.map(|known| known.1).unwrap_or_else(|| self.describe(&part.geometry));
        Shape {
            rotation: part.rotation.as_quat().into(),
            position: ((part.position - centre) / self.length).as_vec3(),
            ..shape
        }
    }

    /// The `geometry` buffer of `shapes/shape.wgsl`, with all that has been added. A longer one may replace it.
    pub fn buffer(&mut self) -> Result<&Buffer<Vec4>> {
        let entries = self.uploaded + self.waiting.len();
        self.buffer = self.gpu.with_room("entries of hulls and meshes", &self.buffer, entries)?;
        self.gpu.write(&self.buffer, self.uploaded, &self.waiting)?;
        (self.uploaded, self.waiting) = (entries, Vec::new());
        Ok(&self.buffer)
    }

    /// Forgets all that has been added since [`Self::buffer`] last succeeded.
    pub fn take_back(&mut self) {
        let uploaded = self.uploaded as u32;
        self.waiting = Vec::new();
        self.starts.retain(|_, start| *start < uploaded);
        self.latest.retain(|(_, shape)| shape.first < uploaded);
    }

    /// Keeps all that is in the buffer where it is, even in an [emptied](Self::emptied) store.
    pub fn pin(&mut self) {
        self.pinned = self.uploaded;
    }

    /// Notes that every entry is in use.
    pub fn take_stock(&mut self) {
        self.in_use = self.uploaded;
    }

    /// Whether so much has been added since then that starting afresh is worth its cost.
    pub fn is_swollen(&self) -> bool {
        self.uploaded > 2 * self.in_use + SPARE_ENTRIES
    }

    /// A store with a buffer of its own, which holds only what is pinned.
    pub fn emptied(&self) -> Result<Self> {
        let (buffer, mut recording) = (self.gpu.buffer("hulls and meshes", self.pinned)?, Recording::default());
        recording.copy(&self.buffer, 0..self.pinned, &buffer, 0);
        self.gpu.run_once(recording)?;
        Ok(Self { buffer, uploaded: self.pinned, pinned: self.pinned, ..Self::new(&self.gpu, self.length)? })
    }

    fn describe(&mut self, geometry: &Geometry) -> Shape {
        let length = self.length;
        let (kind, radius, packed, counts) = match geometry {
            Geometry::Sphere { radius } => (Kinds::SPHERE, *radius, None, (0, 0)),
            Geometry::Capsule { radius, .. } => (Kinds::CAPSULE, *radius, None, (0, 0)),
            Geometry::Box { .. } => (Kinds::BOX, 0.0, None, (8, 6)),
            Geometry::Hull(hull) => {
                (Kinds::HULL, 0.0, Some(pack(hull, length)), (hull.vertices.len(), hull.faces.len()))
            }
            Geometry::Plane => (Kinds::PLANE, 0.0, None, (0, 1)),
            Geometry::Mesh(surface) => (Kinds::MESH, 0.0, Some(surface.pack(length)), (0, surface.triangles.len())),
        };
        let mut shape = Shape {
            kind,
            half: ((geometry.half_extents() - radius) / length).as_vec3(),
            radius: (radius / length) as f32,
            vertex_count: counts.0 as u32,
            face_count: counts.1 as u32,
            reach: (geometry.reach() / length) as f32,
            ..Shape::default()
        };
        if let Some(packed) = packed {
            shape.first = *self.starts.entry(bytemuck::cast_slice(&packed).to_vec()).or_insert_with(|| {
                self.waiting.extend(&packed);
                (self.uploaded + self.waiting.len() - packed.len()) as u32
            });
            self.latest.truncate(REMEMBERED - 1);
            self.latest.insert(0, (geometry.clone(), shape));
        }
        shape
    }
}

/// The layout that `shapes/hull.wgsl` describes.
fn pack(hull: &Hull, length: f64) -> Vec<Vec4> {
    let point = |point: &DVec3| (*point / length).extend(0.0).as_vec4();
    let mut packed: Vec<_> = hull.vertices.iter().map(point).collect();
    let mut first_corner = hull.vertices.len() + 2 * hull.faces.len();
    for face in &hull.faces {
        let offset = hull.vertices.iter().map(|vertex| vertex.dot(face.normal)).fold(0.0, f64::max);
        packed.push(face.normal.extend(offset / length).as_vec4());
        packed.push(Vec4::new(first_corner as f32, face.corners.len() as f32, 0.0, 0.0));
        first_corner += face.corners.len();
    }
    packed.extend(hull.faces.iter().flat_map(|face| &face.corners).map(point));
    packed
}
