// Doubles a blurred picture, and mixes in the sharper one of that size, which is bound as `previous`.

fn effect(uv: vec2f) -> vec4f {
    let texel = 0.6 / vec2f(textureDimensions(vecmorph_picture));
    let other = vec2f(texel.x, -texel.y);
    let wide = 0.25 * (picture(uv + texel) + picture(uv - texel) + picture(uv + other) + picture(uv - other));
    return mix(previous(uv), wide, 0.65);
}
