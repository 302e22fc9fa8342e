//! How each key of a shape is spelt in TOML, wherever in a file it may stand.

use std::path::Path;

use super::group;
use super::paint::Images;
pub use super::part::Entry;
use super::part::{self, File};
use crate::keyframes::Keyed;
use crate::shape::{ColorSpace, Figure, Pairing, Part, Shape};
pub use crate::source::writer::{numbers, quoted};

/// Spells the keys of one shape.
pub struct Speller<'a> {
    shape: &'a Shape,
    ids: Vec<Option<String>>,
    file: File,
}

impl<'a> Speller<'a> {
    /// For a file in `folder` whose top gives that pairing and colour space.
    pub fn new(shape: &'a Shape, folder: &Path, pairing: Option<Pairing>, color_space: ColorSpace) -> Self {
        let images = Images { folder: folder.into(), named: None };
        Self { shape, ids: group::ids(&shape.groups), file: File { pairing, color_space, images } }
    }

    /// The shape that it is of.
    pub fn shape(&self) -> &'a Shape {
        self.shape
    }

    /// Whether the shape needs no key of format 2.
    pub fn fits_format_1(&self) -> bool {
        super::fits_format_1(self.shape)
    }

    /// The entries of `[parameters]` and of `[states]`.
    pub fn tables(&self) -> [(&'static str, Vec<(String, String)>); 2] {
        [("parameters", super::parameters(self.shape).collect()), ("states", super::states(self.shape).collect())]
    }

    /// The keys of a group that its points cannot have. Each is `None` where it has its default.
    pub fn settings(&self, index: usize) -> Vec<(&'static str, Option<String>)> {
        let id = ("id", self.ids[index].as_deref().map(quoted));
        let group = &self.shape.groups[index];
        let material = self.file.images.material(group.material.as_ref());
        [id].into_iter().chain(group::settings(self.shape, group, &self.ids)).chain(material).collect()
    }

    /// The keys of a group that have control points of their own.
    pub fn channels(&mut self, index: usize) -> Vec<(&'static str, Keyed<Option<String>>)> {
        group::channels(&self.shape.groups[index], &mut self.file.images)
    }

    /// A figure's copies and spin.
    pub fn figure(&self, figure: &Figure) -> Vec<Entry> {
        part::figure(figure)
    }

    /// A part's geometry, and then all its other keys in one fixed order.
    pub fn part(&mut self, part: &Part) -> Vec<Entry> {
        [part::geometry(part)]
            .into_iter()
            .chain(part::personal(part))
            .chain(part::style(part, &mut self.file))
            .collect()
    }
}
