// Forces arrive as layers of partial sums, one entry a particle: an acceleration, and a potential in w.

@group(0) @binding(7) var<storage, read> pulls: array<vec4f>;

fn total_pull(particle: u32, count: u32, layers: u32) -> vec4f {
    var total = vec4f();
    for (var layer = 0u; layer < layers; layer++) {
        total += pulls[layer * count + particle];
    }
    return total;
}
