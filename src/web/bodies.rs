//! `world.bodies`: adding, removing and pushing.

use glam::{DQuat, DVec3};
use wasm_bindgen::prelude::*;

use super::arguments::{document, handles, numbers, rotations, text, vectors};
use super::record::Float64Array;
use super::{Handle, JsWorld};
use crate::scene::{Assets, Body, BodyState, LoadedBody};
use crate::{BodyHandle, Error, Push, Result, World};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type { Body, Joint, Motor } from "./scene.js";
/** One handle, or many. The scene's own bodies and joints have their place in it as their handle. */
export type Handles = number | ArrayLike<number>;
/** x, y, z (or x, y, z, w) for each body in turn, or once for all. */
export type Packed = ArrayLike<number>;"#;

/// A world's rigid bodies. Changes cost little, and take effect together before the next step or read.
#[wasm_bindgen]
pub struct Bodies(pub(super) Handle);

#[wasm_bindgen(js_class = World)]
impl JsWorld {
    /// The rigid bodies.
    #[wasm_bindgen(getter)]
    pub fn bodies(&self) -> Bodies {
        Bodies(self.0.clone())
    }
}

pub(super) fn numbered(bodies: &[BodyHandle]) -> Float64Array {
    bodies.iter().map(|body| body.number() as f64).collect::<Vec<_>>()[..].into()
}

#[wasm_bindgen]
impl Bodies {
    /// How many there are.
    #[wasm_bindgen(getter)]
    pub fn count(&self) -> Result<usize> {
        self.0.with(|world| Ok(world.body_count()))
    }

    /// Every body's handle, in the order in which reads give them.
    #[wasm_bindgen(getter)]
    pub fn handles(&self) -> Result<Float64Array> {
        self.0.with(|world| Ok(numbered(&world.body_handles())))
    }

    /// The handle of the first body of this `name`.
    pub fn named(&self, #[wasm_bindgen(unchecked_param_type = "string")] name: JsValue) -> Result<f64> {
        self.0.with(|world| Ok(world.body_named(&text("name", &name)?)?.number() as f64))
    }

    /// Adds one body, written as in a scene, and gives its handle. A hull or a mesh takes `points`, not a `file`.
    pub fn add(&self, #[wasm_bindgen(unchecked_param_type = "Body")] body: JsValue) -> Result<f64> {
        let body = document("body", &body)?;
        self.0.edit(|world| Ok(world.add_body(&body)?.number() as f64))
    }

