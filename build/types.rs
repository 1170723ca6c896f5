//! The Rust spelling of WGSL types, with WGSL's memory layout.

use std::collections::BTreeMap;

use naga::{ArraySize, Handle, Module, Scalar, StructMember, Type, TypeInner, VectorSize};

/// The structs met so far. They share one namespace, so a struct that two kernels import is one Rust type.
#[derive(Default)]
pub struct Types(BTreeMap<String, String>);

impl Types {
    pub fn definitions(self) -> String {
        self.0.into_values().collect()
    }

    /// The type of one item of a buffer.
    pub fn item(&mut self, module: &Module, ty: Handle<Type>) -> Result<String, String> {
        match module.types[ty].inner {
            TypeInner::Array { base, stride, .. } if stride == size_of(module, base) => self.name(module, base),
            _ => self.name(module, ty),
        }
    }

    pub fn name(&mut self, module: &Module, ty: Handle<Type>) -> Result<String, String> {
        Ok(match &module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => scalar_names(*scalar)?.0.into(),
            TypeInner::Vector { size, scalar } => format!("glam::{}Vec{}", scalar_names(*scalar)?.1, *size as u8),
            TypeInner::Matrix { columns: VectorSize::Quad, rows: VectorSize::Quad, .. } => "glam::Mat4".into(),
            TypeInner::Matrix { columns: VectorSize::Tri, rows: VectorSize::Tri, .. } => "glam::Mat3A".into(),
            TypeInner::Array { base, size: ArraySize::Constant(count), stride }
                if *stride == size_of(module, *base) =>
            {
                format!("[{}; {count}]", self.name(module, *base)?)
            }
            TypeInner::Struct { members, span } => {
                let name = module.types[ty].name.as_deref().expect("WGSL structs are named");
                self.define(module, name, members, *span)?;
                format!("crate::shaders::{name}")
            }
            other => return Err(format!("no Rust type has the layout of {other:?}")),
        })
    }

    fn define(&mut self, module: &Module, name: &str, members: &[StructMember], span: u32) -> Result<(), String> {
        let mut fields = String::new();
        let next_offsets = members.iter().skip(1).map(|member| member.offset).chain([span]);
        for (member, next_offset) in members.iter().zip(next_offsets) {
            let field = member.name.as_deref().expect("WGSL members are named");
            fields += &format!("pub {field}: {},", self.name(module, member.ty)?);
            let gap = next_offset - member.offset - size_of(module, member.ty);
            if gap > 0 {
                fields += &format!("pub after_{field}: [u32; {}],", gap / 4);
            }
        }
        let definition = format!(
            "#[repr(C)] #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
             pub struct {name} {{ {fields} }}
             impl Default for {name} {{ fn default() -> Self {{ bytemuck::Zeroable::zeroed() }} }}\n"
        );
        match self.0.insert(name.into(), definition.clone()) {
            Some(other) if other != definition => Err(format!("another shader has a different struct named {name}")),
            _ => Ok(()),
        }
    }
}

fn size_of(module: &Module, ty: Handle<Type>) -> u32 {
    module.types[ty].inner.size(module.to_ctx())
}

/// The Rust scalar, and the prefix of glam's vectors of it.
fn scalar_names(scalar: Scalar) -> Result<(&'static str, &'static str), String> {
    match scalar {
        Scalar::F32 => Ok(("f32", "")),
        Scalar::U32 => Ok(("u32", "U")),
        Scalar::I32 => Ok(("i32", "I")),
        Scalar::BOOL => Ok(("bool", "B")),
        other => Err(format!("{other:?} is not portable")),
    }
}
