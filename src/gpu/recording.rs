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
    pub overrides: &'static [&'static str],
    pub portable: Option<&'static str>,
    pub with_subgroups: Option<&'static str>,
}

impl Shader {
    pub(super) fn source(&self, subgroups: bool) -> Result<&'static str> {
        let source = self.with_subgroups.filter(|_| subgroups).or(self.portable);
        source.ok_or_else(|| Error::device(format!("the kernel {} needs subgroups", self.name)))
    }
}

/// A kernel with its arguments. The build generates one for each WGSL file, in [`crate::shaders`].
pub(crate) trait Kernel {
    const SHADER: &'static Shader;
    fn bind(&self, arguments: &mut Arguments);
}

/// What is bound for one dispatch.
#[derive(Default)]
pub(crate) struct Arguments {
    pub(super) buffers: Vec<(u32, Rc<Memory>)>,
    pub(super) params_slot: Option<u32>,
    pub(super) params: Vec<u8>,
    /// In the order of [`Shader::overrides`].
    pub(super) overrides: Vec<f64>,
    /// WGSL statements that take the place of the kernel's `splice();`.
    pub(super) splice: String,
}

impl Arguments {
    pub fn buffer<T>(&mut self, slot: u32, buffer: &Buffer<T>) {
        self.buffers.push((slot, buffer.memory().clone()));
    }

    pub fn params(&mut self, slot: u32, bytes: usize) {
        self.params_slot = Some(slot);
        self.params = vec![0; bytes];
    }

    pub fn param<T: Pod>(&mut self, offset: usize, value: T) {
        self.params[offset..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    }

    pub fn specialise(&mut self, value: f64) {
        self.overrides.push(value);
    }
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
        self.dispatch_workgroups(kernel, threads.div_ceil(K::SHADER.workgroup_size));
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
        if workgroups > 0 {
            let row = THREADS_PER_ROW / K::SHADER.workgroup_size;
            self.push(kernel, [workgroups.min(row), workgroups.div_ceil(row)]);
        }
    }

    /// Copies `items` of one buffer into another, from its item `first` on.
    pub fn copy<T>(&mut self, from: &Buffer<T>, items: Range<usize>, to: &Buffer<T>, first: usize) {
        if !items.is_empty() {
            let offset = to.bytes_of(first..first + items.len()).start;
            let bytes = from.bytes_of(items);
            self.commands.push(Command::Copy { from: from.memory().clone(), bytes, to: to.memory().clone(), offset });
        }
    }

    /// Zeroes a buffer.
    pub fn clear<T>(&mut self, buffer: &Buffer<T>) {
        if buffer.len() > 0 {
            self.commands.push(Command::Clear(buffer.memory().clone(), buffer.bytes_of(0..buffer.len())));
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

    fn push<K: Kernel>(&mut self, kernel: K, grid: [u32; 2]) {
        let mut arguments = Arguments::default();
        kernel.bind(&mut arguments);
        self.commands.push(Command::Dispatch(Dispatch { shader: K::SHADER, arguments, grid }));
    }
}
