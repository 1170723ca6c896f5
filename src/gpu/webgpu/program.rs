//! Replaying recordings in as few passes as they allow.

use std::cell::OnceCell;
use std::num::NonZero;

use wgpu::BufferUsages;

use super::{OwnedBuffer, WebGpu, raw};
use crate::Result;
use crate::gpu::recording::{Command, Dispatch};
use crate::gpu::{Program, Recording};

/// The GPU starts on a long run of steps while the rest is still being encoded.
const COMMANDS_PER_SUBMISSION: usize = 512;

/// A program is bound when it is first run, so that its kernels can be compiled in the meantime.
#[derive(Default)]
pub(super) struct Binding(OnceCell<Result<Bound>>);

/// A pipeline and bind group for each of a recording's dispatches.
struct Bound {
    dispatches: Vec<(wgpu::ComputePipeline, wgpu::BindGroup)>,
    _params: OwnedBuffer,
}

impl WebGpu {
    fn bind(&self, recording: &Recording) -> Result<Bound> {
        let (block, offsets) = packed_params(recording);
        let params = self.create_buffer("params", block.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.queue.write_buffer(&params.raw, 0, &block);

        let bind = |(dispatch, offset): (&Dispatch, u64)| {
            let pipeline = self.pipeline(dispatch)?;
            let arguments = &dispatch.arguments;
            let own_params =
                wgpu::BufferBinding { buffer: &params.raw, offset, size: NonZero::new(arguments.params.len() as u64) };
            let entries: Vec<_> = (arguments.buffers.iter())
                .map(|(slot, memory)| (*slot, raw(memory).as_entire_buffer_binding()))
                .chain(arguments.params_slot.map(|slot| (slot, own_params)))
                .map(|(binding, buffer)| wgpu::BindGroupEntry {
                    binding,
                    resource: wgpu::BindingResource::Buffer(buffer),
                })
                .collect();
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(dispatch.shader.name),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            });
            Ok((pipeline, group))
        };
        let dispatches = recording.dispatches().zip(offsets).map(bind).collect::<Result<_>>()?;
        Ok(Bound { dispatches, _params: params })
    }

    pub(super) fn replay(&self, programs: &mut dyn Iterator<Item = &Program>) -> Result<()> {
        let mut submission = Submission::default();
        for program in programs {
            let bound = program.compiled::<Binding>().0.get_or_init(|| self.bind(&program.recording));
            let mut bound = bound.as_ref().map_err(Clone::clone)?.dispatches.iter();
            for command in &program.recording.commands {
                match command {
                    Command::Dispatch(dispatch) => {
                        let (pipeline, group) = bound.next().expect("every dispatch was bound");
                        let pass = submission.pass(self, pipeline);
                        pass.set_bind_group(0, group, &[]);
                        pass.dispatch_workgroups(dispatch.grid[0], dispatch.grid[1], 1);
                    }
                    Command::Copy { from, bytes, to, offset } => {
                        let size = bytes.end - bytes.start;
                        submission.encoder(self).copy_buffer_to_buffer(raw(from), bytes.start, raw(to), *offset, size);
                    }
                    Command::Clear(memory, bytes) => {
                        submission.encoder(self).clear_buffer(raw(memory), bytes.start, Some(bytes.end - bytes.start));
                    }
                    Command::Work(operations) => submission.operations += operations,
                }
                submission.commands += 1;
                if submission.commands == COMMANDS_PER_SUBMISSION
                    || submission.operations >= self.info.operations_at_once
                {
                    submission.submit(self);
                }
            }
        }
        submission.submit(self);
        Ok(())
    }
}

/// Every dispatch's `params` in one block, and where each starts.
fn packed_params(recording: &Recording) -> (Vec<u8>, Vec<u64>) {
    /// WebGPU's default `minUniformBufferOffsetAlignment`.
    const ALIGNMENT: usize = 256;
    let (mut block, mut offsets) = (Vec::new(), Vec::new());
    for dispatch in recording.dispatches() {
        offsets.push(block.len() as u64);
        block.extend(&dispatch.arguments.params);
        block.resize(block.len().next_multiple_of(ALIGNMENT), 0);
    }
    block.resize(block.len().max(ALIGNMENT), 0);
    (block, offsets)
}

/// An encoder and its open pass, each made when first needed.
#[derive(Default)]
struct Submission {
    /// With the pipeline that it has. In a browser, every call that is spared is time on the main thread.
    pass: Option<(wgpu::ComputePass<'static>, wgpu::ComputePipeline)>,
    encoder: Option<wgpu::CommandEncoder>,
    commands: usize,
    operations: u64,
}

impl Submission {
    fn encoder(&mut self, gpu: &WebGpu) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| gpu.device.create_command_encoder(&Default::default()))
    }

    fn pass(&mut self, gpu: &WebGpu, pipeline: &wgpu::ComputePipeline) -> &mut wgpu::ComputePass<'static> {
        let (open, current) = self.pass.take().unzip();
        let mut pass =
            open.unwrap_or_else(|| self.encoder(gpu).begin_compute_pass(&Default::default()).forget_lifetime());
        if current.as_ref() != Some(pipeline) {
            pass.set_pipeline(pipeline);
        }
        &mut self.pass.insert((pass, pipeline.clone())).0
    }

    fn submit(&mut self, gpu: &WebGpu) {
        let Self { pass, encoder, .. } = std::mem::take(self);
        drop(pass);
        if let Some(encoder) = encoder {
            gpu.queue.submit([encoder.finish()]);
        }
    }
}
