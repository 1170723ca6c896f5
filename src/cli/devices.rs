//! `orbweft devices`.

use orbweft::{Api, Gpu};

use super::{Result, say};

pub async fn list() -> Result {
    for api in [Api::Cuda, Api::WebGpu] {
        match Gpu::devices(api).await {
            Err(reason) => say(format!("{api:<6}  -  unavailable: {reason}")),
            Ok(devices) => {
                for device in devices {
                    let software = if device.software { "software, " } else { "" };
                    let subgroups = if device.subgroups { "subgroups" } else { "no subgroups" };
                    let (index, name, largest) = (device.index, device.name, device.largest_buffer >> 20);
                    say(format!("{api:<6}  {index}  {name} ({software}{subgroups}, buffers up to {largest} MiB)"));
                }
            }
        }
    }
    say(format!("cpu     0  {}", cpu_name()));
    Ok(())
}

pub fn cpu_name() -> String {
    format!("{}, {} threads", std::env::consts::ARCH, rayon::current_num_threads())
}
