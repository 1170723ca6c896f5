//! Cloth on skinned figures.

use glam::{DMat4, DQuat};

use super::*;
use crate::testing::assert_resumes;

/// A post of two bones, each 1 long and 0.2 wide. In a second the upper one turns a quarter about z.
fn post() -> Vec<u8> {
    use base64::Engine;
    let ring = |height: f32| [[-0.1, height, -0.1], [0.1, height, -0.1], [0.1, height, 0.1], [-0.1, height, 0.1]];
    let sides = (0..8u16).flat_map(|at| {
        [at, at + 4, at / 4 * 4 + (at + 1) % 4, at / 4 * 4 + (at + 1) % 4, at + 4, at / 4 * 4 + (at + 1) % 4 + 4]
    });
    let weights: Vec<_> = (0..12).map(|at| [1.0 - (at / 4) as f32 / 2.0, (at / 4) as f32 / 2.0, 0.0, 0.0]).collect();
    let binds = [glam::Mat4::IDENTITY, glam::Mat4::from_translation(glam::Vec3::NEG_Y)];
    let turns = [0.0, std::f32::consts::FRAC_PI_2].map(glam::Quat::from_rotation_z);
    let parts: [(Vec<u8>, u32, &str, usize); 7] = [
        (bytemuck::cast_slice(&[0.0, 1.0, 2.0].map(ring)).to_vec(), 5126, "VEC3", 12),
        (bytemuck::cast_slice(&sides.collect::<Vec<_>>()).to_vec(), 5123, "SCALAR", 48),
        ([0, 1, 0, 0].repeat(12), 5121, "VEC4", 12),
        (bytemuck::cast_slice(&weights).to_vec(), 5126, "VEC4", 12),
        (bytemuck::cast_slice(&binds).to_vec(), 5126, "MAT4", 2),
        (bytemuck::cast_slice(&[0f32, 1.0]).to_vec(), 5126, "SCALAR", 2),
        (bytemuck::cast_slice(&turns).to_vec(), 5126, "VEC4", 2),
    ];
    let uri =
        |bytes| format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
    let each = |item: &dyn Fn(usize) -> Value| (0..parts.len()).map(item).collect::<Vec<_>>();
    let mut file = json!({
        "asset": { "version": "2.0" },
        "buffers": each(&|at| json!({ "uri": uri(&parts[at].0), "byteLength": parts[at].0.len() })),
        "bufferViews": each(&|at| json!({ "buffer": at, "byteLength": parts[at].0.len() })),
        "accessors": each(&|at| json!({ "bufferView": at, "componentType": parts[at].1, "type": parts[at].2, "count": parts[at].3 })),
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3 }, "indices": 1 }] }],
        "nodes": [{ "mesh": 0, "skin": 0 }, { "name": "lower", "children": [2] }, { "name": "upper", "translation": [0, 1, 0] }],
        "skins": [{ "joints": [1, 2], "inverseBindMatrices": 4 }],
        "animations": [{ "name": "bow", "samplers": [{ "input": 5, "output": 6 }], "channels": [{ "sampler": 0, "target": { "node": 2, "path": "rotation" } }] }],
        "scenes": [{ "nodes": [0, 1] }],
    });
    file["accessors"][0] = with(file["accessors"][0].take(), json!({ "min": [-0.1, 0, -0.1], "max": [0.1, 2, 0.1] }));
    file.to_string().into_bytes()
}

fn with_post(figure: Value, cloths: Value) -> crate::Result<LoadedScene> {
    let mut assets = Assets::new();
    assets.insert("post.gltf", post());
    let figures = [with(json!({ "file": "post.gltf" }), figure)];
    load_with(json!({ "figures": figures, "cloths": cloths }), &assets)
}

/// Where the upper bone takes a point when it has turned by `angle`.
fn bowed(point: DVec3, angle: f64) -> DVec3 {
    DVec3::Y + DQuat::from_rotation_z(angle) * (point - DVec3::Y)
}

#[test]
fn a_missing_bone_or_animation_is_named() {
    let error = with_post(json!({ "animation": "bwo" }), json!([])).unwrap_err().to_string();
    assert_eq!(error, "figures[0].animation: none of the animations is named `bwo`; the nearest name is `bow`");
    let cloth = sheet([1.0, 1.0], [2, 2], json!({ "follow": { "bone": "uper" } }));
    assert!(with_post(json!({}), json!([cloth])).unwrap_err().to_string().contains("the nearest name is `upper`"));
}

