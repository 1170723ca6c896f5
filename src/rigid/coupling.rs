//! What other systems need in order to run within the bodies' step, which may halt and be taken again.

use std::rc::Rc;

use bytemuck::Pod;
use glam::DVec3;

use super::pending::Writes;
use super::{Bodies, BodyBuffers, Coupled};
use crate::Result;
use crate::gpu::{Buffer, Gpu, Recording};
use crate::shaders::Shape;
use crate::shapes::Part;

impl Bodies {
    /// The buffers, with every change made so far. Adding bodies may replace them.
    pub fn buffers(&self) -> Result<BodyBuffers> {
        self.flush()?;
        Ok(self.journal.machine(|machine| machine.bodies.clone()))
    }

    /// Has other systems' programs run within each step from now on.
    pub fn couple(&self, coupled: Coupled) -> Result<()> {
        self.wake_machine()?;
        self.journal.machine(|machine| machine.coupled = Some(Rc::new(coupled)));
        Ok(())
    }

    /// Keeps the geometry of shapes that are on no body, and describes them.
    pub fn add_shapes(&mut self, parts: &[Part]) -> Result<Vec<Shape>> {
        let shapes = parts.iter().map(|part| self.shapes.add(part, DVec3::ZERO)).collect();
        self.make_room(0, 0)?;
        self.shapes.pin();
        Ok(shapes)
    }

    /// Keeps later bodies out of the slot of one that a coupled system names by it.
    pub fn reserve_slot(&mut self, slot: usize) {
        self.members.free.reserve(slot);
    }

    /// As [`Gpu::with_room`], for a coupled system's state. It is copied again if the steps so far are taken again.
    pub fn with_room<T: Pod>(&self, label: &str, buffer: &Buffer<T>, needed: usize) -> Result<Buffer<T>> {
        self.journal.with_room(label, buffer, needed)
    }

    /// Writes into a coupled system's buffer, after the steps so far even if they have to be taken again.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, items: Vec<(u32, T)>) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let (buffer, writes) = (buffer.clone(), Writes::of(items));
        self.journal.perform(move |machine| {
            let mut recording = Recording::default();
            writes.record(machine, &mut recording, &buffer)?;
            machine.gpu.run_once(recording)
        })
    }

    /// Reads what a coupled system holds. `start` is called again if the device turns out to have been halted.
    pub fn read_with<T: 'static, F, S>(&self, start: S) -> impl Future<Output = Result<T>> + use<T, F, S>
    where
        F: Future<Output = Result<T>> + 'static,
        S: Fn(&Gpu) -> Result<F> + 'static,
    {
        let read = self.flush().map(|()| self.journal.read(move |machine| start(&machine.gpu)));
        async move { read?.await }
    }

    /// Queues a coupled system's work, again if the device turns out to have been halted.
    pub fn perform(&self, work: impl Fn(&Gpu) -> Result<()> + 'static) -> Result<()> {
        self.flush()?;
        self.journal.perform(move |machine| work(&machine.gpu))
    }
}
