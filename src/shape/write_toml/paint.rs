//! Colours, gradients and images as TOML values.

use crate::color::Color;
use crate::geom::{Affine2, Mat2, Rect, Vec2};
use crate::shape::{Bitmap, Gradient, GradientKind, ImagePaint, Paint, Spread};
use crate::source::toml::Keyword;
use crate::source::writer::{inline_table, numbers, quoted};

/// The pictures that the file names, each once.
#[derive(Default)]
pub struct Images {
    pub all: Vec<Bitmap>,
}

impl Images {
    pub fn name(index: usize) -> String {
        format!("image{}", index + 1)
    }

    /// Colours for each vertex are the part's to write.
    pub fn paint(&mut self, paint: Option<&Paint>) -> String {
        match paint {
            Some(Paint::Solid(solid)) => color(*solid),
            Some(Paint::Gradient(ramp)) => gradient(ramp),
            Some(Paint::Image(image)) => self.image(image),
            Some(Paint::PerVertex) | None => quoted("none"),
        }
    }

    fn image(&mut self, ImagePaint { bitmap, transform, repeats, opacity }: &ImagePaint) -> String {
        let known = self.all.iter().rposition(|other| other == bitmap);
        let index = known.unwrap_or(self.all.len());
        self.all.extend(known.is_none().then(|| bitmap.clone()));
        let (Vec2 { x, y }, size) = (transform.translation, transform.matrix2.diagonal());
        let is_box = transform.matrix2 == Mat2::from_diagonal(size)
            && size.min_element() > 0.0
            && Rect::new(x, y, size.x, size.y).size() == size;
        let keys = [
            Some(("image", quoted(&Self::name(index)))),
            Some(("box", numbers(if is_box { [x, y, size.x, size.y] } else { [0.0, 0.0, 1.0, 1.0] }))),
            (!is_box).then(|| ("transform", numbers(transform.to_cols_array()))),
            repeats.then(|| ("repeat", true.to_string())),
            (*opacity != 1.0).then(|| ("opacity", opacity.to_string())),
        ];
        inline_table(keys.into_iter().flatten())
    }
}

/// In hex where that loses nothing.
pub fn color(color: Color) -> String {
    match color {
        _ if !color.has_hue() => quoted("transparent"),
        _ if Color::from(color.to_bytes()) == color => quoted(&color.to_string()),
        _ => numbers(color.to_array()),
    }
}

fn gradient(gradient: &Gradient) -> String {
    let Gradient { kind, start, end, radius, transform, spread, stops } = gradient;
    let stops: Vec<_> = stops.iter().map(|stop| format!("[{}, {}]", stop.offset, color(stop.color))).collect();
    let radial = *kind == GradientKind::Radial;
    let keys = [
        (!radial).then(|| ("linear", numbers([start.x, start.y, end.x, end.y]))),
        radial.then(|| ("radial", numbers([end.x, end.y, *radius]))),
        (radial && start != end).then(|| ("focus", numbers(start.to_array()))),
        (*transform != Affine2::IDENTITY).then(|| ("transform", numbers(transform.to_cols_array()))),
        (*spread != Spread::Pad).then(|| ("spread", quoted(spread.name()))),
        Some(("stops", format!("[{}]", stops.join(", ")))),
    ];
    inline_table(keys.into_iter().flatten())
}
