//! Tokens of Transcend's classic formats: words and numbers between any white space.

use std::collections::HashMap;
use std::path::PathBuf;

use super::range::{self, Range};
use super::{Source, check_number};
use crate::color::Color;
use crate::error::Diagnostic;
use crate::keyframes::{ControlPoint, Keyframes, Real};
use crate::limits;

/// Why a grammar did not fit, and how far into the text it got.
#[derive(Debug)]
pub struct Mismatch {
    offset: usize,
    cause: String,
}

impl Mismatch {
    /// The better explanation of a file that fits neither of two grammars.
    pub(crate) fn further(self, other: Self) -> Self {
        if other.offset > self.offset { other } else { self }
    }

    /// The fault, on its line of `source`.
    pub fn locate(self, source: &Source) -> Diagnostic {
        source.fault(self.offset, self.cause)
    }
}

/// What a grammar made of some tokens.
pub type Parsed<T> = Result<T, Mismatch>;

/// Reads a classic file from its start.
#[derive(Clone)]
pub struct Tokens<'a> {
    source: &'a Source,
    text: &'a str,
    named_colors: HashMap<&'a str, Color>,
    /// Where the last token read starts and ends.
    start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    /// Starts at the first token of `source`.
    pub fn new(source: &'a Source) -> Self {
        Self { source, named_colors: HashMap::new(), text: &source.text, start: 0, end: 0 }
    }

    /// The next token, which is left to be read.
    pub fn peek(&self) -> Option<&'a str> {
        self.text[self.end..].split_whitespace().next()
    }

    /// A mismatch at the last token read.
    pub fn mismatch(&self, cause: String) -> Mismatch {
        Mismatch { offset: self.start, cause }
    }

    /// The next token. Here and below, `what` names it in messages.
    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        let Some(word) = self.peek() else {
            return Err(Mismatch {
                offset: self.end,
                cause: format!("the file ends where {what} should follow; is it cut short?"),
            });
        };
        self.start = self.text.len() - self.text[self.end..].trim_start().len();
        self.end = self.start + word.len();
        Ok(word)
    }

    /// A name that cannot lead out of its folder.
    pub fn file_name(&mut self, what: &str) -> Parsed<&'a str> {
        match self.word(what)? {
            name if name.contains(['/', '\\', ':']) || name == ".." => {
                Err(self.mismatch(format!("{what} must be named by its file alone, not {name:?}")))
            }
            name => Ok(name),
        }
    }

    /// A number within `range`.
    pub fn number(&mut self, what: &str, range: Range) -> Parsed<f64> {
        let word = self.word(what)?;
        let number = word.parse().map_err(|_| {
            let hint = match word {
                _ if self.text[..self.start].trim().is_empty() => {
                    "; only names ending in .toml, .svg or .json are read as TOML, SVG or Lottie"
                }
                _ if word.contains(',') => "; write decimals with a point, and separate numbers by spaces",
                _ => "",
            };
            self.mismatch(format!("expected {what}, found {:?}{hint}", word.chars().take(40).collect::<String>()))
        })?;
        check_number(number, &range).map_err(|cause| self.mismatch(format!("{what} {cause}")))
    }

    /// Four channels, or the name of a file that holds them in the folder `colors`.
    pub fn color(&mut self) -> Parsed<Color> {
        let is_number = |word: &str| word.replace(',', ".").parse::<f64>().is_ok();
        if self.peek().is_none_or(is_number) {
            return self.channels();
        }
        let name = self.file_name("a colour")?;
        if let Some(color) = self.named_colors.get(name) {
            return Ok(*color);
        }
        let read = Source::read(self.color_file(name)).and_then(|file| {
            let mut tokens = Tokens::new(&file);
            let color = tokens.channels().and_then(|color| tokens.finish().map(|()| color));
            Ok(color.map_err(|mismatch| mismatch.locate(&file))?)
        });
        let color = read.map_err(|error| self.mismatch(format!("no colour {name:?}: {error}")))?;
        self.named_colors.insert(name, color);
        Ok(color)
    }

    fn channels(&mut self) -> Parsed<Color> {
        let mut channel = |what| self.number(what, range::UNIT).map(|value| value as f32);
        Ok(Color::rgba(
            channel("a colour's red")?,
            channel("a colour's green")?,
            channel("a colour's blue")?,
            channel("a colour's alpha")?,
        ))
    }

    fn color_file(&self, name: &str) -> PathBuf {
        self.source.sibling("colors").join(name)
    }

    /// The files that colours were read from.
    pub fn includes(&self) -> impl Iterator<Item = PathBuf> {
        self.named_colors.keys().map(|name| self.color_file(name))
    }

    /// A count, then that many items.
    pub fn list<T>(&mut self, what: &str, most: usize, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let count = self.number(what, 0.0..=most as f64)?;
        if count.fract() != 0.0 {
            return Err(self.mismatch(format!("{what} must be a whole number, not {count}")));
        }
        (0..count as usize).map(|_| item(self)).collect()
    }

    /// Anchors, each followed by a value, up to the end of the text.
    pub(crate) fn keyframes<T, N: Real>(
        &mut self,
        mut value: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Keyframes<T, N>> {
        let mut points = Vec::new();
        while self.peek().is_some() {
            let at = self.number("an anchor", range::UNIT)?;
            if points.len() == limits::CONTROL_POINTS {
                return Err(self.mismatch(format!("past the limit of {} control points", limits::CONTROL_POINTS)));
            }
            points.push(ControlPoint::new(N::nearest(at), value(self)?));
        }
        Keyframes::new(points).ok_or_else(|| self.mismatch("the file holds no control points".into()))
    }

    /// Fails if any token is left.
    pub fn finish(&mut self) -> Parsed<()> {
        match self.word("") {
            Ok(word) => Err(self.mismatch(format!("expected the end of the file, found {word:?}"))),
            Err(_) => Ok(()),
        }
    }
}
