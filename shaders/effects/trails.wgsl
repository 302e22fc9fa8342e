// Phosphor trails: whatever has been lit fades slowly, and red soonest, so that it cools as it goes.

const HALF_LIFE_SECONDS = vec3f(0.06, 0.08, 0.1);

fn effect(uv: vec2f) -> vec4f {
    let color = picture(uv);
    // Going by time makes a trail as long at any frame rate.
    let kept = exp2(-post.dt / (HALF_LIFE_SECONDS * max(post.strength, 1e-3)));
    // Without the last step, rounding to eight bits would leave a ghost for ever.
    let afterglow = previous(uv).rgb * kept - 1.0 / 255.0;
    return vec4f(max(color.rgb, afterglow), color.a);
}
