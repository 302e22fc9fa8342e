//! Drawings and recordings on their way in, and the selection on its way to the clipboard.

use std::ops::ControlFlow;
use std::path::Path;

use eframe::egui;
use vecmorph::Error;
use vecmorph::document::Document;
use vecmorph::export::Export;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Part};
use vecmorph::sound::Recording;
use vecmorph::source::Source;

use super::model::layers::{self, Spot};
use super::model::{self, Selection, has_parts, keyframes, vertices};
use super::{Editor, Tab};

/// How much of the canvas a drawing from elsewhere takes.
const SHARE_OF_CANVAS: f32 = 0.5;

impl Editor {
    /// Puts the selection on the clipboard as SVG, and remembers it with its keyframes for pasting here.
    pub(super) fn copy(&mut self, context: &egui::Context) -> Result<()> {
        let copied = match &self.selection {
            Selection::Layers(groups) => layers::extract(self.shape(), &self.stance, groups),
            Selection::Vertices(owner, places) => {
                let figure = self.stance.rough_figure(self.shape(), *owner);
                let mut parts: Vec<_> = vertices::parts_of(places)
                    .into_iter()
                    .map(|part| Part { id: None, ..figure.parts[part].clone() })
                    .collect();
                parts.iter_mut().for_each(|part| part.transform(self.stance.world(*owner)));
                vecmorph::keyframes::Keyframes::still(Figure::new(parts)).into()
            }
        };
        let mut posed = copied.clone();
        posed.parameters.iter_mut().zip(&self.stance.values).for_each(|(own, value)| own.default = *value);
        let folder = tempfile::tempdir().map_err(|cause| Error::Write(std::env::temp_dir(), cause))?;
        let path = folder.path().join("copy.svg");
        Export::default().save(&Morph::new(posed), &path, |_| ControlFlow::Continue(()))?;
        let svg = std::fs::read_to_string(&path).map_err(|cause| Error::Read(path, cause))?;
        context.copy_text(svg.clone());
        self.desktop.copied = Some((svg, copied));
        Ok(())
    }

    pub(super) fn paste(&mut self, text: &str) -> Result<()> {
        match self.desktop.copied.clone().filter(|(svg, _)| svg.split_whitespace().eq(text.split_whitespace())) {
            Some((_, own)) if own.groups.is_empty() => {
                self.add_parts(own.points.into_points().swap_remove(0).value.parts, "parts")
            }
            Some((_, own)) => self.add_layers(own, "", None),
            None if text.contains("<svg") => {
                self.add_drawing(Shape::parse(&Source::new("clipboard.svg", text.trim_start()))?, "drawing")
            }
            None => return Err(Error::Refused("the clipboard holds no SVG; in Figma, use Copy as SVG".into())),
        }
        Ok(())
    }

    fn add_layers(&mut self, other: Shape, name: &str, frame: Option<Rect>) {
        // Inside a layer that is moved, they would not be where they were.
        let is_unmoved = |spot: &Spot| self.stance.world(spot.parent(self.shape())) == Affine2::IDENTITY;
        let spot = Some(self.spot()).filter(is_unmoved).unwrap_or(Spot::Inside(None));
        self.regroup(|shape, stance, _| {
            let groups = layers::take_in(shape, other, name, frame);
            Ok(layers::add(shape, stance, groups, spot))
        });
    }

    fn add_drawing(&mut self, drawing: Shape, name: &str) {
        let shown = self.canvas.shown();
        self.status = drawing.warnings.first().map_or(format!("Added {name}"), ToString::to_string);
        self.add_layers(drawing, name, Some(Rect::centered(shown.center(), SHARE_OF_CANVAS * shown.size())));
        self.tab = Tab::Shape;
    }

    /// Takes in a file: a recording or a sound as the shape's sound, and a drawing as a layer, or if `is_keyframe`
    /// as a keyframe.
    pub(super) fn import(&mut self, path: &Path, is_keyframe: bool) -> Result<()> {
        if Recording::is_at(path) {
            self.analyse(path, is_keyframe);
            return Ok(());
        }
        match Document::parse(&Source::read(path)?)? {
            Document::Sound(sound) => self.take_sound(sound, is_keyframe)?,
            Document::Shape(_) if self.project.shape.is_none() => {
                return Err(Error::Refused("a drawing can only be added to a shape".into()));
            }
            Document::Shape(drawing) if is_keyframe => self.add_as_keyframe(drawing)?,
            Document::Shape(drawing) => {
                self.add_drawing(drawing, &path.file_stem().unwrap_or_default().to_string_lossy())
            }
        }
        Ok(())
    }

    /// Whether a dropped drawing is one more keyframe, as it is for a shape that is only a morph.
    pub(super) fn wants_keyframe(&self, path: &Path) -> bool {
        !Recording::is_at(path) && model::is_only_morph(self.shape())
    }

    /// Of the selected layer, or else of the shape's own parts: here if there is room, or else in the widest gap.
    fn add_as_keyframe(&mut self, drawing: Shape) -> Result<()> {
        let (owner, shape) = (self.selection.only().flatten(), self.shape());
        let (parameter, figures) = (keyframes::axes(shape, owner).0, model::figures(shape, owner));
        if !has_parts(shape, owner) || keyframes::axes(shape, owner).1.is_some() {
            return Err(Error::Refused("select a layer that has parts and follows one parameter".into()));
        }
        let anchors: Vec<_> = figures.iter().map(|(at, _)| f64::from(at.x)).collect();
        let free = [self.value(parameter), 1.0, 0.0]
            .into_iter()
            .find(|at| anchors.iter().all(|anchor| (anchor - at).abs() > 1e-3));
        let gap = anchors
            .windows(2)
            .max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))
            .map_or(0.5, |gap| gap[0].midpoint(gap[1]));
        let to = (free.unwrap_or(gap) * 1e4).round() / 1e4;
        let own = model::bounds_of(figures.iter().flat_map(|(_, figure)| &figure.parts));
        let frame = shape.view.filter(|_| owner.is_none()).unwrap_or(own);
        self.status = drawing.warnings.first().map_or(format!("Added a keyframe at {to}"), ToString::to_string);
        let (mut figure, morph) = (drawing.flattened(), Morph::new(drawing));
        if !morph.shape().is_still() {
            figure = morph.figure(0.0);
        }
        figure.parts.iter_mut().for_each(|part| part.transform(morph.view(false).fit(frame)));
        self.edit(|shape, _, _| {
            // Its outlines have nothing to do with the others' vertices.
            let parts = model::values_mut(shape, owner).into_iter().flat_map(|own| &mut own.parts);
            parts.filter(|_| owner.is_some()).for_each(|part| part.pairing = None);
            model::add_figure(shape, owner, to as f32, figure);
            Ok(())
        });
        self.set_value(parameter, to);
        self.tab = Tab::Shape;
        Ok(())
    }
}
