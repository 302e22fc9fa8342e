// Colours a pixel.

// `ray` runs from the gradient's start or focus, in units of its length or radius.
fn gradient_color(address: u32, header: vec4u, ray: vec2f) -> vec4f {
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
            break if index >= header.w || has(header.z, GRADIENT_IMAGE);
        }
    }
    return color;
}

fn straight(premultiplied: vec4f) -> vec4f {
    // Added light is brighter than its alpha. That survives here, but would not survive an sRGB curve.
    let brightest = max(premultiplied.r, max(premultiplied.g, premultiplied.b));
    let alpha = max(premultiplied.a, select(1e-6, max(brightest, 1e-6), ENCODES_SRGB));
    return vec4f(premultiplied.rgb / alpha, alpha);
}

fn image_pixel(address: u32, index: i32) -> vec4f {
    return unpack_color(word_at(address, u32(index)));
}

fn image_color(header: vec4u, uv: vec2f) -> vec4f {
    // In floats, since GLSL ES cannot select between vectors of integers.
    let size = vec2f(vec2i(vec2u(header.y & 0xffffu, header.y >> 16u)));
    let repeats = has(header.z, GRADIENT_REPEAT);
    let at = select(saturate(uv), fract(uv), repeats) * size - 0.5;
    let corner = floor(at);
    let share = at - corner;
    let near = vec2i(select(corner, (size - 1.0) * f32(repeats), corner < vec2f(0.0)));
    let far = vec2i(select(corner + 1.0, (size - 1.0) * f32(!repeats), corner + 1.0 >= size));
    let rows = vec2i(near.y, far.y) * i32(size.x);
    let top = mix(image_pixel(header.x, rows.x + near.x), image_pixel(header.x, rows.x + far.x), share.x);
    let bottom = mix(image_pixel(header.x, rows.y + near.x), image_pixel(header.x, rows.y + far.x), share.x);
    return straight(mix(top, bottom, share.y)) * unpack_color(header.w);
}

// With straight alpha. The arguments are those of `Varyings`.
fn paint_color(color: vec4f, shade: vec4f) -> vec4f {
    if !needs(NEED_GRADIENTS) || color.r >= 0.0 {
        return select(color, color * saturate(shade), needs(NEED_TINTS));
    }
    let address = (u32(color.g) << 16u) | u32(color.b);
    let header = draw_words(address + 2u);
    let tint = vec4f(unpack_color(u32(-1.0 - color.r)).rgb, color.a * shade.a);
    if needs(NEED_IMAGES) && has(header.z, GRADIENT_IMAGE) {
        return image_color(header, shade.xy) * tint;
    }
    return gradient_color(address, header, shade.xy) * tint;
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    return cover(paint_color(in.color, in.shade), in.edge, in.position.w);
}

// What a pixel of a paint adds to the target, once its edge is anti-aliased.
fn cover(paint: vec4f, deep_edge: vec4f, nearness: f32) -> vec4f {
    var color = paint;
    if ENCODES_SRGB {
        let curved = pow((max(color.rgb, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
        color = vec4f(select(curved, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);
    }
    let edge = select(deep_edge, deep_edge * nearness, needs(NEED_WARPS));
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
