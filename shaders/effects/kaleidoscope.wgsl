// Mirrors one wedge of the picture all round its centre. The parameter adds more mirrors.

const TAU = 6.2831853;

fn effect(uv: vec2f) -> vec4f {
    let aspect = vec2f(post.size.x / post.size.y, 1.0);
    let offset = (uv - 0.5) * aspect;
    let wedge = TAU / (6.0 + 2.0 * round(3.0 * post.parameter));
    // Folding the angle back and forth makes each wedge the mirror of the last.
    let folded = abs(fract(atan2(offset.y, offset.x) / wedge) - 0.5) * wedge + 0.15 * post.time;
    return picture(0.5 + length(offset) * vec2f(cos(folded), sin(folded)) / aspect);
}
