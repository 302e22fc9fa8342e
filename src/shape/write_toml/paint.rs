//! Colours, gradients and images as TOML values.

use std::path::{Path, PathBuf};

use crate::color::Color;
use crate::geom::{Affine2, Mat2, Rect, Vec2};
use crate::shape::{
    Bitmap, Gradient, GradientKind, ImagePaint, Material, Paint, Spread, Uniform, UniformKind, UniformValue,
};
use crate::source::toml::Keyword;
use crate::source::writer::{inline_table, key, numbers, quoted};
use crate::source::{Embedded, extension};

/// The pictures that a file in `folder` uses.
pub struct Images {
    pub folder: PathBuf,
    /// Each once, for the file's `[images]`. Without this list a paint gives its picture's source itself.
    pub named: Option<Vec<Bitmap>>,
}

/// How a file in `folder` names `path`.
pub fn relative(path: &Path, folder: &Path) -> String {
    let absolute = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let both = absolute(path).zip(absolute(&folder.join(".")));
    let relative = both.and_then(|(path, folder)| pathdiff::diff_paths(path, folder));
    quoted(&relative.as_deref().unwrap_or(path).to_string_lossy().replace('\\', "/"))
}

impl Images {
    /// The entries of `[images]`.
    pub fn entries(&self) -> impl Iterator<Item = (String, String)> {
        self.named.iter().flatten().enumerate().map(|(index, bitmap)| (name(index), self.source(bitmap)))
    }

    fn source(&self, bitmap: &Bitmap) -> String {
        match bitmap.file() {
            Some(path) => relative(path, &self.folder),
            None => quoted(&bitmap.to_address().unwrap_or_default()),
        }
    }

    /// The keys for a material. Each is `None` where it has its default.
    pub fn material(&self, material: Option<&Material>) -> [(&'static str, Option<String>); 2] {
        let named = material.map(|material| match material.path() {
            path if path.starts_with(Embedded::FOLDER) => quoted(material.name()),
            path if extension(path) == "wgsl" && path.is_file() => relative(path, &self.folder),
            _ => quoted(material.text()),
        });
        let entry = |uniform: &Uniform| {
            let value = match (&uniform.value, uniform.kind.numbers()) {
                (UniformValue::Texture(bitmap), _) => self.source(bitmap.as_ref()?),
                (UniformValue::Numbers(own), _) if uniform.kind == UniformKind::Switch => (own.x >= 0.5).to_string(),
                (UniformValue::Numbers(own), 1) => own.x.to_string(),
                (UniformValue::Numbers(own), count) => numbers(own.to_array().into_iter().take(count)),
            };
            Some((key(&uniform.name), value))
        };
        let changed: Vec<_> =
            material.iter().flat_map(|material| material.changed_uniforms()).filter_map(entry).collect();
        [("material", named), ("uniforms", (!changed.is_empty()).then(|| inline_table(changed)))]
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
        let image = match &mut self.named {
            Some(named) => quoted(&name(named.iter().rposition(|other| other == bitmap).unwrap_or_else(|| {
                named.push(bitmap.clone());
                named.len() - 1
            }))),
            None => self.source(bitmap),
        };
        let (Vec2 { x, y }, size) = (transform.translation, transform.matrix2.diagonal());
        let is_box = transform.matrix2 == Mat2::from_diagonal(size)
            && size.min_element() > 0.0
            && Rect::new(x, y, size.x, size.y).size() == size;
        let keys = [
            Some(("image", image)),
            Some(("box", numbers(if is_box { [x, y, size.x, size.y] } else { [0.0, 0.0, 1.0, 1.0] }))),
            (!is_box).then(|| ("transform", numbers(transform.to_cols_array()))),
            repeats.then(|| ("repeat", true.to_string())),
            (*opacity != 1.0).then(|| ("opacity", opacity.to_string())),
        ];
        inline_table(keys.into_iter().flatten())
    }
}

fn name(index: usize) -> String {
    format!("image{}", index + 1)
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
