mod free;

use serde_json::Value;

use crate::scene::BodyState;
use crate::testing::load;
use crate::{Gpu, World};

async fn world(gpu: &Gpu, scene: Value) -> World {
    World::new(&load(scene), gpu).await.unwrap()
}

/// The bodies after so many more steps.
async fn after(world: &mut World, steps: u32) -> Vec<BodyState> {
    world.step(steps).unwrap();
    world.read_bodies().await.unwrap().states
}
