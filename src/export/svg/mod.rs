//! The SVG back end: display lists as a still or an animated file.
//!
//! A shape's groups become SVG's, with their ids, mattes and effects, all in pixels. In each, a copy of
//! its own parts is a group with a transform, and each part a path. SMIL animates
//! their numbers, with keyframes only where the motion bends; so a plain morph costs two.

mod definitions;
mod element;
mod follow;
mod gradient;
mod image;
mod layer;
mod part;
mod recording;
mod sighting;
mod smil;
mod transform;
mod triangles;
mod trim;

use std::path::Path;

use element::Element;
use follow::Follower;
use part::Layout;
use recording::expected_numbers;
pub(super) use recording::{Draws, Recording, Snapshot};
use smil::Writer;

use super::Timeline;
use super::budget::Budget;
use crate::display::DisplayList;
use crate::error::Result;
use crate::geom::UVec2;
use crate::output;
use crate::render::Image;
use crate::scene::Scene;

impl Scene {
    /// Saves it as an SVG file that scales, and that looks like a picture of `size` pixels. For
    /// scenes in time, see [`Animation`](super::Animation).
    ///
    /// ```
    /// use vecmorph::prelude::*;
    ///
    /// let mut scene = Scene::new();
    /// scene.disc([32.0, 32.0], 20.0, Color::hex(0xff8800));
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("sun.svg");
    /// scene.save_svg(&path, [64, 64])?;
    /// # Ok::<(), vecmorph::Error>(())
    /// ```
    pub fn save_svg(&self, path: impl AsRef<Path>, size: impl Into<UVec2>) -> Result<()> {
        let mut list = DisplayList::with_origins(size.into());
        self.resolve(&mut list);
        output::write(path.as_ref(), list.to_svg()?.as_bytes())
    }
}

impl DisplayList {
    /// The text of an SVG file that draws it. It fails if that would be past a limit.
    pub fn to_svg(&self) -> Result<String> {
        Image::check_size(self.size)?;
        Budget::svg().spend(expected_numbers(self))?;
        document(&[Snapshot { time: 0.0, list: self.clone() }], &Timeline::still(0.0), |_| Ok(()))
    }
}

/// The text of a file that plays `snapshots`, the first of which is at time 0. `proceed` is told now
/// and then what share is done, and can cancel.
pub(super) fn document(
    snapshots: &[Snapshot],
    timeline: &Timeline,
    mut proceed: impl FnMut(f32) -> Result<()>,
) -> Result<String> {
    snapshots.iter().for_each(|snapshot| snapshot.list.warn_of_materials("an SVG file"));
    let (layout, writer) = (Layout::new(snapshots), Writer::new(timeline));
    let (draws, mut done) = (snapshots.iter().map(|snapshot| snapshot.list.draws.len()).sum::<usize>(), 0);
    let proceed = &mut |more: usize| {
        done += more;
        proceed(done as f32 / draws as f32)
    };
    let mut follower = Follower { snapshots, layout, writer, budget: Budget::svg(), proceed };
    let body = background(snapshots, &mut follower.writer);
    let spans = snapshots.iter().map(|Snapshot { list, .. }| list.span(0..list.draws.len())).enumerate();
    let body = body + &follower.stack(spans.collect())?;
    let [width, height] = snapshots[0].list.size.to_array();
    let page = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {page}>\n{}</svg>\n",
        follower.writer.definitions.before(&body)
    ))
}

fn background(snapshots: &[Snapshot], writer: &mut Writer) -> String {
    if !snapshots.iter().any(|snapshot| snapshot.list.background.alpha() > 0.0) {
        return String::new();
    }
    let rect = |Snapshot { list, .. }: &Snapshot| {
        let page = Element::new("rect").number("width", list.size.x as f32, 0).number("height", list.size.y as f32, 0);
        page.color(["fill", "fill-opacity"], list.background)
    };
    let rects: Vec<_> = snapshots.iter().map(rect).collect();
    writer.element(&snapshots.iter().map(|snapshot| snapshot.time).zip(&rects).collect::<Vec<_>>(), None, "")
}
