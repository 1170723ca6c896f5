//! Opening a glTF file. The `gltf` crate trusts its accessors and panics on a bad one, so they are checked here.

use gltf::accessor::DataType::{self, F32, I8, I16, U8, U16, U32};
use gltf::accessor::Dimensions::{self, Mat4, Scalar, Vec2, Vec3, Vec4};
use gltf::animation::Property;
use gltf::{Accessor, Document, Glb, Gltf, Semantic};

use crate::formats::json;

pub(super) fn open(bytes: &[u8]) -> Result<Gltf, String> {
    const HEADER: u32 = 12;
    if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes
        && u32::from_le_bytes([a, b, c, d]) < HEADER
    {
        return Err("claims to be shorter than its header".into());
    }
    let glb = bytes.starts_with(b"glTF").then(|| Glb::from_slice(bytes)).transpose().map_err(|it| it.to_string())?;
    let (text, blob) = glb.map_or((bytes.into(), None), |glb| (glb.json, glb.bin.map(Vec::from)));
    let root: gltf::json::Root = json::read("JSON", &String::from_utf8_lossy(&text)).map_err(|it| it.to_string())?;
    let mut attributes = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|it| it.attributes.values());
    if let Some(missing) = attributes.find(|index| index.value() >= root.accessors.len()) {
        return Err(format!("has no accessor {missing}"));
    }
    let document = Document::from_json(root).map_err(|error| error.to_string())?;
    document.accessors().try_for_each(check_extent)?;
    check_types(&document)?;
    Ok(Gltf { document, blob })
}

fn check_extent(accessor: Accessor) -> Result<(), String> {
    let fits = |view: gltf::buffer::View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end =
            count.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(offset)?.checked_add(size));
        stride >= size
            && end.is_some_and(|end| end <= view.length())
            && view.offset().checked_add(view.length()).is_some()
    };
    let is_whole = accessor.view().is_none_or(|view| fits(view, accessor.offset(), accessor.count(), accessor.size()))
        && accessor.sparse().is_none_or(|sparse| {
            let (indices, values) = (sparse.indices(), sparse.values());
            fits(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
                && fits(values.view(), values.offset(), sparse.count(), accessor.size())
        });
    let is_sound = is_whole && (1..=16 * super::MAX_TRIANGLES).contains(&accessor.count());
    is_sound.then_some(()).ok_or_else(|| format!("accessor {} is empty, or does not fit in its view", accessor.index()))
}

fn check_types(document: &Document) -> Result<(), String> {
    let expect = |accessor: Accessor, shapes: &[Dimensions], types: &[DataType]| {
        let is_expected = shapes.contains(&accessor.dimensions()) && types.contains(&accessor.data_type());
        is_expected.then_some(()).ok_or_else(|| format!("accessor {} has the wrong type for its use", accessor.index()))
    };
    for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
        primitive.indices().map_or(Ok(()), |indices| expect(indices, &[Scalar], &[U8, U16, U32]))?;
        primitive.attributes().try_for_each(|(semantic, accessor)| match semantic {
            Semantic::Positions => expect(accessor, &[Vec3], &[F32]),
            Semantic::Colors(0) => expect(accessor, &[Vec3, Vec4], &[U8, U16, F32]),
            Semantic::TexCoords(0) => expect(accessor, &[Vec2], &[U8, U16, F32]),
            Semantic::Joints(0) => expect(accessor, &[Vec4], &[U8, U16]),
            Semantic::Weights(0) => expect(accessor, &[Vec4], &[U8, U16, F32]),
            _ => Ok(()),
        })?;
    }
    document
        .skins()
        .filter_map(|skin| skin.inverse_bind_matrices())
        .try_for_each(|binds| expect(binds, &[Mat4], &[F32]))?;
    document.animations().flat_map(|animation| animation.channels()).try_for_each(|channel| {
        let (sampler, fractions) = (channel.sampler(), &[I8, U8, I16, U16, F32]);
        expect(sampler.input(), &[Scalar], &[F32])?;
        match channel.target().property() {
            Property::Translation | Property::Scale => expect(sampler.output(), &[Vec3], &[F32]),
            Property::Rotation => expect(sampler.output(), &[Vec4], fractions),
            Property::MorphTargetWeights => expect(sampler.output(), &[Scalar], fractions),
        }
    })
}
