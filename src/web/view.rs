//! The `View` class: a world on a canvas.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{DVec2, DVec3};
use wasm_bindgen::prelude::*;

use super::arguments::numbers;
use super::sketch::Sketch;
use super::{Handle, JsWorld, promise, whole_number};
use crate::render::{Camera, Canvas, Hold, Renderer};
use crate::{Error, Result, World};

/// A world, drawn on a canvas. Drags are in lengths of the canvas's shorter side, and points in its pixels.
#[wasm_bindgen]
pub struct View {
    world: Handle,
    painter: Option<Painter>,
    home: Camera,
    hold: Rc<RefCell<Option<Hold>>>,
    drawn: Option<Sight>,
}

/// What a picture shows: the camera, and the world's numbers of steps and of edits.
type Sight = (Camera, u64, u64);

enum Painter {
    Gpu(Box<Renderer>, Canvas),
    Flat(Box<Sketch>),
}

#[wasm_bindgen(js_class = World)]
impl JsWorld {
    /// Prepares to draw on a canvas that has no context yet, at the canvas's size.
    #[wasm_bindgen(js_name = createView, unchecked_return_type = "Promise<View>")]
    pub fn create_view(
        &self,
        #[wasm_bindgen(unchecked_param_type = "HTMLCanvasElement | OffscreenCanvas")] canvas: web_sys::OffscreenCanvas,
    ) -> Result<js_sys::Promise> {
        let (handle, size) = (self.0.clone(), [canvas.width(), canvas.height()]);
        let view = |mut painter: Painter| View {
            world: handle,
            home: *painter.camera(),
            painter: Some(painter),
            hold: Rc::default(),
            drawn: None,
        };
        self.0.running(|running| {
            let Some(gpu) = running.world.gpu() else {
                let sketch = Box::new(Sketch::new(canvas, &running.loaded)?);
                return Ok(promise(async { Ok(view(Painter::Flat(sketch))) }));
            };
            let canvas = Canvas::new(gpu, canvas)?;
            let renderer = Renderer::new(&running.world, &running.loaded, size);
            Ok(promise(async { Ok(view(Painter::Gpu(Box::new(renderer.await?), canvas))) }))
        })
    }
}

#[wasm_bindgen]
impl View {
    /// Plays for `seconds`, which may be 0, and draws. While the device is still busy it only notes the time, and
    /// gives false.
    pub fn frame(&mut self, seconds: f64) -> Result<bool> {
        let spin = self.world.running(|running| Ok(running.loaded.scene.view.spin))?;
        let (world, painter) = (self.world.clone(), self.painter()?);
        painter.camera().azimuth += (spin * finite(seconds, 0.0).x.clamp(0.0, 1.0)).to_radians();
        let is_drawn = world.frame(seconds, |world, blend| painter.draw(world, blend))?;
        self.drawn = is_drawn.then_some(self.sight()?);
        Ok(is_drawn)
    }

    /// Whether the camera, the size, the step or the bodies have changed since the last frame.
    #[wasm_bindgen(getter = isStale)]
    pub fn is_stale(&mut self) -> Result<bool> {
        Ok(Some(self.sight()?) != self.drawn)
    }

    /// Sets the canvas's size in pixels, from the next frame on.
    pub fn resize(&mut self, width: f64, height: f64) -> Result<()> {
        let (size, world) = ([whole_number("width", width)?, whole_number("height", height)?], self.world.clone());
        self.drawn = None;
        match self.painter()? {
            Painter::Gpu(renderer, _) if renderer.size() == size => {}
            Painter::Gpu(renderer, _) => world.with(|world| renderer.resize(world, size))?,
            Painter::Flat(sketch) => sketch.size = size.into(),
        }
        Ok(())
    }

    /// Turns the scene as a drag would.
    pub fn orbit(&mut self, right: f64, down: f64) -> Result<()> {
        self.painter().map(|painter| painter.camera().orbit(finite(right, down)))
    }

    /// Slides the scene as a drag would.
    pub fn pan(&mut self, right: f64, down: f64) -> Result<()> {
        self.painter().map(|painter| painter.camera().pan(finite(right, down)))
    }

    /// Makes the scene look `factor` times as large.
    pub fn zoom(&mut self, factor: f64) -> Result<()> {
        self.painter().map(|painter| painter.camera().zoom(factor))
    }

    /// The camera as six numbers: the x, y and z of its target, its distance, and its azimuth and elevation in degrees.
    #[wasm_bindgen(getter)]
    pub fn camera(&mut self) -> Result<Vec<f64>> {
        let Camera { target, distance, azimuth, elevation } = *self.painter()?.camera();
        Ok(vec![target.x, target.y, target.z, distance, azimuth.to_degrees(), elevation.to_degrees()])
    }

