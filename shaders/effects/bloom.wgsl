// Bright things glow. The simplest effect to start from: copy it, and run
//
//     vecmorph view --post my.wgsl
//
// It reloads as you save. shaders/post/prelude.wgsl lists all that an effect is given.

fn effect(uv: vec2f) -> vec4f {
    let color = picture(uv);
    let light = saturate(glow(uv).rgb * 1.3 * post.strength);
    // Added as a screen adds it, so that what is bright already keeps its detail.
    return vec4f(color.rgb + light * (1.0 - color.rgb) * (1.0 - 0.7 * color.rgb), color.a);
}
