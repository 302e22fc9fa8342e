// Colours a pixel.

// `ray` runs from the gradient's start or focus, in units of its length or radius.
fn gradient_color(address: u32, ray: vec2f) -> vec4f {
    let header = draw_words(address + 2u);
    let focus = floats(header).xy;
    let along = dot(ray, focus);
    let rest = 1.0 - dot(focus, focus);
    let radial = (along + sqrt(along * along + rest * dot(ray, ray))) / rest;
    var offset = select(ray.x, radial, has(header.z, GRADIENT_RADIAL));
    offset = select(offset, fract(offset), has(header.z, GRADIENT_REPEAT));
    offset = select(offset, 1.0 - abs(2.0 * fract(0.5 * offset) - 1.0), has(header.z, GRADIENT_REFLECT));

    var color = vec4f(0.0);
    var index = 0u;
    loop {
        // A stop's colour takes over from offset x on, at a rate of y.
        let stop = draw_words(address + 3u + index);
        let ramp = floats(stop).xy;
        let own = vec4f(unpack_fractions(stop.z), unpack_fractions(stop.w));
        color = mix(color, own, saturate((offset - ramp.x) * ramp.y));
        continuing {
            index++;
            break if index >= header.w;
        }
    }
    return color;
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    var color = select(in.color, in.color * saturate(in.shade), needs(NEED_TINTS));
    if needs(NEED_GRADIENTS) && in.color.r < 0.0 {
        let address = (u32(in.color.g) << 16u) | u32(in.color.b);
        color = gradient_color(address, in.shade.xy) * vec4f(unpack_color(u32(-1.0 - in.color.r)).rgb, in.color.a * in.shade.a);
    }
    if ENCODES_SRGB {
        let curved = pow((max(color.rgb, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
        color = vec4f(select(curved, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);
    }
    let edge = select(in.edge, in.edge * in.position.w, needs(NEED_WARPS));
    var coverage = select(edge.z - abs(edge.x), min(edge.z - length(edge.xy), edge.w), needs(NEED_EDGES));
    if needs(NEED_FACETS) {
        // The other two sides meet the longest at sharp corners, so what they cut off adds to what it does.
        let inside = min(edge.x, 1.0) + min(min(edge.y, edge.z), 1.0) - 1.0;
        coverage = select(coverage, min(inside, FACET_MARK - edge.w), edge.w < FACET_MARK + 1.0);
    }
    let alpha = color.a * saturate(coverage);
    // Premultiplied, so light that covers nothing is simply added.
    return vec4f(color.rgb * abs(alpha), max(alpha, 0.0));
}
