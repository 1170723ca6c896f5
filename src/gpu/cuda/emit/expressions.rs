//! WGSL's expressions in C++. Operators and built-ins are calls into the prelude, under naga's names for them.

use naga::proc::TypeResolution;
use naga::{Expression, Handle, Literal, MathFunction, TypeInner};

use super::statements::Body;
use super::types::scalar_name;
use super::{Emitted, Emitter, PRELUDE, variant_name};

impl Emitter<'_> {
    pub(super) fn constant(self, handle: Handle<Expression>) -> Emitted {
        self.constructor(&self.module.global_expressions[handle], &|part| self.constant(part))
    }

    /// The expressions that can occur both in and outside a function.
    fn constructor(self, expression: &Expression, part: &dyn Fn(Handle<Expression>) -> Emitted) -> Emitted {
        Ok(match expression {
            Expression::Literal(Literal::F32(value)) => format!("({value:?}f)"),
            Expression::Literal(Literal::U32(value)) => format!("{value}u"),
            Expression::Literal(Literal::I32(value)) => format!("i32({value}ll)"),
            Expression::Literal(Literal::Bool(value)) => value.to_string(),
            Expression::Constant(constant) => self.constant(self.module.constants[*constant].init)?,
            Expression::ZeroValue(ty) => format!("{}{{}}", self.type_name(*ty)?),
            Expression::Splat { size, value } => format!("wgsl::Splat<{}>({})", *size as u8, part(*value)?),
            Expression::Compose { ty, components } => {
                let parts = components.iter().map(|component| part(*component)).collect::<Emitted<Vec<_>>>()?;
                let (name, parts) = (self.type_name(*ty)?, parts.join(", "));
                match self.module.types[*ty].inner {
                    TypeInner::Struct { .. } => format!("{name}{{{parts}}}"),
                    _ => format!("{name}::of({parts})"),
                }
            }
            other => return Err(format!("the expression {}", variant_name(other))),
        })
    }
}

impl Body<'_> {
    pub(super) fn type_of(&self, handle: Handle<Expression>) -> &TypeInner {
        self.info[handle].ty.inner_with(&self.emitter.module.types)
    }

    pub(super) fn type_name_of(&self, handle: Handle<Expression>) -> Emitted {
        match &self.info[handle].ty {
            TypeResolution::Handle(ty) => self.emitter.type_name(*ty),
            TypeResolution::Value(inner) => self.emitter.anonymous_type_name(inner),
        }
    }

    /// The variable that holds an expression's value, or the expression itself. A pointer is spelt as an lvalue.
    pub(super) fn value(&self, handle: Handle<Expression>) -> Emitted {
        if self.stored.contains(&handle) { Ok(format!("e{}", handle.index())) } else { self.evaluate(handle) }
    }

    pub(super) fn values(&self, handles: impl IntoIterator<Item = Handle<Expression>>) -> Emitted {
        Ok(handles.into_iter().map(|handle| self.value(handle)).collect::<Emitted<Vec<_>>>()?.join(", "))
    }

    pub(super) fn call(&self, name: &str, arguments: impl IntoIterator<Item = Handle<Expression>>) -> Emitted {
        Ok(format!("wgsl::{name}({})", self.values(arguments)?))
    }

    pub(super) fn evaluate(&self, handle: Handle<Expression>) -> Emitted {
        Ok(match self.function.expressions[handle] {
            Expression::FunctionArgument(index) => format!("a{index}"),
            Expression::LocalVariable(local) => format!("l{}", local.index()),
            Expression::GlobalVariable(global) => self.emitter.global(global),
            Expression::Load { pointer } => match self.pointee(pointer) {
                TypeInner::Atomic(_) => self.call("AtomicLoad", [pointer])?,
                _ => self.value(pointer)?,
            },
            Expression::Access { base, index } => format!("{}[{}]", self.value(base)?, self.value(index)?),
            Expression::AccessIndex { base, index } => match self.pointee(base) {
                TypeInner::Struct { .. } => format!("{}.m{index}", self.value(base)?),
                _ => format!("{}[{index}]", self.value(base)?),
            },
            Expression::Swizzle { size, vector, pattern } => {
                let picks: Vec<_> = pattern[..size as usize].iter().map(|pick| (*pick as u8).to_string()).collect();
                self.call(&format!("Swizzle<{}>", picks.join(", ")), [vector])?
            }
            Expression::Unary { op, expr } => self.call(&variant_name(&op), [expr])?,
            Expression::Binary { op, left, right } => self.call(&variant_name(&op), [left, right])?,
            Expression::Relational { fun, argument } => self.call(&variant_name(&fun), [argument])?,
            Expression::Select { condition, accept, reject } => self.call("Select", [reject, accept, condition])?,
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                self.call(&math_name(fun)?, [Some(arg), arg1, arg2, arg3].into_iter().flatten())?
            }
            Expression::As { expr, target } => self.call(&format!("Convert<{}>", scalar_name(target)?), [expr])?,
            Expression::Bitcast { expr, .. } => {
                self.call(&format!("Bitcast<{}>", self.type_name_of(handle)?), [expr])?
            }
            ref other => self.emitter.constructor(other, &|part| self.value(part))?,
        })
    }

    /// The type behind a pointer, or the value's own type.
    pub(super) fn pointee(&self, handle: Handle<Expression>) -> &TypeInner {
        match self.type_of(handle) {
            TypeInner::Pointer { base, .. } => &self.emitter.module.types[*base].inner,
            other => other,
        }
    }
}

fn math_name(function: MathFunction) -> Emitted {
    let name = variant_name(&function);
    if PRELUDE.contains(&format!(" {name}(")) || PRELUDE.contains(&format!("({name},")) {
        Ok(name)
    } else {
        Err(format!("the function {name}"))
    }
}
