// Prefix sums over a workgroup of 256 threads, in 16 rows of 16.

const PREFIX_THREADS = 256u;
const PREFIX_ROW = 16u;

struct Prefix {
    // The sum over the threads before this one.
    before: u32,
    total: u32,
}

// Each row is followed by its total, which also keeps the rows in different banks.
var<workgroup> prefix_rows: array<array<u32, PREFIX_ROW + 1u>, PREFIX_ROW>;

// Every thread of the workgroup must call this.
fn workgroup_prefix(lane: u32, value: u32) -> Prefix {
    let own_row = lane / PREFIX_ROW;
    prefix_rows[own_row][lane % PREFIX_ROW] = value;
    workgroupBarrier();
    if lane < PREFIX_ROW {
        var sum = 0u;
        for (var column = 0u; column < PREFIX_ROW; column++) {
            let term = prefix_rows[lane][column];
            prefix_rows[lane][column] = sum;
            sum += term;
        }
        prefix_rows[lane][PREFIX_ROW] = sum;
    }
    workgroupBarrier();
    var prefix = Prefix(prefix_rows[own_row][lane % PREFIX_ROW], 0u);
    for (var row = 0u; row < PREFIX_ROW; row++) {
        let row_total = prefix_rows[row][PREFIX_ROW];
        prefix.before += select(0u, row_total, row < own_row);
        prefix.total += row_total;
    }
    workgroupBarrier();
    return prefix;
}
