// Sums over a workgroup, as a tree: the same bits on every run, and an error that grows with log N.

const SUM_THREADS = 256u;

var<workgroup> sum_terms: array<vec4f, SUM_THREADS>;

// Every thread of the workgroup must call this, and all get the total.
fn workgroup_sum(lane: u32, term: vec4f) -> vec4f {
    sum_terms[lane] = term;
    for (var half = SUM_THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            sum_terms[lane] += sum_terms[lane + half];
        }
    }
    return workgroupUniformLoad(&sum_terms[0]);
}
