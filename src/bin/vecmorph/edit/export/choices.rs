//! The export dialog.

use std::path::Path;

use eframe::egui::Ui;
use vecmorph::export::{Export, is_numbered};
use vecmorph::limits;
use vecmorph::prelude::*;
use vecmorph::render::Backend;
use vecmorph::source::extension;

use crate::edit::widgets::{self, choice, color, drag, dropdown, named, optional, row};
use crate::edit::{Editor, Tab};

/// Each with its extension, and whether it is of one moment.
const FORMATS: [((&str, bool), &str); 11] = [
    (("gif", false), "GIF"),
    (("json", false), "Lottie"),
    (("lottie", false), "dotLottie"),
    (("svg", false), "Animated SVG"),
    (("apng", false), "Animated PNG"),
    (("mp4", false), "MP4 video"),
    (("webm", false), "WebM video"),
    (("png", false), "PNG frames"),
    (("png", true), "PNG still"),
    (("svg", true), "SVG still"),
    (("wav", false), "WAV sound"),
];

/// What the export dialog asks: the options of `vecmorph render`.
pub struct Choices {
    pub path: String,
    pub export: Export,
    is_still: bool,
    /// Whether the parameters that do not move are as the strips have them, or else at their defaults.
    is_posed: bool,
    current_color: Option<Color>,
    pub(super) swarm: Option<usize>,
}

impl Choices {
    pub fn new(editor: &Editor) -> Self {
        let path = editor.project.main_file().path.with_extension(if editor.tab == Tab::Sound { "wav" } else { "gif" });
        let (shape, active) = (editor.shape(), editor.active());
        // Those that play do so by themselves.
        let is_moved = active > 0 && shape.parameters.iter().all(|own| own.play.is_none());
        let parameter = is_moved.then(|| shape.parameters[active].name.clone());
        let export = Export { parameter, backend: editor.export_backend, ..Export::default() };
        Self {
            path: path.display().to_string(),
            export,
            is_still: false,
            is_posed: true,
            current_color: None,
            swarm: None,
        }
    }

    /// All but the path.
    pub fn show(&mut self, ui: &mut Ui, shape: &Shape) {
        let kind = extension(self.path.as_ref());
        let mut format = (&*kind, self.is_still && ["png", "svg"].contains(&&*kind));
        if row(ui, "Export as", |ui| dropdown(ui, "Format", &mut format, &FORMATS)) {
            self.path = Path::new(&self.path).with_extension(format.0).display().to_string();
        }
        self.is_still = format.1;
        if format.0 == "wav" {
            return;
        } else if !self.is_still {
            self.show_timing(ui, shape, format.0);
        }
        let export = &mut self.export;
        row(ui, "Pose", |ui| {
            choice(ui, "Pose", &mut self.is_posed, &[(true, "As on the strips"), (false, "The defaults")])
        });
        optional(
            ui,
            "Size",
            &mut export.size,
            || [512; 2].into(),
            |ui, size| {
                named(ui, "Width in pixels", drag(&mut size.x, 1..=limits::SIDE_PX, 4.0));
                named(ui, "Height in pixels", drag(&mut size.y, 1..=limits::SIDE_PX, 4.0));
            },
        );
        optional(
            ui,
            "Region",
            &mut export.view,
            || Morph::new(shape.clone()).view(true),
            |ui, view| {
                let mut numbers = [view.min.x, view.min.y, view.size().x, view.size().y];
                for (index, name) in ["Region x", "Region y", "Region width", "Region height"].into_iter().enumerate() {
                    if named(ui, name, drag(&mut numbers[index], if index < 2 { -1e9 } else { 1e-3 }..=1e9, 0.5))
                        .changed()
                    {
                        *view = Rect::new(numbers[0], numbers[1], numbers[2], numbers[3]);
                    }
                }
            },
        );
        let mut background = Some(export.background).filter(|own| *own != Color::TRANSPARENT);
        optional(
            ui,
            "Background",
            &mut background,
            || Color::WHITE,
            |ui, own| _ = color(ui, "Background colour", own, &[]),
        );
        export.background = background.unwrap_or(Color::TRANSPARENT);
        if shape
            .figures()
            .flat_map(|own| &own.parts)
            .any(|part| part.style.fill_is_current || part.style.border_is_current)
        {
            optional(
                ui,
                "currentColor",
                &mut self.current_color,
                || Color::BLACK,
                |ui, own| _ = color(ui, "Current colour", own, &[]),
            );
        }
        optional(
            ui,
            "Swarm",
            &mut self.swarm,
            || 100,
            |ui, count| _ = named(ui, "Instances", drag(count, 1..=100_000, 1.0)),
        );
        row(ui, "Drawn by", |ui| {
            choice(
                ui,
                "Drawn by",
                &mut export.backend,
                &[(Backend::Auto, "Auto"), (Backend::Cpu, "CPU"), (Backend::Gpu, "GPU")],
            )
        });
    }

