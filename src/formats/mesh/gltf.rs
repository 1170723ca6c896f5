//! glTF 2.0: every triangle of the default scene, where its nodes put it.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DMat4, Mat4, Vec2, Vec3};
use gltf::buffer::Source;
use gltf::mesh::Mode;
use gltf::{Gltf, Primitive};

use super::gltf_rig::RigReader;
use super::{Mesh, WHITE};
use crate::{Error, Result};

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Mesh> {
    read_scene(bytes).map_err(|cause| Error::input(name, cause))
}

fn read_scene(bytes: &[u8]) -> Result<Mesh, String> {
    let file = super::gltf_open::open(bytes)?;
    let buffers = buffers(&file)?;
    let scene = file.default_scene().or_else(|| file.scenes().next()).ok_or("has no scene")?;
    let mut mesh = Mesh::default();
    let mut seen = vec![false; file.nodes().len()];
    let mut open: Vec<_> = scene.nodes().map(|node| (node, DMat4::IDENTITY, None)).collect();
    let mut rig = RigReader::new(&file, &buffers);
    open.reverse();
    while let Some((node, parent, parent_index)) = open.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} has more than one parent", node.index()));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        rig.iter_mut().for_each(|rig| rig.visit(&node, parent_index));
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            append(&mut mesh, &primitive, transform, &buffers)?;
            rig.iter_mut().try_for_each(|rig| rig.weigh(&node, transform, &primitive, mesh.positions.len()))?;
            mesh.texture = mesh.texture.or_else(|| texture(&primitive, &buffers));
        }
        let siblings = open.len();
        open.extend(node.children().map(|child| (child, transform, Some(node.index()))));
        open[siblings..].reverse();
    }
    mesh.fill_attributes();
    mesh.rig = rig.map(|rig| rig.finish(&file)).transpose()?.map(Arc::new);
    Ok(mesh)
}

fn buffers(file: &Gltf) -> Result<Vec<Vec<u8>>, String> {
    let bytes = |buffer: gltf::Buffer| match buffer.source() {
        Source::Bin => file.blob.clone().ok_or("lacks its binary chunk".into()),
        Source::Uri(uri) => match uri.split_once(";base64,") {
            Some((_, data)) => BASE64_STANDARD.decode(data).map_err(|error| error.to_string()),
            None => Err(format!("keeps its data in another file, {uri}: export it as one .glb")),
        },
    };
    file.buffers().map(bytes).collect()
}

fn texture(primitive: &Primitive, buffers: &[Vec<u8>]) -> Option<Arc<[u8]>> {
    match primitive.material().pbr_metallic_roughness().base_color_texture()?.texture().source().source() {
        gltf::image::Source::View { view, .. } => {
            Some(buffers.get(view.buffer().index())?.get(view.offset()..)?.get(..view.length())?.into())
        }
        gltf::image::Source::Uri { uri, .. } => {
            BASE64_STANDARD.decode(uri.split_once(";base64,")?.1).ok().map(Into::into)
        }
    }
}

fn append(mesh: &mut Mesh, primitive: &Primitive, transform: DMat4, buffers: &[Vec<u8>]) -> Result<(), String> {
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let first = mesh.positions.len();
    let positions = reader.read_positions().ok_or("has a mesh whose positions are missing or cut short")?;
    let positions = positions.take(super::MAX_TRIANGLES + 1);
    mesh.positions.extend(positions.map(|position| transform.transform_point3(Vec3::from(position).as_dvec3())));
    mesh.check_size()?;
    let count = mesh.positions.len() - first;
    if let Some(colors) = reader.read_colors(0) {
        mesh.colors.resize(first, WHITE);
        mesh.colors.extend(colors.into_rgb_f32().take(count));
    }

    let indices: Vec<u32> = match reader.read_indices() {
        Some(indices) => indices.into_u32().take(3 * super::MAX_TRIANGLES + 3).collect(),
        None if primitive.indices().is_some() => return Err("has a mesh whose indices are cut short".into()),
        None => (0..count as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(format!("has the index {index} in a mesh of {count} vertices"));
    }
    let windows = indices.windows(3);
    let triangles: Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => windows.enumerate().map(|(n, w)| [w[0], w[1 + n % 2], w[2 - n % 2]]).collect(),
        Mode::TriangleFan => windows.map(|w| [indices[0], w[1], w[2]]).collect(),
        _ => Vec::new(),
    };
    let uvs: Vec<_> = reader.read_tex_coords(0).into_iter().flat_map(|uvs| uvs.into_f32().take(count)).collect();
    let is_mirrored = transform.determinant() < 0.0;
    for [a, b, c] in triangles {
        let triangle = if is_mirrored { [a, c, b] } else { [a, b, c] };
        if uvs.len() == count {
            mesh.uvs.resize(mesh.triangles.len(), Default::default());
            mesh.uvs.push(triangle.map(|corner| Vec2::from(uvs[corner as usize])));
        }
        mesh.triangles.push(triangle.map(|corner| first as u32 + corner));
    }
    mesh.check_size()
}
