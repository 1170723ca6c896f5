//! The skins and animations of a glTF file.

use glam::{DMat4, DVec4, Mat4, Vec3, Vec4};
use gltf::animation::Interpolation;
use gltf::animation::util::ReadOutputs;
use gltf::{Gltf, Primitive};

use super::rig::{Animation, Bone, Curve, Influence, Node, Rig};

/// Follows the walk through the scene's nodes.
pub(super) struct RigReader<'a> {
    rig: Rig,
    buffers: &'a [Vec<u8>],
    /// Where each of the file's nodes is in the rig.
    places: Vec<Option<usize>>,
}

impl<'a> RigReader<'a> {
    /// Gives `None` for a file in which nothing can move.
    pub fn new(file: &Gltf, buffers: &'a [Vec<u8>]) -> Option<Self> {
        let places = vec![None; file.nodes().len()];
        (file.skins().len() + file.animations().len() > 0).then_some(Self { rig: Rig::default(), buffers, places })
    }

    pub fn visit(&mut self, node: &gltf::Node, parent: Option<usize>) {
        let (translation, rotation, scale) = node.transform().decomposed();
        let parts = [widen(translation), Vec4::from(rotation).as_dvec4(), widen(scale)];
        self.places[node.index()] = Some(self.rig.nodes.len());
        self.rig.nodes.push(Node { parent: parent.and_then(|parent| self.places[parent]), parts });
    }

    /// The bones that move a node's mesh, which has been put where `transform` takes it.
    fn bones_of(&mut self, node: &gltf::Node, transform: DMat4) -> Vec<u32> {
        let buffers = self.buffers;
        let joints: Vec<_> = match node.skin() {
            None => vec![(node.clone(), DMat4::IDENTITY)],
            Some(skin) => {
                let binds = skin.reader(|it| buffers.get(it.index()).map(Vec::as_slice)).read_inverse_bind_matrices();
                let binds = binds.into_iter().flatten().map(|bind| Mat4::from_cols_array_2d(&bind).as_dmat4());
                skin.joints().zip(binds.chain(std::iter::repeat(DMat4::IDENTITY))).collect()
            }
        };
        let bones = &mut self.rig.bones;
        let number = |(joint, bind): (gltf::Node, DMat4)| {
            // Until `finish`, bones name the file's nodes.
            let bone =
                Bone { name: joint.name().map(Into::into), from_mesh: bind * transform.inverse(), node: joint.index() };
            let known = bones.iter().position(|other| *other == bone).unwrap_or(bones.len());
            bones.extend((known == bones.len()).then_some(bone));
            known as u32
        };
        joints.into_iter().map(number).collect()
    }

    /// Adds the influences of a primitive's vertices, which bring the mesh to `total`.
    pub fn weigh(
        &mut self,
        node: &gltf::Node,
        transform: DMat4,
        primitive: &Primitive,
        total: usize,
    ) -> Result<(), String> {
        let bones = self.bones_of(node, transform);
        let reader = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
        let bone =
            |joint: u16| bones.get(usize::from(joint)).copied().ok_or(format!("has no joint {joint} in its skin"));
        let whole = Influence { bones: [bone(0)?; 4], weights: [1.0, 0.0, 0.0, 0.0] };
        let (count, influences) = (total - self.rig.influences.len(), &mut self.rig.influences);
        if let (Some(joints), Some(weights), 2..) = (reader.read_joints(0), reader.read_weights(0), bones.len()) {
            for ([a, b, c, d], weights) in joints.into_u16().zip(weights.into_f32()).take(count) {
                let weights = Vec4::from(weights).max(Vec4::ZERO);
                let shares = Some(weights / weights.element_sum()).filter(|shares| shares.is_finite());
                let weights = shares.map_or(whole.weights, Into::into);
                influences.push(Influence { bones: [bone(a)?, bone(b)?, bone(c)?, bone(d)?], weights });
            }
        }
        influences.resize(total, whole);
        Ok(())
    }

    pub fn finish(mut self, file: &Gltf) -> Result<Rig, String> {
        for bone in &mut self.rig.bones {
            bone.node = self.places[bone.node].ok_or(format!("has a joint, node {}, outside its scene", bone.node))?;
        }
        for animation in file.animations() {
            let curves = animation.channels().filter_map(|channel| self.curve(&channel).transpose());
            let curves = curves.collect::<Result<_, _>>()?;
            self.rig.animations.push(Animation { name: animation.name().map(Into::into), curves });
        }
        Ok(self.rig)
    }

    /// Gives `None` for a channel that moves no node of the scene.
    fn curve(&self, channel: &gltf::animation::Channel) -> Result<Option<Curve>, String> {
        let Some(node) = self.places[channel.target().node().index()] else { return Ok(None) };
        let reader = channel.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
        let (part, values): (_, Vec<_>) = match reader.read_outputs() {
            Some(ReadOutputs::Translations(values)) => (0, values.map(widen).collect()),
            Some(ReadOutputs::Rotations(values)) => {
                (1, values.into_f32().map(|it| Vec4::from(it).as_dvec4()).collect())
            }
            Some(ReadOutputs::Scales(values)) => (2, values.map(widen).collect()),
            Some(ReadOutputs::MorphTargetWeights(_)) => return Ok(None),
            None => (0, Vec::new()),
        };
        let times: Vec<_> = reader.read_inputs().into_iter().flatten().map(f64::from).collect();
        let interpolation = channel.sampler().interpolation();
        let per_key = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let is_finite = times.iter().all(|time| time.is_finite()) && values.iter().all(|value| value.is_finite());
        if times.is_empty() || values.len() != per_key * times.len() || !is_finite || !times.is_sorted() {
            return Err(format!("animation {} has keys that are missing or out of order", channel.animation().index()));
        }
        Ok(Some(Curve { node, part, is_stepped: interpolation == Interpolation::Step, times, values }))
    }
}

fn widen(vector: [f32; 3]) -> DVec4 {
    Vec3::from(vector).as_dvec3().extend(0.0)
}
