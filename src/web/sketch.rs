//! Draws a world that has no GPU, on a 2D canvas.

use std::collections::VecDeque;
use std::f64::consts::TAU;
use std::task::{Context, Poll, Waker};

use glam::{DVec2, DVec3, UVec2};
use wasm_bindgen::prelude::*;
use web_sys::{OffscreenCanvas, OffscreenCanvasRenderingContext2d};

use crate::render::{Camera, Framing, NIGHT, dots, trail_time};
use crate::scene::LoadedScene;
use crate::{Error, Result, World};

/// A trail is drawn in this many parts, each fainter than the last.
const TRAIL_PARTS: usize = 12;

pub(super) struct Sketch {
    pub camera: Camera,
    pub size: UVec2,
    framing: Framing,
    context: OffscreenCanvasRenderingContext2d,
    background: String,
    dots: Vec<Dot>,
    trail_time: f64,
}

struct Dot {
    color: String,
    /// As a share of the picture's shorter side.
    radius: f64,
    opacity: f64,
    /// Times and places, oldest first. A crowd leaves none.
    trail: Option<VecDeque<(f64, DVec3)>>,
}

fn css([red, green, blue]: [u8; 3]) -> String {
    format!("rgb({red} {green} {blue})")
}

impl Sketch {
    pub fn new(canvas: OffscreenCanvas, loaded: &LoadedScene) -> Result<Self> {
        let context = canvas.get_context("2d").ok().flatten();
        let context = context.ok_or_else(|| Error::input("canvas", "it already has a context of another kind"))?;
        let framing = Framing::new(loaded, std::iter::empty());
        let dot = |dot: crate::render::Dot| Dot {
            color: css(dot.color),
            radius: dot.radius,
            opacity: dot.opacity,
            trail: dot.is_few.then(VecDeque::new),
        };
        let background = loaded.scene.view.background.map_or(NIGHT, |color| color.0);
        Ok(Self {
            camera: framing.camera,
            size: UVec2::new(canvas.width(), canvas.height()),
            context: context.unchecked_into(),
            background: css(background.map(|channel| (channel * 255.0).round() as u8)),
            dots: dots(loaded).map(dot).collect(),
            trail_time: trail_time(&loaded.scene),
            framing,
        })
    }

    pub fn draw(&mut self, world: &World) -> Result<()> {
        let read = std::pin::pin!(world.read_particle_positions());
        let Poll::Ready(state) = read.poll(&mut Context::from_waker(Waker::noop())) else {
            unreachable!("a world on the CPU has its positions at hand")
        };
        let (time, size) = (world.time(), self.size.as_dvec2());
        let to_pixels = self.framing.follow(self.camera, time).to_pixels(self.size);
        let project = |position: DVec3| {
            let seen = to_pixels * position.extend(1.0);
            (seen.w > 0.0).then(|| DVec2::new(seen.x, seen.y) / seen.w)
        };
        self.clear();
        let context = &self.context;
        context.set_line_width((size.min_element() / 400.0).max(1.0));
        for (dot, position) in self.dots.iter_mut().zip(state?.positions) {
            if let Some(trail) = &mut dot.trail {
                trail.retain(|(then, _)| (time - self.trail_time..time).contains(then));
                trail.push_back((time, position));
                context.set_stroke_style_str(&dot.color);
                stroke(context, &trail.iter().filter_map(|(_, place)| project(*place)).collect::<Vec<_>>());
            }
            let Some(DVec2 { x, y }) = project(position) else { continue };
            context.set_fill_style_str(&dot.color);
            for (spread, opacity) in [(2.4, 0.1), (0.8, 1.0)] {
                context.set_global_alpha(opacity * dot.opacity);
                context.begin_path();
                context.arc(x, y, (spread * dot.radius * size.min_element()).max(0.7), 0.0, TAU).ok();
                context.fill();
            }
        }
        Ok(())
    }

    fn clear(&self) {
        let (context, canvas) = (&self.context, self.context.canvas());
        if UVec2::new(canvas.width(), canvas.height()) != self.size {
            canvas.set_width(self.size.x);
            canvas.set_height(self.size.y);
        }
        context.set_global_composite_operation("source-over").ok();
        context.set_global_alpha(1.0);
        context.set_fill_style_str(&self.background);
        context.fill_rect(0.0, 0.0, self.size.x.into(), self.size.y.into());
        context.set_global_composite_operation("lighter").ok();
    }

    pub fn read(&self) -> Result<web_sys::ImageData> {
        let picture = self.context.get_image_data(0.0, 0.0, self.size.x.into(), self.size.y.into());
        picture.map_err(|_| Error::input("canvas", "it has no pixels"))
    }
}

fn stroke(context: &OffscreenCanvasRenderingContext2d, points: &[DVec2]) {
    for part in 0..TRAIL_PARTS {
        let [first, last] = [part, part + 1].map(|part| part * points.len().saturating_sub(1) / TRAIL_PARTS);
        context.set_global_alpha(0.8 * ((part + 1) as f64 / TRAIL_PARTS as f64).powi(2));
        context.begin_path();
        points.iter().take(last + 1).skip(first).for_each(|point| context.line_to(point.x, point.y));
        context.stroke();
    }
}
