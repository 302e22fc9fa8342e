// What an effect is given. An effect's own file defines
//
//     fn effect(uv: vec2f) -> vec4f
//
// which gives the colour at `uv`, from (0, 0) at the top left to (1, 1) at the bottom right.
// Colours are sRGB, with premultiplied alpha.

struct Post {
    // Of the picture, in pixels.
    size: vec2f,
    // Where the pointer is, as a uv.
    pointer: vec2f,
    // Seconds since the start, and since the last frame.
    time: f32,
    dt: f32,
    // The app's morph parameter, from 0 to 1.
    parameter: f32,
    // How loud the sound is, from 0 to 1.
    level: f32,
    // 1, unless the app asks for more or less of the effect. WebGL2 needs the struct filled to 16 bytes.
    @size(16) strength: f32,
}

@group(0) @binding(0) var<uniform> post: Post;
@group(0) @binding(1) var vecmorph_sampler: sampler;
@group(0) @binding(2) var vecmorph_picture: texture_2d<f32>;
@group(0) @binding(3) var vecmorph_previous: texture_2d<f32>;
@group(0) @binding(4) var vecmorph_glow: texture_2d<f32>;

// The scene, or what the effect before this one made of it.
fn picture(uv: vec2f) -> vec4f {
    return textureSampleLevel(vecmorph_picture, vecmorph_sampler, uv, 0.0);
}

// What this effect made in the last frame.
fn previous(uv: vec2f) -> vec4f {
    return textureSampleLevel(vecmorph_previous, vecmorph_sampler, uv, 0.0);
}

// The bright parts of the picture, widely blurred. It costs nothing unless it is used.
fn glow(uv: vec2f) -> vec4f {
    return textureSampleLevel(vecmorph_glow, vecmorph_sampler, uv, 0.0);
}

struct VecmorphCorner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the picture.
@vertex
fn vecmorph_place(@builtin(vertex_index) index: u32) -> VecmorphCorner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return VecmorphCorner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn vecmorph_shade(corner: VecmorphCorner) -> @location(0) vec4f {
    vecmorph_load();
    return effect(corner.uv);
}
