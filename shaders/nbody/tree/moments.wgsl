// The moments of a run of bodies about their centre of mass.
//
// Softening is a fourth coordinate, in w, so that a mixture of softenings counts as a kind of size.

struct Moments {
    centre: vec4f,
    // The box round the bodies that have mass.
    low: vec4f,
    high: vec4f,
    // Σ m (xx, yy, zz, ww)
    squares: vec4f,
    // Σ m (xy, yz, zx)
    products: vec3f,
    mass: f32,
    // The rest only serve to estimate the error. Σ m (xxx, yyy, zzz), and Σ m xyz
    cubes: vec3f,
    triple: f32,
    // Σ m (xxy, yyz, zzx), and Σ m r⁴
    leading: vec3f,
    fourth: f32,
    // Σ m (xyy, yzz, zxx)
    trailing: vec3f,
}

fn point_moments(body: vec4f, softening: f32) -> Moments {
    var moments: Moments;
    moments.centre = vec4f(body.xyz, softening);
    moments.low = moments.centre;
    moments.high = moments.centre;
    moments.mass = body.w;
    return moments;
}

// The symmetric matrix with this diagonal and these (xy, yz, zx), times a vector.
fn symmetric_times(diagonal: vec3f, products: vec3f, v: vec3f) -> vec3f {
    return fma(products.zxy, v.zxy, fma(products, v.yzx, diagonal * v));
}

fn merge(a: Moments, b: Moments) -> Moments {
    if a.mass == 0.0 {
        return b;
    }
    if b.mass == 0.0 {
        return a;
    }
    var sum: Moments;
    sum.mass = a.mass + b.mass;
    let from_a = (a.centre - b.centre) * (b.mass / sum.mass);
    let from_b = (b.centre - a.centre) * (a.mass / sum.mass);
    // Moving from the heavier side keeps a dominant body's place exact.
    sum.centre = select(b.centre - from_b, a.centre - from_a, a.mass > b.mass);
    sum.low = min(a.low, b.low);
    sum.high = max(a.high, b.high);
    add_shifted(&sum, a, from_a);
    add_shifted(&sum, b, from_b);
    return sum;
}

// The parallel-axis theorem, to fourth order, for a part whose centre lies at `shift` from the sum's.
fn add_shifted(sum: ptr<function, Moments>, part: Moments, shift: vec4f) {
    let d = shift.xyz;
    let squares = part.squares + part.mass * shift * shift;
    let products = part.products + part.mass * d * d.yzx;
    (*sum).squares += squares;
    (*sum).products += products;
    (*sum).cubes += part.cubes + (squares.xyz + 2.0 * part.squares.xyz) * d;
    (*sum).leading += part.leading + squares.xyz * d.yzx + 2.0 * part.products * d;
    (*sum).trailing += part.trailing + squares.yzx * d + 2.0 * part.products * d.yzx;
    (*sum).triple += part.triple + dot(part.products, d.zxy) + part.mass * d.x * d.y * d.z;

    let skew = part.cubes + part.trailing + part.leading.zxy;
    let stretched = symmetric_times(part.squares.xyz, part.products, d);
    let trace = dot(part.squares.xyz, vec3f(1.0));
    (*sum).fourth += part.fourth + 4.0 * dot(skew + stretched, d) + dot(d, d) * (2.0 * trace + part.mass * dot(d, d));
}
