// The host's own drawing: a cube that turns. The angle arrives in thousandths, as the instance index.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) on_cube: vec3f,
}

@vertex
fn place(@builtin(vertex_index) index: u32, @builtin(instance_index) milliradians: u32) -> Corner {
    // Bit `index` of each mask is one coordinate of a strip of 14 vertices.
    let corner = vec3f((vec3u(0x287au, 0x02afu, 0x31e3u) >> vec3u(index)) & vec3u(1u));
    let angle = f32(milliradians) / 1000.0 + 0.6;
    let turn = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
    let yawed = turn * (corner.xz - 0.5);
    let pitched = turn * vec2f(corner.y - 0.5, yawed.y);
    let depth = pitched.y + 2.5;
    return Corner(vec4f(yawed.x, 2.0 * pitched.x, depth - 1.0, depth), corner);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    // Each pair of faces has its own shade.
    let facing = step(vec3f(0.499), abs(corner.on_cube - 0.5));
    return vec4f(vec3f(0.1, 0.08, 0.3) * dot(facing, vec3f(0.35, 1.0, 0.6)), 1.0);
}
