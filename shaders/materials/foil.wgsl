// Holographic foil over the shape's own colours. It catches the light as the pointer moves.

var<uniform> strength = 0.7; // 0 to 1
var<uniform> facets = 7.0;   // 1 to 30
var<uniform> speed = 1.0;    // 0 to 4

fn material(surface: Surface) -> vec4f {
    // Slanting a grid and cutting each square in two makes triangles. Each gets a random tilt.
    let grid = mat2x2f(1.0, 0.0, 0.577, 1.155) * surface.centered * 0.5 * facets;
    let is_upper = fract(grid.x) > fract(grid.y);
    let tilt = random(grid + select(0.0, 100.0, is_upper));

    // How the light falls here: it drifts by itself, and follows the pointer when that is near.
    let drift = 0.12 * speed * surface.time + 0.37 * surface.index;
    let aim = surface.pointer / (1.0 + length(surface.pointer));
    let angle = dot(surface.centered - aim, vec2f(0.5, 0.4)) + 0.2 * tilt.x - drift;
    // A thin film gives each angle a hue of its own.
    let film = 0.45 + 0.6 * rainbow(angle);
    let glint = pow(0.5 + 0.5 * cos(6.2831853 * (angle + 0.1 * tilt.y)), 24.0);

    // Dark paint stays dark, so that a drawing can still be read.
    let brightness = sqrt(dot(surface.color, vec3f(0.3, 0.55, 0.15)));
    let foil = (film + (0.5 + surface.level) * glint) * brightness;
    return vec4f(mix(surface.color, foil, strength), 1.0);
}
