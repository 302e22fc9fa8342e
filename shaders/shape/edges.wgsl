// Moves a vertex off its corner, to make fringes, joins and caps.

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
