// Draws every shape: blends a baked mesh's corners, then widens borders and anti-aliases edges
// in pixel space.
//
// The constants in capitals come from Rust, and are explained in src/bake/packed.rs and
// src/render/gpu/layout.rs. Data is in a texture, which software and GL drivers read fastest.

// What the frame needs. Software drivers run both sides of every branch, so they get a shader
// with the rest compiled out.
override NEEDS: u32;
// Whether the target turns what it is given from linear to sRGB.
override ENCODES_SRGB = false;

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
// Meshes and then draws. Some GL drivers before 4.2 bind every texture to one unit, so there is just one.
@group(0) @binding(1) var data: texture_2d<u32>;

fn texel_of(address: u32) -> vec2u {
    return vec2u(address % ATLAS_WIDTH, address / ATLAS_WIDTH);
}

fn mesh_words(address: u32) -> vec4u {
    return textureLoad(data, texel_of(address), 0);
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

// ---- Blending ----

struct Corner {
    address: u32,
    // One for a plain blend, and up to three for a nested one.
    layers: u32,
    // The weights of each layer's two keys.
    first: vec2f,
    nested: vec4f,
}

// The second and third layers of a slot. One that is missing has no weight, so any will do for it.
// Software drivers run a loop's body once more than it is needed, so there is none here.
fn nested_layers(corner: Corner, slot: u32) -> array<vec4u, 2> {
    let first = corner.address + slot * corner.layers;
    return array(mesh_words(first + 1u), mesh_words(first + corner.layers - 1u));
}

fn is_nested(corner: Corner) -> bool {
    return needs(NEED_NESTS) && corner.layers > 1u;
}

fn blend_vector(corner: Corner, slot: u32) -> vec2f {
    let keys = floats(mesh_words(corner.address + slot * corner.layers));
    var sum = keys.xy + (keys.zw - keys.xy) * corner.first.y;
    if is_nested(corner) {
        let more = nested_layers(corner, slot);
        let changes = (floats(more[0]) - keys.xyxy) * corner.nested.xxyy + (floats(more[1]) - keys.xyxy) * corner.nested.zzww;
        sum += changes.xy + changes.zw;
    }
    return sum;
}

// Two colours, or a colour and a factor, each in two keys.
struct Pair {
    first: vec4f,
    second: vec4f,
    factor: f32,
}

fn weigh(keys: vec4u, weights: vec2f) -> Pair {
    return Pair(
        unpack_color(keys.x) * weights.x + unpack_color(keys.y) * weights.y,
        unpack_color(keys.z) * weights.x + unpack_color(keys.w) * weights.y,
        dot(floats(keys).zw, weights),
    );
}

fn blend_pair(corner: Corner, slot: u32) -> Pair {
    let own = weigh(mesh_words(corner.address + slot * corner.layers), corner.first);
    if !is_nested(corner) {
        return own;
    }
    let more = nested_layers(corner, slot);
    let b = weigh(more[0], corner.nested.xy);
    let c = weigh(more[1], corner.nested.zw);
    return Pair(own.first + b.first + c.first, own.second + b.second + c.second, own.factor + b.factor + c.factor);
}

struct Tint {
    color: vec4f,
    factor: f32,
}

// ---- Edges ----

// The two edges at a corner, in pixels.
struct Turn {
    incoming: vec2f,
    outgoing: vec2f,
    // The length of the shorter edge.
    shorter: f32,
    // Positive for a clockwise turn.
    sine: f32,
    // Of half the angle turned.
    tangent: f32,
    // To where the edges meet once both are moved one pixel to their right.
    miter: vec2f,
}

fn turn_of(incoming: vec2f, outgoing: vec2f) -> Turn {
    let lengths = vec2f(length(incoming), length(outgoing));
    // An edge of no length borrows the other's direction.
    let known = lengths > vec2f(1e-12);
    var a = select(vec2f(1.0, 0.0), incoming / lengths.x, known.x);
    let b = select(a, outgoing / lengths.y, known.y);
    a = select(b, a, known.x);
    let sine = cross2(a, b);
    let tangent = sqrt(dot(a - b, a - b) / max(dot(a + b, a + b), 1e-9));
    let lean = select(-tangent, tangent, sine < 0.0);
    return Turn(a, b, min(lengths.x, lengths.y), sine, tangent, perp(a) + a * lean);
}

// How far a strip vertex lies from its corner, and its `Varyings.edge`.
struct Offset {
    by: vec2f,
    edge: vec4f,
}

// How much fill there is at a corner, in pixels.
struct Clearance {
    half_thickness: f32,
    furthest_inset: f32,
    length: f32,
    // At a crossing, edges leave the boundary before they end.
    shorter_edge: f32,
    // Whether the inside is on the left of its edges.
    mirrored: bool,
}

// A fill is drawn half a pixel smaller, with a fringe one pixel wide around it. Where it is
// thinner than a pixel, coverage is capped by its thickness.
fn fringe_offset(word: u32, role: u32, turn: Turn, clearance: Clearance) -> Offset {
    let inward = select(1.0, -1.0, clearance.mirrored);
    let miter = turn.miter * inward;
    let convex = turn.sine * inward >= 0.0;
    // A miter may run along a spike or a crack as far as its edges do, but not into the open.
    let along_edges = min(0.5, max(min(turn.shorter, clearance.shorter_edge), 0.5) / max(turn.tangent, 1e-6));
    let into_open = 0.5 * min(1.0, 3.0 / length(miter));
    let inset = min(min(clearance.half_thickness, clearance.furthest_inset), select(into_open, along_edges, convex));
    let outset = select(along_edges, into_open, convex);
    let cap = 2.0 * clearance.half_thickness * min(clearance.length, 1.0);
    if role <= ROLE_INNER {
        return Offset(miter * inset, vec4f(0.0, 0.0, select(0.5 + inset, 1.0, role == ROLE_CORE), cap));
    }
    if role == ROLE_OUTER || !convex {
        return Offset(-miter * outset, vec4f(0.0, 0.0, 0.5 - outset, cap));
    }
    let leaving = has(word, FLAG_LEAVING);
    let along = select(turn.incoming, turn.outgoing, leaving);
    let past = along * min(turn.tangent, 1.0) * select(0.5, -0.5, leaving);
    return Offset(past - perp(along) * 0.5 * inward, vec4f(0.0, 0.0, 0.0, cap / max(turn.tangent, 1.0)));
}

fn cap_offset(role: u32, outward: vec2f, across: Offset, half_width: f32, cap: u32) -> Offset {
    let end = f32(role == ROLE_CAP_END);
    let reach = across.edge.z;
    if cap == CAP_ROUND {
        return Offset(across.by + outward * reach * end, across.edge + vec4f(0.0, reach * end, 0.0, 0.0));
    }
    let past = select(0.0, half_width, cap == CAP_SQUARE) - 0.5 + end;
    return Offset(across.by + outward * past, vec4f(across.edge.xyz, 1.0 - end));
}

fn border_offset(word: u32, role: u32, turn: Turn, half_width: f32, style: u32) -> Offset {
    let reach = half_width + 0.5;
    let side = select(-reach, reach, has(word, FLAG_RIGHT));
    let leaving = has(word, FLAG_LEAVING);
    let along = select(turn.incoming, turn.outgoing, leaving);
    let outward = select(along, -along, leaving);
    let across = Offset(perp(along) * side, vec4f(side, 0.0, reach, 1.0));
    if needs(NEED_EDGES) && role >= ROLE_CAP_BASE {
        return cap_offset(role, outward, across, half_width, (style >> STYLE_CAP_SHIFT) & 3u);
    }

    let limit = bitcast<f32>(style & STYLE_MITER_LIMIT);
    let secant = sqrt(1.0 + turn.tangent * turn.tangent);
    let mitered = turn.miter * side;
    if role == ROLE_MITER {
        return Offset(mitered * min(1.0, max(limit, 2.0) / secant), across.edge);
    }

    // On the inside of the turn, the edges share their miter point so that nothing blends twice.
    let inside = (turn.sine >= 0.0) == (side > 0.0);
    if inside && role <= ROLE_RIM {
        // A brief join has no vertex on the corner, so a long miter would fade a spike all along it.
        let clearance = select(turn.shorter, min(turn.shorter, 4.0 * reach), role == ROLE_BRIEF_JOIN);
        return Offset(select(across.by, mitered, reach * turn.tangent <= clearance), across.edge);
    }
    let join = (style >> STYLE_JOIN_SHIFT) & 3u;
    let round = join == JOIN_ROUND;
    let pointed = join == JOIN_MITER && secant <= limit;
    let quarter_tangent = turn.tangent / (1.0 + secant);
    let past = select(select(0.5, reach, round) * quarter_tangent, reach * turn.tangent, pointed);
    if role <= ROLE_RIM || !needs(NEED_EDGES) {
        return Offset(across.by + outward * select(past, 0.0, role == ROLE_RIM), across.edge);
    }

    // A fan around the corner. `local` is across and then past the edge.
    let bisector = vec2f(sign(side), turn.tangent) / secant;
    var local = vec2f(side, select(past, 0.0, role == ROLE_HUB));
    local = select(local, bisector * dot(local, bisector), role == ROLE_APEX);
    local = select(local, vec2f(0.0), inside);
    let bevel = half_width / secant + 0.5 - dot(local, bisector);
    let edge = vec4f(local.x, select(0.0, local.y, round), reach, select(bevel, reach, round || pointed));
    return Offset(perp(along) * local.x + outward * local.y, edge);
}

fn fill_clearance(corner: Corner, draw: Draw, incoming: vec2f, outgoing: vec2f) -> Clearance {
    // Measured at the start, middle and end of the mesh's interval.
    let detail = mesh_words(corner.address + SLOT_DETAIL);
    let end = unpack_floats(select(detail.x, detail.z, draw.weight > 0.5));
    let measures = mix(unpack_floats(detail.y), end, abs(2.0 * draw.weight - 1.0));
    // A stretched shape is thickened across its longer edge, and lengthened along it.
    let own = vec2f(length(incoming), length(outgoing));
    let drawn = vec2f(length(draw.matrix * incoming), length(draw.matrix * outgoing));
    let stretches = max(drawn, vec2f(1e-20)) / max(own, vec2f(1e-20));
    let along = select(stretches.y, stretches.x, own.x * drawn.x > own.y * drawn.y);
    let area = determinant(draw.matrix);
    let across = measures * abs(area) / along;
    let lengths = unpack_floats(detail.w) * along;
    return Clearance(across.x, across.y, lengths.x, lengths.y, area < 0.0);
}

// ---- Perspective ----

// A pixel once it is warped.
struct Seen {
    pixel: vec2f,
    // What the warp does to short vectors there.
    tangent: mat2x2f,
    depth: f32,
    near: f32,
    // From the unwarped pixel to the pivot, and how depth grows.
    to_pivot: vec2f,
    slope: vec2f,
}

fn warp(address: u32, pixel: vec2f) -> Seen {
    let words = floats(draw_words(address));
    let slope = words.zw;
    let exact = 1.0 + dot(slope, pixel - words.xy);
    let depth = select(exact, 1e-6, abs(exact) < 1e-6);
    let away = (pixel - words.xy) / depth;
    let tangent = mat2x2f(vec2f(1.0, 0.0) - away * slope.x, vec2f(0.0, 1.0) - away * slope.y) * (1.0 / depth);
    return Seen(words.xy + away, tangent, depth, floats(draw_words(address + 1u)).x, words.xy - pixel, slope);
}

// ---- Triangles of a `triangles` part ----

struct Facet {
    offset: Offset,
    color: vec4f,
}

// `matrix` takes the mesh to unwarped pixels, and `turn` is that of the mesh's boundary at this corner.
fn facet(word: u32, role: u32, corner: Corner, matrix: mat2x2f, turn: Turn, seen: Seen, tint: Tint) -> Facet {
    let to_second = matrix * blend_vector(corner, SLOT_EXTRA);
    let to_third = matrix * blend_vector(corner, SLOT_EXTRA_2);
    let area = cross2(to_second, to_third);
    let inward = select(1.0, -1.0, area < 0.0);
    // Each of these has an entry for each corner, or for the side that faces it.
    let own = vec3u(role) == vec3u(ROLE_FACET, ROLE_FACET + 1u, ROLE_FACET + 2u);
    let outer = (vec3u(word) & vec3u(FLAG_RIGHT, FLAG_TINTED, FLAG_LEAVING)) != vec3u(0u);
    let normals_x = vec3f(to_second.y - to_third.y, to_third.y, -to_second.y) * inward;
    let normals_y = vec3f(to_third.x - to_second.x, -to_third.x, to_second.x) * inward;
    let heights = vec3f(own) * abs(area);

    // Only a triangle that has both edges of a spike knows where to fade it.
    let furthest = select(1.5, 16.0 * turn.shorter + 1.5, all(outer | own));
    let outset = min(0.5, furthest * inverseSqrt(1.0 + turn.tangent * turn.tangent)) * f32(turn.shorter > 0.0);
    let by = turn.miter * outset * select(-inward, inward, seen.depth < 0.0);

    let at_pivot = heights + normals_x * seen.to_pivot.x + normals_y * seen.to_pivot.y;
    let slopes_x = normals_x - at_pivot * seen.slope.x;
    let slopes_y = normals_y - at_pivot * seen.slope.y;
    let moved = slopes_x * by.x + slopes_y * by.y;
    let distances = (heights / seen.depth + moved) * inverseSqrt(slopes_x * slopes_x + slopes_y * slopes_y + 1e-20);
    var inside = select(vec3f(1.0), distances + 0.5, outer);
    // The longest side goes first.
    let lengths = normals_x * normals_x + normals_y * normals_y;
    let longest = max(lengths.x, max(lengths.y, lengths.z));
    inside = select(select(inside.zxy, inside.yzx, lengths.y == longest), inside, lengths.x == longest);
    let most = min(tint.factor * sqrt(abs(determinant(matrix))), 1.0);

    // Colours carry on past the corner, but not far past a sliver's.
    let weights = vec3f(own) + moved * seen.depth / max(abs(area), sqrt(longest) + 1e-20);
    let others = blend_pair(corner, SLOT_COLORS);
    let color = tint.color * weights.x + others.first * weights.y + others.second * weights.z;
    return Facet(Offset(by, vec4f(inside, FACET_MARK - most)), color);
}

// ---- Vertices ----

@vertex
fn place_chunk(chunk: Chunk, @builtin(vertex_index) index: u32) -> Varyings {
    return place(chunk, index, Membership());
}

@vertex
fn place_member(
    @location(0) position: vec2f,
    @location(1) axis: vec2f,
    @location(2) parameter: f32,
    @location(3) tint: vec4f,
    @builtin(vertex_index) index: u32,
) -> Varyings {
    let view = mat2x2f(globals.matrix.xy, globals.matrix.zw);
    let matrix = view * mat2x2f(axis, perp(axis));
    let translation = view * position + globals.translation;
    let zoom = max(length(matrix[0]), length(matrix[1]));
    let level = clamp((bitcast<u32>(zoom) + 0x7fffffu) >> 23u, globals.lowest_level, globals.highest_level);
    let nearest = min(u32(saturate(parameter) * f32(globals.samples - 1u) + 0.5), globals.samples - 1u);
    let sample = (level - globals.lowest_level) * globals.samples + nearest;
    // A chunk's first and last vertices come twice, so that nothing joins it to the next.
    let entry = draw_words(globals.table + sample * globals.chunks + index / (CHUNK_VERTICES + 2u));
    let in_chunk = clamp(index % (CHUNK_VERTICES + 2u), 1u, CHUNK_VERTICES) - 1u;

    let half_size = 1.0 / abs(globals.to_clip);
    let is_seen = all(abs(translation - half_size) < half_size + globals.reach.x * zoom + globals.reach.y);
    if !(is_seen && zoom > 0.0 && entry.z != 0u) {
        return Varyings(vec4f(0.0, 0.0, 0.0, 1.0), vec4f(), vec4f(), vec4f());
    }
    let from_sample = matrix * (1.0 / (SAMPLED_SCALE * bitcast<f32>(level << 23u)));
    return place(Chunk(entry.x, entry.y), in_chunk, Membership(true, from_sample, translation, tint * globals.tint));
}

fn place(chunk: Chunk, index: u32, member: Membership) -> Varyings {
    var draw = load_draw(chunk.draw);
    if member.is_member {
        draw.matrix = member.matrix * draw.matrix;
        draw.translation = member.matrix * draw.translation + member.translation;
        draw.half_width_px *= select(1.0, length(member.matrix[0]), has(draw.style, STYLE_SCALES));
    }
    let in_strip = chunk.first_vertex + index;
    let words = mesh_words(draw.mesh + in_strip / 4u);
    let pair = select(words.xy, words.zw, has(in_strip, 2u));
    let word = select(pair.x, pair.y, has(in_strip, 1u));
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
            var clearance = fill_clearance(corner, draw, incoming, outgoing);
            // The part of an edge that is seen lies beyond a corner behind the camera, not between two.
            clearance.mirrored = clearance.mirrored != (seen.depth < 0.0);
            offset = fringe_offset(word, role, turn, clearance);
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
            let away = pixel - member.translation;
            pixel = vec2f(cross2(away, member.matrix[1]), cross2(member.matrix[0], away)) / determinant(member.matrix);
        }
        let axes = floats(draw_words(paint));
        let ray = mat2x2f(axes.xy, axes.zw) * pixel + floats(draw_words(paint + 1u)).xy;
        let packed_tint = dot(round(member_tint.rgb * 255.0), vec3f(1.0, 256.0, 65536.0));
        out.color = vec4f(-1.0 - packed_tint, f32(paint >> 16u), f32(paint & 0xffffu), opacity * member_tint.a);
        out.shade = vec4f(ray, 0.0, tint.color.a);
    }
    return out;
}

// ---- Colour ----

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
