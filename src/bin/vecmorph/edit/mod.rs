//! `vecmorph edit`: draws, animates and sounds shapes, in egui around our own renderer.
//!
//! The file's text is the truth. Tools and panels change a working [`model`], and when the pointer lets go the
//! [`project`] merges the change into the text and reads the model back from it.

mod canvas;
mod commands;
mod desktop;
mod dialogs;
mod export;
mod file;
mod history;
mod model;
mod panels;
mod project;
mod rescue;
mod session;
mod sound;
#[cfg(test)]
mod tests;
mod transfer;
mod widgets;
mod working;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use canvas::Canvas;
use canvas::viewport::Viewport;
use desktop::Desktop;
use dialogs::Dialog;
use eframe::egui::{self, Ui};
use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetupCreateNew};
use export::Job;
use file::links::Links;
use model::partners::Origins;
use model::stance::Stance;
use model::{Owner, Selection, layers::NEW};
use panels::inspector::Inspector;
use panels::layers::Layers;
use panels::timeline::Timeline;
use project::Project;
use session::Watch;
use sound::SoundTab;
use vecmorph::prelude::*;
use vecmorph::render::Backend;
use vecmorph::{Error, output, wgpu};

use crate::args;

pub fn run(args: &args::Edit) -> Result<()> {
    output::handle_signals();
    let (backend, started) = (args.backend.map_or_else(Backend::from_env, Ok)?, Instant::now());
    let desktop = Desktop::of_user();
    args.file.iter().for_each(|path| desktop.remember(path));
    let mut editor =
        Editor::new(Project::open(args.file.as_deref(), desktop.rescues().as_deref())?, desktop, args.mute);
    editor.export_backend = backend;
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1280.0, 720.0]).with_min_inner_size([860.0, 520.0]);
    let create = |context: &eframe::CreationContext| {
        if let Some(state) = &context.wgpu_render_state {
            // wgpu would panic, and the user could not save.
            let logged = std::sync::Once::new();
            state.device.on_uncaptured_error(Arc::new(move |error| logged.call_once(|| log::error!("{error}"))));
            editor.canvas.viewport = Viewport::new(backend, &context.egui_ctx, state)?;
        }
        if args.timings {
            log::info!("back end: {}", if editor.canvas.viewport.is_on_cpu() { "cpu" } else { "gpu" });
            log::info!("start: {:.1} ms", 1000.0 * started.elapsed().as_secs_f32());
        }
        widgets::apply_theme(&context.egui_ctx);
        Ok(Box::new(editor) as Box<dyn eframe::App>)
    };
    let options = eframe::NativeOptions { viewport, dithering: false, wgpu_options: graphics(), ..Default::default() };
    eframe::run_native("vecmorph", options, Box::new(create)).map_err(|error| {
        let cause = error.to_string();
        Error::Window(
            format!(
                "cannot open the editor ({}); it needs a desktop and a graphics driver",
                cause.rsplit(": ").next().unwrap_or_default()
            ),
            None,
        )
    })
}

/// eframe looks through every back end at once, in which wgpu ranks software adapters last. But its
/// own limits are more than an old driver has, and less than a wide window needs.
fn graphics() -> WgpuConfiguration {
    let device =
        |adapter: &wgpu::Adapter| wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let mut setup =
        WgpuSetupCreateNew { device_descriptor: Arc::new(device), ..WgpuSetupCreateNew::without_display_handle() };
    // wgpu's checks of indirect draws need shaders that OpenGL 4.1 cannot compile.
    setup.instance_descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    WgpuConfiguration { wgpu_setup: setup.into(), ..Default::default() }
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Shape,
    Sound,
}

struct Editor {
    project: Project,
    selection: Selection,
    stance: Stance,
    /// The version of the working shape that the stance is of.
    stance_of: u64,
    tab: Tab,
    canvas: Canvas,
    layers: Layers,
    inspector: Inspector,
    timeline: Timeline,
    sound: SoundTab,
    dialog: Option<Dialog>,
    /// The system's file dialog, while that is open.
    choosing: Option<std::sync::mpsc::Receiver<desktop::Answer>>,
    status: String,
    failure: Option<String>,
    /// Why the files, as they are on disk now, do not load.
    disk_failure: Option<String>,
    desktop: Desktop,
    watch: Watch,
    export_backend: Backend,
    export: Option<Job>,
    title: String,
    window: egui::Rect,
    was_typing: bool,
    may_close: bool,
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

impl Editor {
    fn new(project: Project, desktop: Desktop, is_muted: bool) -> Self {
        let (mut canvas, blank) = (Canvas::default(), Shape::default());
        let shape = project.shape.as_ref().unwrap_or(&blank);
        let is_morph = model::is_only_morph(shape);
        canvas.backdrop = shape.backdrop();
        let mut editor = Self {
            selection: if is_morph { Selection::Vertices(None, [].into()) } else { Selection::default() },
            layers: Layers::new(shape),
            tab: if project.shape.is_some() { Tab::Shape } else { Tab::Sound },
            dialog: project.offer().is_some().then_some(Dialog::Rescue),
            project,
            stance: Stance::default(),
            stance_of: 0,
            choosing: None,
            canvas,
            inspector: Inspector::default(),
            timeline: Timeline::default(),
            sound: SoundTab::new(is_muted),
            status: "F1 lists the shortcuts".into(),
            failure: None,
            disk_failure: None,
            desktop,
            watch: Watch::default(),
            export_backend: Backend::Auto,
            export: None,
            title: String::new(),
            window: egui::Rect::NOTHING,
            was_typing: false,
            may_close: false,
        };
        editor.refresh_stance();
        editor
    }

