//! PNG and JPEG images as textures. A page has the browser decode them.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::Picture;
use super::stage::Texture;
use crate::gpu::WebGpu;

/// WebGPU's default limit on a texture's sides.
const LARGEST: u32 = 8192;

#[cfg(not(target_family = "wasm"))]
pub(super) async fn decode(bytes: &[u8]) -> Result<Picture, Box<dyn std::error::Error>> {
    use std::io::Cursor;
    use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

    if !bytes.starts_with(b"\x89PNG") {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
        let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(bytes), options);
        decoder.decode_headers()?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        let [width, height] = checked([width as u32, height as u32])?;
        return Ok(Picture { width, height, rgba: decoder.decode()? });
    }
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let [width, height] = checked(reader.info().size().into())?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let channels = reader.next_frame(&mut samples)?.color_type.samples();
    let opaque = |it: &[u8]| if channels < 3 { [it[0], it[0], it[0], 255] } else { [it[0], it[1], it[2], 255] };
    Ok(Picture { width, height, rgba: samples.chunks(channels).flat_map(opaque).collect() })
}

#[cfg(target_family = "wasm")]
pub(super) async fn decode(bytes: &[u8]) -> Result<Picture, String> {
    use wasm_bindgen::prelude::*;
    use web_sys::{Blob, ImageBitmap, OffscreenCanvas, OffscreenCanvasRenderingContext2d};

    #[wasm_bindgen]
    extern "C" {
        /// Windows and workers both have it.
        #[wasm_bindgen(js_name = createImageBitmap, catch)]
        async fn create_image_bitmap(blob: &Blob) -> Result<JsValue, JsValue>;
    }
    let pixels = async {
        let blob = Blob::new_with_u8_array_sequence(&js_sys::Array::of1(&js_sys::Uint8Array::from(bytes)))?;
        let bitmap: ImageBitmap = create_image_bitmap(&blob).await?.unchecked_into();
        let [width, height] = checked([bitmap.width(), bitmap.height()])?;
        let context = JsValue::from(OffscreenCanvas::new(width, height)?.get_context("2d")?);
        let context: OffscreenCanvasRenderingContext2d = context.unchecked_into();
        context.draw_image_with_image_bitmap(&bitmap, 0.0, 0.0)?;
        let rgba = context.get_image_data(0.0, 0.0, width.into(), height.into())?.data().0;
        Ok::<_, JsValue>(Picture { width, height, rgba })
    };
    pixels.await.map_err(|error| error.as_string().unwrap_or("the browser cannot decode it".into()))
}

fn checked(size: [u32; 2]) -> Result<[u32; 2], String> {
    let fits = size.iter().all(|side| (1..=LARGEST).contains(side));
    if fits { Ok(size) } else { Err(format!("{size:?} pixels are more than the limit of {LARGEST} a side")) }
}

/// With every smaller level, so that distant cloth does not shimmer.
pub(super) fn upload(gpu: &WebGpu, mut picture: Picture) -> Texture {
    let size = UVec2::new(picture.width, picture.height);
    let extent = |it: &Picture| wgpu::Extent3d { width: it.width, height: it.height, depth_or_array_layers: 1 };
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent(&picture),
        mip_level_count: size.max_element().ilog2() + 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8UnormSrgb,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    for mip_level in 0..texture.mip_level_count() {
        let level = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * picture.width), ..Default::default() };
        gpu.queue.write_texture(level, &picture.rgba, layout, extent(&picture));
        picture = halved(&picture);
    }
    Texture(texture.create_view(&Default::default()))
}

fn halved(picture: &Picture) -> Picture {
    let (width, height) = ((picture.width / 2).max(1), (picture.height / 2).max(1));
    let mean = |index: u32| {
        let (x, y, channel) = (index / 4 % width, index / 4 / width, index % 4);
        let pixel =
            |k: u32| (2 * y + k / 2).min(picture.height - 1) * picture.width + (2 * x + k % 2).min(picture.width - 1);
        ((0..4).map(|k| u32::from(picture.rgba[(4 * pixel(k) + channel) as usize])).sum::<u32>() + 2) / 4
    };
    Picture { width, height, rgba: (0..4 * width * height).map(|index| mean(index) as u8).collect() }
}
