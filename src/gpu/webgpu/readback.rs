//! Waiting for the GPU without holding it up.

use std::ops::Range;

use futures_channel::oneshot;
use wgpu::BufferUsages;

use super::{OwnedBuffer, WebGpu};
use crate::gpu::engine::{Pending, Staged, StagingRing};
use crate::{Error, Result};

impl WebGpu {
    pub(super) fn stage(&self, source: &wgpu::Buffer, bytes: Range<u64>) -> Pending<Box<dyn Staged>> {
        let size = bytes.end - bytes.start;
        let create = || self.create_buffer("staging", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let buffer = self.staging.take(size).unwrap_or_else(create);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(source, bytes.start, &buffer.raw, 0, size);
        let submission = self.queue.submit([encoder.finish()]);

        let (sender, mapped) = oneshot::channel();
        buffer.raw.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        let (mapped, ring) = (self.answer(submission, mapped), self.staging.share());
        Box::pin(async move {
            mapped.await?.map_err(lost)?;
            Ok(Box::new(Mapped { buffer, ring }) as Box<dyn Staged>)
        })
    }

    pub(super) fn work_done(&self) -> Pending<()> {
        // Natively, writes wait for a submission. In a browser they do not, and each one costs the thread a message.
        let submission = if cfg!(target_family = "wasm") { None } else { self.queue.submit([]) };
        let (sender, done) = oneshot::channel();
        self.queue.on_submitted_work_done(move || sender.send(()).unwrap_or_default());
        Box::pin(self.answer(submission, done))
    }

    /// What a callback of wgpu's sends, unless the device fails first.
    fn answer<T>(
        &self,
        submission: Option<wgpu::SubmissionIndex>,
        callback: oneshot::Receiver<T>,
    ) -> impl Future<Output = Result<T>> + use<T> {
        let (driven, fault) = (self.drive_callbacks(submission), self.fault.clone());
        async move {
            let answer = if driven.await { callback.await.ok() } else { None };
            fault.check()?;
            answer.ok_or_else(|| lost("its driver gave up"))
        }
    }

    /// On a lost device wgpu's wait panics, and no callback ever comes. This then gives false.
    #[cfg(not(target_family = "wasm"))]
    fn drive_callbacks(&self, submission: Option<wgpu::SubmissionIndex>) -> impl Future<Output = bool> + use<> {
        let (device, (sender, polled)) = (self.device.clone(), oneshot::channel());
        let wait = wgpu::PollType::Wait { submission_index: submission, timeout: None };
        self.waiter.push(move || sender.send(device.poll(wait).is_ok()).unwrap_or_default());
        async { polled.await == Ok(true) }
    }

    /// The browser calls them itself.
    #[cfg(target_family = "wasm")]
    fn drive_callbacks(&self, _: Option<wgpu::SubmissionIndex>) -> impl Future<Output = bool> + use<> {
        std::future::ready(true)
    }
}

struct Mapped {
    buffer: OwnedBuffer,
    ring: StagingRing<OwnedBuffer>,
}

impl Staged for Mapped {
    fn deliver(self: Box<Self>, receive: &mut dyn FnMut(&[u8])) -> Result<()> {
        receive(&self.buffer.raw.get_mapped_range(..).map_err(lost)?);
        self.buffer.raw.unmap();
        self.ring.give_back(self.buffer.raw.size(), self.buffer);
        Ok(())
    }
}

fn lost(cause: impl std::fmt::Display) -> Error {
    Error::device(format!("the GPU stopped answering: {cause}"))
}
