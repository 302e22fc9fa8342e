// What every stage reads: the frame, its draws and the data texture.
//
// The constants in capitals come from Rust, and are explained in src/bake/packed.rs and
// src/render/gpu/layout.rs. Data is in a texture, which software and GL drivers read fastest.

// What the frame needs. Software drivers run both sides of every branch, so they get a shader
// with the rest compiled out.
override NEEDS: u32;
// Whether the target turns what it is given from linear to sRGB.
override ENCODES_SRGB = false;
// Whether the driver binds every texture to one unit. Atlases are then copied into the data texture.
override HAS_ONE_TEXTURE = false;

// A facet's `edge` has how far inside each side it is, and this less the most that it may cover.
const FACET_MARK = -4.0;

struct Globals {
    // Takes pixels to clip space, less the offset.
    to_clip: vec2f,
    // The rest is for a crowd. These take its members to pixels.
    translation: vec2f,
    matrix: vec4f,
    tint: vec4f,
    // How far a member reaches from its origin: in shape units, and then in pixels.
    reach: vec2f,
    // Its table has `chunks` texels for each of `samples` parameters at each level of detail.
    lowest_level: u32,
    highest_level: u32,
    table: u32,
    samples: u32,
    chunks: u32,
    // For a frame too: where the draws start.
    draws: u32,
    // Of the atlas that a pass reads; and where its copy starts, if it has one.
    atlas_size: vec2u,
    atlas: u32,
}

struct Member {
    @location(0) position: vec2f,
    @location(1) axis: vec2f,
    @location(2) parameter: f32,
    @location(3) tint: vec4f,
}

// What a member of a crowd does to the draws of its table.
struct Membership {
    is_member: bool,
    matrix: mat2x2f,
    translation: vec2f,
    tint: vec4f,
}

// A piece of one mesh's strip.
struct Chunk {
    @location(0) draw: u32,
    @location(1) first_vertex: u32,
}

// One part of one instance.
struct Draw {
    matrix: mat2x2f,
    translation: vec2f,
    weight: f32,
    half_width_px: f32,
    fill: u32,
    border: u32,
    mesh: u32,
    style: u32,
}

struct Varyings {
    @builtin(position) position: vec4f,
    // Alpha is negative for light that is added. For a gradient, red is -1 less the bytes of a tint,
    // and green and blue are the halves of its address.
    @location(0) @interpolate(flat, either) color: vec4f,
    // Multiplies the colour. With a gradient, red and green are the position in it instead.
    @location(1) shade: vec4f,
    // Coverage is the lesser of `z - length(xy)` and `w`. It is multiplied by the depth, so that it
    // varies evenly on the screen: GLSL ES interpolates only in perspective.
    @location(2) edge: vec4f,
}

@group(0) @binding(0) var<uniform> globals: Globals;
// Meshes and images, and then draws.
@group(0) @binding(1) var data: texture_2d<u32>;

fn texel_of(address: u32) -> vec2u {
    return vec2u(address % ATLAS_WIDTH, address / ATLAS_WIDTH);
}

fn mesh_words(address: u32) -> vec4u {
    return textureLoad(data, texel_of(address), 0);
}

// Of a list of words, four to a texel, that starts at `address`.
fn word_at(address: u32, index: u32) -> u32 {
    let words = mesh_words(address + index / 4u);
    let pair = select(words.xy, words.zw, has(index, 2u));
    return select(pair.x, pair.y, has(index, 1u));
}

fn draw_words(address: u32) -> vec4u {
    return mesh_words(globals.draws + address);
}

fn floats(words: vec4u) -> vec4f {
    return bitcast<vec4f>(words);
}

// WGSL's own unpacking functions need GLSL 4.2, or on a software driver F16C.
fn unpack_color(word: u32) -> vec4f {
    return vec4f(vec4i((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu))) * (1.0 / 255.0);
}

fn unpack_fractions(word: u32) -> vec2f {
    return vec2f(vec2i(vec2u(word & 0xffffu, word >> 16u))) * (1.0 / 65535.0);
}

// Each half of the word is the high half of an `f32`.
fn unpack_floats(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

fn load_draw(address: u32) -> Draw {
    let a = floats(draw_words(address));
    let b = floats(draw_words(address + 1u));
    let c = draw_words(address + 2u);
    return Draw(mat2x2f(a.xy, a.zw), b.xy, b.z, b.w, c.x, c.y, c.z, c.w);
}

fn has(bits: u32, flag: u32) -> bool {
    return (bits & flag) != 0u;
}

fn needs(feature: u32) -> bool {
    return has(NEEDS, feature);
}

fn perp(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

fn cross2(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// The vector that `matrix` takes to `v`.
fn unmultiply(matrix: mat2x2f, v: vec2f) -> vec2f {
    return vec2f(cross2(v, matrix[1]), cross2(matrix[0], v)) / determinant(matrix);
}
