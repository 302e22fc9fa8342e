//! Colours: sRGB with straight alpha, mixed and composited without linearising.

use std::ops::{Add, Mul, Sub};
use std::{fmt, str::FromStr};

use glam::Vec4;

/// An sRGB colour with straight alpha. Each channel runs from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(Vec4);

impl Color {
    /// Opaque white: the tint that changes nothing.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Nothing at all. In a shape it has no hue, as in CSS: it takes on that of whatever it is
    /// blended with. Every other colour keeps its hue at an alpha of 0.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque colour.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self::rgba(red, green, blue, 1.0)
    }

    /// A colour with its alpha.
    pub const fn rgba(red: f32, green: f32, blue: f32, alpha: f32) -> Self {
        Self(Vec4::new(red, green, blue, alpha))
    }

    /// An opaque colour written as `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self::rgb(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
    }

    /// As CSS's `hsl()`: a hue in degrees, and a saturation and lightness from 0 to 1.
    pub fn hsl(hue: f32, saturation: f32, lightness: f32) -> Self {
        csscolorparser::Color::from_hsla(hue, saturation, lightness, 1.0).clamp().to_array().into()
    }

    /// As CSS's `oklch()`: a lightness from 0 to 1, a chroma of up to about 0.3, and a hue in degrees. Hues
    /// of one lightness look equally bright. What sRGB cannot show is clipped.
    pub fn oklch(lightness: f32, chroma: f32, hue: f32) -> Self {
        csscolorparser::Color::from_oklcha(lightness, chroma, hue.to_radians(), 1.0).clamp().to_array().into()
    }

    /// Its lightness, two axes of hue and alpha, in which even steps look even. As in CSS they are
    /// premultiplied, so a faint colour has little say in a blend.
    pub(crate) fn to_oklab(self) -> Vec4 {
        Vec4::from(csscolorparser::Color::from(self.to_array()).to_oklaba()).with_w(1.0) * self.alpha()
    }

    /// What sRGB cannot show is clipped.
    pub(crate) fn from_oklab(color: Vec4) -> Self {
        let [lightness, a, b, _] = (color / color.w.max(1e-9)).to_array();
        csscolorparser::Color::from_oklaba(lightness, a, b, color.w).clamp().to_array().into()
    }

    /// How opaque it is.
    #[inline]
    pub fn alpha(self) -> f32 {
        self.0.w
    }

    /// The same colour with its alpha multiplied by `opacity`.
    #[inline]
    pub fn faded(self, opacity: f32) -> Self {
        Self(self.0 * Vec4::new(1.0, 1.0, 1.0, opacity))
    }

    /// The same colour with an alpha of 1.
    #[inline]
    pub fn opaque(self) -> Self {
        Self(self.0.with_w(1.0))
    }

    /// Whether it is anything but [`TRANSPARENT`](Self::TRANSPARENT).
    pub(crate) fn has_hue(self) -> bool {
        self != Self::TRANSPARENT
    }

    /// The same colour, for formats in which a black with no alpha is still black. A trace of blue,
    /// far too little to see, tells that from [`TRANSPARENT`](Self::TRANSPARENT), also in a file.
    pub(crate) fn with_hue(self) -> Self {
        if self.has_hue() { self } else { Self::rgba(0.0, 0.0, 1e-6, 0.0) }
    }

    /// Red, green, blue and alpha.
    pub fn to_array(self) -> [f32; 4] {
        self.0.to_array()
    }

    /// Red, green, blue and alpha as the nearest bytes.
    #[inline(always)]
    pub fn to_bytes(self) -> [u8; 4] {
        // Adding 2²³ leaves the rounded value in the low bits, four channels at once.
        let shifted = self.0.clamp(Vec4::ZERO, Vec4::ONE) * 255.0 + 8_388_608.0;
        let [red, green, blue, alpha]: [u32; 4] = bytemuck::cast(shifted);
        [red as u8, green as u8, blue as u8, alpha as u8]
    }
}

impl From<[f32; 4]> for Color {
    fn from(channels: [f32; 4]) -> Self {
        Self(channels.into())
    }
}

impl From<[u8; 4]> for Color {
    fn from(bytes: [u8; 4]) -> Self {
        bytes.map(|byte| f32::from(byte) / 255.0).into()
    }
}

/// Parses any CSS colour, in either letter case.
impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = csscolorparser::parse(text).map(|color| color.clamp().to_array());
        match parsed {
            Ok(channels) if channels.iter().all(|channel| channel.is_finite()) => Ok(channels.into()),
            _ => Err(format!("{text:?} is not a CSS colour such as \"gold\" or \"#ff5fa2\"")),
        }
    }
}

/// Writes `#rrggbb`, or `#rrggbbaa` when translucent.
impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match u32::from_be_bytes(self.to_bytes()) {
            rgba if rgba & 0xff == 0xff => write!(f, "#{:06x}", rgba >> 8),
            rgba => write!(f, "#{rgba:08x}"),
        }
    }
}

impl Add for Color {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Color {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

/// Scales all four channels, for blending. To fade a colour, see [`Color::faded`].
impl Mul<f32> for Color {
    type Output = Self;
    #[inline]
    fn mul(self, weight: f32) -> Self {
        Self(self.0 * weight)
    }
}

/// Tints, channel by channel.
impl Mul for Color {
    type Output = Self;
    #[inline]
    fn mul(self, tint: Self) -> Self {
        Self(self.0 * tint.0)
    }
}
