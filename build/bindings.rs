//! The Rust struct through which a kernel is dispatched.
//!
//! It has a field for each buffer, for each `override`, and for each member of the uniform named `params`.

use naga::{AddressSpace, Expression, Literal, Module, TypeInner};

use crate::link::Shader;
use crate::types::Types;

pub fn of(shader: &Shader, types: &mut Types) -> Result<String, String> {
    if shader.is_kernel() { kernel(shader, types) } else { drawing(shader, types) }
}

fn kernel(shader: &Shader, types: &mut Types) -> Result<String, String> {
    let module = &shader.module;
    let [mut fields, mut buffers, mut params, mut values] = [const { String::new() }; 4];
    let (mut buffer_slots, mut params_slot, mut params_size) = (Vec::new(), None, 0);
    for (_, global) in module.global_variables.iter() {
        let (Some(name), Some(binding)) = (&global.name, &global.binding) else { continue };
        let slot = binding.binding;
        match &module.types[global.ty].inner {
            TypeInner::Struct { members, span } if name == "params" => {
                (params_slot, params_size) = (Some(slot), *span);
                for member in members {
                    let field = member.name.as_deref().expect("WGSL members are named");
                    fields += &format!("pub {field}: {},", types.name(module, member.ty)?);
                    params += &format!("crate::gpu::put(params, {}, self.{field});", member.offset);
                }
            }
            _ => {
                fields += &format!("pub {name}: &'a crate::gpu::Buffer<{}>,", types.item(module, global.ty)?);
                buffers += &format!("self.{name}.memory(),");
                buffer_slots.push(slot);
            }
        }
    }
    for (_, constant) in module.overrides.iter() {
        let name = constant.name.as_deref().expect("WGSL overrides are named");
        let field = name.to_lowercase();
        fields += &format!("pub {field}: {},", types.name(module, constant.ty)?);
        values += &format!("self.{field}.into(),");
    }

    let [workgroup_size @ (32 | 64 | 128 | 256), 1, 1] = module.entry_points[0].workgroup_size else {
        return Err("the workgroup size must be 32, 64, 128 or 256".into());
    };
    let (name, label, constants) = (shader.type_name(), shader.path.join("_"), constants(module));
    let Shader { wgsl, needs_subgroups, .. } = shader;
    let overrides: Vec<_> = module.overrides.iter().filter_map(|(_, constant)| constant.name.as_ref()).collect();
    Ok(format!(
        "#[derive(Clone, Copy)] pub struct {name}<'a> {{ {fields} }}
         impl {name}<'_> {{ {constants} }}
         impl crate::gpu::Kernel for {name}<'_> {{
             const SHADER: &'static crate::gpu::Shader = &crate::gpu::Shader {{
                 name: {label:?}, workgroup_size: {workgroup_size}, overrides: &{overrides:?},
                 buffer_slots: &{buffer_slots:?}, params_slot: {params_slot:?},
                 wgsl: {wgsl:?}, needs_subgroups: {needs_subgroups},
             }};
             fn record(&self, recording: &mut crate::gpu::Recording, extent: crate::gpu::Extent) {{
                 let params = &mut [0; {params_size}];
                 {params}
                 recording.push(Self::SHADER, &[{buffers}], params, &[{values}], extent);
             }}
         }}\n"
    ))
}

/// A vertex and fragment shader has a field for each resource of group 1. Group 0 is the renderer's.
fn drawing(shader: &Shader, types: &mut Types) -> Result<String, String> {
    let module = &shader.module;
    let (mut fields, mut resources) = (String::new(), String::new());
    for (_, global) in module.global_variables.iter() {
        let (Some(name), Some(binding)) = (&global.name, &global.binding) else { continue };
        let mut buffer = || types.item(module, global.ty).map(|item| format!("crate::gpu::Buffer<{item}>"));
        let (kind, ty, access) = match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Uniform, _) => ("Uniform", buffer()?, ".webgpu()"),
            (AddressSpace::Storage { .. }, _) => ("Storage", buffer()?, ".webgpu()"),
            (_, TypeInner::Sampler { .. }) => ("Sampler", "wgpu::Sampler".into(), ""),
            _ => ("Texture", "wgpu::TextureView".into(), ""),
        };
        if binding.group == 1 {
            fields += &format!("pub {name}: &'a {ty},");
            resources +=
                &format!("({}, crate::render::Resource::{kind}(self.{name}{access}.clone())),", binding.binding);
        }
    }
    let source = (!shader.needs_subgroups).then_some(&shader.wgsl).ok_or("only kernels may use subgroups")?;
    let (name, label, constants) = (shader.type_name(), shader.path.join("_"), constants(module));
    Ok(format!(
        "#[derive(Clone, Copy)] pub struct {name}<'a> {{ {fields} }}
         impl {name}<'_> {{ {constants} }}
         impl crate::render::Drawing for {name}<'_> {{
             const NAME: &'static str = {label:?};
             const SOURCE: &'static str = {source:?};
             fn resources(&self) -> Vec<(u32, crate::render::Resource)> {{ vec![{resources}] }}
         }}\n"
    ))
}

/// The kernel's `u32` and `f32` constants, so that the host never repeats a tile size.
fn constants(module: &Module) -> String {
    let declare = |constant: &naga::Constant| {
        let name = constant.name.as_ref()?;
        match module.global_expressions[constant.init] {
            Expression::Literal(Literal::U32(value)) => Some(format!("pub const {name}: u32 = {value};")),
            Expression::Literal(Literal::F32(value)) => Some(format!("pub const {name}: f32 = {value:?};")),
            _ => None,
        }
    };
    module.constants.iter().filter_map(|(_, constant)| declare(constant)).collect()
}
