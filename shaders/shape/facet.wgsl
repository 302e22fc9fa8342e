// Anti-aliases the triangles of a `triangles` part.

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
