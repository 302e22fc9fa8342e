// Flames that rise through the shape, and leap with the sound.

var<uniform> speed = 1.0;  // 0 to 4
var<uniform> height = 0.8; // 0 to 2
var<uniform> scale = 2.2;  // 0.5 to 8
// How much of red, green and blue the heat gives. Try (0.3, 1.2, 4) for a gas flame.
var<uniform> glow = vec3f(4.0, 1.15, 0.3); // 0 to 5

fn material(surface: Surface) -> vec4f {
    let time = speed * surface.time + 11.0 * surface.index;
    // Noise that is stretched upright and slides upwards looks like tongues of flame.
    var at = scale * surface.centered * vec2f(1.0, 0.5) + vec2f(0.0, 1.4 * time);
    // A slower noise pushes them from side to side.
    at.x += 0.9 * noise(at * 0.8 + vec2f(5.0, -0.5 * time));
    let tongues = clouds(at) - 0.5;

    // It is hottest at the bottom, where `uv.y` is 1.
    let rise = (1.0 - surface.uv.y) / max(height + surface.level, 0.01);
    let heat = max(1.25 - rise + 1.9 * tongues, 0.0);
    // Each channel fills up at its own rate, so red turns to yellow and then to white.
    let flame = 1.0 - exp(-glow * heat * heat * vec3f(1.0, heat, heat * heat));
    return vec4f(max(flame, vec3f(0.13, 0.03, 0.06)), 1.0);
}
