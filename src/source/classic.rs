//! Tokens of Transcend's classic formats: words and numbers between any white space.

use super::range::{self, Range};
use super::{Source, check_number};
use crate::error::Fault;
use crate::limits;
use crate::space::{ControlPoint, Real, Space};

/// Why a grammar did not fit, and how far into the text it got.
#[derive(Debug)]
pub struct Mismatch {
    pub offset: usize,
    pub cause: String,
}

impl Mismatch {
    /// The better explanation of a file that fits neither of two grammars.
    pub fn further(self, other: Self) -> Self {
        if other.offset > self.offset { other } else { self }
    }

    pub fn locate(self, source: &Source) -> Fault {
        source.fault(self.offset, self.cause)
    }
}

pub type Parsed<T> = Result<T, Mismatch>;

#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    /// Where the last token read starts and ends.
    start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { text: &source.text, start: 0, end: 0 }
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.text[self.end..].split_whitespace().next()
    }

    /// A mismatch at the last token read.
    pub fn mismatch(&self, cause: String) -> Mismatch {
        Mismatch { offset: self.start, cause }
    }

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

    pub fn number(&mut self, what: &str, range: Range) -> Parsed<f64> {
        let word = self.word(what)?;
        let number = word.parse().map_err(|_| {
            let hint = match word {
                _ if self.text[..self.start].trim().is_empty() => {
                    "; only names ending in .toml or .svg are read as TOML or SVG"
                }
                _ if word.contains(',') => "; write decimals with a point, and separate numbers by spaces",
                _ => "",
            };
            self.mismatch(format!("expected {what}, found {:?}{hint}", word.chars().take(40).collect::<String>()))
        })?;
        check_number(number, &range).map_err(|cause| self.mismatch(format!("{what} {cause}")))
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
    pub fn space<T, N: Real>(&mut self, mut value: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Space<T, N>> {
        let mut points = Vec::new();
        while self.peek().is_some() {
            let at = self.number("an anchor", range::UNIT)?;
            if points.len() == limits::CONTROL_POINTS {
                return Err(self.mismatch(format!("past the limit of {} control points", limits::CONTROL_POINTS)));
            }
            points.push(ControlPoint::new(N::nearest(at), value(self)?));
        }
        Space::new(points).ok_or_else(|| self.mismatch("the file holds no control points".into()))
    }

    pub fn finish(&mut self) -> Parsed<()> {
        match self.word("") {
            Ok(word) => Err(self.mismatch(format!("expected the end of the file, found {word:?}"))),
            Err(_) => Ok(()),
        }
    }
}
