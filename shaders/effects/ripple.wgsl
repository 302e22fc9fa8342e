// Rings spread from the pointer as on a pond, and rise with the sound.

fn effect(uv: vec2f) -> vec4f {
    // Measured in heights of the picture, so that the rings are round in a wide window.
    let aspect = vec2f(post.size.x / post.size.y, 1.0);
    let offset = (uv - post.pointer) * aspect;
    let radius = length(offset);
    let wave = sin(50.0 * radius - 6.0 * post.time) * exp(-2.5 * radius);
    let height = (0.008 + 0.03 * post.level) * post.strength * wave;
    let color = picture(uv + offset / (radius + 0.02) / aspect * height);
    // A little light on the crests.
    return vec4f(color.rgb + 3.0 * max(height, 0.0), color.a);
}
