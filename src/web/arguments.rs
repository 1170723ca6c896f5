//! Numbers, vectors and pieces of a scene, as JavaScript passes them.

use glam::{DQuat, DVec3};
use js_sys::{Array, ArrayBuffer, Float64Array};
use wasm_bindgen::prelude::*;

use crate::formats::json::{self, FromJson};
use crate::{Error, Result};

/// wasm-bindgen's own conversion would trap on anything else.
pub(super) fn text(name: &str, value: &JsValue) -> Result<String> {
    value.as_string().ok_or_else(|| Error::input(name, "must be a string"))
}

/// One number, or those of an array of any kind.
pub(super) fn numbers(name: &str, value: &JsValue) -> Result<Vec<f64>> {
    match value.as_f64() {
        Some(number) => Ok(vec![number]),
        None if Array::is_array(value) || ArrayBuffer::is_view(value) => Ok(Float64Array::new(value).to_vec()),
        None => Err(Error::input(name, "must be a number or an array of numbers")),
    }
}

pub(super) fn handles<H>(name: &str, value: &JsValue, from_number: fn(u64) -> H) -> Result<Vec<H>> {
    let handle = |number: f64| match number as u64 {
        whole if whole as f64 == number => Ok(from_number(whole)),
        _ => Err(Error::input(name, format!("{number} is not a handle"))),
    };
    numbers(name, value)?.into_iter().map(handle).collect()
}

/// `count` items of `N` numbers, packed one after another. One item stands for all, and none gives `None`.
fn packed<const N: usize>(name: &str, value: &JsValue, count: usize) -> Result<Option<Vec<[f64; N]>>> {
    if value.is_undefined() {
        return Ok(None);
    }
    let numbers = numbers(name, value)?;
    match numbers.as_chunks() {
        _ if !numbers.iter().all(|number| number.is_finite()) => {
            Err(Error::input(name, "holds a number that is not finite"))
        }
        (&[one], []) => Ok(Some(vec![one; count])),
        (all, []) if all.len() == count => Ok(Some(all.to_vec())),
        _ => Err(Error::input(name, format!("needs {N} numbers, or {N} for each of {count}, not {}", numbers.len()))),
    }
}

/// With a `default`, the argument may be left out.
pub(super) fn vectors(name: &str, value: &JsValue, count: usize, default: Option<DVec3>) -> Result<Vec<DVec3>> {
    let given = packed(name, value, count)?.map(|all| all.into_iter().map(DVec3::from).collect());
    given.or(default.map(|default| vec![default; count])).ok_or_else(|| Error::input(name, "is missing"))
}

pub(super) fn rotations(name: &str, value: &JsValue, count: usize, default: DQuat) -> Result<Vec<DQuat>> {
    Ok(packed(name, value, count)?.map_or(vec![default; count], |all| all.into_iter().map(DQuat::from_array).collect()))
}

// A replacer written in Rust would cross into the wasm for every value.
#[wasm_bindgen(module = "/src/web/document.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn stringify(value: &JsValue) -> Result<Option<String>, JsValue>;
}

/// An object that is written as in a scene.
pub(super) fn document<T: FromJson>(name: &str, value: &JsValue) -> Result<T> {
    json::read(name, &as_json(name, value)?)
}

pub(super) fn as_json(name: &str, value: &JsValue) -> Result<String> {
    stringify(value).ok().flatten().ok_or_else(|| Error::input(name, "must be a plain object"))
}
