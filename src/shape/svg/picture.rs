//! SVG documents as bitmaps, which resvg draws at each zoom that is asked for.

use resvg::tiny_skia::{PixmapMut, Transform};

use super::parse;
use crate::error::Diagnostic;
use crate::geom::{UVec2, vec2};
use crate::shape::Bitmap;
use crate::shape::bitmap::Encoded;

pub fn bitmap(bytes: Vec<u8>) -> Result<Bitmap, Diagnostic> {
    let tree = parse::with_tree(&parse::image_source(&bytes), |parsed| Ok(parsed.tree))?;
    let own_size = vec2(tree.size().width(), tree.size().height());
    let artist = move |size: UVec2| {
        let mut rgba = vec![[0; 4]; size.element_product() as usize];
        let scale = size.as_vec2() / own_size;
        if let Some(mut pixmap) = PixmapMut::from_bytes(rgba.as_flattened_mut(), size.x, size.y) {
            resvg::render(&tree, Transform::from_scale(scale.x, scale.y), &mut pixmap);
        }
        rgba
    };
    Ok(Bitmap::drawn(own_size.ceil().as_uvec2(), Box::new(artist), Encoded { media_type: "image/svg+xml", bytes }))
}
