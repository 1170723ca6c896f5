//! Compares a world's cloth with the reference, and checks what contacts and pins promise.

use glam::DVec3;
use orbweft::scene::{Carrier, LoadedScene, Motion};
use orbweft::shapes::{Geometry, Part};
use orbweft::{BodyStates, ClothState, Result, reference};

use super::check::{Check, Trial};

/// The most cloths that the reference follows, and the most vertices for which it takes more than one step.
const SAMPLE: usize = 4;
const MOST_FOR_STEPS: usize = 10_000;
/// Cloth is chaotic, so rounding soon grows.
const MOST_STEPS: u32 = 3;

pub async fn check(trial: Trial<'_>) -> Result<Vec<Check>> {
    if trial.loaded.cloths.is_empty() {
        return Ok(Vec::new());
    }
    let mut runs = Vec::new();
    for _ in 0..2 {
        let mut world = trial.world().await?;
        world.step(trial.steps)?;
        runs.push((world.read_cloths().await?, world.read_bodies().await?));
    }
    let (cloths, bodies) = &runs[0];
    let differing = cloths.positions.iter().zip(&runs[1].0.positions).filter(|(a, b)| a != b).count();
    Ok(vec![
        free_motion(trial).await?,
        Check { name: "cloth's pins", error: pin_error(trial.loaded, cloths, bodies), limit: 1e-4 },
        Check { name: "cloth inside bodies", error: share_inside(trial.loaded, cloths, bodies), limit: 0.0 },
        Check { name: "cloth on a second run", error: differing as f64 / cloths.positions.len() as f64, limit: 0.0 },
    ])
}

/// The error of the cloths' motion when nothing touches them, against the size of that motion.
async fn free_motion(trial: Trial<'_>) -> Result<Check> {
    let alone = reference::cloths_alone(trial.loaded)?;
    let is_small = alone.cloths.iter().all(|cloth| cloth.mesh.positions.len() <= MOST_FOR_STEPS);
    let steps = if is_small { trial.steps.min(MOST_STEPS) } else { 1 };
    let mut world = Trial { loaded: &alone, ..trial }.world().await?;
    world.step(steps)?;
    let (state, mut error, mut motion) = (world.read_cloths().await?, 0.0, 0.0);
    for index in reference::sample(alone.cloths.len(), SAMPLE) {
        let (cloth, found) = (&alone.cloths[index], &state.positions[state.ranges[index].clone()]);
        let fall = alone.scene.gravity.length() * world.time().powi(2) / 2.0;
        let rounding =
            1e-3 * cloth.mesh.positions.iter().map(|it| it.distance(cloth.mesh.positions[0])).fold(0.0, f64::max);
        for ((exact, found), rest) in
            reference::cloth_positions(&alone, index, steps)?.iter().zip(found).zip(&cloth.mesh.positions)
        {
            error += exact.distance_squared(*found);
            motion += exact.distance(cloth.place(*rest)).max(fall).max(rounding).powi(2);
        }
    }
    Ok(Check { name: "cloth's free motion", error: (error / motion).sqrt(), limit: 1e-2 })
}

/// The furthest that a pin is from its place on a body or in the scene, against its distance from the origin.
fn pin_error(loaded: &LoadedScene, state: &ClothState, bodies: &BodyStates) -> f64 {
    let mut worst = 0f64;
    for (cloth, range) in loaded.cloths.iter().zip(&state.ranges) {
        let mut is_checked = vec![false; range.len()];
        for tie in cloth.ties.iter().rev().filter(|tie| tie.max_distance == Some(0.0)) {
            let start = cloth.place(cloth.mesh.positions[tie.vertex as usize]);
            let expected = match tie.carriers[0].0 {
                _ if std::mem::replace(&mut is_checked[tie.vertex as usize], true) => continue,
                Carrier::Own => start,
                Carrier::Bone(..) => continue,
                Carrier::Body(body) => {
                    let (before, after) = (loaded.bodies[body].state, bodies.states[body]);
                    after.position + after.rotation * (before.rotation.inverse() * (start - before.position))
                }
            };
            worst = worst.max(
                expected.distance(state.positions[range.start + tie.vertex as usize]) / expected.length().max(1.0),
            );
        }
    }
    worst
}

/// The share of the vertices that have got inside a sphere, capsule, box or plane that cloth cannot push.
fn share_inside(loaded: &LoadedScene, state: &ClothState, bodies: &BodyStates) -> f64 {
    let is_inside = |part: &Part, pose: &orbweft::scene::BodyState, point: DVec3| {
        let local = part.rotation.inverse() * (pose.rotation.inverse() * (point - pose.position) - part.position);
        match part.geometry {
            Geometry::Sphere { radius } => local.length() < radius,
            Geometry::Capsule { radius, half_length } => {
                local.distance(DVec3::Y * local.y.clamp(-half_length, half_length)) < radius
            }
            Geometry::Box { half } => local.abs().cmplt(half).all(),
            Geometry::Plane => local.y < 0.0,
            Geometry::Hull(_) | Geometry::Mesh(_) => false,
        }
    };
    let mut inside = 0;
    for index in reference::sample(loaded.cloths.len(), SAMPLE) {
        let (cloth, now) = (&loaded.cloths[index], &state.positions[state.ranges[index].clone()]);
        let mut is_free = vec![true; now.len()];
        cloth.ties.iter().for_each(|tie| is_free[tie.vertex as usize] = false);
        for (body, pose) in loaded.bodies.iter().zip(&bodies.states) {
            let (entry, allows) = (&body.kind.body, |groups: &Option<Vec<u32>>, group| {
                groups.as_ref().is_none_or(|it| it.contains(&group))
            });
            if entry.motion != Motion::Dynamic
                && allows(&entry.collides_with, cloth.cloth.group)
                && allows(&cloth.cloth.collides_with, entry.group)
            {
                let has_entered = |vertex: usize, part| {
                    is_inside(part, pose, now[vertex])
                        && !is_inside(part, &body.state, cloth.place(cloth.mesh.positions[vertex]))
                };
                inside += (0..now.len())
                    .filter(|&at| is_free[at] && body.kind.parts.iter().any(|it| has_entered(at, it)))
                    .count();
            }
        }
    }
    inside as f64 / state.positions.len() as f64
}
