//! Colours, gradients and images.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::color::Color;
use crate::geom::{Affine2, Rect, Vec2, vec2};
use crate::limits;
use crate::shape::bitmap::is_data_url;
use crate::shape::{Bitmap, Gradient, GradientKind, ImagePaint, Paint, Stop};
use crate::source::range;
use crate::source::toml::{Table, Value};

/// What a file's paints can name.
pub struct Paints<'a> {
    file: Table<'a>,
    /// By name in lower case.
    colors: HashMap<String, Color>,
    /// Likewise: the entries of `[images]`.
    images: HashMap<String, Value<'a>>,
    /// By file name or address, so that each is decoded once.
    bitmaps: HashMap<&'a str, Option<Bitmap>>,
    /// The same by the offsets of the values that name them, since an address is slow to hash for each part.
    named_at: HashMap<usize, Option<Bitmap>>,
    pixels: u64,
    /// The image files that were read.
    pub files: Vec<PathBuf>,
    /// Whether the file says `format = 1`, as those do that `convert` wrote.
    pub is_format_1: bool,
}

pub fn point(value: Value) -> Option<Vec2> {
    value.numbers("[x, y]", range::ANY).map(Vec2::from)
}

pub fn rect(value: Value) -> Option<Rect> {
    let [x, y, width, height] = value.numbers("[x, y, width, height]", range::ANY)?;
    let rect = Rect::new(x, y, width, height);
    if rect.size().min_element() > 0.0 { Some(rect) } else { value.expected("a width and height above 0") }
}

/// The colours of a paint that has one for each vertex.
pub fn vertex_colors<'a>(value: Value<'a>) -> Option<impl ExactSizeIterator<Item = Value<'a>>> {
    value.as_list().filter(|entries| entries.clone().next().is_none_or(|first| !first.is_number()))
}

const CURRENT: &str = "currentcolor";
/// How far a chain of colours that name each other is followed, since it may be a loop.
const LONGEST_ALIAS: usize = 16;

fn is_word(value: Value, word: &str) -> bool {
    value.as_text().is_some_and(|text| text.eq_ignore_ascii_case(word))
}

/// Whether a paint means nothing without a part's geometry.
pub fn needs_part(value: Value) -> bool {
    let table = value.as_table();
    vertex_colors(value).is_some()
        || is_word(value, CURRENT)
        || value.key.eq_ignore_ascii_case("image")
        || table.is_some_and(|table| table.get("image").is_some() && table.get("box").is_none())
}

impl<'a> Paints<'a> {
    pub fn read(file: Table<'a>) -> Self {
        let entries = |key| file.get(key).and_then(|table| table.table()).into_iter().flat_map(|table| table.values());
        let mut paints = Self {
            file,
            colors: HashMap::new(),
            images: entries("images").map(|image| (image.key.to_lowercase(), image)).collect(),
            bitmaps: HashMap::new(),
            named_at: HashMap::new(),
            pixels: 0,
            files: Vec::new(),
            is_format_1: file.get("format").and_then(|format| format.number(range::ANY)) == Some(1.0),
        };
        // Names that stand for other names go last, so that their order in the file is free.
        let by_name: HashMap<_, _> = entries("colors").map(|value| (value.key.to_lowercase(), value)).collect();
        let target = |alias: &Value| by_name.get(&alias.as_text()?.trim().to_lowercase()).copied();
        let mut listed: Vec<_> = entries("colors").collect();
        listed.sort_by_cached_key(|value| std::iter::successors(Some(*value), target).take(LONGEST_ALIAS).count());
        for value in listed {
            let color = paints.color(value).unwrap_or_default();
            if paints.colors.insert(value.key.to_lowercase(), color).is_some() {
                value.refuse::<()>("differs from another colour's name only in letter case");
            }
        }
        paints
    }

    /// Whether a paint is `currentColor`, which the program gives.
    pub fn is_current(&self, value: Value) -> bool {
        is_word(value, CURRENT) && !self.colors.contains_key(CURRENT)
    }

    /// `None` is also for `"none"`. An image with no `box` is stretched over `bounds`.
    pub fn paint(&mut self, value: Value<'a>, bounds: impl FnOnce() -> Rect) -> Option<Paint> {
        let table = value.as_table();
        let image = Some(value).filter(|value| value.key.eq_ignore_ascii_case("image"));
        if let Some(name) = table.map_or(image, |table| table.get("image")) {
            if value.key.eq_ignore_ascii_case("border") {
                return value.refuse("cannot be an image; only a fill can");
            }
            self.image(name, table, bounds).map(|image| Paint::Image(image.into()))
        } else if let Some(table) = table {
            self.gradient(table).map(|gradient| Paint::Gradient(gradient.into()))
        } else if is_word(value, "none") {
            None
        } else if self.is_current(value) {
            Some(Paint::Solid(Color::BLACK))
        } else {
            self.color(value).map(Paint::Solid)
        }
    }

    pub fn color(&self, value: Value) -> Option<Color> {
        // This is how converted classic and SVG files spell a black with no alpha, which stays black.
        let is_black = self.is_format_1 && value.as_text() == Some("#00000000");
        value.color_among(&self.colors).map(|color| if is_black { color.with_hue() } else { color })
    }

