//! What the layers ask the stage to draw.

use std::ops::Range;

use crate::gpu::Buffer;

/// A vertex and fragment shader with its resources. The build generates one for each such WGSL file.
pub(crate) trait Drawing {
    const NAME: &'static str;
    const SOURCE: &'static str;
    /// The bindings of group 1.
    fn resources(&self) -> Vec<(u32, Resource)>;
}

#[allow(dead_code, reason = "which kinds are used is up to the generated bindings")]
pub(crate) enum Resource {
    Uniform(wgpu::Buffer),
    Storage(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// The triangles of one draw. Shaders fetch their own vertices, from storage buffers.
pub(in crate::render) struct Geometry {
    /// Vertex indices, or places in `indices` if it is given.
    pub vertices: Range<u32>,
    pub instances: Range<u32>,
    pub indices: Option<Buffer<u32>>,
    /// Otherwise only the anticlockwise side shows.
    pub two_sided: bool,
    pub casts_shadow: bool,
}

impl Geometry {
    pub fn new(vertices: u32, instances: u32) -> Self {
        Self { vertices: 0..vertices, instances: 0..instances, indices: None, two_sided: false, casts_shadow: true }
    }
}

pub(super) struct Draw {
    pub name: &'static str,
    pub source: &'static str,
    pub resources: Vec<(u32, Resource)>,
    pub geometry: Geometry,
}

/// The draws of one picture. They are listed afresh each time, so buffers may swap or grow between pictures.
#[derive(Default)]
pub(in crate::render) struct Draws(pub(super) Vec<Draw>);

impl Draws {
    pub fn add<D: Drawing>(&mut self, drawing: D, geometry: Geometry) {
        if !geometry.vertices.is_empty() && !geometry.instances.is_empty() {
            self.0.push(Draw { name: D::NAME, source: D::SOURCE, resources: drawing.resources(), geometry });
        }
    }
}
