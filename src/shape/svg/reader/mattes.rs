//! Clips and masks, as hidden groups.

use usvg::Node;

use super::{Reader, Result, Scope, placed};
use crate::color::Color;
use crate::geom::{Affine2, Rect, Vec2};
use crate::limits;
use crate::shape::region::FLATNESS;
use crate::shape::svg::item::{self, Branch, Item};
use crate::shape::svg::paint::{affine, rect};
use crate::shape::svg::part::{self, name};
use crate::shape::{Group, Matte, Paint, Property};

/// What sticks out of a rectangle by less than this share of the drawing's size is not cut off.
const SLACK: f32 = 1e-3;

impl Reader<'_> {
    /// Whether `items` lie within `corners`, which must be those of an upright rectangle.
    fn fit(&self, items: &[Item], corners: [Vec2; 4]) -> bool {
        let [a, b, c, d] = corners;
        let is_upright = [[a.x, b.y, c.x, d.y] == [d.x, a.y, b.x, c.y], [a.y, b.x, c.y, d.x] == [d.y, a.x, b.y, c.x]];
        is_upright.contains(&true)
            && item::fit(items, Rect::around(corners).grown(self.share(SLACK)), self.share(FLATNESS))
    }

    /// What is left of `items` within `rect`, which `transform` puts in place.
    pub(super) fn cut(&mut self, items: Vec<Item>, rect: Rect, transform: Affine2) -> Result<Vec<Item>> {
        let corners = placed(rect, transform);
        if self.fit(&items, corners) {
            return Ok(items);
        }
        let outline = vec![self.counted(item::filled(corners, Paint::Solid(Color::WHITE)))?];
        let matte = self.made.layout.add(Branch::new(Group { hidden: true, ..Group::default() }, outline), None);
        let group = Group { clip: Some(Matte { group: matte, inverted: false }), ..Group::default() };
        Ok(vec![Branch { group, items, limit: Some(Rect::around(corners)) }.into()])
    }

    /// The hidden group that holds `root` under `scope`, which `make` gives the first time.
    fn matte(
        &mut self,
        root: &usvg::Group,
        scope: Scope,
        make: impl FnOnce(&mut Self, Scope) -> Result<Branch>,
    ) -> Result<(Matte, Rect)> {
        if scope.layers > limits::LAYER_DEPTH {
            let cause = format!("clips and masks nest past the limit of {} deep", limits::LAYER_DEPTH);
            return Err(self.audit.xml.fault(cause));
        }
        let key = (std::ptr::from_ref(root), scope.transform.to_cols_array().map(f32::to_bits));
        if !self.made.mattes.contains_key(&key) {
            let mut branch = make(self, Scope { layers: scope.layers + 1, is_outlines_only: false, ..scope })?;
            branch.group.hidden = true;
            let bounds = item::bounds(&branch.items);
            let index = self.made.layout.add(branch, None);
            self.made.mattes.insert(key, (index, bounds));
        }
        let (group, bounds) = self.made.mattes[&key];
        Ok((Matte { group, inverted: false }, bounds))
    }

    pub(super) fn clip(&mut self, branch: &mut Branch, clip: &usvg::ClipPath, scope: Scope) -> Result<()> {
        let transform = scope.transform * affine(clip.transform());
        // Drawing programs put a rectangle round everything, and it seldom cuts anything off.
        let is_idle = branch.group.channels.iter().all(|channel| channel.property == Property::Opacity)
            && lone_rectangle(clip.root(), transform).is_some_and(|corners| self.fit(&branch.items, corners));
        if is_idle && clip.clip_path().is_none() {
            return Ok(());
        }
        let (matte, bounds) = self.matte(clip.root(), scope, |reader, scope| {
            // Of what is in a clip, only the outlines count.
            let items = reader.nodes(clip.root().children(), Scope { transform, is_outlines_only: true, ..scope })?;
            let mut own = Branch::new(Group { id: name(clip.id()), ..Group::default() }, items);
            clip.clip_path().map_or(Ok(()), |outer| reader.clip(&mut own, outer, scope))?;
            Ok(own)
        })?;
        (branch.group.clip, branch.limit) = (Some(matte), Some(bounds));
        Ok(())
    }

    pub(super) fn mask(&mut self, branch: &mut Branch, mask: &usvg::Mask, scope: Scope) -> Result<()> {
        let (matte, _) = self.matte(mask.root(), scope, |reader, scope| {
            let window = scope.window.union(reader.view.grown(reader.share(0.25)));
            let items = reader.isolated(mask.root().children(), Scope { window, ..scope })?;
            let items = reader.cut(items, rect(mask.rect().to_rect()), scope.transform)?;
            let mut own = Branch::new(Group { id: name(mask.id()), ..Group::default() }, items);
            mask.mask().map_or(Ok(()), |outer| reader.mask(&mut own, outer, scope))?;
            Ok(own)
        })?;
        (branch.group.mask, branch.group.masks_by_luminance) = (Some(matte), mask.kind() == usvg::MaskType::Luminance);
        Ok(())
    }
}

/// The corners of the only outline in `group`, if it has four and they are joined by straight edges.
fn lone_rectangle(group: &usvg::Group, transform: Affine2) -> Option<[Vec2; 4]> {
    match group.children() {
        [Node::Group(inner)] if inner.clip_path().is_none() => {
            lone_rectangle(inner, transform * affine(inner.transform()))
        }
        [Node::Path(path)] if path.is_visible() && path.data().len() <= 6 => {
            let [mut contour] = <[_; 1]>::try_from(part::contours(path)).ok()?;
            contour.close();
            let vertices = <[_; 4]>::try_from(contour.vertices).ok()?;
            let is_straight = vertices.iter().all(|vertex| vertex.is_straight());
            is_straight.then(|| vertices.map(|vertex| transform.transform_point2(vertex.at)))
        }
        _ => None,
    }
}
