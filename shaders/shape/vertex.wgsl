// Draws every shape: blends a baked mesh's corners, then widens borders and anti-aliases edges
// in pixel space.

@vertex
fn place_chunk(chunk: Chunk, @builtin(vertex_index) index: u32) -> Varyings {
    return place(chunk, index, Membership());
}

@vertex
fn place_member(member: Member, @builtin(vertex_index) index: u32) -> Varyings {
    return place_found(find_member(member, index));
}

// What one vertex of a member stands for.
struct Found {
    is_seen: bool,
    chunk: Chunk,
    index: u32,
    membership: Membership,
    // From the shape's units to pixels.
    matrix: mat2x2f,
}

fn find_member(member: Member, index: u32) -> Found {
    let view = mat2x2f(globals.matrix.xy, globals.matrix.zw);
    let matrix = view * mat2x2f(member.axis, perp(member.axis));
    let translation = view * member.position + globals.translation;
    let zoom = max(length(matrix[0]), length(matrix[1]));
    let level = clamp((bitcast<u32>(zoom) + 0x7fffffu) >> 23u, globals.lowest_level, globals.highest_level);
    let nearest = min(u32(saturate(member.parameter) * f32(globals.samples - 1u) + 0.5), globals.samples - 1u);
    let sample = (level - globals.lowest_level) * globals.samples + nearest;
    // A chunk's first and last vertices come twice, so that nothing joins it to the next.
    let entry = draw_words(globals.table + sample * globals.chunks + index / (CHUNK_VERTICES + 2u));
    let in_chunk = clamp(index % (CHUNK_VERTICES + 2u), 1u, CHUNK_VERTICES) - 1u;

    let half_size = 1.0 / abs(globals.to_clip);
    let is_seen = all(abs(translation - half_size) < half_size + globals.reach.x * zoom + globals.reach.y);
    let from_sample = matrix * (1.0 / (SAMPLED_SCALE * bitcast<f32>(level << 23u)));
    let membership = Membership(true, from_sample, translation, member.tint * globals.tint);
    return Found(is_seen && zoom > 0.0 && entry.z != 0u, Chunk(entry.x, entry.y), in_chunk, membership, matrix);
}

fn place_found(found: Found) -> Varyings {
    if !found.is_seen {
        return Varyings(vec4f(0.0, 0.0, 0.0, 1.0), vec4f(), vec4f(), vec4f());
    }
    return place(found.chunk, found.index, found.membership);
}

