// Draws for passes that have layers: each is cut to a rectangle and limited by mattes, and some are the
// finished pictures of layers. Other passes have no such varyings, and no atlas.

// The layers and mattes that deeper passes have drawn.
@group(0) @binding(2) var atlas: texture_2d<f32>;

struct Windowed {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    // For a picture, red and green are the position in the atlas.
    @location(1) shade: vec4f,
    @location(2) edge: vec4f,
    // Times the depth, as `edge` is. The position would include the corner of the host's viewport.
    @location(3) pixel: vec2f,
    // A `Window` of src/render/gpu/layout.rs.
    @location(4) @interpolate(flat, either) window: vec4u,
}

const WHOLE_WINDOW = vec4u(0u, 0x7fff7fffu, 0u, 0u);

fn halves(word: u32) -> vec2i {
    return bitcast<vec2i>(vec2u(word << 16u, word)) >> vec2u(16u);
}

// A corner of the rectangle in the first two words. Indices past the last repeat it.
fn corner_of(words: vec4u, index: u32) -> vec2f {
    let is_far = vec2(index != 0u && index != 2u, index > 1u);
    return select(vec2f(halves(words.x)), vec2f(halves(words.y)), is_far);
}

fn clip_position(pixel: vec2f) -> vec4f {
    return vec4f(pixel * globals.to_clip + vec2f(-1.0, 1.0), 0.0, 1.0);
}

fn is_warped(chunk: Chunk) -> bool {
    return needs(NEED_WARPS) && has(draw_words(chunk.draw + 2u).w, STYLE_WARPED);
}

fn windowed(in: Varyings, window: vec4u) -> Windowed {
    let pixel = (in.position.xy - vec2f(-1.0, 1.0) * in.position.w) / globals.to_clip;
    return Windowed(in.position, in.color, in.shade, in.edge, pixel, window);
}

@vertex
fn place_windowed(chunk: Chunk, @builtin(vertex_index) index: u32) -> Windowed {
    return windowed_chunk(chunk, index);
}

fn windowed_chunk(chunk: Chunk, index: u32) -> Windowed {
    let is_picture = needs(NEED_PICTURES) && has(chunk.first_vertex, CHUNK_PICTURE);
    var window = WHOLE_WINDOW;
    if has(chunk.first_vertex, CHUNK_WINDOWED) {
        window = draw_words(chunk.draw - select(1u, 3u, !is_picture && is_warped(chunk)));
    }
    if is_picture {
        let words = draw_words(chunk.draw);
        let pixel = corner_of(window, index);
        let color = unpack_color(words.w) * vec4f(1.0, 1.0, 1.0, select(1.0, -1.0, has(window.w, WINDOW_ADDITIVE)));
        let in_atlas = pixel * floats(words).z + floats(words).xy;
        return Windowed(clip_position(pixel), color, vec4f(in_atlas, 0.0, 1.0), vec4f(0.0, 0.0, 1.0, 1.0), pixel, window);
    }
    return windowed(place(Chunk(chunk.draw, chunk.first_vertex & ~CHUNK_WINDOWED), index, Membership()), window);
}

fn atlas_texel(texel: vec2i) -> vec4f {
    if HAS_ONE_TEXTURE {
        return image_pixel(globals.atlas, texel.y * i32(globals.atlas_size.x) + texel.x);
    }
    return textureLoad(atlas, texel, 0);
}

fn matte_share(texel: vec4f, flags: u32) -> f32 {
    let share = select(texel.a, dot(texel.rgb, vec3f(0.2125, 0.7154, 0.0721)), has(flags, WINDOW_BY_LUMINANCE));
    return select(share, 1.0 - share, has(flags, WINDOW_INVERTED));
}

// How much of a pixel a window lets through.
fn window_share(window: vec4u, pixel: vec2i) -> f32 {
    var share = 1.0;
    if needs(NEED_MATTES) && has(window.w, WINDOW_MATTE) {
        share = matte_share(atlas_texel(pixel + halves(window.z)), window.w);
    }
    var flags = window.w;
    if needs(NEED_CHAINS) && has(flags, WINDOW_CHAINED) {
        loop {
            let outer = draw_words(flags >> WINDOW_OUTER_SHIFT);
            flags = outer.w;
            share *= matte_share(atlas_texel(pixel + halves(outer.z)), flags);
            continuing {
                break if !has(flags, WINDOW_CHAINED);
            }
        }
    }
    return select(0.0, share, all(pixel >= halves(window.x)) && all(pixel < halves(window.y)));
}

fn layer_color(at: vec2f) -> vec4f {
    if !needs(NEED_STRETCHES) {
        return atlas_texel(vec2i(at));
    }
    let corner = floor(at - 0.5);
    let share = at - 0.5 - corner;
    // Kept off the far side of the atlas's edge, where some drivers give anything.
    let near = max(vec2i(corner), vec2i(0));
    let far = min(vec2i(corner) + 1, vec2i(globals.atlas_size) - 1);
    let top = mix(atlas_texel(near), atlas_texel(vec2i(far.x, near.y)), share.x);
    return mix(top, mix(atlas_texel(vec2i(near.x, far.y)), atlas_texel(far), share.x), share.y);
}

fn windowed_color(in: Windowed) -> vec4f {
    if needs(NEED_PICTURES) && has(in.window.w, WINDOW_PICTURE) {
        return in.color * straight(layer_color(in.shade.xy));
    }
    return paint_color(in.color, in.shade);
}

fn target_pixel(in: Windowed) -> vec2f {
    return select(in.pixel, in.pixel * in.position.w, needs(NEED_WARPS));
}

fn cover_windowed(in: Windowed, color: vec4f) -> vec4f {
    let share = select(1.0, window_share(in.window, vec2i(target_pixel(in))), needs(NEED_WINDOWS));
    return cover(color, in.edge, in.position.w) * share;
}

@fragment
fn shade_windowed(in: Windowed) -> @location(0) vec4f {
    return cover_windowed(in, windowed_color(in));
}