    /// Adds a copy of `body` at each of `positions`; or without them, the bodies of its `stack` or `array`.
    #[wasm_bindgen(js_name = addMany)]
    pub fn add_many(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Body")] body: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Packed")] positions: JsValue,
        #[wasm_bindgen(js_name = rotations, unchecked_optional_param_type = "Packed")] turns: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Packed")] velocities: JsValue,
        #[wasm_bindgen(js_name = angularVelocities, unchecked_optional_param_type = "Packed")] spins: JsValue,
    ) -> Result<Float64Array> {
        let seed = self.0.running(|running| Ok(running.loaded.scene.seed ^ running.world.bodies()?.revision()))?;
        let mut bodies = document::<Body>("body", &body)?.load("body", &Assets::new(), seed)?;
        if !positions.is_undefined() {
            let [LoadedBody { kind, state }] = &bodies[..] else {
                return Err(Error::input("positions", "cannot go with a stack or an array"));
            };
            let count = numbers("positions", &positions)?.len() / 3;
            crate::limits::BODIES.check(count, "positions")?;
            let (positions, turns) = (
                vectors("positions", &positions, count, None)?,
                rotations("rotations", &turns, count, state.rotation)?,
            );
            let velocities = vectors("velocities", &velocities, count, Some(state.velocity))?;
            let spins = vectors("angularVelocities", &spins, count, Some(state.angular_velocity))?;
            let state = |i: usize| BodyState {
                position: positions[i],
                rotation: turns[i],
                velocity: velocities[i],
                angular_velocity: spins[i],
            };
            bodies = (0..count).map(|i| LoadedBody { kind: kind.clone(), state: state(i) }).collect();
        }
        self.0.edit(|world| Ok(numbered(&world.add_bodies(&bodies)?)))
    }

    /// Removes bodies and their joints.
    pub fn remove(&self, #[wasm_bindgen(unchecked_param_type = "Handles")] bodies: JsValue) -> Result<()> {
        let bodies = handles("bodies", &bodies, BodyHandle::from_number)?;
        self.0.edit(|world| world.remove_bodies(&bodies))
    }

    /// Moves bodies at once. To have a kinematic body push and carry others, set its velocity instead.
    #[wasm_bindgen(js_name = setPose)]
    pub fn set_pose(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Handles")] bodies: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Packed")] positions: JsValue,
        #[wasm_bindgen(js_name = rotations, unchecked_optional_param_type = "Packed")] turns: JsValue,
    ) -> Result<()> {
        let bodies = handles("bodies", &bodies, BodyHandle::from_number)?;
        let positions = vectors("positions", &positions, bodies.len(), None)?;
        let turns = rotations("rotations", &turns, bodies.len(), DQuat::IDENTITY)?;
        self.each(&bodies, &|world, body, i| world.set_body_pose(body, positions[i], turns[i]))
    }

    /// Sets the velocities of bodies' centres of mass, and their angular velocities in the world's frame, or zero.
    #[wasm_bindgen(js_name = setVelocity)]
    pub fn set_velocity(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Handles")] bodies: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Packed")] velocities: JsValue,
        #[wasm_bindgen(js_name = angularVelocities, unchecked_optional_param_type = "Packed")] spins: JsValue,
    ) -> Result<()> {
        let bodies = handles("bodies", &bodies, BodyHandle::from_number)?;
        let velocities = vectors("velocities", &velocities, bodies.len(), None)?;
        let spins = vectors("angularVelocities", &spins, bodies.len(), Some(DVec3::ZERO))?;
        self.each(&bodies, &|world, body, i| world.set_body_velocity(body, velocities[i], spins[i]))
    }

    /// Adds forces for the next step, at points of the world or else at the centres of mass.
    #[wasm_bindgen(js_name = applyForce)]
    pub fn apply_force(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Handles")] bodies: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Packed")] forces: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Packed")] points: JsValue,
    ) -> Result<()> {
        self.push(World::apply_force, &bodies, ("forces", &forces, Push::Central), &points)
    }

    /// Adds torques for the next step.
    #[wasm_bindgen(js_name = applyTorque)]
    pub fn apply_torque(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Handles")] bodies: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Packed")] torques: JsValue,
    ) -> Result<()> {
        self.push(World::apply_force, &bodies, ("torques", &torques, Push::Twist), &JsValue::UNDEFINED)
    }

    /// Changes bodies' momentum at once, at points of the world or else at the centres of mass.
    #[wasm_bindgen(js_name = applyImpulse)]
    pub fn apply_impulse(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Handles")] bodies: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Packed")] impulses: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Packed")] points: JsValue,
    ) -> Result<()> {
        self.push(World::apply_impulse, &bodies, ("impulses", &impulses, Push::Central), &points)
    }

    /// Changes bodies' angular momentum at once.
    #[wasm_bindgen(js_name = applyAngularImpulse)]
    pub fn apply_angular_impulse(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Handles")] bodies: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Packed")] impulses: JsValue,
    ) -> Result<()> {
        self.push(World::apply_impulse, &bodies, ("impulses", &impulses, Push::Twist), &JsValue::UNDEFINED)
    }
}

impl Bodies {
    /// A stale handle stops the call before it changes anything.
    fn each(&self, bodies: &[BodyHandle], act: &dyn Fn(&mut World, BodyHandle, usize) -> Result<()>) -> Result<()> {
        self.0.edit(|world| {
            bodies.iter().try_for_each(|body| world.bodies()?.find(&(*body).into()).map(drop))?;
            bodies.iter().enumerate().try_for_each(|(index, body)| act(world, *body, index))
        })
    }

    fn push(
        &self,
        apply: fn(&mut World, BodyHandle, Push) -> Result<()>,
        bodies: &JsValue,
        (name, pushes, without_point): (&str, &JsValue, fn(DVec3) -> Push),
        points: &JsValue,
    ) -> Result<()> {
        let bodies = handles("bodies", bodies, BodyHandle::from_number)?;
        let pushes = vectors(name, pushes, bodies.len(), None)?;
        let points = (!points.is_undefined()).then(|| vectors("points", points, bodies.len(), None)).transpose()?;
        let push = |i: usize| {
            points.as_ref().map_or(without_point(pushes[i]), |points| Push::At { push: pushes[i], point: points[i] })
        };
        self.each(&bodies, &|world, body, i| apply(world, body, push(i)))
    }
}
