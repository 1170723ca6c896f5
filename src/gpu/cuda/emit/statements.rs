//! WGSL's functions and statements in C++.

use std::collections::BTreeSet;

use naga::valid::FunctionInfo;
use naga::{
    AtomicFunction, Block, Expression, Function, GatherMode, Handle, Statement, SwitchCase, SwitchValue, TypeInner,
};

use super::{Emitted, Emitter, variant_name};

/// One function, on its way to C++.
pub(super) struct Body<'a> {
    pub emitter: Emitter<'a>,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    /// Expressions held in variables. All are declared at the top, so that `continue` can be a `goto`.
    pub stored: BTreeSet<Handle<Expression>>,
    /// The loops that enclose the current statement.
    loops: Vec<usize>,
    loops_seen: usize,
}

impl<'a> Body<'a> {
    pub fn new(emitter: Emitter<'a>, function: &'a Function, info: &'a FunctionInfo) -> Self {
        Self { emitter, function, info, stored: BTreeSet::new(), loops: Vec::new(), loops_seen: 0 }
    }

    pub fn function(mut self, name: &str) -> Emitted {
        let (emitter, function) = (self.emitter, self.function);
        let result = function.result.as_ref().map_or(Ok("void".into()), |result| emitter.type_name(result.ty))?;
        let mut parameters = Vec::new();
        for (index, argument) in function.arguments.iter().enumerate() {
            parameters.push(format!("{} a{index}", emitter.type_name(argument.ty)?));
        }
        // Forced inlining comes before any simplifying, and makes large kernels ten times as slow to compile.
        let mut code = format!("inline {result} {name}({}) {{\n", parameters.join(", "));
        for (handle, local) in function.local_variables.iter() {
            let value = local.init.map_or(Ok("{}".into()), |init| self.value(init))?;
            code += &format!("{} l{} = {value};\n", emitter.type_name(local.ty)?, handle.index());
        }
        let statements = self.block(&function.body)?;
        for handle in &self.stored {
            code += &format!("{} e{};\n", self.type_name_of(*handle)?, handle.index());
        }
        Ok(code + &statements + "}\n")
    }

    fn block(&mut self, block: &Block) -> Emitted {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Emitted {
        Ok(match statement {
            Statement::Emit(range) => range.clone().map(|handle| self.emit(handle)).collect::<Emitted>()?,
            Statement::Block(block) => self.block(block)?,
            Statement::If { condition, accept, reject } => {
                let condition = self.value(*condition)?;
                format!("if ({condition}) {{\n{}}} else {{\n{}}}\n", self.block(accept)?, self.block(reject)?)
            }
            Statement::Switch { selector, cases } => self.switch(*selector, cases)?,
            Statement::Loop { body, continuing, break_if } => self.repeat(body, continuing, *break_if)?,
            Statement::Break => "break;\n".into(),
            Statement::Continue => format!("goto next{};\n", self.loops.last().expect("naga found a loop")),
            Statement::Return { value } => format!("return {};\n", self.values(*value)?),
            Statement::ControlBarrier(_) => "__syncthreads();\n".into(),
            Statement::Store { pointer, value } => match self.pointee(*pointer) {
                TypeInner::Atomic(_) => self.call("AtomicStore", [*pointer, *value])? + ";\n",
                _ => format!("{} = {};\n", self.value(*pointer)?, self.value(*value)?),
            },
            Statement::Call { function, arguments, result } => self
                .assign(*result, format!("function{}({})", function.index(), self.values(arguments.iter().copied())?)),
            Statement::Atomic { pointer, fun, value, result }
                if !matches!(fun, AtomicFunction::Exchange { compare: Some(_) }) =>
            {
                self.assign(*result, self.call(&format!("Atomic{}", variant_name(fun)), [*pointer, *value])?)
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.assign(Some(*result), self.call("WorkgroupUniformLoad", [*pointer])?)
            }
            Statement::SubgroupGather { mode: GatherMode::Shuffle(lane), argument, result } => {
                self.assign(Some(*result), self.call("SubgroupShuffle", [*argument, *lane])?)
            }
            other => return Err(format!("the statement {}", variant_name(other))),
        })
    }

    /// Evaluates an expression where WGSL does. A pointer needs no variable, since its indices have theirs.
    fn emit(&mut self, handle: Handle<Expression>) -> Emitted {
        if self.type_of(handle).pointer_space().is_some() {
            return Ok(String::new());
        }
        Ok(self.assign(Some(handle), self.evaluate(handle)?))
    }

    fn assign(&mut self, result: Option<Handle<Expression>>, value: String) -> String {
        let Some(result) = result else { return value + ";\n" };
        self.stored.insert(result);
        format!("e{} = {value};\n", result.index())
    }

    fn repeat(&mut self, body: &Block, continuing: &Block, break_if: Option<Handle<Expression>>) -> Emitted {
        let label = self.loops_seen;
        self.loops_seen += 1;
        self.loops.push(label);
        let body = self.block(body)?;
        self.loops.pop();
        let continuing = self.block(continuing)?;
        let done = break_if.map_or(Ok("false".into()), |condition| self.value(condition))?;
        Ok(format!("for (;;) {{\n{body}next{label}:\n{continuing}if ({done}) break;\n}}\n"))
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &[SwitchCase]) -> Emitted {
        let mut code = format!("switch ({}) {{\n", self.value(selector)?);
        for case in cases {
            code += &match case.value {
                SwitchValue::I32(value) => format!("case {value}:\n"),
                SwitchValue::U32(value) => format!("case {value}u:\n"),
                SwitchValue::Default => "default:\n".into(),
            };
            code += &self.block(&case.body)?;
            if !case.fall_through {
                code += "break;\n";
            }
        }
        Ok(code + "}\n")
    }
}
