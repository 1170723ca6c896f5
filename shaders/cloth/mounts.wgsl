// Opens a step: finds where each mount goes in it. Those with tracks come first, and then the bodies.

import package::lib::grid::thread_index;
import package::rigid::body::{ABSENT, DYNAMIC, Mass, Pose, Velocity};
import package::lib::progress::{is_halted, progress};
import package::cloth::state::{BLOCK, MountPose};
import package::cloth::mount::{JUMPED, Mount, PUSHABLE, nearest_turn, turn_between};
import package::cloth::proxy::{BodyUnits, Proxy, coast};

struct Params {
    units: BodyUnits,
    body_base: vec3f,
    dt: f32,
    gravity: vec3f,
    // A mount that is put further than this from where it was has jumped.
    longest_move: f32,
    track_count: u32,
    body_count: u32,
}

// A loop of evenly spaced poses.
struct Track {
    base: vec3f,
    first: u32,
    stride: u32,
    // The intervals between its poses. With none it stays at the first.
    intervals: u32,
    // The share of the loop that a step takes, in units of 2⁻³², which wrap without error.
    pace: u32,
    // The step in which it jumps.
    jumps_at: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> tracks: array<Track>;
@group(0) @binding(2) var<storage, read> keys: array<MountPose>;
@group(0) @binding(3) var<storage, read> poses: array<Pose>;
@group(0) @binding(4) var<storage, read> velocities: array<Velocity>;
@group(0) @binding(5) var<storage, read> masses: array<Mass>;
@group(0) @binding(6) var<storage, read_write> proxies: array<Proxy>;
@group(0) @binding(7) var<storage, read_write> mounts: array<Mount>;

fn play(track: Track, step: u32) -> MountPose {
    if track.intervals == 0u {
        return keys[track.first];
    }
    let at = f32((step * track.pace) >> 8u) / 16777216.0 * f32(track.intervals);
    let key = min(u32(at), track.intervals - 1u);
    let before = keys[track.first + key * track.stride];
    let after = keys[track.first + (key + 1u) * track.stride];
    let share = at - f32(key);
    let rotation = normalize(mix(before.rotation, nearest_turn(after.rotation, before.rotation), share));
    return MountPose(mix(before.position, after.position, share), mix(before.scale, after.scale, share), rotation);
}

// Goes on from where the last step ended, unless the mount has been put far from there, at `placed`.
fn set_out(i: u32, placed: MountPose, end: MountPose, must_jump: bool) {
    var start = mounts[i].end;
    let jumps = must_jump || start.scale <= 0.0 || distance(start.position, placed.position) > params.longest_move;
    if jumps {
        start = placed;
    }
    mounts[i].start = start;
    mounts[i].end = MountPose(end.position, end.scale, nearest_turn(end.rotation, start.rotation));
    mounts[i].traits = select(0u, JUMPED, jumps);
}

fn follow_body(i: u32, body: u32) {
    let motion = masses[body].motion;
    if motion == ABSENT {
        // What was pinned to it stays where it is.
        mounts[i].end.scale = abs(mounts[i].end.scale);
        mounts[i].start = mounts[i].end;
        mounts[i].traits = 0u;
        proxies[body] = Proxy();
        return;
    }
    let units = params.units;
    let pose = MountPose(poses[body].position * units.length + units.offset, 1.0, poses[body].rotation);
    let velocity = velocities[body].linear * units.speed;
    let spin = velocities[body].angular * (units.speed / units.length);
    let is_new = mounts[i].end.scale <= 0.0;
    set_out(i, pose, coast(pose, velocity, spin, params.dt), false);
    mounts[i].base = params.body_base;

    var weight = 1.0;
    if !is_new {
        let fall = (velocity - proxies[body].launch - proxies[body].kick) / params.dt;
        weight = clamp(dot(fall, params.gravity) / max(dot(params.gravity, params.gravity), 1e-30), 0.0, 3.0);
    }
    if motion == DYNAMIC {
        var proxy = Proxy();
        proxy.launch = velocity;
        // It catches up with the body through the step.
        proxy.velocity = velocity + (pose.position - mounts[i].start.position) / params.dt;
        proxy.spin = spin + turn_between(mounts[i].start.rotation, pose.rotation) / params.dt;
        proxy.weight = weight;
        proxy.sag = proxies[body].sag;
        proxy.crept = proxies[body].crept;
        proxy.bearer = select(proxies[body].pusher, 0u, mounts[i].traits == JUMPED);
        proxies[body] = proxy;
        mounts[i].traits |= PUSHABLE;
    }
}

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = thread_index(id);
    if is_halted() || i >= params.track_count + params.body_count {
        return;
    }
    if i < params.track_count {
        let end = play(tracks[i], progress.step);
        set_out(i, end, end, tracks[i].jumps_at == progress.step);
        mounts[i].base = tracks[i].base;
    } else {
        follow_body(i, i - params.track_count);
    }
}
