// Each workgroup's share of the energies and momenta. The host adds the shares in f64.

import package::lib::grid::workgroup_index;
import package::lib::sum::{SUM_THREADS, workgroup_sum};
import package::particles::pulls::total_pull;

struct Params {
    count: u32,
    layers: u32,
}

struct ParticleTotals {
    momentum: vec3f,
    kinetic: f32,
    angular_momentum: vec3f,
    // Before the pulls' scale, and with each pair counted once.
    potential: f32,
    moment: vec3f,
    mass: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> positions: array<vec4f>;
@group(0) @binding(2) var<storage, read> velocities: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> shares: array<ParticleTotals>;

@compute @workgroup_size(SUM_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = workgroup_index(id, SUM_THREADS);
    if group * SUM_THREADS >= params.count {
        return;
    }
    let i = min(group * SUM_THREADS + lane, params.count - 1u);
    let mass = select(0.0, positions[i].w, group * SUM_THREADS + lane < params.count);
    let x = positions[i].xyz;
    let v = velocities[i].xyz;
    let potential = total_pull(i, params.count, params.layers).w;

    let linear = workgroup_sum(lane, mass * vec4f(v, dot(v, v) / 2.0));
    let angular = workgroup_sum(lane, mass * vec4f(cross(x, v), potential / 2.0));
    let weight = workgroup_sum(lane, mass * vec4f(x, 1.0));
    if lane == 0u {
        shares[group] = ParticleTotals(linear.xyz, linear.w, angular.xyz, angular.w, weight.xyz, weight.w);
    }
}