long_cloth_tests! {
    async fn pins_follow_a_bone_a_skin_and_the_hosts_matrices(gpu) {
        let pennant = |height: f64, follow| sheet([0.4, 0.4], [3, 3], json!({ "position": [0, height, 0.4], "pins": [1], "follow": follow }));
        let garment = json!({ "mesh": { "file": "post.gltf" }, "follow": { "figure": 0 }, "maxDistance": 0, "selfCollision": false });
        let cloths = json!([pennant(2.0, json!({ "bone": "upper" })), pennant(1.0, json!({ "figure": 0 })), garment]);
        let loaded = with_post(json!({}), cloths).unwrap();
        let mut world = World::new(&loaded, gpu).await.unwrap();
        let check = |state: ClothState, angle: f64| {
            let (top, middle, corner) = (DVec3::new(0.0, 2.0, 0.2), DVec3::new(0.0, 1.0, 0.2), DVec3::new(0.1, 1.0, -0.1));
            let expected = [bowed(top, angle), bowed(middle, angle).midpoint(middle), bowed(corner, angle).midpoint(corner)];
            assert!(furthest(&[1, 10, 23].map(|at| state.positions[at]), &expected) < 1e-4, "{state:?}");
        };
        world.step(17).unwrap();
        assert_resumes(gpu, &loaded, &mut world, 2).await;
        check(after(&mut world, 1).await, std::f64::consts::FRAC_PI_6);
        world.move_bones(0, &[DMat4::IDENTITY, DMat4::from_rotation_translation(DQuat::from_rotation_z(0.4), DVec3::Y)]).unwrap();
        check(after(&mut world, 1).await, 0.4);
        assert_resumes(gpu, &loaded, &mut world, 2).await;
        check(after(&mut world, 3).await, 0.4);
        assert!(world.move_bones(0, &[DMat4::IDENTITY]).unwrap_err().to_string().contains("has 2 bones"));
    }

    async fn cloth_rests_on_the_shapes_of_bones(gpu) {
        // The post lies along x, at twice its size.
        let lying = json!({ "speed": 0, "scale": 2, "friction": 3, "rotation": DQuat::from_rotation_z(-std::f64::consts::FRAC_PI_2) });
        let cone = json!([{ "bone": "lower", "radii": [0.4, 0.1] }]);
        let ball = json!([{ "bone": "upper", "shape": { "sphere": 0.3 }, "position": [0, -1, 0] }]);
        for (colliders, height) in [(Value::Null, 0.212), (cone, 0.25 / (1.0 - 0.15f64 * 0.15).sqrt()), (ball, 0.3)] {
            let cloth = sheet([0.4, 0.4], [9, 9], json!({ "position": [1, 0.35, 0], "damping": 5 }));
            let loaded = with_post(with(lying.clone(), json!({ "colliders": colliders })), json!([cloth])).unwrap();
            let state = after(&mut World::new(&loaded, gpu).await.unwrap(), 30).await;
            assert_near("the height", state.positions[40].y, height + 0.004, 0.015);
        }
    }

    #[cfg(not(target_family = "wasm"))]
    #[ignore = "reads ORBWEFT_DATA"]
    async fn a_cape_stays_outside_a_walking_man(gpu) {
        use super::layers::crossings;

        let keys = json!({ "rotation": DQuat::from_rotation_x(1.9), "position": [0, 0.75, -0.27], "pins": [4, 5, 6, 7, 8], "follow": { "figure": 0 } });
        let figures = json!([{ "file": "CesiumMan.glb" }]);
        let loaded = load_with_data(json!({ "figures": figures, "cloths": [sheet([0.5, 0.85], [13, 22], keys)] }));
        let (man, cape) = (&loaded.figures[0], &loaded.cloths[0].mesh.triangles);
        let mut world = World::new(&loaded, gpu).await.unwrap();
        let mut closest = f64::MAX;
        for _ in 0..if gpu.info().software { 7 } else { 24 } {
            let mut positions = after(&mut world, 10).await.positions;
            let (first, poses) = (positions.len(), man.skin_matrices(world.time() % man.period().unwrap()));
            positions.extend(man.mesh.positions.iter().zip(&man.rig.influences).map(|(at, on)| on.blend(&poses).transform_point3(*at)));
            let skin: Vec<_> = man.mesh.triangles.iter().map(|it| it.map(|vertex| vertex + first as u32)).collect();
            let between = crossings(&positions, &[&cape[..], &skin].concat()) - crossings(&positions, &skin) - crossings(&positions, cape);
            assert_eq!(between, 0, "at step {}", world.steps());
            let gaps = positions[first / 2..first].iter().flat_map(|a| positions[first..].iter().map(|b| a.distance(*b)));
            closest = gaps.fold(closest, f64::min);
        }
        assert!(closest < 0.02, "the cape never touched him");
    }
}
