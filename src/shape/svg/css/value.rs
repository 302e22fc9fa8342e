//! Turns the value of a property, once it has no variables, into text that usvg reads as a browser would.

use cssparser::Parser;
use glam::DVec2;

use super::colors::{Palette, hex};
use super::math::{MEDIUM_PX, Metrics};
use super::property::{Extent, Kind, Property};
use super::syntax::{Parsed, invalid, take, whole, word};
use super::transform::{Movement, Transforms, flattened, planar};

/// What a value can depend on.
#[derive(Clone, Copy)]
pub struct Context {
    pub metrics: Metrics,
    pub palette: Palette,
    /// The size of the nearest viewport, in its own units.
    pub viewport: DVec2,
}

/// Whether usvg reads this attribute rightly as it stands.
pub fn is_plain(property: &Property, text: &str) -> bool {
    let length = || text.parse::<svgtypes::Length>().ok().filter(|length| length.number.is_finite());
    // svgtypes misreads some of the newer forms of `rgb()` and `hsl()`.
    let is_old = |color: &str| !color.contains('(') || color.starts_with("rgb") && !color.contains('%');
    match property.kind {
        Kind::Paint => {
            let color = text.strip_prefix("url(").and_then(|rest| rest.split_once(')')).map_or(text, |(_, rest)| rest);
            is_old(color) && svgtypes::Paint::from_str(text).is_ok()
        }
        Kind::Color => is_old(text) && text.parse::<svgtypes::Color>().is_ok(),
        Kind::Number => text.parse::<svgtypes::Number>().is_ok(),
        Kind::Coordinate(_) => length().is_some(),
        Kind::Size(_) | Kind::FontSize => length().is_some_and(|length| length.number >= 0.0),
        Kind::Spacing => length().is_some_and(|length| length.unit != svgtypes::LengthUnit::Percent),
        Kind::Dashes => text == "none" || svgtypes::LengthListParser::from(text).all(|dash| dash.is_ok()),
        Kind::Link => text == "none" || svgtypes::FuncIRI::from_str(text).is_ok(),
        Kind::Filter => text == "none" || svgtypes::FilterValueListParser::from(text).all(|filter| filter.is_ok()),
        Kind::Path => !text.contains('('),
        Kind::Movement(_) => text.parse::<svgtypes::Transform>().is_ok(),
        Kind::Keyword(words) | Kind::Keywords(words) => words.split(' ').any(|word| word == text),
        Kind::Verbatim => !text.contains('('),
        Kind::Unsupported(_) | Kind::VectorEffect => text == property.initial,
        Kind::ColorScheme | Kind::Origin => false,
    }
}

/// The CSS for an attribute, whose own syntax may differ. `None` if it is not valid.
pub fn attribute_as_css(property: &Property, text: &str) -> Option<String> {
    match property.kind {
        Kind::Movement(Movement::Transform) => {
            let svgtypes::Transform { a, b, c, d, e, f } = text.parse().ok()?;
            Some(flattened(planar([a, b, c, d, e, f])))
        }
        Kind::Origin if !text.contains('(') => {
            let with_unit = |part: &str| format!("{part}{} ", if part.parse::<f64>().is_ok() { "px" } else { "" });
            Some(text.split([' ', ',']).map(with_unit).collect())
        }
        _ => Some(text.into()),
    }
}

fn link(input: &mut Parser) -> Parsed<String> {
    Ok(format!("url({})", &*input.expect_url()?))
}

