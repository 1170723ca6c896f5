//! WGSL's types in C++, with the same memory layout.

use naga::{ArraySize, Handle, Scalar, Type, TypeInner};

use super::{Emitted, Emitter, variant_name};

impl Emitter<'_> {
    pub(super) fn structs(self) -> Emitted {
        let mut layouts = naga::proc::Layouter::default();
        layouts.update(self.module.to_ctx()).map_err(|error| error.to_string())?;
        let mut code = String::new();
        for (handle, ty) in self.module.types.iter() {
            let TypeInner::Struct { members, span } = &ty.inner else { continue };
            let name = self.type_name(handle)?;
            code += &format!("struct {name} {{\n");
            let mut end = 0;
            for (index, member) in members.iter().enumerate() {
                let layout = layouts[member.ty];
                let is_unsized =
                    matches!(self.module.types[member.ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. });
                if is_unsized || member.offset != layout.alignment.round_up(end) {
                    return Err("a struct with @align, @size or a runtime-sized array".into());
                }
                end = member.offset + layout.size;
                code += &format!("alignas({}) {} m{index};\n", layout.alignment, self.type_name(member.ty)?);
            }
            code += "};\n";
            // The host never sees a bool, so only structs without one must match in size.
            if !self.holds_bool(handle) {
                code += &format!("static_assert(sizeof({name}) == {span});\n");
            }
        }
        Ok(code)
    }

    /// For a runtime-sized array, the type of its items.
    pub(super) fn type_name(self, ty: Handle<Type>) -> Emitted {
        match &self.module.types[ty].inner {
            TypeInner::Struct { .. } => Ok(format!("S{}", ty.index())),
            inner => self.anonymous_type_name(inner),
        }
    }

    pub(super) fn anonymous_type_name(self, inner: &TypeInner) -> Emitted {
        Ok(match *inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => scalar_name(scalar)?.into(),
            TypeInner::Vector { size, scalar } => format!("vec<{}, {}>", scalar_name(scalar)?, size as u8),
            TypeInner::Matrix { columns, rows, .. } => format!("mat<{}, {}>", columns as u8, rows as u8),
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                format!("array<{}, {count}>", self.type_name(base)?)
            }
            TypeInner::Array { base, size: ArraySize::Dynamic, .. } => format!("item<{}>", self.type_name(base)?),
            TypeInner::Pointer { base, .. } => format!("{}&", self.type_name(base)?),
            ref other => return Err(format!("the type {}", variant_name(other))),
        })
    }

    fn holds_bool(self, ty: Handle<Type>) -> bool {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => members.iter().any(|member| self.holds_bool(member.ty)),
            TypeInner::Array { base, .. } => self.holds_bool(*base),
            other => other.scalar() == Some(Scalar::BOOL),
        }
    }
}

pub(super) fn scalar_name(scalar: Scalar) -> Emitted<&'static str> {
    match scalar {
        Scalar::F32 => Ok("f32"),
        Scalar::U32 => Ok("u32"),
        Scalar::I32 => Ok("i32"),
        Scalar::BOOL => Ok("bool"),
        other => Err(format!("the scalar {other:?}")),
    }
}
