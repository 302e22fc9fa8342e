// A window on deep space. It is drawn in the picture's pixels, so shapes that move only uncover more of it.

var<uniform> scale = 4.0;  // 1 to 16
var<uniform> speed = 1.0;  // 0 to 8
var<uniform> stars = 0.3;  // 0 to 1
var<uniform> cool = vec3f(0.1, 0.45, 1.0);
var<uniform> warm = vec3f(1.0, 0.25, 0.6);

// At most one star in each square of a grid.
fn starlight(at: vec2f, time: f32) -> f32 {
    let place = random(at);
    let luck = random(at + 57.0);
    let away = length(fract(at) - 0.25 - 0.5 * place);
    let twinkle = 0.75 + 0.25 * sin(3.0 * time + 40.0 * luck.y);
    // It fades out before the square's edge, which would otherwise show.
    return step(luck.x, stars) * twinkle * (0.015 + 0.04 * luck.y) / (away + 0.01) * (1.0 - smoothstep(0.0, 0.25, away));
}

fn material(surface: Surface) -> vec4f {
    let time = speed * surface.time;
    let at = scale * (surface.pixel - 0.5 * surface.size) / surface.size.y;
    // Clouds that are looked up through other clouds curl into wisps.
    let swirl = vec2f(clouds(0.6 * at + 0.03 * time), clouds(0.6 * at + 9.0 - 0.02 * time));
    let gas = clouds(0.7 * at + 3.0 * swirl);
    let hue = mix(cool, warm, smoothstep(0.38, 0.62, swirl.x));
    let light = hue * pow(1.75 * gas, 3.5) * (1.0 + surface.level) + vec3f(0.04, 0.03, 0.13);
    // Nearer stars slide faster.
    let sparkle = starlight(3.0 * at + vec2f(0.1 * time, 0.0), time) + starlight(6.0 * at + 0.05 * time, time);
    return vec4f(1.0 - exp(-1.2 * (light + 2.0 * sparkle)), 1.0);
}