fn keyword(words: &'static str, input: &mut Parser) -> Parsed<&'static str> {
    let found = input.expect_ident()?;
    words.split(' ').find(|word| word.eq_ignore_ascii_case(found)).map_or_else(invalid, Ok)
}

/// One or more items, with spaces between them.
fn list(input: &mut Parser, mut item: impl FnMut(&mut Parser) -> Parsed<String>) -> Parsed<String> {
    let mut items = vec![item(input)?];
    while !input.is_exhausted() {
        items.push(item(input)?);
    }
    Ok(items.join(" "))
}

fn not_negative(number: f64) -> Parsed<String> {
    if number < 0.0 { invalid() } else { Ok(number.to_string()) }
}

impl Context {
    pub fn new(window: DVec2) -> Self {
        Self { metrics: Metrics::new(window), palette: Palette::default(), viewport: window }
    }

    /// The computed value, or `None` if `text` is not valid. Transforms stay as they are, since they may
    /// depend on the element's bounds.
    pub fn compute(&self, property: &Property, text: &str) -> Option<String> {
        let transforms = Transforms { metrics: &self.metrics, size: self.viewport };
        match property.kind {
            Kind::Movement(movement) => whole(text, |input| transforms.matrix(movement, input)).map(|_| text.into()),
            Kind::Origin => whole(text, |input| transforms.origin(input)).map(|_| text.into()),
            Kind::Verbatim | Kind::Unsupported(_) => Some(text.to_ascii_lowercase()),
            Kind::FontSize | Kind::Path => whole(text, |input| self.parse(property, input)),
            _ if is_plain(property, text) => Some(text.into()),
            _ => whole(text, |input| self.parse(property, input)),
        }
    }

    fn parse(&self, property: &Property, input: &mut Parser) -> Parsed<String> {
        let none = "none".to_owned();
        Ok(match property.kind {
            Kind::Paint => match input.try_parse(link) {
                Ok(link) if input.is_exhausted() => link,
                Ok(link) => format!("{link} {}", self.paint(input)?),
                Err(_) => self.paint(input)?,
            },
            Kind::Color if property.name == "background-color" && take(input, "none") => "transparent".into(),
            Kind::Color => hex(self.palette.color(input, &self.metrics)?),
            Kind::ColorScheme => list(input, word)?,
            Kind::Number => self.metrics.number(input)?.to_string(),
            Kind::Coordinate(extent) => self.length(input, extent)?.to_string(),
            Kind::Size(_) if property.initial == "auto" && take(input, "auto") => "auto".into(),
            Kind::Size(extent) => self.size(input, extent)?,
            Kind::Spacing if take(input, "normal") => "0".into(),
            Kind::Spacing => self.metrics.user_length(input, self.metrics.em)?.to_string(),
            Kind::FontSize => not_negative(self.font_size(input)?)?,
            Kind::Dashes | Kind::Link | Kind::Filter | Kind::Path if take(input, "none") => none,
            Kind::Dashes => {
                let dashes = |input: &mut Parser| list(input, |input| self.size(input, Extent::Diagonal));
                input.parse_comma_separated(dashes)?.join(" ")
            }
            Kind::Link | Kind::Filter => link(input)?,
            Kind::Path => {
                input.expect_function_matching("path")?;
                input.parse_nested_block(|input| Ok(input.expect_string()?.to_string()))?
            }
            Kind::Keyword(words) => keyword(words, input)?.into(),
            Kind::VectorEffect => keyword("none non-scaling-stroke", input)?.into(),
            Kind::Keywords(words) => list(input, |input| keyword(words, input).map(String::from))?,
            Kind::Movement(_) | Kind::Origin | Kind::Verbatim | Kind::Unsupported(_) => return invalid(),
        })
    }

    fn paint(&self, input: &mut Parser) -> Parsed<String> {
        match input.try_parse(|input| keyword("none currentColor context-fill context-stroke", input)) {
            Ok(word) => Ok(word.into()),
            Err(_) => self.palette.color(input, &self.metrics).map(hex),
        }
    }

    pub fn length(&self, input: &mut Parser, extent: Extent) -> Parsed<f64> {
        let full = match extent {
            Extent::Width => self.viewport.x,
            Extent::Height => self.viewport.y,
            Extent::Diagonal => self.viewport.length() / std::f64::consts::SQRT_2,
        };
        self.metrics.user_length(input, full)
    }

    /// A negative size is invalid, but a sum that comes out negative counts as zero.
    fn size(&self, input: &mut Parser, extent: Extent) -> Parsed<String> {
        let start = input.position();
        let size = self.length(input, extent)?;
        not_negative(if input.slice_from(start).contains('(') { size.max(0.0) } else { size })
    }

    fn font_size(&self, input: &mut Parser) -> Parsed<f64> {
        let Ok(name) = input.try_parse(word) else { return self.metrics.user_length(input, self.metrics.em) };
        Ok(match name.as_str() {
            "xx-small" => 9.0,
            "x-small" => 10.0,
            "small" => 13.0,
            "medium" => MEDIUM_PX,
            "large" => 18.0,
            "x-large" => 24.0,
            "xx-large" => 32.0,
            "xxx-large" => 48.0,
            "smaller" => self.metrics.em / 1.2,
            "larger" => self.metrics.em * 1.2,
            _ => return invalid(),
        })
    }

    /// Takes note of a computed value that other values depend on.
    pub fn adopt(&mut self, property: &Property, computed: &str) {
        match property.name {
            "font-size" => self.metrics.em = computed.parse().unwrap_or(self.metrics.em),
            "color-scheme" => self.palette.is_dark = computed.contains("dark") && !computed.contains("light"),
            "color" => self.palette.current = color::parse_color(computed).unwrap_or(self.palette.current),
            _ => {}
        }
    }
}
