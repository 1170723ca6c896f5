// The tree audits itself. Every few steps it sums a sample of the forces exactly, and if its error is near the
// tolerance, it allows each node less from then on.

const SAMPLES = 256u;
const STEPS_BETWEEN_AUDITS = 16u;

// What an audit is for: a step, the diagnostics, which must not change the run, or otherwise the start.
const ROUTINE = 0u;
const MEASURE_ONLY = 1u;

struct Audit {
    // Each node's allowance is scaled by 2 to the minus this.
    strictness: f32,
    steps: u32,
    // The relative L2 error of the last sample.
    error: f32,
}

fn is_due(audit: Audit, purpose: u32) -> bool {
    return purpose != ROUTINE || audit.steps % STEPS_BETWEEN_AUDITS == STEPS_BETWEEN_AUDITS - 1u;
}

// The sample is spread evenly along the curve, so it has bodies from every region. It shifts with each step.
fn sampled_body(sample: u32, audit: Audit, count: u32) -> u32 {
    let stride = max(count / SAMPLES, 1u);
    let start = sample * stride + select(0u, sample * (count % SAMPLES) / SAMPLES, count > SAMPLES);
    return (start + (stride / 2u + audit.steps * 7919u) % stride) % count;
}
