//! WGSL's floats, vectors and booleans in f64, with the operators and functions that a force may use.

use glam::{DVec3, DVec4};

use crate::formats::hint;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value {
    /// Zero past the width. A boolean is 0 or 1.
    pub parts: [f64; 4],
    width: usize,
    is_bool: bool,
    /// Whether WGSL would take it for an integer.
    pub is_whole: bool,
    /// Whether it depends on a variable.
    pub varies: bool,
}

impl Value {
    pub fn scalar(value: f64) -> Self {
        Self::of(1, |_| value)
    }

    pub fn vector(value: DVec3) -> Self {
        Self::of(3, |index| value[index])
    }

    pub fn varying(self) -> Self {
        Self { varies: true, ..self }
    }

    pub fn type_name(&self) -> String {
        match (self.width, self.is_bool) {
            (1, false) => "f32".into(),
            (1, true) => "bool".into(),
            (width, false) => format!("vec{width}f"),
            (width, true) => format!("vec{width}<bool>"),
        }
    }

    pub fn swizzle(self, picks: &[usize]) -> Result<Self, String> {
        if self.width == 1 || !(1..=4).contains(&picks.len()) || picks.iter().any(|pick| *pick >= self.width) {
            return Err(format!("{} has no such components", self.type_name()));
        }
        Ok(Self { is_bool: self.is_bool, ..Self::of(picks.len(), |index| self.parts[picks[index]]) })
    }

    fn of(width: usize, part: impl Fn(usize) -> f64) -> Self {
        Self { parts: std::array::from_fn(|i| if i < width { part(i) } else { 0.0 }), width, ..Self::default() }
    }

    fn truth(self) -> Self {
        Self { is_bool: true, ..self }
    }

    /// A scalar stands for each component.
    fn part(&self, index: usize) -> f64 {
        self.parts[index.min(self.width - 1)]
    }
}

type Function = fn([f64; 3]) -> f64;

/// What acts on each component, with its number of arguments.
#[rustfmt::skip]
const COMPONENTWISE: &[(&str, usize, Function)] = &[
    ("-", 1, |[a, ..]| -a), ("+", 2, |[a, b, _]| a + b), ("-", 2, |[a, b, _]| a - b), ("*", 2, |[a, b, _]| a * b),
    ("/", 2, |[a, b, _]| a / b), ("%", 2, |[a, b, _]| a % b),
    ("<", 2, |[a, b, _]| (a < b).into()), ("<=", 2, |[a, b, _]| (a <= b).into()), ("==", 2, |[a, b, _]| (a == b).into()),
    (">", 2, |[a, b, _]| (a > b).into()), (">=", 2, |[a, b, _]| (a >= b).into()), ("!=", 2, |[a, b, _]| (a != b).into()),
    ("abs", 1, |[a, ..]| a.abs()), ("sign", 1, |[a, ..]| if a == 0.0 { 0.0 } else { a.signum() }),
    ("floor", 1, |[a, ..]| a.floor()), ("ceil", 1, |[a, ..]| a.ceil()), ("round", 1, |[a, ..]| a.round_ties_even()),
    ("trunc", 1, |[a, ..]| a.trunc()), ("fract", 1, |[a, ..]| a - a.floor()), ("saturate", 1, |[a, ..]| a.clamp(0.0, 1.0)),
    ("sqrt", 1, |[a, ..]| a.sqrt()), ("inverseSqrt", 1, |[a, ..]| a.sqrt().recip()), ("pow", 2, |[a, b, _]| a.powf(b)),
    ("exp", 1, |[a, ..]| a.exp()), ("exp2", 1, |[a, ..]| a.exp2()), ("log", 1, |[a, ..]| a.ln()), ("log2", 1, |[a, ..]| a.log2()),
    ("sin", 1, |[a, ..]| a.sin()), ("cos", 1, |[a, ..]| a.cos()), ("tan", 1, |[a, ..]| a.tan()),
    ("asin", 1, |[a, ..]| a.asin()), ("acos", 1, |[a, ..]| a.acos()), ("atan", 1, |[a, ..]| a.atan()),
    ("sinh", 1, |[a, ..]| a.sinh()), ("cosh", 1, |[a, ..]| a.cosh()), ("tanh", 1, |[a, ..]| a.tanh()),
    ("radians", 1, |[a, ..]| a.to_radians()), ("degrees", 1, |[a, ..]| a.to_degrees()), ("atan2", 2, |[a, b, _]| a.atan2(b)),
    ("min", 2, |[a, b, _]| a.min(b)), ("max", 2, |[a, b, _]| a.max(b)), ("step", 2, |[a, b, _]| (a <= b).into()),
    ("clamp", 3, |[a, b, c]| a.max(b).min(c)), ("mix", 3, |[a, b, c]| a + (b - a) * c), ("fma", 3, |[a, b, c]| a * b + c),
    ("smoothstep", 3, |[a, b, c]| { let t = ((c - a) / (b - a)).clamp(0.0, 1.0); t * t * (3.0 - 2.0 * t) }),
];

