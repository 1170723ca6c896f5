//! Capturing a recording as a CUDA graph.

use std::collections::BTreeMap;

use cudarc::driver::{CudaFunction, CudaGraph, result, sys};
use cudarc::nvrtc::Ptx;
use rayon::prelude::*;

use super::{Cuda, compiler, emit};
use crate::Result;
use crate::gpu::Recording;
use crate::gpu::recording::{Command, Dispatch};

/// An empty recording has no graph.
pub(super) struct Graph(Option<CudaGraph>);

impl Graph {
    pub fn launch(&self) -> Result<()> {
        Ok(self.0.as_ref().map_or(Ok(()), CudaGraph::launch)?)
    }
}

pub(super) struct Loaded {
    function: CudaFunction,
    /// The binding behind each of the function's parameters.
    slots: Vec<u32>,
}

impl Cuda {
    pub(super) fn capture(&self, recording: &Recording) -> Result<Graph> {
        self.load_kernels(recording)?;
        self.stream.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
        let issued = recording.commands.iter().try_for_each(|command| self.issue(command));
        let flags = sys::CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
        let graph = self.stream.end_capture(flags);
        issued?;
        Ok(Graph(graph?))
    }

    /// Compiles the kernels that are new to this device, all at once.
    fn load_kernels(&self, recording: &Recording) -> Result<()> {
        let mut kernels = self.kernels.borrow_mut();
        let missing: BTreeMap<_, _> = (recording.dispatches())
            .filter(|dispatch| !kernels.contains_key(&dispatch.key()))
            .map(|dispatch| (dispatch.key(), (dispatch.shader, dispatch.overrides())))
            .collect();
        let (context, subgroups) = (self.stream.context(), self.info.subgroups);
        let capability = context.compute_capability()?;
        let loaded = missing.into_par_iter().map(|(key, (shader, overrides))| {
            let translation = emit::translate(shader.name, &Dispatch::source(shader, &key, subgroups)?, &overrides)?;
            let binary = compiler::compile(shader.name, &translation.source, capability)?;
            let function = context.load_module(Ptx::from_binary(binary))?.load_function(shader.name)?;
            Ok((key, Loaded { function, slots: translation.slots }))
        });
        kernels.extend(loaded.collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    fn issue(&self, command: &Command) -> Result<()> {
        let stream = self.raw_stream()?;
        match command {
            Command::Dispatch(dispatch) => self.launch(dispatch)?,
            Command::Copy { from, bytes, to, offset } => {
                let (from, to) = (self.address(from) + bytes.start, self.address(to) + offset);
                // SAFETY: the recording checked both ranges, and keeps both buffers alive.
                unsafe { result::memcpy_dtod_async(to, from, (bytes.end - bytes.start) as usize, stream) }?;
            }
            Command::Clear(memory, bytes) => {
                let start = self.address(memory) + bytes.start;
                // SAFETY: as for a copy.
                unsafe { result::memset_d8_async(start, 0, (bytes.end - bytes.start) as usize, stream) }?;
            }
            // CUDA's watchdog times each kernel, not the graph.
            Command::Work(_) => {}
        }
        Ok(())
    }

    fn launch(&self, dispatch: &Dispatch) -> Result<()> {
        let kernels = self.kernels.borrow();
        let kernel = &kernels[&dispatch.key()];
        let argument = |slot: &u32| match dispatch.arguments.buffers.iter().find(|(bound, _)| bound == slot) {
            Some((_, memory)) => self.address(memory).to_ne_bytes().to_vec(),
            None => dispatch.arguments.params.clone(),
        };
        let mut arguments: Vec<_> = kernel.slots.iter().map(argument).collect();
        let [x, y] = dispatch.grid;
        let mut pointers: Vec<_> = arguments.iter_mut().map(|bytes| bytes.as_mut_ptr().cast()).collect();
        let (function, block) = (kernel.function.cu_function(), (dispatch.shader.workgroup_size, 1, 1));
        // SAFETY: the arguments are those that the translation declared, in its order, and the driver copies them.
        Ok(unsafe { result::launch_kernel(function, (x, y, 1), block, 0, self.raw_stream()?, &mut pointers) }?)
    }
}
