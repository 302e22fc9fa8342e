// Waves of colour that flow through each other. The simplest material to start from: copy it, and run
//
//     vecmorph view star --material my.wgsl
//
// It reloads as you save. shaders/user/surface.wgsl lists all that a material is given.

// Each uniform gets a slider. The comment after it gives the slider's range.
var<uniform> scale = 3.0;   // 0.5 to 12
var<uniform> speed = 1.0;   // 0 to 4
var<uniform> hue = 0.85;    // 0 to 1
var<uniform> spread = 0.6;  // 0 to 2

fn material(surface: Surface) -> vec4f {
    // The index keeps the members of a crowd out of step.
    let time = speed * surface.time + 7.0 * surface.index;
    var at = scale * surface.centered;
    // Bending space by one wave before measuring the next is what makes them swirl.
    at += 1.1 * sin(1.2 * at.yx + vec2f(time + 1.0, 1.3 * time + 4.0));
    at += 0.6 * sin(1.7 * at.yx - vec2f(0.7 * time + 2.0, time));
    let height = 0.25 * (sin(1.3 * at.x + 1.0) + sin(0.9 * at.y + 0.5 * time));

    // The morph's parameter turns the colour wheel, and the sound lights the crests.
    let color = rainbow(hue + spread * height + 0.3 * surface.parameter);
    let crest = smoothstep(0.1, 0.5, height) * (0.35 + surface.level);
    return vec4f(mix(0.12 + 0.88 * color, vec3f(1.0, 0.97, 0.9), crest), 1.0);
}
