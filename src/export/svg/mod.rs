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
use recording::Budget;
pub(super) use recording::{Draws, Moment, Recording};
use smil::Writer;

use super::Timeline;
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
        Budget::default().reserve(self)?;
        document(&[Moment { time: 0.0, list: self.clone() }], &Timeline::still(0.0), || Ok(()))
    }
}

/// The text of a file that plays `moments`, the first of which is at time 0. `proceed` is asked now
/// and then, and can cancel.
pub(super) fn document(
    moments: &[Moment],
    timeline: &Timeline,
    mut proceed: impl FnMut() -> Result<()>,
) -> Result<String> {
    moments.iter().for_each(|moment| moment.list.warn_of_materials("an SVG file"));
    let (layout, writer) = (Layout::new(moments), Writer::new(timeline));
    let mut follower = Follower { moments, layout, writer, budget: Budget::default() };
    let body = background(moments, &mut follower.writer);
    let spans = moments.iter().map(|Moment { list, .. }| list.span(0..list.draws.len())).enumerate();
    let body = body + &follower.stack(spans.collect(), &mut proceed)?;
    let [width, height] = moments[0].list.size.to_array();
    let page = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {page}>\n{}</svg>\n",
        follower.writer.definitions.before(&body)
    ))
}

fn background(moments: &[Moment], writer: &mut Writer) -> String {
    if !moments.iter().any(|moment| moment.list.background.alpha() > 0.0) {
        return String::new();
    }
    let rect = |Moment { list, .. }: &Moment| {
        let page = Element::new("rect").number("width", list.size.x as f32, 0).number("height", list.size.y as f32, 0);
        page.color(["fill", "fill-opacity"], list.background)
    };
    let rects: Vec<_> = moments.iter().map(rect).collect();
    writer.element(&moments.iter().map(|moment| moment.time).zip(&rects).collect::<Vec<_>>(), None, "")
}