    /// The working shape. A sound by itself has an empty one.
    fn shape(&self) -> &Shape {
        static EMPTY: LazyLock<Shape> = LazyLock::new(Shape::default);
        self.project.shape.as_ref().unwrap_or(&EMPTY)
    }

    fn report(&mut self, outcome: Result<()>) {
        self.failure = outcome.err().map(|error| error.to_string()).or(self.failure.take());
    }

    fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        let outcome = action(self);
        self.report(outcome);
    }

    /// Changes the working shape, but not which groups it has. An edit that fails is taken back.
    fn edit(&mut self, edit: impl FnOnce(&mut Shape, &Stance, &mut Selection) -> Result<()>) {
        self.refresh_stance();
        let outcome = self.project.shape.edit().map_or(Ok(()), |shape| edit(shape, &self.stance, &mut self.selection));
        outcome.is_err().then(|| self.project.revert());
        self.report(outcome);
        self.refresh_stance();
    }

    /// Adds, deletes or reorders groups. Those that are new are selected, or else those that were.
    fn regroup(&mut self, edit: impl FnOnce(&mut Shape, &Stance, &mut Selection) -> Result<Vec<usize>>) {
        self.commit();
        self.refresh_stance();
        let outcome = self.project.regroup(|shape| edit(shape, &self.stance, &mut self.selection));
        if let Ok(origins) = &outcome {
            let places: HashMap<_, _> = origins.iter().copied().zip(0..).collect();
            let kept = self.selection.owners().into_iter().flatten().filter_map(|old| places.get(&old).copied());
            let is_new = |group: usize| origins.get(group) == Some(&NEW);
            let added = (0..self.shape().groups.len())
                .filter(|own| is_new(*own) && !self.shape().groups[*own].parent.is_some_and(is_new));
            self.selection =
                Selection::Layers(if places.contains_key(&NEW) { added.collect() } else { kept.collect() });
        }
        self.failure = outcome.err().map(|error| error.to_string());
        self.refresh_stance();
    }

    /// Deletes or reorders the parts of one layer.
    fn rearrange(&mut self, owner: Owner, edit: impl FnOnce(&mut Shape, &Links) -> Origins) {
        let outcome = self.project.rearrange(owner, edit);
        if let Ok(false) = outcome {
            self.status = "Some partners changed: a linked SVG keeps them only if its parts have ids".into();
        }
        self.failure = outcome.err().map(|error| error.to_string());
        self.refresh_stance();
    }

    /// Ends a step of the history.
    fn commit(&mut self) {
        let (revision, outcome) = (self.project.revision, self.project.commit());
        self.failure.take_if(|_| revision != self.project.revision);
        self.report(outcome);
        self.refresh_stance();
    }

    /// Brings the stance up to date, and drops from the selection whatever is no longer there.
    fn refresh_stance(&mut self) {
        let (count, version) = (self.shape().parameters.len(), self.project.shape.version());
        self.timeline.recording.take_if(|own| *own >= count);
        self.timeline.active = self.timeline.active.min(count - 1);
        let value = |own: &vecmorph::shape::NamedParameter| {
            self.timeline.values.get(&own.name).map_or(own.default, |own| *own as f32)
        };
        let values = Vec::from_iter(self.shape().parameters.iter().map(value));
        self.stance.recording = self.timeline.recording;
        if std::mem::replace(&mut self.stance_of, version) == version && values == self.stance.values {
            return;
        }
        self.stance = Stance::new(self.shape(), values, self.timeline.recording);
        match (&mut self.selection, self.project.shape.as_ref()) {
            (Selection::Layers(groups), Some(shape)) => groups.retain(|group| *group < shape.groups.len()),
            (Selection::Vertices(owner, places), Some(shape)) if *owner < Some(shape.groups.len()) => {
                let figure = self.stance.rough_figure(shape, *owner);
                places.retain(|place| model::vertices::get(&figure.parts, *place).is_some());
            }
            _ => self.selection = Selection::default(),
        }
    }

    fn show(&mut self, ui: &mut Ui) {
        let (context, revision) = (&ui.ctx().clone(), self.project.revision);
        self.hear_from_outside(context);
        self.refresh_stance();
        self.use_keys(context);
        self.advance(context);
        egui::Panel::top("menus").show(ui, |ui| self.show_menus(ui));
        self.refresh_stance();
        egui::Panel::bottom("timeline")
            .resizable(false)
            .exact_size(self.timeline_height(context.viewport_rect().height()))
            .show(ui, |ui| self.show_timeline(ui));
        self.refresh_stance();
        if self.tab == Tab::Shape {
            egui::Panel::left("layers")
                .default_size(210.0)
                .size_range(150.0..=420.0)
                .show(ui, |ui| self.show_layers(ui));
            self.refresh_stance();
            let inspector =
                |ui: &mut Ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.show_inspector(ui));
            egui::Panel::right("inspector").resizable(false).exact_size(290.0).show(ui, inspector);
            egui::CentralPanel::no_frame().show(ui, |ui| self.show_canvas(ui));
        } else {
            if self.project.shape.is_some() {
                let panel = egui::Panel::right("shape").resizable(false).exact_size(290.0).frame(egui::Frame::NONE);
                panel.show(ui, |ui| self.show_canvas(ui));
            }
            egui::CentralPanel::default()
                .show(ui, |ui| egui::ScrollArea::vertical().show(ui, |ui| self.show_sound(ui)));
        }
        self.show_dialog(context);

        // A step ends when the pointer or the arrow lets go, so that one drag is undone as one.
        if !context.input(|input| input.pointer.any_down() || commands::ARROWS.iter().any(|key| input.key_down(*key))) {
            self.commit();
        }
        if revision != self.project.revision {
            context.request_repaint();
        }
        self.was_typing = context.egui_wants_keyboard_input();
        self.listen(context);
        self.tell_the_window(context);
    }
}
