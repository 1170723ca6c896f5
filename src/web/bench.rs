//! The benchmark cases, for the visitor's own GPU.

use wasm_bindgen::prelude::*;

use super::device::Device;
use super::promise;
use crate::bench::{Case, cases};
use crate::{Error, Result};

/// The names of the standard benchmark cases.
#[wasm_bindgen(js_name = benchmarkCases)]
pub fn benchmark_cases() -> Vec<String> {
    cases().filter(|case| case.standard).map(|case| case.name.into()).collect()
}

/// Runs one case, and gives its measurement as the command's JSON.
#[wasm_bindgen(js_name = runBenchmark, unchecked_return_type = "Promise<string>")]
pub fn run_benchmark(device: &Device, name: &str) -> Result<js_sys::Promise> {
    let (case, gpu) = (Case::named(name)?, device.0.clone());
    Ok(promise(async move { serde_json::to_string(&case.run(&gpu).await?).map_err(Error::device) }))
}
