//! The buffers of one picture, and the passes that finish it.

use glam::{UVec2, Vec3};

use crate::gpu::{Buffer, Gpu, Recording};
use crate::shaders::render::{Develop, Gather, Shrink, Spread};
use crate::{Error, Result};

/// WebGPU's default limit on a texture's side.
const LONGEST_SIDE: u32 = 8192;
/// The widest glow is blurred from a level about this many pixels across.
const COARSEST: u32 = 12;
/// The share of the light that each level adds as glow.
const GLOW_PER_LEVEL: f32 = 0.14;

/// A finished picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four sRGB bytes a pixel, in rows from the top.
    pub rgba: Vec<u8>,
}

pub(super) struct Film {
    pub size: UVec2,
    /// Red, green and blue for each pixel. It is empty without particles.
    pub light: Buffer<u32>,
    /// Four halves for each pixel: a colour, and the reciprocal of its depth. It is empty without solids.
    pub solids: Buffer<UVec2>,
    /// The light at half size, at a quarter, and so on.
    glow: Vec<(UVec2, Buffer<UVec2>)>,
    pub picture: Buffer<u32>,
}

pub(super) fn row_length(size: UVec2) -> u32 {
    size.x.next_multiple_of(Develop::ROW_ALIGNMENT)
}

fn padded_area(size: UVec2) -> u32 {
    row_length(size) * size.y
}

impl Film {
    pub fn new(gpu: &Gpu, size: UVec2, has_solids: bool, has_light: bool) -> Result<Self> {
        if size.min_element() == 0 || size.max_element() > LONGEST_SIDE {
            let cause = format!("each side must be from 1 to {LONGEST_SIDE} pixels, not {} by {}", size.x, size.y);
            return Err(Error::input("the picture", cause));
        }
        let area_if = |needed: bool, size| usize::from(needed) * padded_area(size) as usize;
        let levels = (size.min_element() / COARSEST).max(4).ilog2();
        let level = |halvings: u32| {
            let size = size.map(|side| side.div_ceil(1 << halvings));
            Ok((size, gpu.buffer("pixels of glow", area_if(has_light, size))?))
        };
        Ok(Self {
            size,
            light: gpu.buffer("channels of light", 3 * area_if(has_light, size))?,
            solids: gpu.buffer("pixels of solids", area_if(has_solids, size))?,
            glow: (1..=levels).map(level).collect::<Result<_>>()?,
            picture: gpu.buffer("pixels", area_if(true, size))?,
        })
    }

    pub fn has_solids(&self) -> u32 {
        u32::from(self.solids.len() > 0)
    }

    /// Blurs the light at every scale, and sums the scales into the finest.
    pub fn record_glow(&self, recording: &mut Recording, strength: f32) {
        let (size, coarse) = (self.glow[0].0, &self.glow[0].1);
        recording.dispatch(Gather { fine_size: self.size, size, light: &self.light, coarse }, padded_area(size));
        let pairs = || self.glow.iter().zip(&self.glow[1..]);
        for (&(fine_size, ref fine), &(size, ref coarse)) in pairs() {
            recording.dispatch(Shrink { fine_size, size, fine, coarse }, padded_area(size));
        }
        let weight = GLOW_PER_LEVEL * strength;
        for (index, (&(size, ref fine), &(coarse_size, ref coarse))) in pairs().rev().enumerate() {
            // Only the coarsest level comes in unweighted.
            let coarse_weight = if index == 0 { weight / 2.0 } else { 1.0 };
            recording.dispatch(Spread { coarse_size, size, weight, coarse_weight, coarse, fine }, padded_area(size));
        }
    }

    pub fn record_developing(&self, recording: &mut Recording, background: Vec3) {
        let develop = Develop {
            background,
            has_solids: self.has_solids(),
            has_light: u32::from(self.light.len() > 0),
            size: self.size,
            coarse_size: self.glow[0].0,
            coarse: &self.glow[0].1,
            light: &self.light,
            solids: &self.solids,
            picture: &self.picture,
        };
        recording.dispatch(develop, padded_area(self.size));
    }

    pub fn read(&self, gpu: &Gpu) -> impl Future<Output = Result<Picture>> + use<> {
        let (size, pixels) = (self.size, gpu.read(&self.picture));
        async move {
            let mut rgba = Vec::with_capacity(4 * size.element_product() as usize);
            for row in pixels.await?.chunks(row_length(size) as usize) {
                rgba.extend_from_slice(bytemuck::cast_slice(&row[..size.x as usize]));
            }
            Ok(Picture { width: size.x, height: size.y, rgba })
        }
    }

    /// How a buffer of the picture's size lies against a texture.
    pub fn as_texels<'a, T>(&self, buffer: &'a Buffer<T>) -> wgpu::TexelCopyBufferInfo<'a> {
        let bytes_per_row = Some(row_length(self.size) * size_of::<T>() as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        wgpu::TexelCopyBufferInfo { buffer: buffer.webgpu(), layout }
    }
}
