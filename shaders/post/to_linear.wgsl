// Undoes what a target that is only offered as sRGB will do to every colour.

fn effect(uv: vec2f) -> vec4f {
    let color = picture(uv);
    let curved = pow((color.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);
}