    fn show_timing(&mut self, ui: &mut Ui, shape: &Shape, kind: &str) {
        let export = &mut self.export;
        let names =
            shape.parameters.iter().enumerate().map(|(index, own)| ((index > 0).then(|| own.name.clone()), &*own.name));
        row(ui, "Moves", |ui| {
            (
                dropdown(ui, "Moves", &mut export.parameter, &Vec::from_iter(names)),
                ui.weak("and whatever plays by itself"),
            )
        });
        optional(
            ui,
            "Held at",
            &mut export.at,
            || 0.0,
            |ui, at| _ = named(ui, "Held value", drag(at, 0.0..=1.0, 0.005)),
        );
        optional(
            ui,
            "Seconds",
            &mut export.seconds,
            || 2.0,
            |ui, own| _ = named(ui, "Length in seconds", drag(own, 0.01..=600.0, 0.02)),
        );
        optional(
            ui,
            "Frames",
            &mut export.frames,
            || 60,
            |ui, own| _ = named(ui, "Count of frames", drag(own, 1..=limits::FRAMES, 0.5)),
        );
        widgets::number(ui, "A second", &mut export.fps, 1.0..=240.0, 0.2);
        row(ui, "Plays", |ui| {
            (named(ui, "Plays", drag(&mut export.plays, 0..=u16::MAX, 0.05)), ui.weak("times, or with 0 for ever"))
        });
        ui.checkbox(&mut export.bounces, "Back and forth");
        if kind == "png" {
            ui.weak("The frames go in one sheet, or with %04d in the name, in a file each.");
        }
    }

    /// The options as they apply to the file's name, and the shape in its pose.
    pub(super) fn settled(&self, editor: &Editor) -> (Export, Morph) {
        let (path, mut export, mut shape) = (Path::new(&self.path), self.export.clone(), editor.shape().clone());
        let moved = shape.parameters.iter().position(|own| Some(&own.name) == export.parameter.as_ref()).unwrap_or(0);
        for (index, own) in shape.parameters.iter_mut().enumerate().filter(|_| self.is_posed) {
            if self.is_still || own.play.is_none() && index != moved {
                own.default = editor.value(index) as f32;
            }
        }
        self.current_color.inspect(|color| shape.set_current_color(*color));
        if self.is_still {
            (export.frames, export.seconds, export.at, export.bounces) = (None, None, None, false);
        } else if ["png", "svg"].contains(&&*extension(path)) {
            let longest =
                shape.parameters.iter().filter(|own| own.play.is_some()).map(|own| own.seconds).reduce(f32::max);
            export.seconds = export.seconds.or(export.frames.is_none().then_some(longest.unwrap_or(2.0)));
            export.is_sheet = extension(path) == "png" && !is_numbered(path);
        }
        (export, Morph::new(shape))
    }
}
