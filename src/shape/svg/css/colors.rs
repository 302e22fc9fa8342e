//! CSS colours. `color` reads and mixes them, once whatever is nested in them has been worked out.

use color::{AlphaColor, ColorSpaceTag, DynamicColor, HueDirection, Srgb};
use cssparser::{Parser, ToCss, Token};

use super::math::{ANGLE, Metrics, NUMBER, PERCENTAGE, Quantity};
use super::syntax::{Parsed, invalid, rest, take, word};
use crate::shape::current_color::STAND_IN;

/// What a colour can depend on.
#[derive(Clone, Copy)]
pub struct Palette {
    pub current: DynamicColor,
    /// Whether `color-scheme` allows only `dark`.
    pub is_dark: bool,
}

impl Default for Palette {
    fn default() -> Self {
        Self { current: DynamicColor::from_alpha_color(AlphaColor::<Srgb>::new(STAND_IN.to_array())), is_dark: false }
    }
}

/// In the form that usvg reads. What lies outside sRGB is clipped, as browsers do.
pub fn hex(color: DynamicColor) -> String {
    format!("#{:08x}", u32::from_be_bytes(color.to_alpha_color::<Srgb>().to_rgba8().to_u8_array()))
}

fn literal(text: &str) -> Parsed<DynamicColor> {
    color::parse_color(text).or_else(|_| invalid())
}

impl Palette {
    pub fn color(&self, input: &mut Parser, metrics: &Metrics) -> Parsed<DynamicColor> {
        match input.next()?.clone() {
            Token::Hash(digits) | Token::IDHash(digits) => literal(&format!("#{digits}")),
            Token::Ident(name) => match (name.to_ascii_lowercase().as_str(), self.is_dark) {
                ("currentcolor", _) => Ok(self.current),
                ("canvas" | "field", false) | ("canvastext" | "fieldtext" | "buttontext", true) => literal("white"),
                ("canvas", true) => literal("#121212"),
                ("canvastext" | "fieldtext" | "buttontext", false) => literal("black"),
                ("graytext", _) => literal("gray"),
                ("linktext", false) => literal("#00e"),
                (name, _) => literal(name),
            },
            Token::Function(name) => input.parse_nested_block(|input| match name.to_ascii_lowercase().as_str() {
                "color-mix" => self.mix(input, metrics),
                "light-dark" => match input.parse_comma_separated(|input| self.color(input, metrics))?[..] {
                    [light, dark] => Ok(if self.is_dark { dark } else { light }),
                    _ => invalid(),
                },
                name if take(input, "from") => relative(name, self.color(input, metrics)?, rest(input)),
                name => literal(&format!("{name}({})", channels(input, metrics)?)),
            }),
            _ => invalid(),
        }
    }

    fn mix(&self, input: &mut Parser, metrics: &Metrics) -> Parsed<DynamicColor> {
        let (space, direction) =
            if take(input, "in") { interpolation(input)? } else { (ColorSpaceTag::Oklab, HueDirection::Shorter) };
        let share = |input: &mut Parser| match metrics.quantity(input, Quantity::new(1.0, PERCENTAGE))? {
            Quantity { value: share @ 0.0..=1.0, unit: PERCENTAGE } => Ok(share as f32),
            _ => invalid(),
        };
        let ingredients = input.parse_comma_separated(|input| {
            let before = input.try_parse(share).ok();
            Ok((self.color(input, metrics)?, before.or_else(|| input.try_parse(share).ok())))
        })?;
        let [(first, first_share), (second, second_share)] = ingredients[..] else { return invalid() };
        let first_share = first_share.unwrap_or(1.0 - second_share.unwrap_or(0.5));
        let second_share = second_share.unwrap_or(1.0 - first_share);
        let total = first_share + second_share;
        let along = if total > 0.0 { second_share / total } else { 0.5 };
        Ok(first.interpolate(second, space, direction).eval(along).multiply_alpha(total.min(1.0)))
    }
}

fn interpolation(input: &mut Parser) -> Parsed<(ColorSpaceTag, HueDirection)> {
    let space = match word(input)?.as_str() {
        "hsl" => ColorSpaceTag::Hsl,
        "hwb" => ColorSpaceTag::Hwb,
        "rec2020" => ColorSpaceTag::Rec2020,
        name => name.parse().or_else(|_| invalid())?,
    };
    let directions = [
        ("shorter", HueDirection::Shorter),
        ("longer", HueDirection::Longer),
        ("increasing", HueDirection::Increasing),
        ("decreasing", HueDirection::Decreasing),
    ];
    let direction = directions.into_iter().find(|(name, _)| take(input, name));
    if direction.is_some() {
        input.expect_ident_matching("hue")?;
    }
    input.expect_comma()?;
    Ok((space, direction.map_or(HueDirection::Shorter, |(_, direction)| direction)))
}

/// A colour function's arguments, with their sums done.
fn channels(input: &mut Parser, metrics: &Metrics) -> Parsed<String> {
    let mut channels = Vec::new();
    while !input.is_exhausted() {
        channels.push(match input.try_parse(|input| metrics.quantity(input, Quantity::new(100.0, PERCENTAGE))) {
            Ok(Quantity { value, unit: NUMBER }) => value.to_string(),
            Ok(Quantity { value, unit: PERCENTAGE }) => format!("{value}%"),
            Ok(Quantity { value, unit: ANGLE }) => format!("{value}rad"),
            Ok(_) => return invalid(),
            Err(_) => input.next()?.to_css_string().to_ascii_lowercase(),
        });
    }
    // `color` allows no space between a hue and its comma.
    Ok(channels.join(" ").replace(" ,", ","))
}

/// A colour such as `oklch(from red l c 200)`, which csscolorparser reads and `color` does not.
fn relative(function: &str, origin: DynamicColor, channels: &str) -> Parsed<DynamicColor> {
    let [red, green, blue, alpha] = origin.to_alpha_color::<Srgb>().components;
    let text = format!("{function}(from color(srgb {red} {green} {blue} / {alpha}) {channels})");
    let color = csscolorparser::parse(&text).or_else(|_| invalid())?;
    Ok(DynamicColor::from_alpha_color(AlphaColor::<Srgb>::new(color.to_array())))
}
