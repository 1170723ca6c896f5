//! One test body for every engine and path, natively and in the browser.

use super::{Api, Gpu, GpuOptions};

/// Declares tests that run once on each of [`devices`].
macro_rules! gpu_tests {
    ($($(#[$attribute:meta])* async fn $name:ident($gpu:ident) $body:block)*) => {$(
        $(#[$attribute])*
        #[cfg(not(target_family = "wasm"))]
        #[test]
        fn $name() {
            pollster::block_on(async { for $gpu in &$crate::gpu::testing::devices().await { $crate::gpu::testing::announce($gpu); $body } })
        }

        $(#[$attribute])*
        #[cfg(target_family = "wasm")]
        #[wasm_bindgen_test::wasm_bindgen_test]
        async fn $name() {
            for $gpu in &$crate::gpu::testing::devices().await { $crate::gpu::testing::announce($gpu); $body }
        }
    )*};
}
pub(crate) use gpu_tests;

#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

thread_local! {
    /// In the browser every test shares one thread, and so its compiled kernels.
    static OPENED: std::cell::RefCell<Vec<Gpu>> = const { std::cell::RefCell::new(Vec::new()) };
}

/// WebGPU, and CUDA where it works, each with and without subgroups, at the default limits.
///
/// `ORBWEFT_TEST_API=cuda` or `webgpu` tests that engine alone, and fails if it is missing.
pub async fn devices() -> Vec<Gpu> {
    let mut devices = OPENED.with_borrow(Clone::clone);
    if !devices.is_empty() {
        return devices;
    }
    let apis = match std::env::var("ORBWEFT_TEST_API").as_deref() {
        Ok("cuda") => vec![Api::Cuda],
        Err(_) if Gpu::devices(Api::Cuda).await.is_ok() => vec![Api::WebGpu, Api::Cuda],
        _ => vec![Api::WebGpu],
    };
    for api in apis {
        for without_subgroups in [false, true] {
            let options = GpuOptions { api: Some(api), without_subgroups, default_limits: true, index: 0 };
            let gpu = Gpu::open(options).await.unwrap();
            assert!(without_subgroups || gpu.info().subgroups, "{} has no subgroups to test", gpu.info().name);
            devices.push(gpu);
        }
    }
    if cfg!(target_family = "wasm") {
        OPENED.set(devices.clone());
    }
    devices
}

/// Says which device a failure belongs to.
pub fn announce(gpu: &Gpu) {
    #[cfg(target_family = "wasm")]
    use wasm_bindgen_test::console_log as println;
    println!("on {:?}", gpu.info());
}
