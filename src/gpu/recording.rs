//! A list of GPU commands that names no engine.

use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;

use super::Buffer;
use super::buffer::Memory;
use crate::{Error, Result};

/// Long dispatches fold into rows of this many threads, to stay under WebGPU's 65,535 workgroups a dimension.
const THREADS_PER_ROW: u32 = crate::shaders::particles::Drift::THREADS_PER_ROW;

/// A kernel's linked WGSL.
pub(crate) struct Shader {
    pub name: &'static str,
    pub workgroup_size: u32,
    pub buffer_slots: &'static [u8],
    pub params_slot: Option<u8>,
    pub overrides: &'static [&'static str],
    pub wgsl: &'static str,
    pub needs_subgroups: bool,
}

impl Shader {
    pub(super) fn source(&self, subgroups: bool) -> Result<&'static str> {
        let source = (subgroups || !self.needs_subgroups).then_some(self.wgsl);
        source.ok_or_else(|| Error::device(format!("the kernel {} needs subgroups", self.name)))
    }
}

/// A kernel with its arguments. The build generates one for each WGSL file, in [`crate::shaders`].
pub(crate) trait Kernel {
    const SHADER: &'static Shader;
    /// Passes its arguments to [`Recording::push`].
    fn record(&self, recording: &mut Recording, extent: Extent);
}

/// How much of a kernel to run.
#[derive(Clone, Copy)]
pub(crate) enum Extent {
    Threads(u32),
    Workgroups(u32),
}

/// Writes one member of a kernel's `params`.
#[inline(always)]
pub(crate) fn put<T: Pod>(params: &mut [u8], offset: usize, value: T) {
    let bytes = bytemuck::bytes_of(&value);
    params[offset..offset + bytes.len()].copy_from_slice(bytes);
}

/// What is bound for one dispatch.
#[derive(Default)]
pub(super) struct Arguments {
    pub(super) buffers: Vec<(u32, Rc<Memory>)>,
    pub(super) params_slot: Option<u32>,
    pub(super) params: Vec<u8>,
    /// In the order of [`Shader::overrides`].
    pub(super) overrides: Vec<f64>,
    /// WGSL statements that take the place of the kernel's `splice();`.
    pub(super) splice: String,
}

pub(super) struct Dispatch {
    pub shader: &'static Shader,
    pub arguments: Arguments,
    /// Workgroups a row, and rows.
    pub grid: [u32; 2],
}

/// Dispatches with equal keys share a compiled kernel.
pub(super) type KernelKey = (&'static str, Vec<u64>, String);

impl Dispatch {
    pub fn key(&self) -> KernelKey {
        (
            self.shader.name,
            self.arguments.overrides.iter().map(|value| value.to_bits()).collect(),
            self.arguments.splice.clone(),
        )
    }

    /// The WGSL behind a key.
    pub fn source(shader: &Shader, (.., splice): &KernelKey, subgroups: bool) -> Result<String> {
        Ok(shader.source(subgroups)?.replace("splice();", splice))
    }

    pub fn overrides(&self) -> Vec<(&'static str, f64)> {
        self.shader.overrides.iter().copied().zip(self.arguments.overrides.iter().copied()).collect()
    }
}

pub(super) enum Command {
    Dispatch(Dispatch),
    Copy {
        from: Rc<Memory>,
        bytes: Range<u64>,
        to: Rc<Memory>,
        offset: u64,
    },
    Clear(Rc<Memory>, Range<u64>),
    /// Roughly how many operations the commands before it take.
    Work(u64),
}

/// Commands in order. Each sees all that those before it wrote.
#[derive(Default)]
pub(crate) struct Recording {
    pub(super) commands: Vec<Command>,
}

impl Recording {
    /// Runs at least `threads` threads, so the kernel must compare `thread_index` with its count.
    pub fn dispatch<K: Kernel>(&mut self, kernel: K, threads: u32) {
        kernel.record(self, Extent::Threads(threads));
    }

    /// As [`Self::dispatch`], with checked WGSL `statements` in place of the kernel's call `splice();`.
    pub fn dispatch_spliced<K: Kernel>(&mut self, kernel: K, threads: u32, statements: &str) {
        let before = self.commands.len();
        self.dispatch(kernel, threads);
        if let Some(Command::Dispatch(dispatch)) = self.commands.get_mut(before) {
            dispatch.arguments.splice = statements.into();
        }
    }

    /// Runs exactly `workgroups` workgroups if they fit in one row of threads, and otherwise whole rows.
    pub fn dispatch_workgroups<K: Kernel>(&mut self, kernel: K, workgroups: u32) {
        kernel.record(self, Extent::Workgroups(workgroups));
    }

    /// For generated code. The arguments are in the order of the shader's lists.
    pub fn push(
        &mut self,
        shader: &'static Shader,
        buffers: &[&Rc<Memory>],
        params: &[u8],
        overrides: &[f64],
        extent: Extent,
    ) {
        let workgroups = match extent {
            Extent::Threads(threads) => threads.div_ceil(shader.workgroup_size),
            Extent::Workgroups(workgroups) => workgroups,
        };
        if workgroups > 0 {
            let arguments = Arguments {
                buffers: shader
                    .buffer_slots
                    .iter()
                    .zip(buffers)
                    .map(|(&slot, &it)| (slot.into(), it.clone()))
                    .collect(),
                params_slot: shader.params_slot.map(u32::from),
                params: params.into(),
                overrides: overrides.into(),
                splice: String::new(),
            };
            let row = THREADS_PER_ROW / shader.workgroup_size;
            let grid = [workgroups.min(row), workgroups.div_ceil(row)];
            self.commands.push(Command::Dispatch(Dispatch { shader, arguments, grid }));
        }
    }

    /// Copies `items` of one buffer into another, from its item `first` on.
    pub fn copy<T>(&mut self, from: &Buffer<T>, items: Range<usize>, to: &Buffer<T>, first: usize) {
        self.copy_memory(from.memory(), items, to.memory(), first, size_of::<T>());
    }

    pub(super) fn copy_memory(
        &mut self,
        from: &Rc<Memory>,
        items: Range<usize>,
        to: &Rc<Memory>,
        first: usize,
        item_size: usize,
    ) {
        if !items.is_empty() {
            let offset = to.bytes_of(first..first + items.len(), item_size).start;
            let bytes = from.bytes_of(items, item_size);
            self.commands.push(Command::Copy { from: from.clone(), bytes, to: to.clone(), offset });
        }
    }

    /// Zeroes a buffer.
    pub fn clear<T>(&mut self, buffer: &Buffer<T>) {
        self.clear_memory(buffer.memory());
    }

    fn clear_memory(&mut self, memory: &Rc<Memory>) {
        if !memory.all().is_empty() {
            self.commands.push(Command::Clear(memory.clone(), memory.all()));
        }
    }

    /// Declares the cost of heavy work just recorded, so that submissions are cut well short of the system's watchdog.
    pub fn account(&mut self, operations: u64) {
        self.commands.push(Command::Work(operations));
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    pub(super) fn dispatches(&self) -> impl Iterator<Item = &Dispatch> {
        self.commands.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(dispatch),
            _ => None,
        })
    }
}
