//! Everything whose layout Rust and `shaders/shape/` must agree on.

use std::fmt::Write;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashSet;

use crate::bake::packed::{self, shared_constants};
use crate::geom::{UVec2, vec2};
use crate::shape::{Cap, Join};

/// Texels in a row of the data texture.
pub const ATLAS_WIDTH: u32 = 2048;

/// A level of a crowd's table is sampled at this share of its scale, so that rounding keeps it there.
pub const SAMPLED_SCALE: f32 = 0.999;

/// The fields from `translation` to `chunks` are for a crowd.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub struct Globals {
    pub to_clip: [f32; 2],
    pub translation: [f32; 2],
    pub matrix: [f32; 4],
    pub tint: [f32; 4],
    pub reach: [f32; 2],
    pub lowest_level: u32,
    pub highest_level: u32,
    pub table: u32,
    pub samples: u32,
    pub chunks: u32,
    pub draws: u32,
    pub atlas_size: [u32; 2],
    pub atlas: u32,
    pub padding: u32,
}

impl Globals {
    /// For a target of `size` pixels.
    pub fn new(size: UVec2) -> Self {
        Self { to_clip: (vec2(2.0, -2.0) / size.as_vec2()).into(), ..Self::default() }
    }
}

/// What comes before the numbers of a material's or an effect's uniforms.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct InputsHeader {
    pub size: [f32; 2],
    /// In pixels.
    pub pointer: [f32; 2],
    pub bounds: [f32; 4],
    pub time: f32,
    pub level: f32,
    pub padding: [f32; 2],
}

pub const MEMBER_ATTRIBUTES: [wgpu::VertexAttribute; 4] =
    wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Unorm8x4];

/// One instance of the draw call.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Chunk {
    pub draw: u32,
    /// In words from the start of the mesh, under the flags of [`chunk`].
    pub first_vertex: u32,
}

impl Chunk {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 2] = wgpu::vertex_attr_array![0 => Uint32, 1 => Uint32];
}

pub mod chunk {
    super::shared_constants! {
        /// The texel before the draw, and before its warp, is its [`Window`](super::Window).
        WINDOWED = 1 << 31;
        /// It has no mesh, but fills its window from the atlas. Its draw is one texel: where the target's
        /// origin is in the atlas, the texels for each pixel, and a colour.
        PICTURE = 1 << 30;
    }
}

/// What limits a draw. Each pair of numbers is the two halves of a word.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Window {
    /// The corners of the pixels that it may touch.
    pub area: [u32; 2],
    /// From one of those to its matte's texel.
    pub to_matte: u32,
    pub flags: u32,
}

pub mod window {
    super::shared_constants! {
        MATTE = 1;
        BY_LUMINANCE = 1 << 1;
        INVERTED = 1 << 2;
        /// The matte of another window limits it too. That one's address is in the high bits.
        CHAINED = 1 << 3;
        PICTURE = 1 << 4;
        /// Of a picture.
        ADDITIVE = 1 << 5;
        OUTER_SHIFT = 6;
    }
}

/// One part of one instance, in three texels. If its blend is nested, a fourth has the weights of
/// its third to sixth keys.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Draw {
    /// From mesh units to pixels.
    pub matrix: [f32; 4],
    pub translation: [f32; 2],
    /// Of the mesh's second key.
    pub weight: f32,
    pub half_width_px: f32,
    /// RGBA bytes, or the address of a gradient.
    pub fill: u32,
    pub border: u32,
    /// The texel at which the mesh starts.
    pub mesh: u32,
    pub style: u32,
}

pub mod style {
    super::shared_constants! {
        /// Layers beyond the first.
        LAYERS = 3;
        ADDITIVE = 1 << 2;
        FILL_GRADIENT = 1 << 3;
        BORDER_GRADIENT = 1 << 4;
        JOIN_SHIFT = 5;
        CAP_SHIFT = 7;
        /// The two texels before the draw are its `Warp`.
        WARPED = 1 << 9;
        /// The border's width is in shape units.
        SCALES = 1 << 10;
        /// The high bits of an `f32`.
        MITER_LIMIT = !0 << 11;
    }
}

/// A gradient is two texels of transform from pixels, a texel of focus, these flags and a count,
/// and then that many stops. An image has its address and size in place of the focus, a tint in place of the
/// count, and no stops.
pub mod gradient {
    super::shared_constants! {
        RADIAL = 1;
        REPEAT = 2;
        REFLECT = 4;
        IMAGE = 8;
    }
}

/// The shader, with the constants that it shares with Rust.
pub fn shader_source() -> String {
    let groups: [(&str, &[(&str, u32)]); 11] = [
        (
            "",
            &[
                ("ATLAS_WIDTH", ATLAS_WIDTH),
                ("CORNER_BITS", packed::CORNER_BITS),
                ("CHUNK_VERTICES", packed::CHUNK_VERTICES),
            ],
        ),
        ("SLOT_", packed::slot::ALL),
        ("ROLE_", packed::role::ALL),
        ("FLAG_", packed::flag::ALL),
        ("NEED_", packed::need::ALL),
        ("CHUNK_", chunk::ALL),
        ("WINDOW_", window::ALL),
        ("STYLE_", style::ALL),
        ("GRADIENT_", gradient::ALL),
        ("JOIN_", &[("MITER", Join::Miter as u32), ("ROUND", Join::Round as u32)]),
        ("CAP_", &[("ROUND", Cap::Round as u32), ("SQUARE", Cap::Square as u32)]),
    ];
    let mut source = String::from(concat!(
        include_str!("../../../shaders/shape/data.wgsl"),
        include_str!("../../../shaders/shape/blend.wgsl"),
        include_str!("../../../shaders/shape/edges.wgsl"),
        include_str!("../../../shaders/shape/perspective.wgsl"),
        include_str!("../../../shaders/shape/facet.wgsl"),
        include_str!("../../../shaders/shape/vertex.wgsl"),
        include_str!("../../../shaders/shape/fragment.wgsl"),
        include_str!("../../../shaders/shape/window.wgsl"),
        include_str!("../../../shaders/shape/blur.wgsl"),
    ));
    for (prefix, constants) in groups {
        for (name, value) in constants {
            let _ = writeln!(source, "const {prefix}{name} = {value}u;");
        }
    }
    source + &format!("const SAMPLED_SCALE = {SAMPLED_SCALE};\n")
}

