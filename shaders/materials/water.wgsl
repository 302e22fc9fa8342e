// Sunlight on the floor of a pool. The pointer makes ripples.

var<uniform> scale = 2.6;                    // 0.5 to 10
var<uniform> speed = 1.0;                    // 0 to 4
var<uniform> deep = vec3f(0.02, 0.27, 0.62);
var<uniform> shallow = vec3f(0.1, 0.8, 0.85);

// Each square of a grid has one point that wanders in it. This is how much nearer the nearest point is
// than the next, which is 0 on the lines half way between two: a net of cells.
fn net(at: vec2f, time: f32) -> f32 {
    var nearest = vec2f(9.0);
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let square = floor(at) + vec2f(vec2i(neighbour % 3, neighbour / 3)) - 1.0;
        let away = distance(at, square + 0.5 + 0.4 * sin(time + 6.28 * random(square)));
        nearest = vec2f(min(nearest.x, away), clamp(away, nearest.x, nearest.y));
    }
    return nearest.y - nearest.x;
}

fn material(surface: Surface) -> vec4f {
    let time = speed * surface.time + 5.0 * surface.index;
    var at = scale * surface.centered;
    // Waves on the surface bend the straight lines of the net.
    at += 0.16 * sin(2.3 * at.yx + time);
    let from_pointer = distance(surface.centered, surface.pointer);
    at += 0.12 * sin(22.0 * from_pointer - 5.0 * time) * exp(-3.0 * from_pointer);

    let light = exp(-7.0 * net(at, time)) + 0.4 * exp(-6.0 * net(1.9 * at + 4.0, -1.3 * time));
    let water = mix(shallow, deep, smoothstep(0.0, 1.1, surface.uv.y));
    return vec4f(water + (0.55 + surface.level) * light * light * vec3f(0.9, 1.0, 0.9) + 0.1 * light, 1.0);
}
