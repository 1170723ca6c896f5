//! The mounts that the scene or the host moves: cloths' own frames, and figures' bones.

use std::ops::Range;

use glam::{DMat4, DVec3, Vec3};

use super::layout::origin_near;
use crate::Result;
use crate::gpu::{Buffer, Gpu};
use crate::scene::{Carrier, LoadedCloth, LoadedFigure, LoadedScene};
use crate::shaders::{MountPose, Track};

/// An animation is sampled once, this often in each of its seconds, so that the device can play it alone.
const KEY_RATE: f64 = 120.0;
const MOST_KEYS: f64 = 65_536.0;

/// Each cloth's own frame, and then each figure's bones.
pub(super) struct Tracks {
    pub list: Vec<Track>,
    pub buffer: Buffer<Track>,
    /// It starts with one key for each track, which the host may set.
    pub keys: Buffer<MountPose>,
    /// Each figure's tracks.
    pub figures: Vec<Range<usize>>,
    /// From a figure's mesh to each track's bone.
    pub from_mesh: Vec<DMat4>,
    /// From each mount to the scene at the start, the bodies' included.
    starts: Vec<DMat4>,
}

impl Tracks {
    pub fn new(gpu: &Gpu, loaded: &LoadedScene) -> Result<Self> {
        let own_frame = |it: &LoadedCloth| DMat4::from_rotation_translation(it.cloth.rotation, it.cloth.position);
        let mut starts: Vec<_> = loaded.cloths.iter().map(own_frame).collect();
        let mut bases: Vec<_> = loaded.cloths.iter().map(|it| origin_near(it.cloth.position, 1.0)).collect();
        let (mut from_mesh, mut figures) = (vec![DMat4::IDENTITY; starts.len()], Vec::new());
        for figure in &loaded.figures {
            figures.push(starts.len()..starts.len() + figure.rig.bones.len());
            starts.extend(figure.skin_matrices(0.0));
            bases.resize(starts.len(), origin_near(figure.figure.position, 1.0));
            from_mesh.extend(figure.rig.bones.iter().map(|bone| bone.from_mesh));
        }
        let mut keys: Vec<_> = starts.iter().zip(&bases).map(|(start, base)| pose(*start, *base)).collect();
        let mut list: Vec<_> =
            (0..).zip(bases).map(|(first, base)| Track { base, first, ..Track::default() }).collect();
        for (figure, bones) in loaded.figures.iter().zip(&figures) {
            sample(figure, loaded.scene.dt, &mut list[bones.clone()], &mut keys);
        }
        // The device knows only these poses, with any shear and uneven scale left out.
        starts = list.iter().zip(&keys).map(|(track, key)| matrix(key, track.base)).collect();
        starts.extend(loaded.bodies.iter().map(|it| DMat4::from_rotation_translation(it.state.rotation, it.centre())));
        let (buffer, keys) = (gpu.upload("bones", &list)?, gpu.upload("animation keys", &keys)?);
        Ok(Self { list, buffer, keys, figures, from_mesh, starts })
    }

    pub fn mount_of(&self, cloth: usize, carrier: Carrier) -> u32 {
        (match carrier {
            Carrier::Own => cloth,
            Carrier::Bone(figure, bone) => self.figures[figure].start + bone,
            Carrier::Body(body) => self.list.len() + body,
        }) as u32
    }

    pub fn start(&self, mount: u32) -> DMat4 {
        self.starts[mount as usize]
    }

    /// The bodies' are relative to `body_base`. They only count for one that is removed before its first step.
    pub fn first_poses(&self, body_base: Vec3) -> Vec<MountPose> {
        let first = |(index, start): (usize, &DMat4)| match self.list.get(index) {
            Some(track) => pose(*start, track.base),
            None => MountPose { scale: -1.0, ..pose(*start, body_base) },
        };
        self.starts.iter().enumerate().map(first).collect()
    }

    /// A track that stays at its own key.
    pub fn held(&self, index: u32, jumps_at: u32) -> Track {
        Track { base: self.list[index as usize].base, first: index, jumps_at, ..Track::default() }
    }
}

fn sample(figure: &LoadedFigure, dt: f64, tracks: &mut [Track], keys: &mut Vec<MountPose>) {
    let Some(period) = figure.period() else { return };
    let intervals = (period * figure.figure.speed * KEY_RATE).ceil().min(MOST_KEYS) as u32;
    let (stride, pace) = (tracks.len() as u32, ((dt / period).fract() * 2f64.powi(32)).round() as u32);
    for (first, track) in (keys.len() as u32..).zip(tracks.iter_mut()) {
        *track = Track { first, stride, intervals, pace, ..*track };
    }
    for key in 0..=intervals {
        let matrices = figure.skin_matrices(period * f64::from(key) / f64::from(intervals));
        keys.extend(matrices.into_iter().map(|matrix| pose(matrix, tracks[0].base)));
    }
}

pub(super) fn pose(matrix: DMat4, base: Vec3) -> MountPose {
    let (_, rotation, position) = matrix.to_scale_rotation_translation();
    MountPose {
        position: (position - base.as_dvec3()).as_vec3(),
        // An animation may shrink a bone to nothing to hide it.
        scale: matrix.determinant().abs().cbrt().max(1e-9) as f32,
        rotation: glam::Vec4::from(rotation.as_quat()).normalize_or(glam::Vec4::W),
    }
}

fn matrix(pose: &MountPose, base: Vec3) -> DMat4 {
    let (scale, rotation) =
        (DVec3::splat(pose.scale.into()), glam::Quat::from_vec4(pose.rotation).as_dquat().normalize());
    DMat4::from_scale_rotation_translation(scale, rotation, base.as_dvec3() + pose.position.as_dvec3())
}
