//! Shows finished pictures on a page's canvas.

use wgpu::{CurrentSurfaceTexture, TextureUsages};

use super::Renderer;
use super::stage::rasteriser;
use crate::{Error, Gpu, Result};

pub(crate) struct Canvas {
    surface: wgpu::Surface<'static>,
    canvas: web_sys::OffscreenCanvas,
    is_configured: bool,
}

impl Canvas {
    /// A `<canvas>` has all that is used of an `OffscreenCanvas`, and may be passed as one.
    pub fn new(gpu: &Gpu, canvas: web_sys::OffscreenCanvas) -> Result<Self> {
        let surface = rasteriser(gpu)?.instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas.clone()));
        Ok(Self { surface: surface.map_err(|error| Error::input("canvas", error))?, canvas, is_configured: false })
    }

    /// Shows the renderer's last picture. The canvas takes its size only now, so it never flashes blank.
    pub fn show(&mut self, renderer: &Renderer) -> Result<()> {
        let (webgpu, film) = (rasteriser(&renderer.gpu)?, &renderer.film);
        // The page may have changed its size too.
        let fits = [self.canvas.width(), self.canvas.height()] == renderer.size();
        if !std::mem::replace(&mut self.is_configured, true) || !fits {
            let configuration = wgpu::SurfaceConfiguration {
                usage: TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT,
                format: wgpu::TextureFormat::Rgba8Unorm,
                color_space: Default::default(),
                width: film.size.x,
                height: film.size.y,
                present_mode: Default::default(),
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::Opaque,
                view_formats: Vec::new(),
            };
            self.surface.configure(&webgpu.device, &configuration);
        }
        let CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err(Error::device("the browser gave the canvas no texture"));
        };
        let mut encoder = webgpu.device.create_command_encoder(&Default::default());
        let texture = &frame.texture;
        encoder.copy_buffer_to_texture(film.as_texels(&film.picture), texture.as_image_copy(), texture.size());
        webgpu.queue.submit([encoder.finish()]);
        webgpu.queue.present(frame);
        Ok(())
    }
}
