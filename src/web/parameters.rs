//! `world.get` and `world.set`, and the controls that a scene declares.

use glam::DVec3;
use js_sys::{Array, JSON};
use wasm_bindgen::prelude::*;

use super::JsWorld;
use super::arguments::{numbers, text};
use crate::scene::{Parameter, Value};
use crate::{Error, Result};

#[wasm_bindgen(typescript_custom_section)]
const SCENE_TYPES: &str = r#"import type { Plot, Slider } from "./scene.js";
export type Parameter = Slider["parameter"];"#;

#[wasm_bindgen(js_class = World)]
impl JsWorld {
    /// A parameter's present value.
    #[wasm_bindgen(unchecked_return_type = "number | number[]")]
    pub fn get(&self, #[wasm_bindgen(unchecked_param_type = "Parameter")] name: JsValue) -> Result<JsValue> {
        let name = &text("name", &name)?;
        Ok(match self.0.running(|running| running.loaded.get(Parameter::named(name)?))? {
            Value::Number(number) => number.into(),
            Value::Vector(DVec3 { x, y, z }) => Array::of3(&x.into(), &y.into(), &z.into()).into(),
        })
    }

    /// Changes a parameter from the next step on.
    pub fn set(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Parameter")] name: JsValue,
        #[wasm_bindgen(unchecked_param_type = "number | ArrayLike<number>")] value: JsValue,
    ) -> Result<()> {
        let name = &text("name", &name)?;
        let value = match numbers(name, &value)?[..] {
            [number] => Value::Number(number),
            [x, y, z] => Value::Vector(DVec3::new(x, y, z)),
            _ => return Err(Error::input(name, "must be a number or a vector [x, y, z]")),
        };
        self.0.running(|running| running.world.set(&mut running.loaded, Parameter::named(name)?, value))
    }

    /// The sliders and plots that the scene's `view` declares.
    #[wasm_bindgen(getter, unchecked_return_type = "[Slider[], Plot[]]")]
    pub fn panel(&self) -> Result<JsValue, JsValue> {
        JSON::parse(&self.0.running(|running| {
            let view = &running.loaded.scene.view;
            serde_json::to_string(&(&view.sliders, &view.plots)).map_err(Error::device)
        })?)
    }
}
