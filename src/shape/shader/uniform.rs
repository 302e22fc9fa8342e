//! The numbers and pictures that a shader lets others set.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::color::Color;
use crate::geom::{Vec2, Vec4};
use crate::shape::bitmap::Bitmap;

/// A `var<uniform>` or a texture that a material or an effect declares.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Uniform {
    /// As in the WGSL.
    pub name: Arc<str>,
    /// Its type there.
    pub kind: UniformKind,
    /// What a slider for it spans.
    pub range: RangeInclusive<f32>,
    /// What it is set to.
    pub value: UniformValue,
}

/// The type of a [`Uniform`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UniformKind {
    /// `f32`, or a vector of this many.
    Floats(usize),
    /// `i32`. A value is rounded.
    Integer,
    /// `bool`. It is true from a value of 0.5 up.
    Switch,
    /// `texture_2d<f32>`
    Texture,
}

impl UniformKind {
    /// How many numbers it has.
    pub fn numbers(self) -> usize {
        match self {
            Self::Floats(count) => count,
            Self::Integer | Self::Switch => 1,
            Self::Texture => 0,
        }
    }
}

/// What a [`Uniform`] can be set to. A number, a `bool`, a vector, an array, a colour or a bitmap turns into one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum UniformValue {
    /// A uniform takes as many of them as it has room for.
    Numbers(Vec4),
    /// With no picture, a texture is white.
    Texture(Option<Bitmap>),
}

impl From<f32> for UniformValue {
    fn from(number: f32) -> Self {
        Self::Numbers(Vec4::splat(number))
    }
}

impl From<bool> for UniformValue {
    fn from(is_on: bool) -> Self {
        f32::from(is_on).into()
    }
}

impl<const N: usize> From<[f32; N]> for UniformValue {
    fn from(numbers: [f32; N]) -> Self {
        numbers[..].into()
    }
}

impl From<&[f32]> for UniformValue {
    fn from(numbers: &[f32]) -> Self {
        Self::Numbers(std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0)).into())
    }
}

impl From<Vec2> for UniformValue {
    fn from(vector: Vec2) -> Self {
        vector.to_array().into()
    }
}

impl From<Color> for UniformValue {
    fn from(color: Color) -> Self {
        color.to_array().into()
    }
}

impl From<&Bitmap> for UniformValue {
    fn from(bitmap: &Bitmap) -> Self {
        Self::Texture(Some(bitmap.clone()))
    }
}
