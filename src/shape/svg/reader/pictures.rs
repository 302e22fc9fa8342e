//! Images, patterns and the pictures of effects.

use std::sync::Arc;

use usvg::{ImageKind, ImageRendering, Node};

use super::{Reader, Result, Scope, placed};
use crate::geom::{Affine2, Rect, UVec2, Vec2, vec2};
use crate::limits;
use crate::shape::svg::excerpt::Excerpts;
use crate::shape::svg::item::{self, Branch, Item};
use crate::shape::svg::paint::{affine, rect};
use crate::shape::svg::picture;
use crate::shape::{Bitmap, Channel, Group, ImagePaint, Paint, Property, raster};

/// What a file's images and pictures may take once they are read.
const MOST_BYTES: usize = 4 * limits::IMAGE_PX as usize;
/// How many times over the pictures of effects may cover the drawing.
const MOST_PICTURED: f32 = 16.0;
/// Pictures are whole cells of a grid with this many along the drawing, so their pixels line up with each other.
const CELLS: f32 = 32.0;

fn layer_bounds(node: &Node, transform: Affine2) -> Option<Rect> {
    let (bounds, own) = match node {
        Node::Group(group) => (group.layer_bounding_box()?.to_rect(), group.transform()),
        other => (other.stroke_bounding_box()?, usvg::Transform::identity()),
    };
    Some(Rect::around(placed(rect(bounds), transform * affine(own))))
}

/// `bitmap` over `window`, which `transform` puts in place.
fn image_paint(bitmap: Bitmap, window: Rect, transform: Affine2) -> ImagePaint {
    let transform = transform * Affine2::from_scale_angle_translation(window.size(), 0.0, window.min);
    ImagePaint { bitmap, transform, repeats: false, opacity: 1.0 }
}

impl Reader<'_> {
    pub(super) fn pattern(&mut self, pattern: &usvg::Pattern, opacity: f32, transform: Affine2) -> Result<Paint> {
        let (tile, transform) = (rect(pattern.rect().to_rect()), transform * affine(pattern.transform()));
        let bitmap = match self.made.tiles.get(&std::ptr::from_ref(pattern)) {
            Some(known) => known.clone(),
            None => self.whole(pattern.root().children(), tile.size(), transform)?,
        };
        self.made.tiles.insert(pattern, bitmap.clone());
        Ok(Paint::Image(Box::new(ImagePaint { repeats: true, opacity, ..image_paint(bitmap, tile, transform) })))
    }

    pub(super) fn image(&mut self, node: &Node, image: &usvg::Image, scope: Scope) -> Result<Vec<Item>> {
        use ImageRendering::{CrispEdges, OptimizeSpeed, Pixelated};
        let window = Rect::new(0.0, 0.0, image.size().width(), image.size().height());
        let is_blocky = matches!(image.rendering_mode(), OptimizeSpeed | CrispEdges | Pixelated);
        let bitmap = match image.kind() {
            ImageKind::PNG(bytes) | ImageKind::JPEG(bytes) if !is_blocky => self.decoded(bytes, window.size())?,
            _ if !scope.is_outlines_only => return self.picture(std::slice::from_ref(node), scope),
            _ => Some(self.whole(std::slice::from_ref(node), window.size(), scope.transform)?),
        };
        let paint = bitmap.map(|bitmap| Paint::Image(Box::new(image_paint(bitmap, window, scope.transform))));
        paint.into_iter().map(|paint| self.counted(item::filled(placed(window, scope.transform), paint))).collect()
    }

    fn decoded(&mut self, bytes: &Arc<Vec<u8>>, size: Vec2) -> Result<Option<Bitmap>> {
        if !self.made.images.contains_key(bytes) {
            self.spend(4 * size.element_product() as usize)?;
            self.made.images.insert(bytes.clone(), raster::decode(bytes.to_vec()).ok());
        }
        let bitmap = self.made.images[bytes].clone();
        if bitmap.is_none() {
            self.audit.warn("", "image", "an image is damaged, and is left out");
        }
        Ok(bitmap)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.made.image_bytes += bytes;
        let cause = || format!("its images and effects are past the limit of {} MB", MOST_BYTES >> 20);
        if self.made.image_bytes > MOST_BYTES { Err(self.audit.xml.fault(cause())) } else { Ok(()) }
    }

    /// Whether its pictures would take so much memory that one of the whole drawing is better.
    pub(super) fn is_crowded(&self) -> bool {
        self.made.pictured_area > MOST_PICTURED * self.share(1.0).powi(2)
    }

    /// A picture of `nodes` and then their outlines, which are not shown but collide and morph.
    pub(super) fn picture(&mut self, nodes: &[Node], scope: Scope) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        let bounds = nodes.iter().filter_map(|node| layer_bounds(node, scope.transform)).fold(Rect::EMPTY, Rect::union);
        let (cell, Rect { min, max }) = (self.share(1.0 / CELLS), bounds.grown(self.share(0.25 / CELLS)));
        let (first, last) = ((min.max(scope.window.min) / cell).floor(), (max.min(scope.window.max) / cell).ceil());
        if !first.cmplt(last).all() {
            return Ok(items);
        }
        let window = Rect { min: first * cell, max: last * cell };
        if self.is_crowded() {
            return Ok(items);
        }
        self.made.pictured_area += window.size().element_product();
        let bitmap = self.drawing(nodes, scope.transform, window, (last - first).as_uvec2())?;
        let shown = Rect { min: window.min.max(scope.window.min), max: window.max.min(scope.window.max) };
        let paint = Paint::Image(Box::new(image_paint(bitmap, window, Affine2::IDENTITY)));
        let picture = vec![self.counted(item::filled(shown.corners(), paint))?];
        items.push(Branch::new(Group { collides: false, ..Group::default() }, picture).into());

        let mut unseen = Group::default();
        unseen.set(Channel::still(Property::Opacity, &[0.0]));
        let outlines = self.nodes(nodes, Scope { is_outlines_only: true, layers: scope.layers + 1, ..scope })?;
        items.extend(Branch::new(unseen, outlines).into_items());
        Ok(items)
    }

    /// A bitmap of `nodes` from the origin to `size`, with even pixels once `transform` has moved it.
    fn whole(&mut self, nodes: &[Node], size: Vec2, transform: Affine2) -> Result<Bitmap> {
        let shown = size * vec2(transform.matrix2.x_axis.length(), transform.matrix2.y_axis.length());
        let cells = (CELLS * shown / shown.max_element()).round().max(Vec2::ONE);
        self.drawing(nodes, Affine2::IDENTITY, Rect { min: Vec2::ZERO, max: size }, cells.as_uvec2())
    }

    fn drawing(&mut self, nodes: &[Node], transform: Affine2, window: Rect, size: UVec2) -> Result<Bitmap> {
        let xml = self.audit.xml;
        let fault = |cause: &dyn std::fmt::Display| xml.fault(format!("an effect cannot be drawn: {cause}"));
        let excerpts = match &mut self.made.excerpts {
            Some(made) => made,
            none => none.insert(Excerpts::new(self.tree).map_err(|cause| fault(&cause))?),
        };
        let text = excerpts.document(nodes, transform, window, size);
        // Its tree, and the images in that, take memory too.
        self.spend(3 * text.len())?;
        picture::bitmap(text.into_bytes()).map_err(|own| fault(&own.cause))
    }
}
