// An old monitor: a bulging screen, scan lines, colours that part towards the edge, and dark corners.

fn effect(uv: vec2f) -> vec4f {
    let centered = uv - 0.5;
    let bulged = centered * (1.0 + 0.18 * post.strength * dot(centered, centered));
    let red = picture(0.5 + bulged * 1.004).r;
    let green = picture(0.5 + bulged).g;
    let blue = picture(0.5 + bulged * 0.996).b;

    // One line to three pixels.
    let line = 0.85 + 0.25 * cos(uv.y * post.size.y * 2.0944);
    let inside = smoothstep(vec2f(0.0), vec2f(0.01), 0.5 - abs(bulged));
    let corners = 1.0 - 0.9 * dot(bulged, bulged);
    let lit = vec3f(red, green, blue) * line + 0.5 * glow(0.5 + bulged).rgb;
    return vec4f(lit * corners * inside.x * inside.y, 1.0);
}
