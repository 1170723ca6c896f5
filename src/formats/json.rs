//! JSON into typed values, with the path and line of any mistake.
//!
//! serde_json checks the syntax and splits each level into its parts. Its own deserializer is inlined into every type
//! that it reads, which for the scene and glTF came to a quarter of the wasm. Here that work is done once.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::de::{self, Deserialize, DeserializeSeed, Error as _, Expected, Visitor};
use serde_json::value::RawValue;

use super::nearest;
use crate::Error;

/// Deeper nesting could overflow the stack.
const DEEPEST: usize = 64;

/// Parses a document. A mistake's place is its path, or `name` if it is in the whole.
pub(crate) fn read<'a, T: Deserialize<'a>>(name: &str, text: &'a str) -> crate::Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    let root: &RawValue = serde_json::from_str(text).map_err(|error| Error::input(name, error))?;
    T::deserialize(Node { text: root.get(), depth: 0 }).map_err(|fault| fault.locate(name, text))
}

#[derive(Debug)]
struct Fault(Box<Trace>);

#[derive(Debug)]
struct Trace {
    cause: String,
    path: String,
    /// Of the innermost value on the path.
    address: Option<usize>,
}

type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    fn locate(self, name: &str, text: &str) -> Error {
        let Trace { cause, path, address } = *self.0;
        let Some(address) = address else { return Error::input(name, cause) };
        let line = 1 + text[..address - text.as_ptr().addr()].matches('\n').count();
        Error::input(path.trim_start_matches('.'), format!("{cause} (at line {line})"))
    }

    fn unknown(noun: &str, typed: &str, known: &[&str]) -> Self {
        let hint = nearest(typed, known.iter().copied()).map(|it| format!("; the nearest known {noun} is `{it}`"));
        Self::custom(format!("unknown {noun} `{typed}`{}", hint.unwrap_or_default()))
    }
}

impl de::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new(Trace { cause: cause.to_string(), path: String::new(), address: None }))
    }

    fn unknown_field(typed: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("key", typed, known)
    }

    fn unknown_variant(typed: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("value", typed, known)
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.cause)
    }
}

impl std::error::Error for Fault {}

/// The text of one well-formed value.
#[derive(Clone, Copy)]
struct Node<'a> {
    text: &'a str,
    depth: usize,
}

impl<'a> Node<'a> {
    fn mismatch(self, expected: &dyn Expected) -> Fault {
        let found = match self.text.as_bytes()[0] {
            b'{' => "an object",
            b'[' => "an array",
            _ => self.text,
        };
        Fault::custom(format!("expected {expected}, not {found:.40}"))
    }

    fn number(self, expected: &dyn Expected) -> Result<f64> {
        let number: f64 = self.text.parse().map_err(|_| self.mismatch(expected))?;
        if number.is_finite() { Ok(number) } else { Err(Fault::custom(format!("{:.40} is out of range", self.text))) }
    }

    /// `1e6` and `3.0` are whole numbers too.
    fn whole(self, expected: &dyn Expected) -> Result<u64> {
        let real = self.number(expected)?;
        let exact = (real as u64 as f64 == real).then_some(real as u64);
        let cause = || Fault::custom(format!("{:.40} is negative, too large or not a whole number", self.text));
        self.text.parse().ok().or(exact).ok_or_else(cause)
    }

    fn string(self, expected: &dyn Expected) -> Result<Cow<'a, str>> {
        let inner = self.text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        match inner.ok_or_else(|| self.mismatch(expected))? {
            plain if !plain.contains('\\') => Ok(plain.into()),
            _ => serde_json::from_str::<String>(self.text).map(Cow::from).map_err(Fault::custom),
        }
    }

    /// The items of an array if `opening` is `[`, or the members of an object if it is `{`.
    fn parts(self, opening: char, expected: &dyn Expected) -> Result<Parts<'a>> {
        if self.depth > DEEPEST {
            return Err(Fault::custom(format!("is nested more than {DEEPEST} deep")));
        }
        let rest = self.text.strip_prefix(opening).ok_or_else(|| self.mismatch(expected))?;
        Ok(Parts { rest, key: None, count: 0, current: Node { depth: self.depth + 1, ..self } })
    }
}

/// A walk through an array or an object.
struct Parts<'a> {
    rest: &'a str,
    /// In an object, that of `current`.
    key: Option<Cow<'a, str>>,
    count: usize,
    current: Node<'a>,
}

impl<'a> Parts<'a> {
    /// Moves `current` to the next item, key or value, if there is one.
    fn advance(&mut self) -> bool {
        let rest = self.rest.trim_ascii_start();
        let rest = rest.strip_prefix([',', ':']).unwrap_or(rest);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let Some(Ok(value)) = values.next() else { return false };
        (self.current.text, self.rest) = (value.get(), &rest[values.byte_offset()..]);
        self.count += 1;
        true
    }

    fn advance_to_member(&mut self) -> Result<bool> {
        self.key = self.advance().then(|| self.current.string(&"a key")).transpose()?;
        Ok(self.advance())
    }

    fn key<K: DeserializeSeed<'a>>(&self, seed: K) -> Result<K::Value> {
        seed.deserialize(de::value::StrDeserializer::new(self.key.as_deref().unwrap_or_default()))
            .map_err(|fault| self.trace(fault))
    }

    fn value<V: DeserializeSeed<'a>>(&self, seed: V) -> Result<V::Value> {
        seed.deserialize(self.current).map_err(|fault| self.trace(fault))
    }

    fn trace(&self, mut fault: Fault) -> Fault {
        let step = self.key.as_ref().map_or_else(|| format!("[{}]", self.count - 1), |key| format!(".{key}"));
        fault.0.path.insert_str(0, &step);
        fault.0.address.get_or_insert(self.current.text.as_ptr().addr());
        fault
    }

    fn end(&mut self, cause: &str) -> Result<()> {
        if self.advance() { Err(Fault::custom(cause)) } else { Ok(()) }
    }
}

