//! Translates a WGSL kernel into CUDA C++.
//!
//! `prelude.cuh` gives C++ WGSL's types and built-in functions, so most of the translation is spelling. The module
//! becomes one struct, whose fields are the bindings and private variables and whose methods are the functions.

mod expressions;
mod statements;
mod types;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ArraySize, Binding, BuiltIn, GlobalVariable, Handle, Module, StorageAccess, TypeInner};

use crate::{Error, Result};
use statements::Body;

const PRELUDE: &str = include_str!("prelude.cuh");

pub(super) struct Translation {
    pub source: String,
    /// The binding behind each of the kernel's parameters.
    pub slots: Vec<u32>,
}

/// Some C++, or the name of a construct that has no translation.
type Emitted<T = String> = Result<T, String>;

pub(super) fn translate(name: &str, wgsl: &str, overrides: &[(&str, f64)]) -> Result<Translation> {
    let invalid = |cause: String| Error::device(format!("the kernel {name} is invalid: {cause}"));
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| invalid(error.emit_to_string(wgsl)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::SUBGROUP)
        .validate(&module)
        .map_err(|error| invalid(error.emit_to_string(wgsl)))?;
    let constants = overrides.iter().map(|(name, value)| (name.to_string(), *value)).collect();
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &constants)
        .map_err(|error| invalid(error.to_string()))?;
    Emitter { module: &module, info: &info }.kernel(name).map_err(|construct| {
        Error::device(format!("the kernel {name} uses {construct}, which has no translation to CUDA"))
    })
}

#[derive(Clone, Copy)]
struct Emitter<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
}

/// The pieces of C++ that the global variables need.
#[derive(Default)]
struct Globals {
    shared: String,
    zeroing: String,
    fields: String,
    parameters: Vec<String>,
    initialisers: Vec<String>,
    slots: Vec<u32>,
}

impl Emitter<'_> {
    fn kernel(self, name: &str) -> Emitted<Translation> {
        let entry = &self.module.entry_points[0];
        let size = entry.workgroup_size[0];
        let Globals { shared, mut zeroing, fields, parameters, initialisers, slots } = self.globals()?;
        if !zeroing.is_empty() {
            zeroing += "__syncthreads();\n";
        }
        let mut methods = String::new();
        for (handle, function) in self.module.functions.iter() {
            methods +=
                &Body::new(self, function, &self.info[handle]).function(&format!("function{}", handle.index()))?;
        }
        methods += &Body::new(self, &entry.function, self.info.get_entry_point(0)).function("run")?;
        let arguments = entry.function.arguments.iter().map(|argument| self.built_in(&argument.binding, argument.ty));
        let arguments = arguments.collect::<Emitted<Vec<_>>>()?.join(", ");

        let main = format!(
            "const vec<u32, 3> groups{{gridDim.x, gridDim.y, 1}}, group{{blockIdx.x, blockIdx.y, 0}};
             {zeroing}Kernel{{{}}}.run({arguments});",
            initialisers.join(", ")
        );
        let source = format!(
            "#define WORKGROUP_SIZE {size}u\n{PRELUDE}\n{structs}{shared}struct Kernel {{\n{fields}{methods}}};
             extern \"C\" __global__ void __launch_bounds__({size}) {name}({parameters}) {{\n{main}\n}}\n",
            structs = self.structs()?,
            parameters = parameters.join(", "),
        );
        Ok(Translation { source, slots })
    }

    fn globals(self) -> Emitted<Globals> {
        let mut globals = Globals::default();
        for (handle, global) in self.module.global_variables.iter() {
            let (name, ty) = (format!("g{}", handle.index()), self.type_name(global.ty)?);
            match (global.space, &global.binding) {
                (AddressSpace::WorkGroup, _) => {
                    globals.shared += &format!("__shared__ {ty} {name};\n");
                    globals.zeroing += &format!("wgsl::zero_shared({name});\n");
                }
                (AddressSpace::Private, _) => {
                    globals.fields += &format!("{ty} {name};\n");
                    globals.initialisers.push(global.init.map_or(Ok("{}".into()), |init| self.constant(init))?);
                }
                (AddressSpace::Uniform, Some(binding)) if global.name.as_deref() == Some("params") => {
                    // Passed by value, it lives in the constant bank, as a uniform does on other engines.
                    globals.fields += &format!("const {ty}* {name};\n");
                    globals.parameters.push(format!("const __grid_constant__ {ty} {name}"));
                    globals.initialisers.push(format!("&{name}"));
                    globals.slots.push(binding.binding);
                }
                (space, Some(binding)) => {
                    // Without `__restrict__`, loads from a written buffer stay on their side of a barrier.
                    let written = space.access().contains(StorageAccess::STORE);
                    let pointer = if written { format!("{ty}*") } else { format!("const {ty}* __restrict__") };
                    globals.fields += &format!("{pointer} {name};\n");
                    globals.parameters.push(format!("{pointer} {name}"));
                    globals.initialisers.push(name);
                    globals.slots.push(binding.binding);
                }
                (space, None) => return Err(format!("the address space {space:?}")),
            }
        }
        Ok(globals)
    }

    /// A global variable as an lvalue. A runtime-sized array is the pointer to its items.
    fn global(self, handle: Handle<GlobalVariable>) -> String {
        let global = &self.module.global_variables[handle];
        let is_items = matches!(self.module.types[global.ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. });
        let index = handle.index();
        if global.binding.is_some() && !is_items { format!("(*g{index})") } else { format!("g{index}") }
    }

    fn built_in(self, binding: &Option<Binding>, ty: Handle<naga::Type>) -> Emitted {
        let Some(Binding::BuiltIn(built_in)) = binding else {
            let TypeInner::Struct { members, .. } = &self.module.types[ty].inner else {
                return Err(format!("the input {binding:?}"));
            };
            let members = members.iter().map(|member| self.built_in(&member.binding, member.ty));
            return Ok(format!("{{{}}}", members.collect::<Emitted<Vec<_>>>()?.join(", ")));
        };
        Ok(match built_in {
            BuiltIn::GlobalInvocationId => "{group[0] * WORKGROUP_SIZE + threadIdx.x, group[1], group[2]}",
            BuiltIn::LocalInvocationId => "{threadIdx.x, 0, 0}",
            BuiltIn::LocalInvocationIndex => "threadIdx.x",
            BuiltIn::WorkGroupId => "group",
            BuiltIn::NumWorkGroups => "groups",
            BuiltIn::SubgroupSize => "32",
            BuiltIn::SubgroupInvocationId => "threadIdx.x % 32",
            BuiltIn::SubgroupId => "threadIdx.x / 32",
            BuiltIn::NumSubgroups => "WORKGROUP_SIZE / 32",
            other => return Err(format!("the built-in value {other:?}")),
        }
        .into())
    }
}

/// The name of an enum's variant, without its fields.
fn variant_name(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(|letter| letter.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_construct_without_a_translation_is_named() {
        let wgsl = "@group(0) @binding(0) var<storage, read_write> a: array<u32>;
                    @compute @workgroup_size(32) fn main() { a[0] = arrayLength(&a); }";
        let message = super::translate("lengths", wgsl, &[]).err().unwrap().to_string();
        assert!(message.contains("lengths") && message.contains("ArrayLength"), "{message}");
    }
}
