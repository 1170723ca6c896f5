//! The buffers and programs of the rigid step.

use std::ops::Range;

use glam::Vec3;

use super::BodyBuffers;
use crate::gpu::{Buffer, Gpu, Program, Recording};
use crate::shaders::rigid::{Admit, Finish};
use crate::shaders::{Progress, Tallies};
use crate::{Error, Result};

/// Other systems' part in a step, for each parity of the step. Their kernels must heed `rigid/progress.wgsl`.
pub(crate) struct Coupled {
    /// Sees the bodies at the start of the step, and adds to their loads.
    pub before: [Program; 2],
    /// Sees where the bodies were and are, and adds to the next step's loads.
    pub after: [Program; 2],
}

/// The scene's settings, in the device's units.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub dt: f32,
    pub gravity: Vec3,
}

pub(super) struct Machine {
    pub gpu: Gpu,
    pub settings: Settings,
    pub bodies: BodyBuffers,
    pub coupled: Option<Coupled>,
    tallies: Buffer<Tallies>,
    programs: Option<[Program; 2]>,
}

impl Machine {
    pub fn new(gpu: &Gpu, settings: Settings) -> Result<Self> {
        let (bodies, tallies) = (BodyBuffers::empty(gpu)?, gpu.buffer("counters", 1)?);
        Ok(Self { gpu: gpu.clone(), settings, bodies, coupled: None, tallies, programs: None })
    }

    /// Whether a step has nothing to do.
    pub fn is_idle(&self) -> bool {
        self.bodies.capacity() == 0 && self.coupled.is_none()
    }

    pub fn set_bodies(&mut self, bodies: BodyBuffers) -> Result<()> {
        (self.bodies, self.programs) = (bodies, None);
        Ok(())
    }

    pub fn step(&mut self, steps: Range<u64>, _: bool) -> Result<()> {
        if self.programs.is_none() {
            self.programs = Some(self.record()?);
        }
        let Some([find, advance]) = &self.programs else { return Ok(()) };
        self.gpu.run(steps.flat_map(|step| {
            let (side, coupled) = ((step % 2) as usize, self.coupled.as_ref());
            [Some(find), coupled.map(|it| &it.before[side]), Some(advance), coupled.map(|it| &it.after[side])]
                .into_iter()
                .flatten()
        }))
    }

    pub fn adapt(&mut self, _: &Progress) -> Result<()> {
        Ok(())
    }

    pub fn failure(&self) -> Error {
        Error::device("the bodies stopped after an earlier error")
    }

    fn record(&self) -> Result<[Program; 2]> {
        let BodyBuffers { poses, previous_poses, velocities, masses, loads, progress, .. } = &self.bodies;
        let (Settings { dt, gravity }, count) = (self.settings, self.bodies.capacity());
        let (mut find, mut advance) = (Recording::default(), Recording::default());
        find.dispatch(Admit { pair_capacity: 0, event_capacity: 0, tallies: &self.tallies, next: progress }, 1);
        advance
            .dispatch(Finish { gravity, dt, count, masses, poses, previous_poses, velocities, loads, progress }, count);
        Ok([self.gpu.compile(find)?, self.gpu.compile(advance)?])
    }
}
