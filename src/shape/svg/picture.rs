//! SVG documents as bitmaps, which resvg draws at each zoom that is asked for.

use resvg::tiny_skia::{PixmapMut, Transform};
use usvg::{Group, ImageKind, Node, Paint};

use super::parse;
use crate::error::Diagnostic;
use crate::geom::{UVec2, vec2};
use crate::shape::Bitmap;
use crate::shape::bitmap::{Encoded, Pixels};

/// Pixels in any one picture that resvg makes on its way.
const MOST_SCRATCH_PX: f32 = 8192.0 * 8192.0;
/// The same, against those of the bitmap. Past this, hardly any would be left for that.
const MOST_SCRATCH: f32 = 1e6;
/// resvg cuts a filter's region down to this many times the area that it draws.
const WIDEST_REGION: f32 = 25.0;

pub fn bitmap(bytes: Vec<u8>) -> Result<Bitmap, Diagnostic> {
    let source = parse::image_source(&bytes);
    let tree = parse::with_tree(&source, |parsed| Ok(parsed.tree))?;
    let own_size = vec2(tree.size().width(), tree.size().height());
    let scratch = largest_scratch(tree.root(), 1.0, own_size.element_product()) / own_size.element_product();
    if scratch > MOST_SCRATCH {
        let cause = format!("a pattern's tile is past the limit of {MOST_SCRATCH} times the area that it is seen in");
        return Err(Diagnostic::new(source.path, cause));
    }
    let artist = move |size: UVec2| {
        let shrink = (MOST_SCRATCH_PX / (scratch * size.as_vec2().element_product())).sqrt().min(1.0);
        let size = (size.as_vec2() * shrink).as_uvec2().max(UVec2::ONE);
        let mut rgba = vec![[0; 4]; size.element_product() as usize];
        let scale = size.as_vec2() / own_size;
        if let Some(mut pixmap) = PixmapMut::from_bytes(rgba.as_flattened_mut(), size.x, size.y) {
            resvg::render(&tree, Transform::from_scale(scale.x, scale.y), &mut pixmap);
        }
        Pixels::new(size, rgba)
    };
    Ok(Bitmap::drawn(own_size.ceil().as_uvec2(), Box::new(artist), Encoded { media_type: "image/svg+xml", bytes }))
}

/// The area of the largest tile or filter region within `group`, whose own areas are multiplied by `scale`.
fn largest_scratch(group: &Group, scale: f32, drawn_area: f32) -> f32 {
    let scale = scale * area_scale(group.transform());
    let regions = group.filters().iter().map(|filter| scale * filter.region.width * filter.region.height);
    let mut most = regions.fold(0.0, f32::max).min(WIDEST_REGION * drawn_area);
    for node in group.children() {
        let mut within = |group: &Group, scale| most = most.max(largest_scratch(group, scale, drawn_area));
        match node {
            Node::Group(inner) => {
                within(inner, scale);
                node.subroots(|root| within(root, scale));
            }
            Node::Text(text) => within(text.flattened(), scale),
            Node::Image(image) => {
                if let ImageKind::SVG(tree) = image.kind() {
                    within(tree.root(), scale);
                }
            }
            Node::Path(path) => {
                for paint in [path.fill().map(usvg::Fill::paint), path.stroke().map(usvg::Stroke::paint)] {
                    if let Some(Paint::Pattern(own)) = paint {
                        let scale = scale * area_scale(own.transform());
                        let tile = scale * own.rect().width() * own.rect().height();
                        most = most.max(tile).max(largest_scratch(own.root(), scale, tile));
                    }
                }
            }
        }
    }
    most
}

fn area_scale(transform: Transform) -> f32 {
    let (x, y) = transform.get_scale();
    x * y
}
