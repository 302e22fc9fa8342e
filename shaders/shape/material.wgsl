// Calls a user's material for each pixel of a fill. This file is compiled only along with one.

struct Surfaced {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    @location(1) shade: vec4f,
    @location(2) edge: vec4f,
    @location(3) pixel: vec2f,
    @location(4) @interpolate(flat, either) window: vec4u,
    // `Surface.position` and `uv`.
    @location(5) places: vec4f,
    // The sides of the bounds as shares of the longer one, and `Surface.pointer`.
    @location(6) @interpolate(flat, either) framing: vec4f,
    // From the picture's pixels to the target's; the parameter; and the index, or -1 where the paint stays.
    @location(7) @interpolate(flat, either) facts: vec4f,
}

// Four texels before a draw, its window and its warp.
struct SurfaceRecord {
    // From the material's coordinates to the picture's pixels.
    matrix: mat2x2f,
    translation: vec2f,
    parameter: f32,
    index: f32,
    bounds: vec4f,
    shift: vec2f,
}

// `flat_pixel` is in the target, before any warp.
fn surfaced(in: Windowed, flat_pixel: vec2f, record: SurfaceRecord, chunk: Chunk, index: u32) -> Surfaced {
    let draw = load_draw(chunk.draw);
    let has_fill = draw.fill >= 1u << 24u || has(draw.style, STYLE_FILL_GRADIENT);
    let keeps_paint = has_fill && has(word_at(draw.mesh, chunk.first_vertex + index), FLAG_BORDER_PAINT);

    let position = unmultiply(record.matrix, flat_pixel - record.shift - record.translation);
    let pointer = unmultiply(record.matrix, vecmorph_inputs.pointer - record.translation);
    let middle = 0.5 * (record.bounds.xy + record.bounds.zw);
    let sides = record.bounds.zw - record.bounds.xy;
    // A straight line has bounds with no thickness.
    let size = max(sides, 1e-4 * sides.yx + 1e-20);
    let shown = size * vec2f(length(record.matrix[0]), length(record.matrix[1]));
    let aspect = shown / max(shown.x, shown.y);
    return Surfaced(
        in.position, in.color, in.shade, in.edge, in.pixel, in.window,
        vec4f(position, 0.5 + (position - middle) / size),
        vec4f(aspect, 2.0 * aspect * (pointer - middle) / size),
        vec4f(record.shift, record.parameter, select(record.index, -1.0, keeps_paint)),
    );
}

@vertex
fn place_surface(chunk: Chunk, @builtin(vertex_index) index: u32) -> Surfaced {
    let out = windowed_chunk(chunk, index);
    var flat_pixel = out.pixel;
    var address = chunk.draw - 4u - u32(has(chunk.first_vertex, CHUNK_WINDOWED));
    if is_warped(chunk) {
        flat_pixel += floats(draw_words(chunk.draw - 2u)).xy * (1.0 - out.position.w);
        address -= 2u;
    }
    let axes = floats(draw_words(address));
    let more = floats(draw_words(address + 1u));
    let bounds = floats(draw_words(address + 2u));
    let record = SurfaceRecord(mat2x2f(axes.xy, axes.zw), more.xy, more.z, more.w, bounds, floats(draw_words(address + 3u)).xy);
    return surfaced(out, flat_pixel, record, Chunk(chunk.draw, chunk.first_vertex & ~CHUNK_WINDOWED), index);
}

@vertex
fn place_member_surface(member: Member, @builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Surfaced {
    let found = find_member(member, index);
    let out = windowed(place_found(found), WHOLE_WINDOW);
    let parameter = saturate(member.parameter);
    let record = SurfaceRecord(found.matrix, found.membership.translation, parameter, f32(number), vecmorph_inputs.bounds, vec2f());
    return surfaced(out, out.pixel, record, found.chunk, found.index);
}

@fragment
fn shade_surface(in: Surfaced) -> @location(0) vec4f {
    let plain = Windowed(in.position, in.color, in.shade, in.edge, in.pixel, in.window);
    let paint = paint_color(in.color, in.shade);
    vecmorph_load();
    let own = saturate(material(Surface(
        in.places.xy,
        in.places.zw,
        (2.0 * in.places.zw - 1.0) * in.framing.xy,
        in.framing.zw,
        target_pixel(plain) - in.facts.xy,
        vecmorph_inputs.size,
        paint.rgb,
        in.facts.z,
        in.facts.w,
        vecmorph_inputs.time,
        vecmorph_inputs.level,
    )));
    return cover_windowed(plain, select(vec4f(own.rgb, own.a * paint.a), paint, in.facts.w < 0.0));
}
