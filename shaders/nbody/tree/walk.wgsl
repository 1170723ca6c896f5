// The forces on a group of 32 neighbours along the curve, from one walk that they share (after Bédorf, Gaburov and
// Portegies Zwart 2012).
//
// In each round the threads test a node each, then turn to their own bodies and feel the nodes that passed. A node
// passes if its error is small beside each body's last acceleration, so no body's error can hide behind another's.

import package::lib::grid::workgroup_index;
import package::nbody::pair::{MIXED, POTENTIAL, add_pull, from_tile, separate, softened_square, softening_of, to_tile};
import package::nbody::tree::audit::Audit;
import package::nbody::tree::cell::{Cell, Outline, add_cell_pull, cell_of, is_smooth_enough};
import package::nbody::tree::node::{IS_LEAF, LEAF_STRIDE, TreeNode};

const GROUP = 32u;
const HALF = GROUP / 2u;
const STACK = 320u;
// Past this height the walk opens one node a round, which adds one entry a level. A tree has at most 64 + 24 levels.
const CROWDED = STACK - 88u - GROUP;
// Marks a stack entry whose nodes may hold the group's own bodies.
const HOLDS_GROUP = 0x80000000u;
const QUEUE = 2u * LEAF_STRIDE * GROUP;
// The group's box stands for its bodies unless it is this much nearer, squared, than one of them.
const MISLEADING = 0.3f;

struct Params {
    count: u32,
    softening: f32,
    first_group: u32,
    // The error that one node may cause, as a share of the body's acceleration and of the node's own pull.
    body_share: f32,
    own_share: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(2) var<storage, read> order: array<u32>;
@group(0) @binding(3) var<storage, read> nodes: array<TreeNode>;
@group(0) @binding(4) var<storage, read> audit: Audit;
// In the input's order. It holds the last step's accelerations, and a pass for potentials leaves them there.
@group(0) @binding(5) var<storage, read_write> pulls: array<vec4f>;

// One bit for each thread's node.
const DOUBTFUL = 0u;
const OPENED = 1u;
const LEAVES = 2u;
const MASSIVE = 3u;
var<workgroup> votes: array<atomic<u32>, 4>;
var<workgroup> stack: array<u32, STACK>;
// Bodies of opened leaves, waiting to fill a tile.
var<workgroup> queue: array<u32, QUEUE>;
var<workgroup> leaf_runs: array<vec2u, GROUP>;
var<workgroup> heights: vec2u;
// Scratch, a slot for each thread.
var<workgroup> cells: array<Cell, GROUP>;

var<private> lane: u32;
var<private> own_index: u32;
// With its softening in w.
var<private> own: vec4f;
var<private> allowed: f32;
var<private> own_share: f32;
var<private> sum: vec4f;
// Each half of the group feels every other source, for its own bodies and the other half's, so a read serves two.
var<private> twin_index: u32;
var<private> twin: vec4f;
var<private> twin_sum: vec4f;

// What is true of every body in the group.
struct Extent {
    low: vec4f,
    high: vec3f,
    least_allowed: f32,
}

fn group_extent() -> Extent {
    cells[lane].source = own;
    cells[lane].squares_and_softening.x = allowed;
    workgroupBarrier();
    var extent = Extent(own, own.xyz, allowed);
    for (var j = 0u; j < GROUP; j++) {
        let other = cells[j].source;
        let least_allowed = min(extent.least_allowed, cells[j].squares_and_softening.x);
        extent = Extent(min(extent.low, other), max(extent.high, other.xyz), least_allowed);
    }
    return extent;
}

fn lanes_below(mask: u32) -> u32 {
    return countOneBits(mask & ((1u << lane) - 1u));
}

fn vote(ballot: u32, mask: u32) {
    if mask != 0u {
        atomicOr(&votes[ballot], mask);
    }
}

// Votes on whether to open this thread's node.
fn judge(node: TreeNode, extent: Extent, holds_group: bool) {
    let outline = Outline(node.centre, node.mass, node.roughness, node.softening);
    let nearest = vec4f(clamp(node.centre, extent.low.xyz, extent.high), extent.low.w);
    let is_massive = node.mass > 0.0;
    let suits_all = is_smooth_enough(outline, nearest, extent.least_allowed, own_share);
    let suits_own = is_smooth_enough(outline, own, allowed, own_share);
    // Where the curve jumps, a group's box can span a galaxy. Then each body is asked.
    let to_box = softened_square(node.centre - nearest.xyz, nearest.w, node.softening);
    let to_own = softened_square(node.centre - own.xyz, own.w, node.softening);
    let box_misleads = to_box < MISLEADING * to_own || extent.least_allowed < MISLEADING * allowed;
    let is_doubtful = is_massive && !holds_group && !suits_all && suits_own && box_misleads;

    let bit = 1u << lane;
    if is_doubtful {
        cells[lane].source = vec4f(node.centre, node.mass);
        cells[lane].squares_and_softening = vec4f(node.roughness, node.softening);
    }
    vote(DOUBTFUL, select(0u, bit, is_doubtful));
    vote(LEAVES, select(0u, bit, node.children >= IS_LEAF));
    vote(MASSIVE, select(0u, bit, is_massive));
    workgroupBarrier();

    var objections = select(0u, bit, is_massive && (holds_group || !suits_all) && !is_doubtful);
    for (var doubtful = atomicLoad(&votes[DOUBTFUL]); doubtful != 0u; doubtful &= doubtful - 1u) {
        let j = firstTrailingBit(doubtful);
        let place = cells[j].source;
        let shape = cells[j].squares_and_softening;
        let suits = is_smooth_enough(Outline(place.xyz, place.w, shape.xyz, shape.w), own, allowed, own_share);
        objections |= select(1u << j, 0u, suits);
    }
    vote(OPENED, objections);
    workgroupBarrier();
}

// Feels `count` bodies from the queue, from `first` on.
fn feel_bodies(first: u32, count: u32) {
    let index = queue[first + min(lane, count - 1u)];
    let body = bodies[index];
    cells[lane].source = to_tile(vec4f(body.xyz, select(0.0, body.w, lane < count)));
    if MIXED {
        cells[lane].squares_and_softening.w = softening_of(index, params.softening);
    }
    workgroupBarrier();
    for (var turn = 0u; turn < HALF; turn++) {
        let j = 2u * turn + lane / HALF;
        let source = from_tile(cells[j].source);
        let softening = cells[j].squares_and_softening.w;
        let origin = queue[first + j];
        sum = add_pull(sum, separate(own.xyz, own.w, source.xyz, softening), source.w, origin == own_index);
        twin_sum = add_pull(twin_sum, separate(twin.xyz, twin.w, source.xyz, softening), source.w, origin == twin_index);
    }
    workgroupBarrier();
}

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group_start = (params.first_group + workgroup_index(id, GROUP)) * GROUP;
    if group_start >= params.count {
        return;
    }
    lane = thread;
    own_index = min(group_start + lane, params.count - 1u);
    own = vec4f(bodies[own_index].xyz, softening_of(own_index, params.softening));
    twin_index = min(group_start + (lane ^ HALF), params.count - 1u);
    twin = vec4f(bodies[twin_index].xyz, softening_of(twin_index, params.softening));
    let destination = order[own_index];
    let last_pull = abs(pulls[destination].xyz);
    let largest = max(max(last_pull.x, last_pull.y), max(last_pull.z, 1e-36));
    let leniency = exp2(-audit.strictness);
    own_share = leniency * params.own_share;
    allowed = leniency * params.body_share * largest * length(last_pull / largest);
    let extent = group_extent();

