//! The world that JavaScript's objects share, and its pacing.

use std::cell::RefCell;
use std::rc::Rc;

use web_time::Instant;

use crate::render::Pace;
use crate::scene::LoadedScene;
use crate::{Error, Gpu, Result, World};

/// After a frame this slow, in seconds, no second one is queued behind the next, so the page's own drawing gets in.
const SLOW_FRAME: f64 = 0.06;
/// Looking for a blow-up costs the thread a read for each system.
const FRAMES_PER_CHECK: u64 = 16;

/// Destroying the world frees it at once, however many handles await the garbage collector.
#[derive(Clone)]
pub(super) struct Handle(Rc<RefCell<Option<Box<Running>>>>);

pub(super) struct Running {
    pub world: World,
    pub loaded: LoadedScene,
    pub pace: Pace,
    /// A running mean of the seconds that a step holds the device or the thread.
    pub step_time: f64,
    /// How often a script has added, removed or changed bodies.
    pub edits: u64,
    frames: u64,
    frames_queued: u32,
    last_frame: f64,
    /// Seconds of play from frames that were skipped. A pause forgets them.
    skipped: f64,
    /// What an earlier frame's steps ended in, such as a blow-up.
    failure: Option<Error>,
}

impl Handle {
    pub fn new(world: World, loaded: LoadedScene) -> Self {
        let pace = Pace::new(&loaded.scene);
        let running = Running {
            world,
            loaded,
            pace,
            step_time: 0.0,
            edits: 0,
            frames: 0,
            frames_queued: 0,
            last_frame: 0.0,
            skipped: 0.0,
            failure: None,
        };
        Self(Rc::new(RefCell::new(Some(Box::new(running)))))
    }

    pub fn running<T>(&self, act: impl FnOnce(&mut Running) -> Result<T>) -> Result<T> {
        self.0.borrow_mut().as_deref_mut().map_or_else(|| Err(Error::input("world", "it has been destroyed")), act)
    }

    pub fn with<T>(&self, act: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        self.running(|running| act(&mut running.world))
    }

    /// As [`Self::with`], for a change that may show before the next step.
    pub fn edit<T>(&self, act: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        self.running(|running| {
            running.edits += 1;
            act(&mut running.world)
        })
    }

    pub fn destroy(&self) {
        self.0.take();
    }

    /// Plays for `seconds` and then draws, unless the device is still busy with earlier frames.
    pub fn frame(&self, seconds: f64, draw: impl FnOnce(&World, f64) -> Result<()>) -> Result<bool> {
        self.running(|running| {
            running.failure.take().map_or(Ok(()), Err)?;
            running.skipped = if seconds > 0.0 { running.skipped + seconds } else { 0.0 };
            if running.frames_queued >= if running.last_frame > SLOW_FRAME { 1 } else { 2 } {
                return Ok(false);
            }
            let steps = running.pace.advance(std::mem::take(&mut running.skipped));
            let (start, world) = (Instant::now(), &mut running.world);
            let ready = device_idle(world);
            world.step(steps)?;
            let (to_queue, stepped) = (start.elapsed().as_secs_f64(), device_idle(world));
            running.frames += 1;
            let health = running.frames.is_multiple_of(FRAMES_PER_CHECK).then(|| world.idle());
            draw(world, running.pace.blend())?;
            let (drawn, handle) = (device_idle(world), self.clone());
            running.frames_queued += 1;

            wasm_bindgen_futures::spawn_local(async move {
                ready.await;
                let begun = Instant::now();
                stepped.await;
                let to_finish = begun.elapsed().as_secs_f64();
                drawn.await;
                let in_all = start.elapsed().as_secs_f64();
                let failure = if let Some(health) = health { health.await.err() } else { None };
                if let Some(running) = handle.0.borrow_mut().as_mut() {
                    running.failure = running.failure.take().or(failure);
                    running.finish_frame(steps, to_queue, to_finish, in_all);
                }
            });
            Ok(true)
        })
    }
}

/// Only for timing: it reads nothing back, and the device keeps its error for the next call.
fn device_idle(world: &World) -> impl Future<Output = ()> + use<> {
    let idle = world.gpu().map(Gpu::idle);
    async {
        if let Some(idle) = idle {
            idle.await.ok();
        }
    }
}

impl Running {
    fn finish_frame(&mut self, steps: u32, to_queue: f64, to_finish: f64, in_all: f64) {
        self.frames_queued -= 1;
        self.last_frame = in_all;
        self.pace.observe(steps, to_queue, to_finish);
        // The first steps also wait for their kernels to be compiled.
        if steps > 0 && self.world.steps() > 2 * u64::from(steps) {
            let weight = if self.step_time == 0.0 { 1.0 } else { 0.2 };
            self.step_time += weight * (to_queue.max(to_finish) / f64::from(steps) - self.step_time);
        }
    }
}
