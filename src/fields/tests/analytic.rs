use serde_json::json;

use super::*;
use crate::testing::cloud;

field_tests! {
    async fn every_operator_and_function_matches_the_reference(gpu) {
        let expressions = [
            "-position / pow(length(position) + 1e-1, 3) + cross(velocity, vec3<f32>(0, 0, 2.f)) * cos(40 * time + 100)",
            "select(normalize(position), velocity.zxy % .3, position.x > 0 && !(position.y <= 0.1) || any(velocity > vec3(0.4)))",
            "mix(abs(position), sign(velocity), smoothstep(-1, 1, position.z)) + vec3f(floor(position.xy), f32(all(position != velocity)))",
            "exp(position) + exp2(velocity) + log(2 + position) + log2(2 + velocity) + sqrt(1 + velocity) + inverseSqrt(2 + position)",
            "sin(position) + tan(velocity) + asin(velocity) + acos(velocity) + atan(position) + atan2(position, velocity) // angles",
            "sinh(position) * cosh(position) + tanh(position) + radians(position) + degrees(velocity) / 50 + fma(position, position, velocity)",
            "clamp(position, vec3f(-0.5), vec3f()) + min(position, velocity) + max(position, velocity) + step(position, velocity) + saturate(position)",
            "ceil(position) + round(position) + trunc(3 * position) + fract(position) + reflect(position, velocity) * distance(position, velocity) * dot(position, velocity)",
        ];
        let forces = expressions.map(|text| json!({ "acceleration": text }));
        let loaded = load(json!({ "dt": 0.01, "forces": forces, "particles": [cloud(50, 1)] }));
        let found = World::new(&loaded, gpu).await.unwrap().read_particles().await.unwrap().accelerations;
        assert!(error(found, reference::field_accelerations(&loaded, &reference::sample(50, 50), 0.0)) < 1e-4);
    }

    async fn particles_and_bodies_follow_a_formula_far_from_the_origin(gpu) {
        let (start, velocity) = (dvec3(500.0, 0.0, 0.0), DVec3::X);
        let scene = json!({
            "dt": std::f64::consts::PI / 200.0,
            "forces": [
                { "acceleration": "cross(velocity, vec3f(0, 0, 1))" },
                { "acceleration": "vec3f(0, 0, time)", "on": ["particles"] },
                { "acceleration": "vec3f(0, 0, 1 - position.z)", "on": ["bodies"] },
            ],
            "particles": [{ "points": [{ "position": start, "velocity": velocity }] }],
            "bodies": [{ "mass": 3, "inertia": [1, 1, 1], "position": start, "velocity": velocity }],
        });
        let mut world = World::new(&load(scene), gpu).await.unwrap();
        world.step(200).unwrap();
        let (particle, body) = (world.read_particles().await.unwrap().positions[0], world.read_bodies().await.unwrap().states[0]);
        assert!(particle.abs_diff_eq(start + dvec3(0.0, -2.0, world.time().powi(3) / 6.0), 1e-3), "{particle}");
        assert!(body.position.abs_diff_eq(start + dvec3(0.0, -2.0, 2.0), 1e-3), "{body:?}");
    }

    async fn functions_hold_where_wgsl_leaves_them_to_the_driver(gpu) {
        let at = dvec3(-2.0, 1.0, 0.0);
        for (formula, expected) in [
            ("pow(position.xxz, vec3f(2, 3, 0))", dvec3(4.0, -8.0, 1.0)),
            ("vec3f(pow(position.x, -1), pow(position.z, 3), pow(-position.x, 0.5))", dvec3(-0.5, 0.0, 2f64.sqrt())),
            ("tanh(100 * position) + vec3f(vec2f(), 3)", dvec3(-1.0, 1.0, 3.0)),
        ] {
            let loaded = load(json!({ "dt": 1, "forces": [{ "acceleration": formula }], "particles": [{ "points": [{ "position": at }] }] }));
            let found = World::new(&loaded, gpu).await.unwrap().read_particles().await.unwrap().accelerations[0];
            let exact = loaded.scene.forces[0].acceleration.evaluate(at, DVec3::ZERO, 0.0);
            assert!(found.abs_diff_eq(expected, 1e-5) && exact.abs_diff_eq(expected, 1e-12), "{formula}: {found}, {exact}");
        }
    }
}