    if lane == 0u {
        stack[0] = HOLDS_GROUP;
    }
    workgroupBarrier();
    var height = 1u;
    var queued = 0u;
    while height > 0u {
        let taken = select(min(height, HALF), 1u, height > CROWDED);
        height -= taken;
        let is_right = lane % 2u == 1u;
        // Idle threads get node 0, which is empty.
        let entry = select(0u, stack[min(height + lane / 2u, STACK - 1u)], lane / 2u < taken);
        let node = nodes[select(0u, 2u * (entry & ~HOLDS_GROUP) + lane % 2u, lane / 2u < taken)];
        let holds_group = entry >= HOLDS_GROUP && select(node.edge > group_start, node.edge < group_start + GROUP, is_right);
        judge(node, extent, holds_group);

        let opened = atomicLoad(&votes[OPENED]);
        let opened_leaves = opened & atomicLoad(&votes[LEAVES]);
        let opened_inner = opened & ~opened_leaves;
        let passed = atomicLoad(&votes[MASSIVE]) & ~opened;
        let bit = 1u << lane;
        if (opened_inner & bit) != 0u {
            stack[height + lanes_below(opened_inner)] = node.children | select(0u, HOLDS_GROUP, holds_group);
        }
        if (passed & bit) != 0u {
            cells[lanes_below(passed)] = cell_of(node);
        }
        if (opened_leaves & bit) != 0u {
            let size = node.children & ~IS_LEAF;
            leaf_runs[lanes_below(opened_leaves)] = vec2u(select(node.edge - size, node.edge, is_right), size);
        }
        workgroupBarrier();

        var queue_end = queued;
        for (var j = 0u; j < countOneBits(opened_leaves); j++) {
            let run = leaf_runs[j];
            if lane < run.y {
                queue[queue_end + lane] = run.x + lane;
            }
            queue_end += run.y;
        }
        for (var j = lane / HALF; j < countOneBits(passed); j += 2u) {
            let cell = cells[j];
            sum = add_cell_pull(sum, own, cell);
            twin_sum = add_cell_pull(twin_sum, twin, cell);
        }
        if lane < 4u {
            atomicStore(&votes[lane], 0u);
        }
        if lane == 0u {
            heights = vec2u(height + countOneBits(opened_inner), queue_end);
        }
        let next = workgroupUniformLoad(&heights);
        height = next.x;
        queued = next.y;
        while queued >= GROUP || (height == 0u && queued > 0u) {
            let count = min(queued, GROUP);
            queued -= count;
            feel_bodies(queued, count);
        }
    }

    cells[lane ^ HALF].source = twin_sum;
    workgroupBarrier();
    sum += cells[lane].source;
    if group_start + lane < params.count {
        if POTENTIAL {
            pulls[destination].w = sum.w;
        } else {
            pulls[destination] = sum;
        }
    }
}
