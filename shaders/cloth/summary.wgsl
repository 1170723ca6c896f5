// Joins the summaries of a workgroup's threads.

import package::cloth::state::{BLOCK, BlockSummary};

const NOWHERE = BlockSummary(vec3f(1e30), 0.0, vec3f(-1e30));

var<workgroup> summary_tree: array<BlockSummary, BLOCK>;

fn join(a: BlockSummary, b: BlockSummary) -> BlockSummary {
    return BlockSummary(min(a.low, b.low), max(a.speed, b.speed), max(a.high, b.high));
}

// Every thread of the workgroup must call this, and all get the result.
fn join_workgroup(lane: u32, own: BlockSummary) -> BlockSummary {
    summary_tree[lane] = own;
    for (var half = BLOCK / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            summary_tree[lane] = join(summary_tree[lane], summary_tree[lane + half]);
        }
    }
    return workgroupUniformLoad(&summary_tree[0]);
}