/// Starts every name of ours in a module that also has a user's.
pub const OWN_PREFIX: &str = "vecmorph_";

/// The shader with the entry points for materials. Its names have [`OWN_PREFIX`], so that a material's are free.
pub fn material_source() -> String {
    let source = shader_source() + include_str!("../../../shaders/shape/material.wgsl");
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let declared = source.lines().filter(|line| !line.starts_with([' ', '/'])).filter_map(|line| {
        let mut words = line.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty() && *word != "uniform");
        words.find(|word| ["fn", "struct", "const", "override", "var"].contains(word)).and(words.next())
    });
    let names: FxHashSet<_> = declared.collect();
    let pieces = source.split_inclusive(|letter| !is_in_word(letter));
    pieces
        .flat_map(|piece| {
            [if names.contains(piece.trim_end_matches(|letter| !is_in_word(letter))) { OWN_PREFIX } else { "" }, piece]
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    macro_rules! layout {
        ($name:ident: $($field:ident),*) => {
            (stringify!($name), size_of::<$name>(), vec![$((stringify!($field).to_owned(), offset_of!($name, $field))),*])
        };
    }

    fn wgsl_struct<'a>(module: &'a naga::Module, name: &str) -> (&'a [naga::StructMember], usize) {
        match module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)) {
            Some((_, naga::Type { inner: naga::TypeInner::Struct { members, span }, .. })) => (members, *span as usize),
            _ => panic!("no struct {name}"),
        }
    }

    fn offsets(members: &[naga::StructMember]) -> Vec<(String, usize)> {
        members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect()
    }

    #[test]
    fn effects_read_the_moment_where_it_is_written() {
        use crate::render::gpu::post::Post;
        let module = naga::front::wgsl::parse_str(crate::render::Effect::bloom().wgsl()).unwrap();
        let (_, size, fields) = layout!(InputsHeader: size, pointer, bounds, time, level);
        assert_eq!(
            offsets(wgsl_struct(&module, "VecmorphInputs").0),
            [fields, vec![("numbers".into(), size)]].concat()
        );
        let (name, _, fields) = layout!(Post: size, pointer, time, dt, parameter, level, strength);
        assert_eq!(offsets(wgsl_struct(&module, name).0), fields);
    }

    #[test]
    fn every_uniform_is_a_multiple_of_16_bytes_as_webgl_needs() {
        let material = crate::shape::Material::load("fire").unwrap().wgsl().to_owned() + &material_source();
        for source in [&material, crate::render::Effect::bloom().wgsl()] {
            let module = naga::front::wgsl::parse_str(source).unwrap();
            let uniforms = module.global_variables.iter().filter(|(_, own)| own.space == naga::AddressSpace::Uniform);
            let rests: Vec<_> =
                uniforms.map(|(_, own)| module.types[own.ty].inner.size(module.to_ctx()) % 16).collect();
            assert_eq!(rests, [0, 0]);
        }
    }

    #[test]
    fn a_member_is_the_same_to_rust_compute_shaders_and_the_vertex_shader() {
        use crate::display::Member;
        let (name, size, fields) = layout!(Member: position, axis, parameter, tint);
        let module = naga::front::wgsl::parse_str(Member::WGSL).unwrap();
        let (members, span) = wgsl_struct(&module, name);
        assert!(fields.iter().zip(MEMBER_ATTRIBUTES).all(|(field, attribute)| field.1 as u64 == attribute.offset));
        assert_eq!((offsets(members), span), (fields, size));
    }

    #[test]
    fn rust_and_wgsl_structs_have_one_layout() {
        let module = naga::front::wgsl::parse_str(&shader_source()).unwrap();
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::empty())
            .validate(&module)
            .unwrap();
        let wgsl = |name| wgsl_struct(&module, name);
        for (name, size, fields) in [
            layout!(Globals: to_clip, translation, matrix, tint, reach, lowest_level, highest_level, table, samples, chunks, draws, atlas_size, atlas),
            layout!(Chunk: draw, first_vertex),
            layout!(Draw: matrix, translation, weight, half_width_px, fill, border, mesh, style),
        ] {
            let (members, span) = wgsl(name);
            assert_eq!((offsets(members), span), (fields, size), "{name}");
        }
        for (member, attribute) in wgsl("Chunk").0.iter().zip(Chunk::ATTRIBUTES) {
            assert!(
                matches!(member.binding, Some(naga::Binding::Location { location, .. }) if location == attribute.shader_location)
            );
            assert_eq!(u64::from(member.offset), attribute.offset);
        }
    }
}
