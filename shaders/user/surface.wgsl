// What a material is given. A material's own file defines
//
//     fn material(surface: Surface) -> vec4f
//
// which gives the colour of one pixel of a fill: sRGB, with straight alpha. That alpha is then
// multiplied by the paint's own, so the shape still fades and its edges stay smooth.

struct Surface {
    // In the shape's own units, or in the group's if the material is a group's.
    position: vec2f,
    // From (0, 0) at the top left of its bounds to (1, 1) at the bottom right.
    uv: vec2f,
    // From the middle of the bounds, with -1 and 1 at the ends of their longer side. Circles stay round.
    centered: vec2f,
    // Where the pointer is, measured as `centered` is.
    pointer: vec2f,
    // From the top left of the picture, and that picture's size.
    pixel: vec2f,
    size: vec2f,
    // What the paint would have been here.
    color: vec3f,
    // The parameter `t` of the instance or member. A uniform with the name of another parameter follows that.
    parameter: f32,
    // Which member of a crowd this is, or 0.
    index: f32,
    // Seconds since the start.
    time: f32,
    // How loud the sound is, from 0 to 1.
    level: f32,
}