    fn gradient(&self, table: Table) -> Option<Gradient> {
        table.allow(&[&["linear", "radial", "stops", "transform", "focus", "spread"]], &[]);
        let (kind, start, end, radius) = match (table.get("linear"), table.get("radial"), table.get("focus")) {
            (Some(_), None, Some(focus)) => return focus.refuse("is for radial gradients only"),
            (Some(line), None, None) => {
                let [x1, y1, x2, y2] = line.numbers("[x1, y1, x2, y2]", range::ANY)?;
                (GradientKind::Linear, vec2(x1, y1), vec2(x2, y2), 0.0)
            }
            (None, Some(circle), focus) => {
                let [x, y, radius] = circle.numbers("[x, y, radius]", range::ANY)?;
                if radius < 0.0 {
                    return circle.expected("a radius of at least 0");
                }
                (GradientKind::Radial, focus.map_or(Some(vec2(x, y)), point)?, vec2(x, y), radius)
            }
            _ => {
                return table
                    .refuse("a gradient needs one of `linear = [x1, y1, x2, y2]` and `radial = [x, y, radius]`");
            }
        };
        let listed = table.require("stops")?;
        let stops = listed.list(limits::STOPS, "stops", |stop| {
            let [offset, color] = stop.tuple("[offset, colour]")?;
            Some(Stop { offset: offset.number(range::UNIT)? as f32, color: self.color(color)? })
        })?;
        if stops.is_empty() || !stops.is_sorted_by_key(|stop| stop.offset) {
            return listed.refuse("needs at least one stop, in order of rising offset");
        }
        let transform = table.get("transform").map_or(Some(Affine2::IDENTITY), transform)?;
        let spread = table.get("spread").and_then(|spread| spread.keyword()).unwrap_or_default();
        Some(Gradient { kind, start, end, radius, transform, spread, stops })
    }

    fn image(&mut self, name: Value<'a>, table: Option<Table>, bounds: impl FnOnce() -> Rect) -> Option<ImagePaint> {
        table.inspect(|table| table.allow(&[&["image", "box", "transform", "repeat", "opacity"]], &[]));
        let get = |key| table?.get(key);
        let area = get("box").map_or_else(|| Some(bounds()), rect)?;
        let area = if area.size().is_finite() { area } else { Rect::new(0.0, 0.0, 1.0, 1.0) };
        let into_box = Affine2::from_cols(Vec2::X * area.size().x, Vec2::Y * area.size().y, area.min);
        Some(ImagePaint {
            bitmap: self.bitmap(name)?,
            transform: get("transform").map_or(Some(Affine2::IDENTITY), transform)? * into_box,
            repeats: get("repeat").and_then(|repeat| repeat.boolean()).unwrap_or(false),
            opacity: table.map_or(1.0, |table| table.number_or("opacity", range::UNIT, 1.0)),
        })
    }

    /// The image that `name` gives, or that `[images]` lists under it.
    pub fn bitmap(&mut self, name: Value<'a>) -> Option<Bitmap> {
        let text = name.text()?;
        let listed = if is_data_url(text) { None } else { self.images.get(&text.to_lowercase()).copied() };
        let value = listed.unwrap_or(name);
        if !self.named_at.contains_key(&value.offset()) {
            let bitmap = self.decode(value);
            self.named_at.insert(value.offset(), bitmap);
        }
        self.named_at[&value.offset()].clone()
    }

    fn decode(&mut self, value: Value<'a>) -> Option<Bitmap> {
        let text = value.text()?;
        if let Some(known) = self.bitmaps.get(text) {
            return known.clone();
        }
        if self.pixels > limits::IMAGE_PX {
            return None;
        }
        let bitmap = if is_data_url(text) {
            Bitmap::from_address(text).map_or_else(|error| value.refuse(format_args!("is a bad image: {error}")), Some)
        } else {
            let path = self.files.push_mut(self.file.source().sibling(text));
            Bitmap::load(path).map_or_else(|error| value.refuse_with(error), Some)
        };
        self.pixels += bitmap.as_ref().map_or(0, |bitmap| bitmap.size().element_product().into());
        if self.pixels > limits::IMAGE_PX {
            return value.refuse(format_args!("is past the limit of {} pixels in all images", limits::IMAGE_PX));
        }
        self.bitmaps.entry(text).or_insert(bitmap).clone()
    }
}

fn transform(value: Value) -> Option<Affine2> {
    const FORM: &str = "an SVG transform such as \"rotate(30)\", or its matrix [a, b, c, d, e, f]";
    let matrix = if value.is_text() {
        let svgtypes::Transform { a, b, c, d, e, f } = value.text()?.parse().ok().or_else(|| value.expected(FORM))?;
        Some([a, b, c, d, e, f])
            .filter(|matrix| matrix.iter().all(|number| range::ANY.contains(number)))
            .or_else(|| value.expected(FORM))?
            .map(|number| number as f32)
    } else {
        value.numbers(FORM, range::ANY)?
    };
    Some(Affine2::from_cols_array(&matrix))
}