    #[wasm_bindgen(setter)]
    pub fn set_camera(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "ArrayLike<number>")] camera: JsValue,
    ) -> Result<()> {
        match numbers("camera", &camera)?[..] {
            ref all @ [x, y, z, distance, azimuth, elevation]
                if distance > 0.0 && all.iter().all(|it| it.is_finite()) =>
            {
                let (azimuth, elevation) = (azimuth.to_radians(), elevation.to_radians());
                *self.painter()?.camera() = Camera { target: DVec3::new(x, y, z), distance, azimuth, elevation };
                Ok(())
            }
            _ => Err(Error::input("camera", "must be six finite numbers, with a positive distance as the fourth")),
        }
    }

    /// Puts the camera back where the scene had it.
    #[wasm_bindgen(js_name = resetCamera)]
    pub fn reset_camera(&mut self) -> Result<()> {
        let home = self.home;
        self.painter().map(|painter| *painter.camera() = home)
    }

    /// Takes hold of the body or cloth at a point, and says whether there was one.
    #[wasm_bindgen(unchecked_return_type = "Promise<boolean>")]
    pub fn grab(&mut self, x: f64, y: f64) -> Result<js_sys::Promise> {
        self.release()?;
        let (world, hold) = (self.world.clone(), self.hold.clone());
        let Painter::Gpu(renderer, _) = self.painter()? else { return Ok(promise(async { Ok(false) })) };
        let found = world.with(|world| Ok(renderer.grab(world, renderer.ray(world, finite(x, y).into()))))?;
        Ok(promise(async move {
            hold.replace(found.await?);
            Ok(hold.borrow().is_some())
        }))
    }

    /// Whether it holds something.
    #[wasm_bindgen(getter = isHolding)]
    pub fn is_holding(&self) -> bool {
        self.hold.borrow().is_some()
    }

    /// Pulls what is held towards a point.
    pub fn drag(&self, x: f64, y: f64) -> Result<()> {
        let (Some(Painter::Gpu(renderer, _)), Some(hold)) = (&self.painter, &mut *self.hold.borrow_mut()) else {
            return Ok(());
        };
        self.world.with(|world| hold.drag(world, renderer.ray(world, finite(x, y).into())))
    }

    /// Lets go of what is held.
    pub fn release(&self) -> Result<()> {
        self.hold.take().map_or(Ok(()), |hold| self.world.with(|world| hold.release(world)))
    }

    /// Draws the world as it is, and reads the picture.
    #[wasm_bindgen(unchecked_return_type = "Promise<ImageData>")]
    pub fn read(&mut self) -> Result<js_sys::Promise> {
        let (world, painter) = (self.world.clone(), self.painter()?);
        world.running(|running| painter.draw(&running.world, running.pace.blend()))?;
        Ok(match painter {
            Painter::Flat(sketch) => promise(std::future::ready(sketch.read())),
            Painter::Gpu(renderer, _) => {
                let picture = renderer.read();
                promise(async {
                    let picture = picture.await?;
                    Ok(ImageData::new(picture.rgba.as_slice().into(), picture.width))
                })
            }
        })
    }

    /// Frees the view's memory now. The world goes on.
    pub fn destroy(&mut self) {
        self.release().ok();
        self.painter = None;
    }

    fn sight(&mut self) -> Result<Sight> {
        let camera = *self.painter()?.camera();
        self.world.running(|running| Ok((camera, running.world.steps(), running.edits)))
    }

    fn painter(&mut self) -> Result<&mut Painter> {
        self.painter.as_mut().ok_or_else(|| Error::input("view", "it has been destroyed"))
    }
}

#[wasm_bindgen]
extern "C" {
    // web-sys's constructor would keep a window on wasm memory, not a copy.
    type ImageData;

    #[wasm_bindgen(constructor)]
    fn new(rgba: js_sys::Uint8ClampedArray, width: u32) -> ImageData;
}

fn finite(x: f64, y: f64) -> DVec2 {
    Some(DVec2::new(x, y)).filter(|point| point.is_finite()).unwrap_or_default()
}

impl Painter {
    fn camera(&mut self) -> &mut Camera {
        match self {
            Self::Gpu(renderer, _) => &mut renderer.camera,
            Self::Flat(sketch) => &mut sketch.camera,
        }
    }

    fn draw(&mut self, world: &World, blend: f64) -> Result<()> {
        match self {
            Self::Gpu(renderer, canvas) => renderer.draw(world, blend).and_then(|()| canvas.show(renderer)),
            Self::Flat(sketch) => sketch.draw(world),
        }
    }
}
