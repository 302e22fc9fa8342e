//! `vecmorph edit`: draws, morphs and sounds shapes, in egui around our own renderer.

mod canvas;
mod commands;
mod dialogs;
mod ear;
mod export;
mod file;
mod inspector;
mod ops;
mod panels;
mod partners;
mod picture;
mod project;
mod rescue;
mod strip;
#[cfg(test)]
mod tests;
mod tone;
mod viewport;
mod widgets;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use canvas::Canvas;
use dialogs::Dialog;
use ear::Ear;
use eframe::egui::{self, Ui};
use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetupCreateNew};
use export::Job;
use file::links::Links;
use ops::PointEdit;
use partners::Origins;
use picture::Pairer;
use project::Project;
use strip::Strip;
use tone::TonePanel;
use vecmorph::assets::{Live, Watcher};
use vecmorph::prelude::*;
use vecmorph::render::Backend;
use vecmorph::{Error, output, wgpu};
use viewport::Viewport;

use crate::args;

pub fn run(args: &args::Edit) -> Result<()> {
    output::handle_signals();
    let (backend, started) = (args.backend.map_or_else(Backend::from_env, Ok)?, Instant::now());
    let rescues = dirs::data_local_dir().map(|folder| folder.join("vecmorph").join("unsaved"));
    let mut editor = Editor::new(Project::open(args.file.as_deref(), rescues.as_deref())?, args.mute);
    editor.export_backend = backend;
    let viewport =
        egui::ViewportBuilder::default().with_inner_size([1280.0, 720.0]).with_min_inner_size([760.0, 520.0]);
    let create = |context: &eframe::CreationContext| {
        if let Some(state) = &context.wgpu_render_state {
            // wgpu would panic, and the user could not save.
            let logged = std::sync::Once::new();
            state.device.on_uncaptured_error(Arc::new(move |error| logged.call_once(|| log::error!("{error}"))));
            editor.viewport = Viewport::new(backend, &context.egui_ctx, state)?;
        }
        if args.timings {
            log::info!("back end: {}", editor.viewport.backend_name());
            log::info!("start: {:.1} ms", 1000.0 * started.elapsed().as_secs_f32());
        }
        widgets::apply_theme(&context.egui_ctx);
        editor.watch(&context.egui_ctx);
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
    tab: Tab,
    canvas: Canvas,
    strip: Strip,
    tones: TonePanel,
    pairer: Pairer,
    spin: Spin,
    /// The file's named colours, as of a revision.
    colors: (u64, Vec<(String, Color)>),
    new_color: String,
    dialog: Option<Dialog>,
    status: String,
    failure: Option<String>,
    /// Why the files, as they are on disk now, do not load.
    disk_failure: Option<String>,
    viewport: Viewport,
    export_backend: Backend,
    export: Option<Job>,
    title: String,
    may_close: bool,
    watcher: Watcher,
    watched: Vec<(PathBuf, Live<()>)>,
    /// Whether any watched file has been saved since the last look.
    touched: Arc<AtomicBool>,
    ear: Ear,
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

impl Editor {
    fn new(project: Project, is_muted: bool) -> Self {
        let mut editor = Self {
            tab: if project.shape.is_some() { Tab::Shape } else { Tab::Sound },
            dialog: project.offer().is_some().then_some(Dialog::Rescue),
            project,
            canvas: Canvas::new(),
            strip: Strip::default(),
            tones: TonePanel::default(),
            pairer: Pairer::default(),
            spin: Spin::default(),
            colors: Default::default(),
            new_color: String::new(),
            status: "F1 lists the shortcuts".into(),
            failure: None,
            disk_failure: None,
            viewport: Viewport::default(),
            export_backend: Backend::Auto,
            export: None,
            title: String::new(),
            may_close: false,
            watcher: Watcher::default(),
            watched: Vec::new(),
            touched: Arc::default(),
            ear: Ear::default(),
        };
        (editor.strip.at, editor.ear.is_muted) = (editor.anchors()[0], is_muted);
        editor
    }

    fn report(&mut self, outcome: Result<()>) {
        self.failure = outcome.err().map(|error| error.to_string()).or(self.failure.take());
    }

    /// Those of the sound in its tab, and otherwise those of the shape.
    fn anchors(&self) -> Vec<f64> {
        match (&self.project.sound, &self.project.shape) {
            (Some(sound), shape) if self.tab == Tab::Sound || shape.is_none() => {
                sound.points().points().iter().map(|point| point.at).collect()
            }
            (_, shape) => shape.iter().flat_map(|shape| shape.points.points()).map(|point| point.at.into()).collect(),
        }
    }

    fn point(&self) -> Option<usize> {
        self.strip.point(&self.anchors())
    }

    /// The sound that is being edited, or else the one that the shape names.
    fn heard(&mut self) -> Option<Sound> {
        self.project.sound.clone().or_else(|| self.ear.find(self.project.shape.as_ref()?.sound.as_ref()?))
    }

    fn watch(&mut self, context: &egui::Context) {
        let Self { watcher, watched, touched, .. } = self;
        for path in self.project.paths() {
            if watched.iter().all(|(known, _)| known != path) && path.exists() {
                let (context, touched) = (context.clone(), touched.clone());
                let wake = move |_: &Path, _: &mut _| {
                    touched.store(true, Ordering::Relaxed);
                    context.request_repaint();
                    Ok(())
                };
                watched.extend(watcher.load(path, wake).map(|live| (path.to_owned(), live)));
            }
        }
    }

    fn rearrange(&mut self, edit: impl FnOnce(&mut Shape, &Links) -> Origins) {
        let outcome = self.project.rearrange(edit);
        if let Ok(false) = outcome {
            self.status = "Some partners changed: a linked SVG keeps them only if its parts have ids".into();
        }
        self.failure = outcome.err().map(|error| error.to_string());
    }

    fn refresh(&mut self) {
        let outcome = self.project.refresh();
        if let Ok(true) = outcome {
            (self.status, self.failure) = ("Reloaded".into(), None);
        }
        self.disk_failure = outcome.err().map(|error| error.to_string());
    }

    fn save(&mut self, closes: bool) -> Result<()> {
        if !self.project.main_file().is_on_disk() {
            self.ask_where_to_save(closes);
            return Ok(());
        }
        // The watcher may not have told of a change yet.
        self.refresh();
        if let Some(path) = self.project.conflict() {
            self.dialog = Some(Dialog::Conflict { path: path.into(), saves: true, closes });
            return Ok(());
        }
        self.project.save().map(|()| self.saved(closes))
    }

    fn ask_where_to_save(&mut self, closes: bool) {
        self.dialog = Some(Dialog::SaveAs { path: self.project.main_file().path.display().to_string(), closes });
    }

    fn saved(&mut self, closes: bool) {
        (self.status, self.failure, self.may_close) =
            (format!("Saved {}", self.project.main_file().path.display()), None, closes);
    }

    /// Adds a drawing as a control point: here if there is room, or else in the widest gap.
    fn import(&mut self, path: &Path) -> Result<()> {
        let (drawing, Some(shape)) = (vecmorph::document::Document::load_shape(path)?, &mut self.project.shape) else {
            return Err(Error::Refused("a drawing can only be added to a shape".into()));
        };
        let anchors: Vec<_> = shape.points.points().iter().map(|point| f64::from(point.at)).collect();
        let ends =
            [self.strip.at, 1.0, 0.0].into_iter().find(|at| anchors.iter().all(|anchor| (anchor - at).abs() > 1e-3));
        let gap = anchors
            .windows(2)
            .max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))
            .map_or(0.5, |gap| gap[0].midpoint(gap[1]));
        let (at, drawing) = ((ends.unwrap_or(gap) * 1e4).round() / 1e4, Morph::new(drawing));
        let (mut figure, fit) = (drawing.figure(0.0), drawing.view(false).fit(Morph::new(shape.clone()).view(false)));
        figure.parts.iter_mut().for_each(|part| part.transform(fit));
        ops::edit_points(&mut shape.points, PointEdit::Capture(at), |_| figure);
        self.status = drawing.shape().warnings.first().map_or(format!("Added {}", path.display()), ToString::to_string);
        (self.strip.at, self.tab) = (at, Tab::Shape);
        Ok(())
    }

    fn show(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        self.hear_from_outside(context);
        self.use_keys(context);
        if self.strip.is_playing {
            let seconds = context.input(|input| input.stable_dt.min(0.1));
            self.strip.advance(seconds.into());
            self.pairer.morph.iter().for_each(|(_, morph)| self.spin.advance(morph, self.strip.at as f32, seconds));
            context.request_repaint();
        } else {
            self.spin = Spin::default();
        }
        egui::Panel::top("menus").show(ui, |ui| self.menus(ui));
        egui::Panel::bottom("strip").show(ui, |ui| self.show_strip(ui));
        if self.tab == Tab::Shape {
            egui::Panel::right("inspector")
                .resizable(false)
                .exact_size(320.0)
                .show(ui, |ui| egui::ScrollArea::vertical().show(ui, |ui| self.show_inspector(ui)));
            egui::CentralPanel::no_frame().show(ui, |ui| self.show_canvas(ui));
        } else {
            if self.project.shape.is_some() {
                egui::Panel::right("shape")
                    .resizable(false)
                    .exact_size(320.0)
                    .frame(egui::Frame::NONE)
                    .show(ui, |ui| self.show_canvas(ui));
            }
            egui::CentralPanel::default().show(ui, |ui| self.show_sound(ui));
        }
        self.show_dialog(context);

        // A step ends when the pointer lets go, so that one drag is undone as one.
        if !context.input(|input| input.pointer.any_down()) {
            let (revision, outcome) = (self.project.revision, self.project.commit());
            if revision != self.project.revision {
                self.failure = None;
                context.request_repaint();
            }
            self.report(outcome);
        }
        let sound = self.heard();
        self.ear.follow(sound, self.strip.at, context);
        self.tell_the_window(context);
    }

    fn hear_from_outside(&mut self, context: &egui::Context) {
        self.watch(context);
        if self.dialog.is_none() && self.canvas.drag.is_none() && self.touched.swap(false, Ordering::Relaxed) {
            self.refresh();
            self.dialog =
                self.project.conflict().map(|path| Dialog::Conflict { path: path.into(), saves: false, closes: false });
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            let outcome = self.import(file.path());
            self.report(outcome);
        }
        if let Some((outcome, job)) = self.export.as_ref().and_then(|job| Some((job.outcome()?, job))) {
            match outcome {
                Ok(()) => self.status = format!("Exported {}", job.path.display()),
                Err(Error::Interrupted) => self.status = "The export was cancelled".into(),
                Err(error) => self.failure = Some(error.to_string()),
            }
            self.export = None;
        }
        self.failure = self.failure.take().or(self.viewport.take_failure());
    }

    fn tell_the_window(&mut self, context: &egui::Context) {
        let is_unsaved = self.project.has_unsaved_work();
        let title =
            format!("{}{} - vecmorph", self.project.main_file().path.display(), if is_unsaved { "*" } else { "" });
        if title != self.title {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        // Nothing can be drawn in a window that is larger than the GPU's largest texture.
        let (size, most) = context
            .input(|input| (input.viewport_rect().size(), input.max_texture_side as f32 / input.pixels_per_point));
        if size.max_elem() > most + 0.5 {
            context.send_viewport_cmd(egui::ViewportCommand::InnerSize(size.min(egui::Vec2::splat(most.floor()))));
        }
        if self.may_close {
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        } else if (is_unsaved || self.export.is_some()) && context.input(|input| input.viewport().close_requested()) {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.dialog = Some(if self.export.is_some() { Dialog::Finishing } else { Dialog::Closing });
        }
    }
}
