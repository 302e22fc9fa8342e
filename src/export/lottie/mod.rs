//! The Lottie writer: a shape along a timeline, as a `.json` or a `.lottie` file.
//!
//! Groups become layers and parts become shape items, using only what both lottie-web and Skottie play.
//! Each number is sampled through time and given the fewest keyframes that follow it, which are the
//! shape's own wherever Lottie blends as we do. What it cannot hold is logged as a warning.

mod clock;
mod groups;
mod history;
mod items;
mod json;
mod layer;
mod leaf;
mod motion;
mod notes;
mod plain;
mod property;
mod transform;

use std::io::Write;
use std::path::Path;

use clock::{Clock, Marker, Node};
use groups::Groups;
use json::{Object, list, still};
use layer::{Compositions, Content, Layer};
use leaf::Role;
use motion::Motion;
use notes::Notes;

use super::Timeline;
use super::samples::rounded;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geom::{Affine2, UVec2};
use crate::morph::Morph;
use crate::output::AtomicFile;
use crate::shape::Tree;
use crate::source::extension;

/// The version of the format, as its exporter from After Effects counts them.
const VERSION: &str = "5.12.0";
/// How far a length may be off, as a share of the picture's longer side.
const TOLERANCE: f32 = 1.0 / 2500.0;

/// What to write.
pub struct Lottie<'a> {
    pub morph: &'a Morph,
    pub timeline: &'a Timeline,
    /// The parameter that the timeline moves, and the value of each.
    pub swept: usize,
    pub resting: Vec<f32>,
    /// How far the whole shape has spun at each frame, and at the end.
    pub turns: Vec<f32>,
    /// Whether the timeline is followed by a section for each state and each other parameter.
    pub has_sections: bool,
    pub size: UVec2,
    /// A move and an even scale.
    pub to_pixels: Affine2,
    pub background: Color,
}

impl Lottie<'_> {
    /// `proceed` is told now and then what share is done, and can cancel.
    pub fn save(self, path: &Path, proceed: &mut dyn FnMut(f32) -> Result<()>) -> Result<()> {
        let (file, notes, loops) = (AtomicFile::new(path)?, Notes::new(), self.timeline.plays != 1);
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let text = self.document(&name, &notes, proceed)?;
        match extension(path).as_str() {
            "lottie" => file.write(&archive(&text, loops).map_err(|cause| file.failure(cause))?)?,
            _ => file.write(text.as_bytes())?,
        }
        notes.into_warnings().iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
        file.commit()
    }

    fn document(self, name: &str, notes: &Notes, proceed: &mut dyn FnMut(f32) -> Result<()>) -> Result<String> {
        let (shape, size) = (self.morph.paired(), self.size);
        shape.materials().for_each(|material| material.warn_left_out("a Lottie file"));
        let tree = Tree::new(&shape.groups, shape.parameters.len());
        let tree = tree.map_err(|fault| Error::Refused(format!("`{}` {}", fault.key, fault.cause)))?;
        let clock = Clock::new(shape, self.timeline, self.swept, self.resting, self.has_sections);
        clock.check()?;
        let (markers, left_out) = (clock.markers(), clock.left_out().join(", "));
        if !left_out.is_empty() {
            notes.warn(&format!("there are no frames for {left_out}; give no length, and each gets a section"));
        }

        let (tolerance, always) = (TOLERANCE * size.max_element() as f32, clock.always());
        let motion = Motion::new(&clock, self.to_pixels, tolerance, self.turns);
        let mut layers =
            Groups { motion: &motion, notes, tree, reached: 0, proceed }.content(Node::Root, &always, Role::Picture)?;
        if self.background.alpha() > 0.0 {
            let solid = Layer::new(Some("background"), always[0].clone(), Content::Solid(self.background));
            layers.insert(0, Layer { opacity: Some(still(rounded(100.0 * self.background.alpha(), 1))), ..solid });
        }
        let mut null = |node| motion.null(node);
        let mut compositions = Compositions::new(size, &mut null);
        let layers = compositions.list(layers);

        let marker = |own: &Marker| Object::default().text("cm", own.name).with("tm", own.start).with("dr", own.frames);
        let head = Object::default().text("v", VERSION).text("nm", name).with("fr", self.timeline.fps);
        let head = head.with("ip", 0).with("op", clock.frames()).with("w", size.x).with("h", size.y);
        let whole = head.with("assets", list(compositions.assets)).with("layers", layers);
        Ok(format!("{}\n", whole.with("markers", list(markers.iter().map(marker)))))
    }
}

/// A dotLottie of version 1, which old and new players both read.
fn archive(animation: &str, loops: bool) -> Result<Vec<u8>, rawzip::Error> {
    let entry = Object::default().text("id", "animation").with("autoplay", true).with("loop", loops);
    let manifest =
        Object::default().text("version", "1.0").text("generator", "vecmorph").with("animations", list([entry]));
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, text) in [("manifest.json", &*manifest.to_string()), ("animations/animation.json", animation)] {
        let (mut entry, config) =
            archive.new_file(name).compression_method(rawzip::CompressionMethod::DEFLATE).start()?;
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::best()));
        writer.write_all(text.as_bytes())?;
        let (encoder, descriptor) = writer.finish()?;
        encoder.finish()?;
        entry.finish(descriptor)?;
    }
    archive.finish()
}
