//! A user's WGSL expression in `position`, `velocity` and `time`.
//!
//! It is parsed and checked here, so that a mistake reads the same on every engine, and written out again term by
//! term, so that nothing but an expression can reach a kernel.

mod parse;
mod value;

use glam::DVec3;

use crate::formats::json::{self, FromJson, Node};
use value::Value;

/// A checked expression that gives a `vec3f`.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    /// Each uses only those before it, and the last is the result.
    terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
struct Term {
    operation: Operation,
    operands: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
enum Operation {
    Number(f64),
    /// One of [`VARIABLES`].
    Variable(usize),
    /// An operator or a function.
    Apply(String),
    Swizzle(Vec<usize>),
}

const VARIABLES: [&str; 3] = ["position", "velocity", "time"];

impl FromJson for Expression {
    fn read(node: &Node) -> json::Result<Self> {
        Self::try_from(String::read(node)?).map_err(|cause| node.fault(cause))
    }
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse::terms(&text).map(|terms| Self { terms }).map_err(|(offset, cause)| {
            let column = text[..offset].chars().count();
            let before: String = text.chars().take(column).skip(column.saturating_sub(40)).collect();
            format!("{cause}, at character {} of the expression: `{before}▶{:.40}`", column + 1, &text[offset..])
        })
    }
}

impl Expression {
    /// Its value, in f64.
    pub fn evaluate(&self, position: DVec3, velocity: DVec3, time: f64) -> DVec3 {
        DVec3::from_slice(&self.values(position, velocity, time)[self.terms.len() - 1].parts)
    }

    fn values(&self, position: DVec3, velocity: DVec3, time: f64) -> Vec<Value> {
        let variables = [Value::vector(position), Value::vector(velocity), Value::scalar(time)];
        let mut values = Vec::with_capacity(self.terms.len());
        for term in &self.terms {
            values.push(term.evaluate(&variables, &values).expect("the types were checked"));
        }
        values
    }

    /// Whether it depends on `velocity`.
    pub fn uses_velocity(&self) -> bool {
        self.terms
            .iter()
            .any(|term| matches!(term.operation, Operation::Variable(index) if VARIABLES[index] == "velocity"))
    }

    pub(super) fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// WGSL statements that add each expression to `total`, or nothing if there are none.
    pub(crate) fn statements<'a>(expressions: impl Iterator<Item = &'a Self>) -> Option<String> {
        let block = |expression: &Self| {
            let terms = expression.terms.iter().zip(expression.values(DVec3::ZERO, DVec3::ZERO, 0.0)).enumerate();
            let lines: String = terms
                .map(|(index, (term, value))| format!("let term{index} = {};\n", term.wgsl(&value.type_name())))
                .collect();
            format!("{{\n{lines}total += term{};\n}}\n", expression.terms.len() - 1)
        };
        Some(expressions.map(block).collect::<String>()).filter(|code| !code.is_empty())
    }
}

impl Term {
    fn evaluate(&self, variables: &[Value; 3], earlier: &[Value]) -> Result<Value, String> {
        let operands: Vec<Value> = self.operands.iter().map(|&index| earlier[index]).collect();
        match &self.operation {
            Operation::Number(number) => Ok(Value::scalar(*number)),
            Operation::Variable(index) => Ok(variables[*index]),
            Operation::Apply(name) => value::apply(name, &operands),
            Operation::Swizzle(picks) => operands[0].swizzle(picks),
        }
    }

    /// `kind` is the type of its value.
    fn wgsl(&self, kind: &str) -> String {
        let operands: Vec<String> = self.operands.iter().map(|index| format!("term{index}")).collect();
        match (&self.operation, &operands[..]) {
            (Operation::Number(number), _) => format!("{:e}f", *number as f32),
            (Operation::Variable(index), _) => VARIABLES[*index].into(),
            (Operation::Swizzle(picks), _) => {
                format!("{}.{}", operands[0], picks.iter().map(|&pick| &"xyzw"[pick..=pick]).collect::<String>())
            }
            // These are only sure to be accurate within ±π.
            (Operation::Apply(name), [angle]) if matches!(&**name, "sin" | "cos" | "tan") => {
                format!("{name}({angle} - 6.2831853 * round({angle} / 6.2831853))")
            }
            // Some drivers overflow on the way to ±1.
            (Operation::Apply(name), [x]) if name == "tanh" => format!("tanh(clamp({x}, {kind}(-10f), {kind}(10f)))"),
            // WGSL leaves a whole power of a negative number undefined, and that of zero.
            (Operation::Apply(name), [x, y]) if name == "pow" => format!(
                "select(pow(select({x}, abs({x}), {y} == trunc({y})), {y}), {kind}(1f), {y} == {kind}(0f)) \
                 * select({kind}(1f), sign({x}), abs({y} % 2f) == {kind}(1f))"
            ),
            // naga cannot fold an empty constructor into another.
            (Operation::Apply(name), []) => format!("{name}(0f)"),
            (Operation::Apply(name), _) if name.starts_with(|first: char| first.is_ascii_alphabetic()) => {
                format!("{name}({})", operands.join(", "))
            }
            (Operation::Apply(operator), [only]) => format!("{operator}{only}"),
            (Operation::Apply(operator), _) => operands.join(&format!(" {operator} ")),
        }
    }
}