const OTHERS: [&str; 13] = [
    "vec2f",
    "vec3f",
    "vec4f",
    "f32",
    "length",
    "distance",
    "normalize",
    "dot",
    "cross",
    "reflect",
    "select",
    "all",
    "any",
];

pub(super) fn apply(name: &str, arguments: &[Value]) -> Result<Value, String> {
    componentwise(name, arguments).or_else(|| whole(name, arguments)).ok_or_else(|| {
        let known = || COMPONENTWISE.iter().map(|entry| entry.0).chain(OTHERS);
        if name.starts_with(|first: char| first.is_ascii_alphabetic()) && known().all(|other| other != name) {
            return format!("`{name}` is unknown{}", hint("function", name, &mut known()));
        }
        format!("`{name}` does not take ({})", arguments.iter().map(Value::type_name).collect::<Vec<_>>().join(", "))
    })
}

fn componentwise(name: &str, arguments: &[Value]) -> Option<Value> {
    let (.., function) = COMPONENTWISE.iter().find(|entry| entry.0 == name && entry.1 == arguments.len())?;
    let width = arguments.iter().map(|argument| argument.width).max()?;
    let may_be_scalar = |index| matches!((name, index), ("+" | "-" | "*" | "/" | "%", _) | ("mix", 2));
    let fits =
        |(index, it): (usize, &Value)| !it.is_bool && (it.width == width || it.width == 1 && may_be_scalar(index));
    let part = |index| function([0, 1, 2].map(|which| arguments.get(which).map_or(0.0, |it| it.part(index))));
    let is_bool = name.starts_with(['<', '>', '=', '!']);
    arguments.iter().enumerate().all(fits).then(|| Value { is_bool, ..Value::of(width, part) })
}

/// What acts on whole vectors, and on booleans.
fn whole(name: &str, arguments: &[Value]) -> Option<Value> {
    let width = arguments.first().map_or(0, |first| first.width);
    let all_are = |is_bool| arguments.iter().all(|it| it.is_bool == is_bool && it.width == width);
    let (numbers, truths) = (all_are(false), all_are(true));
    let vectors: Vec<DVec4> = arguments.iter().map(|argument| argument.parts.into()).collect();
    let like_first = |vector: DVec4| Value::of(width, |index| vector[index]);
    Some(match (name, &vectors[..]) {
        ("length", [a]) if numbers => Value::scalar(a.length()),
        ("distance", [a, b]) if numbers => Value::scalar(a.distance(*b)),
        ("normalize", [a]) if numbers && width > 1 => like_first(a / a.length()),
        ("dot", [a, b]) if numbers && width > 1 => Value::scalar(a.dot(*b)),
        ("cross", [a, b]) if numbers && width == 3 => Value::vector(a.truncate().cross(b.truncate())),
        ("reflect", [a, b]) if numbers && width > 1 => like_first(a - 2.0 * a.dot(*b) * b),
        ("f32", [a]) if width == 1 => Value::scalar(a.x),
        ("!", [a]) if truths => like_first(1.0 - a).truth(),
        ("&&", [a, b]) if truths && width == 1 => like_first(a * b).truth(),
        ("||", [a, b]) if truths && width == 1 => like_first(a.max(*b)).truth(),
        ("any", [a]) if truths => Value::scalar(a.max_element()).truth(),
        ("all", [a]) if truths => Value::scalar((a.element_sum() == width as f64).into()).truth(),
        ("select", [a, b, _]) if arguments[0].type_name() == arguments[1].type_name() => {
            let condition = Some(arguments[2]).filter(|it| it.is_bool && [1, width].contains(&it.width))?;
            let chosen = Value::of(width, |index| if condition.part(index) == 0.0 { a[index] } else { b[index] });
            Value { is_bool: arguments[0].is_bool, ..chosen }
        }
        ("vec2f" | "vec3f" | "vec4f", _) if arguments.iter().all(|argument| !argument.is_bool) => {
            let size = usize::from(name.as_bytes()[3] - b'0');
            match &arguments.iter().flat_map(|argument| &argument.parts[..argument.width]).collect::<Vec<_>>()[..] {
                [] => Value::of(size, |_| 0.0),
                [only] => Value::of(size, |_| **only),
                parts if parts.len() == size => Value::of(size, |index| *parts[index]),
                _ => return None,
            }
        }
        _ => return None,
    })
}
