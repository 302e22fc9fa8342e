// The uniforms of a material or an effect. Its textures are bound after these.

struct VecmorphInputs {
    // All but the numbers are for materials.
    size: vec2f,
    pointer: vec2f,
    // Of a crowd's shape: its least corner and its greatest.
    bounds: vec4f,
    time: f32,
    level: f32,
    numbers: array<vec4f, VECMORPH_UNIFORMS>,
}

@group(1) @binding(0) var<uniform> vecmorph_inputs: VecmorphInputs;
@group(1) @binding(1) var vecmorph_tiling: sampler;
