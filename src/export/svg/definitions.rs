//! The ids of a file: those that the user gave, and those of what elements refer to.

use std::fmt::{self, Write};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::geom::UVec2;
use crate::morph::UniqueIds;
use crate::shape::Bitmap;

/// Stands for the start of each [`Id`] until the file is whole. No other text has it.
const PREFIX: char = '\u{1}';

/// The id of a definition.
#[derive(Clone, Copy, PartialEq)]
pub struct Id(usize);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{PREFIX}{}", self.0)
    }
}

#[derive(Default)]
pub struct Definitions {
    pub text: String,
    count: usize,
    images: Vec<(Bitmap, Id)>,
    user_ids: UniqueIds,
}

impl Definitions {
    pub fn next_id(&mut self) -> Id {
        self.count += 1;
        Id(self.count - 1)
    }

    /// An `image` of the picture's own size, which is written once.
    pub fn image(&mut self, bitmap: &Bitmap) -> Id {
        if let Some((_, id)) = self.images.iter().find(|(known, _)| known == bitmap) {
            return *id;
        }
        let (id, UVec2 { x, y }, address) = (self.next_id(), bitmap.size(), bitmap.to_address().unwrap_or_default());
        let size = format!(r#"width="{x}" height="{y}" preserveAspectRatio="none""#);
        let _ = writeln!(self.text, r#"<image id="{id}" {size} href="{address}"/>"#);
        self.images.push((bitmap.clone(), id));
        id
    }

    /// The user's `id` as an attribute's text. One that is taken gets a number, as in `eye-2`.
    pub fn claim(&mut self, id: &str) -> String {
        let is_allowed = |letter: &char| !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}');
        let id = self.user_ids.claim(&id.chars().filter(is_allowed).collect::<String>());
        id.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
    }

    /// The definitions and then `body`. Their ids start with a hash of it all, so that several files can
    /// be pasted into one page.
    pub fn before(self, body: &str) -> String {
        if self.text.is_empty() {
            return body.into();
        }
        let whole = format!("<defs>\n{}</defs>\n{body}", self.text);
        whole.replace(PREFIX, &format!("v{:06x}-", FxBuildHasher.hash_one(&whole) & 0xff_ffff))
    }
}
