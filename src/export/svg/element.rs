//! XML elements whose numbers are kept apart from their text, so that they can be animated.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::color::Color;
use crate::export::samples::pairwise;
use crate::geom::{Contour, Rect};
use crate::shape::Bitmap;
use crate::source::toml::Keyword;

/// Stands for a number in a pattern.
pub const SLOT: char = '$';
/// How far a number may stray between keyframes, in units of its last decimal.
const TOLERANCE: f32 = 2.0;
/// An opacity comes in steps of a 255th, and the steps must not be taken for a curve.
const OPACITY_TOLERANCE: f32 = 6.0;

/// One element at one snapshot.
#[derive(Default)]
pub struct Element {
    pub tag: &'static str,
    /// The user's own text.
    pub id: Option<String>,
    /// The picture that a `use` shows.
    pub image: Option<Bitmap>,
    pub attributes: Vec<Attribute>,
    /// A path's data, and the decimals that it needs.
    pub contours: Vec<Contour>,
    pub decimals: i32,
    /// The attributes that refer to a gradient, a pattern, a clip or a filter, each with that element.
    pub references: Vec<(&'static str, Element)>,
    pub children: Vec<Element>,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: &'static str,
    /// Never a user's own text, so it needs no escaping.
    pub pattern: Cow<'static, str>,
    pub numbers: SmallVec<[f32; 4]>,
    pub decimals: i32,
    pub tolerance: f32,
    /// A value that need not be written.
    pub usual: Option<f32>,
}

impl Attribute {
    pub fn new(
        name: &'static str,
        pattern: impl Into<Cow<'static, str>>,
        numbers: impl IntoIterator<Item = f32>,
        decimals: i32,
    ) -> Self {
        let (pattern, numbers) = (pattern.into(), numbers.into_iter().collect());
        Self { name, pattern, numbers, decimals, tolerance: TOLERANCE, usual: None }
    }

    /// Is left out for as long as all its numbers are `usual`.
    pub fn usually(self, usual: f32) -> Self {
        Self { usual: Some(usual), ..self }
    }
}

impl Element {
    pub fn new(tag: &'static str) -> Self {
        Self { tag, ..Self::default() }
    }

    pub fn path(contours: Vec<Contour>, decimals: i32) -> Self {
        Self { contours, decimals, ..Self::new("path") }
    }

    /// A transform is given one function at a time, under the same name.
    pub fn with(mut self, attribute: Attribute) -> Self {
        self.attributes.push(attribute);
        self
    }

    pub fn text(self, name: &'static str, text: impl Into<Cow<'static, str>>) -> Self {
        self.with(Attribute::new(name, text, [], 0))
    }

    /// Leaves out the default, which is also SVG's.
    pub fn keyword<T: Keyword + Default>(self, name: &'static str, value: T) -> Self {
        if value == T::default() { self } else { self.text(name, value.name()) }
    }

    pub fn number(self, name: &'static str, number: f32, decimals: i32) -> Self {
        self.with(Attribute::new(name, "$", [number], decimals))
    }

    pub fn opacity(self, name: &'static str, opacity: f32) -> Self {
        self.with(Attribute { tolerance: OPACITY_TOLERANCE, ..Attribute::new(name, "$", [opacity], 3).usually(1.0) })
    }

    pub fn color(self, [name, opacity]: [&'static str; 2], color: Color) -> Self {
        let [red, green, blue, alpha] = color.to_array().map(|channel| channel.clamp(0.0, 1.0));
        self.with(Attribute::new(name, "rgb($,$,$)", [red, green, blue].map(|channel| 255.0 * channel), 0))
            .opacity(opacity, alpha)
    }

    pub fn referring(mut self, name: &'static str, definition: Self) -> Self {
        self.references.push((name, definition));
        self
    }

    /// Gives it the place and size of `rect`, in whole pixels.
    pub fn covering(self, rect: Rect) -> Self {
        let numbers = [("x", rect.min.x), ("y", rect.min.y), ("width", rect.size().x), ("height", rect.size().y)];
        numbers.into_iter().fold(self, |element, (name, number)| element.number(name, number, 0))
    }

    pub fn holding(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }

    fn inner(&self) -> impl Iterator<Item = &Self> {
        self.references.iter().map(|(_, definition)| definition).chain(&self.children)
    }

    /// A measure of its size.
    pub fn numbers(&self) -> usize {
        let data = self.contours.iter().map(|contour| 6 * contour.vertices.len());
        8 + data.chain(self.inner().map(Self::numbers)).sum::<usize>()
    }

    /// Whether the two differ in their numbers alone.
    pub fn has_form_of(&self, other: &Self) -> bool {
        (self.tag, &self.id, &self.image) == (other.tag, &other.id, &other.image)
            && pairwise(&self.attributes, &other.attributes, |a, b| (a.name, &a.pattern) == (b.name, &b.pattern))
            && pairwise(&self.contours, &other.contours, |a, b| {
                (a.closed, a.vertices.len()) == (b.closed, b.vertices.len())
            })
            && pairwise(&self.references, &other.references, |a, b| a.0 == b.0 && a.1.has_form_of(&b.1))
            && pairwise(&self.children, &other.children, Self::has_form_of)
    }

    /// Hashes all that it has, but its id and what it refers to.
    pub fn fingerprint(&self, hasher: &mut impl Hasher) {
        (self.tag, self.image.as_ref().map(|image| image.level(image.size().as_vec2()).id)).hash(hasher);
        for vertex in self.contours.iter().flat_map(|contour| &contour.vertices) {
            bytemuck::cast::<_, [u32; 6]>([vertex.at, vertex.handle_offsets[0], vertex.handle_offsets[1]]).hash(hasher);
        }
        for Attribute { name, pattern, numbers, decimals, .. } in &self.attributes {
            (name, pattern, decimals, bytemuck::cast_slice::<_, u32>(numbers)).hash(hasher);
        }
        self.children.iter().for_each(|child| child.fingerprint(hasher));
    }
}