fn place(chunk: Chunk, index: u32, member: Membership) -> Varyings {
    var draw = load_draw(chunk.draw);
    if member.is_member {
        draw.matrix = member.matrix * draw.matrix;
        draw.translation = member.matrix * draw.translation + member.translation;
        draw.half_width_px *= select(1.0, length(member.matrix[0]), has(draw.style, STYLE_SCALES));
    }
    let word = word_at(draw.mesh, chunk.first_vertex + index);
    let role = (word >> CORNER_BITS) & 15u;

    let address = draw.mesh + (word & ((1u << CORNER_BITS) - 1u));
    var corner = Corner(address, 1u, vec2f(1.0 - draw.weight, draw.weight), vec4f(0.0));
    if needs(NEED_NESTS) && has(draw.style, STYLE_LAYERS) {
        corner.layers += draw.style & STYLE_LAYERS;
        corner.nested = floats(draw_words(chunk.draw + 3u));
        corner.first.x -= dot(corner.nested, vec4f(1.0));
    }

    var position = blend_vector(corner, SLOT_POSITION);
    var opacity = select(1.0, -1.0, has(draw.style, STYLE_ADDITIVE));
    var offset = Offset(vec2f(0.0), vec4f(0.0, 0.0, 1.0, 1.0));
    var tint = Tint(vec4f(1.0), 1.0);
    let is_facet = needs(NEED_FACETS) && role >= ROLE_FACET;
    let tinted = needs(NEED_TINTS) && (has(word, FLAG_TINTED) || is_facet);
    let crossing = needs(NEED_CROSSINGS) && has(word, FLAG_CROSSING);
    if tinted {
        let pair = blend_pair(corner, SLOT_DETAIL);
        tint = Tint(pair.first, pair.factor);
    }
    var incoming = vec2f(0.0);
    var outgoing = vec2f(0.0);
    if role != ROLE_POINT || crossing {
        incoming = blend_vector(corner, SLOT_INCOMING);
        outgoing = blend_vector(corner, SLOT_OUTGOING);
    }
    if crossing {
        let apart = cross2(blend_vector(corner, SLOT_EXTRA) - position, outgoing);
        let sine = cross2(incoming, outgoing);
        position += incoming * select(0.0, saturate(apart / sine), sine != 0.0);
    }
    let flat_matrix = draw.matrix;
    let unwarped = draw.matrix * position + draw.translation;
    var seen = Seen(unwarped, mat2x2f(), 1.0, 1.0, vec2f(), vec2f());
    let warped = needs(NEED_WARPS) && has(draw.style, STYLE_WARPED);
    if warped {
        seen = warp(chunk.draw - 2u, unwarped);
        draw.matrix = seen.tangent * draw.matrix;
    }
    if role != ROLE_POINT {
        let turn = turn_of(draw.matrix * incoming, draw.matrix * outgoing);
        if is_facet {
            let facet = facet(word, role, corner, flat_matrix, turn, seen, tint);
            offset = facet.offset;
            tint.color = facet.color;
        } else if role >= ROLE_MITER {
            // A border thinner than a pixel is one pixel wide, and that much fainter.
            let half_width = draw.half_width_px * tint.factor;
            opacity *= min(2.0 * draw.half_width_px, 1.0);
            tint.color.a *= min(2.0 * half_width, 1.0) / clamp(2.0 * draw.half_width_px, 1e-9, 1.0);
            offset = border_offset(word, role, turn, max(half_width, 0.5), draw.style);
        } else if needs(NEED_EDGES) {
            let is_spine = has(word, FLAG_SPINE);
            var clearance = fill_clearance(corner, draw, select(incoming, outgoing, is_spine), outgoing);
            // The part of an edge that is seen lies beyond a corner behind the camera, not between two.
            clearance.mirrored = clearance.mirrored != (seen.depth < 0.0);
            offset = fringe_offset(word, role, turn, clearance);
            if is_spine {
                offset.by = vec2f(0.0);
                offset.edge.z = 0.5 + abs(cross2(draw.matrix * incoming, turn.outgoing));
            }
            offset.edge.w = select(offset.edge.w, min(offset.edge.w, 1.0), warped);
        }
    }

    let clip = (seen.pixel + offset.by) * globals.to_clip + vec2f(-1.0, 1.0);
    let is_border = has(word, FLAG_BORDER_PAINT);
    let paint = select(draw.fill, draw.border, is_border);
    let member_tint = select(vec4f(1.0), saturate(member.tint), member.is_member);
    var out = Varyings(
        vec4f(clip * seen.depth, seen.depth - seen.near, seen.depth),
        unpack_color(paint) * member_tint * vec4f(1.0, 1.0, 1.0, opacity),
        tint.color,
        offset.edge * seen.depth,
    );
    if needs(NEED_GRADIENTS) && has(draw.style, select(STYLE_FILL_GRADIENT, STYLE_BORDER_GRADIENT, is_border)) {
        var pixel = unwarped + offset.by;
        if member.is_member {
            pixel = unmultiply(member.matrix, pixel - member.translation);
        }
        let axes = floats(draw_words(paint));
        let ray = mat2x2f(axes.xy, axes.zw) * pixel + floats(draw_words(paint + 1u)).xy;
        let packed_tint = dot(round(member_tint.rgb * 255.0), vec3f(1.0, 256.0, 65536.0));
        out.color = vec4f(-1.0 - packed_tint, f32(paint >> 16u), f32(paint & 0xffffu), opacity * member_tint.a);
        out.shade = vec4f(ray, 0.0, tint.color.a);
    }
    return out;
}
