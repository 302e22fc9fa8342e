//! Text in a scene. Each glyph is an instance like any other, so text costs no extra draw call.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashMap;

use super::instances::Scene;
use crate::color::Color;
use crate::geom::Rect;
use crate::morph::Morph;
use crate::shape::Shape;
use crate::text::{self, Face, Glyph, Text};

/// Shared by all scenes, so that a renderer bakes each glyph once.
static GLYPHS: Mutex<Glyphs> = Mutex::new(Glyphs { faces: Vec::new(), reported: BTreeSet::new() });

/// By glyph id. Each is white, at one unit to the font size, and `None` if blank.
type Morphs = FxHashMap<u32, Option<Morph>>;

struct Glyphs {
    faces: Vec<(Weak<Face>, Morphs)>,
    /// The missing letters that the user has been told of.
    reported: BTreeSet<char>,
}

impl Glyphs {
    fn morph(&mut self, glyph: &Glyph) -> Option<&Morph> {
        let known = self.faces.iter().position(|(face, _)| face.as_ptr() == Arc::as_ptr(&glyph.face));
        let (_, morphs) = match known {
            Some(index) => &mut self.faces[index],
            None => {
                self.faces.retain(|(face, _)| face.strong_count() > 0);
                self.faces.push_mut((Arc::downgrade(&glyph.face), Morphs::default()))
            }
        };
        let make = || {
            let contours = glyph.face.outline(glyph.id);
            (!contours.is_empty()).then(|| Morph::new(Shape::filled(contours, Color::WHITE)))
        };
        morphs.entry(glyph.id).or_insert_with(make).as_ref()
    }
}

impl Scene {
    /// Adds text on top, and gives the box that it fills. A letter that no font has is drawn as a
    /// box, and is logged as a warning the first time.
    pub fn text(&mut self, text: Text) -> Rect {
        let layout = text.layout();
        let mut glyphs = GLYPHS.lock().unwrap_or_else(PoisonError::into_inner);
        for glyph in &layout.glyphs {
            if let Some(morph) = glyphs.morph(glyph) {
                self.draw(morph).at(text.place(glyph)).scale(text.size).tint(text.color);
            }
        }
        let news: Vec<_> = layout.missing.iter().copied().filter(|letter| glyphs.reported.insert(*letter)).collect();
        drop(glyphs);
        if let Some(warning) = text::missing_warning(&news) {
            log::warn!("{warning}");
        }
        text.bounds_of(&layout)
    }
}
