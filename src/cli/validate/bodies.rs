//! Compares a world's bodies with the reference.
//!
//! Contact is chaotic, so paths are compared only in free flight. With contacts, the result is held to what must be
//! true of any right answer.

use std::sync::Arc;

use glam::DVec3;
use orbweft::scene::{Assets, Body, BodyKind, BodyState, LoadedBody, LoadedScene, Motion, Scene};
use orbweft::{Result, reference};

use super::check::{Check, Trial};

/// The most bodies whose flight is integrated, and whose distance to every other is found.
const SAMPLE: usize = 64;

pub async fn check(trial: Trial<'_>) -> Result<Vec<Check>> {
    let Trial { loaded: input, steps, .. } = trial;
    // Under a thermostat, damping is friction with a bath, and means nothing without it.
    if input.bodies.is_empty() || input.scene.thermostat.is_some() {
        return Ok(Vec::new());
    }
    let Scene { dt, gravity, rigid, .. } = input.scene;
    let mut alone = Scene { dt, gravity, rigid, ..Scene::default() }.load(&Assets::new())?;
    (alone.bodies, alone.joints) = (input.bodies.clone(), input.joints.clone());
    let (time, sample) = (dt * f64::from(steps), reference::sample(input.bodies.len(), SAMPLE));
    let end = run(trial, &alone).await?;
    let is_repeated = run(trial, &alone).await? == end;
    let mut checks = vec![free_flight(trial, &alone, &sample).await?];

    let after: Vec<_> =
        input.bodies.iter().zip(&end).map(|(body, &state)| LoadedBody { state, ..body.clone() }).collect();
    let sinking =
        sample.iter().map(|&body| depth(&after, body, input) - depth(&input.bodies, body, input)).fold(0.0, f64::max);
    checks.push(Check { name: "overlap of bodies", error: sinking, limit: 0.25 });
    if !input.joints.is_empty() {
        let largest =
            input.bodies.iter().filter(|body| is_dynamic(body)).map(|body| body.kind.reach()).fold(0.0, f64::max);
        let widest = reference::joint_gaps(input, &end).into_iter().fold(0.0, f64::max);
        checks.push(Check { name: "gaps in joints", error: widest / largest, limit: 0.05 });
    }
    let is_isolated = |body: &LoadedBody| is_dynamic(body) && body.kind.body.damping.per_axis() == DVec3::ZERO;
    if input.bodies.iter().all(is_isolated) && input.joints.iter().all(|joint| joint.bodies.len() == 2) {
        let [first, last] = [&input.bodies, &after].map(|bodies| reference::body_totals(bodies, gravity));
        let scale = (2.0 * first.mass * (first.kinetic + last.kinetic)).sqrt().max(f64::MIN_POSITIVE);
        let error = last.momentum.distance(first.momentum + gravity * first.mass * time) / scale;
        checks.push(Check { name: "bodies' momentum", error, limit: 1e-5 * f64::from(steps) });
    }
    checks.push(Check { name: "bits of a second run", error: f64::from(!is_repeated), limit: 0.0 });
    Ok(checks)
}

async fn run(trial: Trial<'_>, loaded: &LoadedScene) -> Result<Vec<BodyState>> {
    let mut world = Trial { loaded, ..trial }.world().await?;
    world.step(trial.steps)?;
    Ok(world.read_bodies().await?.states)
}

/// The sampled bodies, with nothing to touch. Each error is against the size that bounds its rounding.
async fn free_flight(trial: Trial<'_>, alone: &LoadedScene, sample: &[usize]) -> Result<Check> {
    let ghost = |&index: &usize| {
        let LoadedBody { kind, state } = &alone.bodies[index];
        let body = Body { collides_with: Some(Vec::new()), ..kind.body.clone() };
        LoadedBody { kind: Arc::new(BodyKind { body, ..BodyKind::clone(kind) }), state: *state }
    };
    let ghosts = LoadedScene { bodies: sample.iter().map(ghost).collect(), joints: Vec::new(), ..alone.clone() };
    let (gravity, time) = (alone.scene.gravity, alone.scene.dt * f64::from(trial.steps));
    let middle = ghosts.bodies.iter().map(LoadedBody::centre).sum::<DVec3>() / sample.len() as f64;
    let spread =
        ghosts.bodies.iter().map(|body| body.centre().distance(middle) + 64.0 * body.kind.reach()).fold(0.0, f64::max);
    let error = |(body, found): (&LoadedBody, BodyState)| {
        let exact = reference::free_flight(body, gravity, time);
        let travel = (body.state.velocity.length() + gravity.length() * time) * time + spread + f64::MIN_POSITIVE;
        let angle = body.state.angular_velocity.length() * time;
        let turn = (found.rotation * exact.rotation.inverse()).xyz().length()
            + found.angular_velocity.distance(exact.angular_velocity) * time;
        // The midpoint rule is exact for a ball, and of second order for the rest.
        let piece = (angle / f64::from(trial.steps)).min(0.2);
        let centre = LoadedBody { state: found, ..body.clone() }
            .centre()
            .distance(LoadedBody { state: exact, ..body.clone() }.centre());
        (centre + found.velocity.distance(exact.velocity) * time) / travel
            + turn / ((1.0 + angle).powi(2) * (1.0 + 1e4 * piece * piece))
    };
    let error = ghosts.bodies.iter().zip(run(trial, &ghosts).await?).map(error).fold(0.0, f64::max);
    Ok(Check { name: "bodies in free flight", error, limit: 1e-5 + 1e-7 * f64::from(trial.steps) })
}

/// How deep a body is in those that it collides with, as a share of the smaller one's reach.
fn depth(bodies: &[LoadedBody], index: usize, input: &LoadedScene) -> f64 {
    let body = &bodies[index];
    let heeds = |a: &Body, b: &Body| a.collides_with.as_ref().is_none_or(|groups| groups.contains(&b.group));
    let names = |joint: &orbweft::scene::Joint, body: usize| {
        joint.bodies.contains(&orbweft::scene::BodyRef::Number(body as u64))
    };
    let own_joints: Vec<_> = input.joints.iter().filter(|joint| names(joint, index)).collect();
    let collides = |&(other, it): &(usize, &LoadedBody)| {
        let is_heeded = heeds(&body.kind.body, &it.kind.body) && heeds(&it.kind.body, &body.kind.body);
        other != index && is_dynamic(body) && is_heeded && !own_joints.iter().any(|joint| names(joint, other))
    };
    let share = |(_, other): (usize, &LoadedBody)| {
        let size =
            [body, other].map(|it| it.kind.reach()).into_iter().filter(|reach| *reach > 0.0).fold(f64::MAX, f64::min);
        -reference::gap(body, other, 0.0) / size
    };
    bodies.iter().enumerate().filter(collides).map(share).fold(0.0, f64::max)
}

fn is_dynamic(body: &LoadedBody) -> bool {
    body.kind.body.motion == Motion::Dynamic
}