impl<'a> de::SeqAccess<'a> for Parts<'a> {
    type Error = Fault;

    fn next_element_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<Option<V::Value>> {
        if self.advance() { self.value(seed).map(Some) } else { Ok(None) }
    }
}

impl<'a> de::MapAccess<'a> for Parts<'a> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if self.advance_to_member()? { self.key(seed).map(Some) } else { Ok(None) }
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        self.value(seed)
    }
}

macro_rules! read_as {
    ($($($method:ident $(($($unused:ty),*))?)|+ => |$node:pat_param, $visitor:ident| $body:expr;)*) => {$($(
        fn $method<V: Visitor<'a>>(self, $($(_: $unused,)*)? $visitor: V) -> Result<V::Value> {
            let $node = self;
            $body
        }
    )+)*};
}

impl<'a> de::Deserializer<'a> for Node<'a> {
    type Error = Fault;

    read_as! {
        deserialize_f32 | deserialize_f64 => |node, visitor| node.number(&"a number").and_then(|it| visitor.visit_f64(it));
        deserialize_u8 | deserialize_u16 | deserialize_u32 | deserialize_u64 => |node, visitor| {
            node.whole(&"a whole number").and_then(|it| visitor.visit_u64(it))
        };
        deserialize_str | deserialize_string | deserialize_identifier => |node, visitor| {
            node.string(&visitor).and_then(|it| visitor.visit_str(&it))
        };
        deserialize_bool => |node, visitor| visitor.visit_bool(node.text.parse().map_err(|_| node.mismatch(&"true or false"))?);
        deserialize_option => |node, visitor| if node.text == "null" { visitor.visit_none() } else { visitor.visit_some(node) };
        deserialize_ignored_any => |_, visitor| visitor.visit_unit();
        deserialize_newtype_struct(&'static str) => |node, visitor| visitor.visit_newtype_struct(node);
        deserialize_map | deserialize_struct(&'static str, &'static [&'static str]) => |node, visitor| {
            visitor.visit_map(&mut node.parts('{', &"an object")?)
        };
        deserialize_seq | deserialize_tuple(usize) | deserialize_tuple_struct(&'static str, usize) => |node, visitor| {
            let mut items = node.parts('[', &visitor)?;
            let value = visitor.visit_seq(&mut items)?;
            items.end("has too many items").map(|()| value)
        };
        deserialize_enum(&'static str, &'static [&'static str]) => |node, visitor| {
            if node.text.starts_with('"') {
                return visitor.visit_enum(de::value::StrDeserializer::new(&node.string(&"a name")?));
            }
            let mut members = node.parts('{', &"a name, or an object of one key")?;
            let value = visitor.visit_enum(de::value::MapAccessDeserializer::new(&mut members))?;
            members.end("must have only one key").map(|()| value)
        };
        deserialize_any => |node, visitor| match node.text.as_bytes()[0] {
            b'n' => visitor.visit_unit(),
            b't' | b'f' => node.deserialize_bool(visitor),
            b'"' => node.deserialize_str(visitor),
            b'[' => node.deserialize_seq(visitor),
            b'{' => node.deserialize_map(visitor),
            _ => match (node.whole(&visitor), node.text.parse()) {
                (Ok(whole), _) if node.text != "-0.0" => visitor.visit_u64(whole),
                (_, Ok(negative)) => visitor.visit_i64(negative),
                _ => node.deserialize_f64(visitor),
            },
        };
    }

    serde::forward_to_deserialize_any! { <V: Visitor<'a>> i8 i16 i32 i64 char bytes byte_buf unit unit_struct }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::scene::Scene;

    #[test]
    fn it_reads_what_serde_json_reads() {
        let text = r#" { "a\u00e9\"" : [ 1,-2 , 0.1,1e-300,true,null ,[],{} ], "":{"b":"],:}\n","c":18446744073709551615,"d":false} } "#;
        assert_eq!(read::<Value>("", text).unwrap(), serde_json::from_str::<Value>(text).unwrap());
    }

    #[test]
    fn a_mistake_has_its_path_and_line() {
        let deep =
            format!(r#""bodies": [{{ "shape": {} 1 {} }}]"#, r#"{"compound":[{"shape":"#.repeat(99), "}]}".repeat(99));
        for (members, expected) in [
            ("\"gravity\": [0,\n\"x\", 0]", r#"gravity[1]: expected a number, not "x" (at line 2)"#),
            (r#""gravity": [0, 0, 0, 0]"#, "gravity: has too many items"),
            (r#""gravity": [0, 1e999, 0]"#, "gravity[1]: 1e999 is out of range"),
            (r#""nbody": []"#, "nbody: expected an object, not an array"),
            (r#""nbody": { "method": "tre" }"#, "nbody.method: unknown value `tre`; the nearest known value is `tree`"),
            (
                r#""bodies": [{ "shape": { "sphere": 1, "box": [1, 1, 1] } }]"#,
                "bodies[0].shape: must have only one key",
            ),
            (r#""dt": 2"#, "scene: duplicate field `dt`"),
            (&deep, "is nested more than 64 deep"),
        ] {
            let error = read::<Scene>("scene", &format!(r#"{{ "version": 1, "dt": 1, {members} }}"#)).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}
