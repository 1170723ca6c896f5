//! `world.joints`.

use wasm_bindgen::prelude::*;

use super::arguments::{document, handles};
use super::{Handle, JsWorld};
use crate::{JointHandle, Result, World};

/// A world's joints.
#[wasm_bindgen]
pub struct Joints(Handle);

#[wasm_bindgen(js_class = World)]
impl JsWorld {
    /// The joints between its bodies.
    #[wasm_bindgen(getter)]
    pub fn joints(&self) -> Joints {
        Joints(self.0.clone())
    }
}

#[wasm_bindgen]
impl Joints {
    /// Adds a joint, written as in a scene with handles or names for its `bodies`, and gives its handle.
    pub fn add(&self, #[wasm_bindgen(unchecked_param_type = "Joint")] joint: JsValue) -> Result<f64> {
        let joint = document("joint", &joint)?;
        self.0.with(|world| Ok(world.add_joint(&joint)?.number() as f64))
    }

    /// Removes joints.
    pub fn remove(&self, #[wasm_bindgen(unchecked_param_type = "Handles")] joints: JsValue) -> Result<()> {
        self.each(&joints, &|world, joint| match world.bodies()?.check_joint(joint) {
            // It was named twice.
            Err(_) => Ok(()),
            Ok(()) => world.remove_joint(joint),
        })
    }

    /// Changes joints' motors, or takes them away.
    #[wasm_bindgen(js_name = setMotor)]
    pub fn set_motor(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Handles")] joints: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Motor | null")] motor: JsValue,
    ) -> Result<()> {
        let motor = document("motor", &motor)?;
        self.each(&joints, &|world, joint| world.set_joint_motor(joint, motor))
    }

    /// Changes the angle or length to which joints' springs pull, which makes them servos.
    #[wasm_bindgen(js_name = setRest)]
    pub fn set_rest(&self, #[wasm_bindgen(unchecked_param_type = "Handles")] joints: JsValue, rest: f64) -> Result<()> {
        self.each(&joints, &|world, joint| world.set_joint_rest(joint, rest))
    }
}

impl Joints {
    /// A stale handle stops the call before it changes anything.
    fn each(&self, joints: &JsValue, act: &dyn Fn(&mut World, JointHandle) -> Result<()>) -> Result<()> {
        let joints = handles("joints", joints, JointHandle::from_number)?;
        self.0.with(|world| {
            joints.iter().try_for_each(|&joint| world.bodies()?.check_joint(joint))?;
            joints.into_iter().try_for_each(|joint| act(world, joint))
        })
    }
}
