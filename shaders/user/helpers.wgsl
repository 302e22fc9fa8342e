// Functions that any material or effect can call. One that declares the same name keeps its own.

// The colour of a texture, with straight alpha. It repeats outside 0 to 1.
fn sample(texture: texture_2d<f32>, uv: vec2f) -> vec4f {
    let color = textureSample(texture, vecmorph_tiling, uv);
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}

// Two numbers from 0 to 1 that look random, and are the same all over each square of whole numbers.
fn random(at: vec2f) -> vec2f {
    return vecmorph_dice(at);
}

// Hills and hollows from 0 to 1, about one unit apart.
fn noise(at: vec2f) -> f32 {
    return vecmorph_noise(at);
}

// Four layers of noise, each twice as fine and half as strong as the last. Also from 0 to 1.
fn clouds(at: vec2f) -> f32 {
    // Turning each layer hides the grid.
    let finer = mat2x2f(1.6, 1.2, -1.2, 1.6);
    let second = finer * at + 17.0;
    let third = finer * second;
    let sum = 8.0 * vecmorph_noise(at) + 4.0 * vecmorph_noise(second) + 2.0 * vecmorph_noise(third);
    return (sum + vecmorph_noise(finer * third)) / 15.0;
}

// A bright colour. The hue goes once round the wheel from 0 to 1, starting at red.
fn rainbow(hue: f32) -> vec3f {
    return 0.5 + 0.5 * cos(6.2831853 * (hue - vec3f(0.0, 1.0, 2.0) / 3.0));
}

// In whole numbers, so that every GPU gives the same.
fn vecmorph_dice(at: vec2f) -> vec2f {
    let cell = bitcast<vec2u>(vec2i(floor(at)));
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u + 0x6d2b79f5u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    bits ^= bits >> 16u;
    return vec2f(vec2i(vec2u(bits & 0xffffu, bits >> 16u))) / 65536.0;
}

// Each corner of a square has a random slope, and the four slopes are mixed smoothly.
fn vecmorph_noise(at: vec2f) -> f32 {
    let corner = floor(at);
    let within = at - corner;
    let heights = vec4f(
        dot(vecmorph_dice(corner) - 0.5, within),
        dot(vecmorph_dice(corner + vec2f(1.0, 0.0)) - 0.5, within - vec2f(1.0, 0.0)),
        dot(vecmorph_dice(corner + vec2f(0.0, 1.0)) - 0.5, within - vec2f(0.0, 1.0)),
        dot(vecmorph_dice(corner + 1.0) - 0.5, within - 1.0),
    );
    let share = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let across = mix(heights.xz, heights.yw, share.x);
    return saturate(0.5 + 1.5 * mix(across.x, across.y, share.y));
}
