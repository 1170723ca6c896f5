use serde_json::json;

use crate::testing::load;

/// The same test runs natively and in the browser. A change to a model changes this hash, and every user's scene.
#[cfg_attr(not(target_family = "wasm"), test)]
#[cfg_attr(target_family = "wasm", wasm_bindgen_test::wasm_bindgen_test)]
fn a_seed_gives_the_same_bits_on_every_platform() {
    let comet = json!({ "mass": 0.1, "semiMajorAxis": 2, "eccentricity": 0.7, "inclination": 20, "meanAnomaly": 50 });
    let mut sets =
        ["plummer", "hernquist", "galaxy", "coldSphere"].map(|key| json!({ key: { "count": 5000 } })).to_vec();
    sets.push(json!({ "orbits": { "bodies": [comet] }, "rotation": [1, 2, 3, 4] }));
    let particles = load(json!({ "dt": 1, "seed": 7, "units": "solar", "particles": sets })).particles;
    let values = particles.iter().flat_map(|(m, x, v)| [m, x.x, x.y, x.z, v.x, v.y, v.z]);
    let hash = values.fold(0_u64, |hash, value| (hash.rotate_left(5) ^ value.to_bits()).wrapping_mul(0x0100_0000_01b3));
    assert_eq!(hash, 4_001_597_648_526_335_196);
}
