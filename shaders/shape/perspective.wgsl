// Takes pixels of a flat shape to where a camera sees them.

// A pixel once it is warped.
struct Seen {
    pixel: vec2f,
    // What the warp does to short vectors there.
    tangent: mat2x2f,
    depth: f32,
    near: f32,
    // From the unwarped pixel to the pivot, and how depth grows.
    to_pivot: vec2f,
    slope: vec2f,
}

fn warp(address: u32, pixel: vec2f) -> Seen {
    let words = floats(draw_words(address));
    let slope = words.zw;
    let exact = 1.0 + dot(slope, pixel - words.xy);
    let depth = select(exact, 1e-6, abs(exact) < 1e-6);
    let away = (pixel - words.xy) / depth;
    let tangent = mat2x2f(vec2f(1.0, 0.0) - away * slope.x, vec2f(0.0, 1.0) - away * slope.y) * (1.0 / depth);
    return Seen(words.xy + away, tangent, depth, floats(draw_words(address + 1u)).x, words.xy - pixel, slope);
}
