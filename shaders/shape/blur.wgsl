// One direction of a Gaussian blur, from one cell of an atlas to another that may have fewer texels.
//
// A chunk has the address of two texels, and how many pixels the blur reaches. The first texel is the
// target's rectangle and the source's. The second is where the target's origin lies in the source, the
// standard deviation, and the source's pixels for each of the target's, over a bit for a silhouette and
// a bit for blurring down.

struct Blurred {
    @builtin(position) position: vec4f,
    // Where in the source the pixel's middle is.
    @location(0) middle: vec2f,
    // The source's rectangle, the reach, and those bits.
    @location(1) @interpolate(flat, either) words: vec4u,
    // A texel d away has the weight 2 to the power of this × d².
    @location(2) @interpolate(flat, either) falloff: f32,
}

@vertex
fn place_blur(chunk: Chunk, @builtin(vertex_index) index: u32) -> Blurred {
    let areas = draw_words(chunk.draw);
    let rest = draw_words(chunk.draw + 1u);
    let pixel = corner_of(areas, index);
    let steps = select(vec2f(1.0), vec2f(f32(rest.w >> 2u)), vec2(!has(rest.w, 1u), has(rest.w, 1u)));
    let sigma = max(floats(rest).z, 0.1);
    let middle = pixel * steps + vec2f(bitcast<vec2i>(rest.xy));
    return Blurred(clip_position(pixel), middle, vec4u(areas.zw, chunk.first_vertex, rest.w), -0.72135 / (sigma * sigma));
}

@fragment
fn blur(in: Blurred) -> @location(0) vec4f {
    let along = select(vec2i(1, 0), vec2i(0, 1), has(in.words.w, 1u));
    let nearest = floor(in.middle);
    let off_middle = dot(nearest + 0.5 - in.middle, vec2f(along));
    var sum = vec4f(0.0);
    var total = 0.0;
    var tap = -i32(in.words.z);
    loop {
        let texel = vec2i(nearest) + along * tap;
        let distance = f32(tap) + off_middle;
        let weight = exp2(in.falloff * distance * distance);
        if all(texel >= halves(in.words.x)) && all(texel < halves(in.words.y)) {
            sum += atlas_texel(texel) * weight;
        }
        total += weight;
        continuing {
            tap++;
            break if tap > i32(in.words.z);
        }
    }
    return select(sum, sum.aaaa, has(in.words.w, 2u)) / total;
}
