// Blends a corner's keys.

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
