// Prints the shape's own colours in dots of cyan, magenta and yellow, as an old comic does.

var<uniform> dots = 14.0; // 3 to 60
var<uniform> paper = vec3f(1.0, 0.97, 0.89);
var<uniform> shading = 0.3; // 0 to 1

// 1 where a grid of dots, turned by `angle`, has ink. The dots grow until they cover `amount` of the paper.
fn ink(at: vec2f, angle: f32, amount: f32) -> f32 {
    let turned = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * at;
    let away = length(fract(turned) - 0.5);
    // `fwidth` says how much a value changes from one pixel to the next, so the edge is one pixel soft.
    let pixel = 0.7 * length(fwidth(at));
    let printed = saturate((0.56 * sqrt(amount) + 0.2 * pow(amount, 6.0) - away) / pixel + 0.5);
    // Dots too small to see would only shimmer.
    return mix(printed * step(0.01, amount), amount, smoothstep(0.2, 0.5, pixel));
}

fn material(surface: Surface) -> vec4f {
    // As if it were round, and lit from the upper left. The sound swells the dots.
    let shadow = shading * smoothstep(0.3, 2.0, distance(surface.centered, vec2f(-0.5, -0.6)));
    let amounts = saturate(0.85 * (1.0 - surface.color) + shadow + 0.2 * surface.level);
    let at = dots * surface.centered;
    // Each ink has its own angle, or the three would make bands. Each takes away one colour of light.
    let inks = vec3f(ink(at, 0.26, amounts.r), ink(at, 1.31, amounts.g), ink(at, 0.0, amounts.b));
    return vec4f(paper * (1.0 - 0.9 * inks), 1.0);
}
