// Halves the picture, or quarters it if it is the first step of a glow. Each read averages four pixels.

fn effect(uv: vec2f) -> vec4f {
    let texel = 1.0 / vec2f(textureDimensions(vecmorph_picture));
    let other = vec2f(texel.x, -texel.y);
    return 0.25 * (lit(uv + texel) + lit(uv - texel) + lit(uv + other) + lit(uv - other));
}

// In the first step, dark colours are dropped so that a background does not glow.
fn lit(uv: vec2f) -> vec4f {
    let color = picture(uv);
    let is_first = f32(textureDimensions(vecmorph_picture).x) == post.size.x;
    return color * select(1.0, smoothstep(0.12, 0.45, max(color.r, max(color.g, color.b))), is_first);
}
