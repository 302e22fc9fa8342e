//! A shape and its sound, with their history. Nothing here knows of the UI.
//!
//! Edits change the working model. [`Project::commit`] writes them into the text as one step.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vecmorph::builtin::{SHAPES, SOUNDS};
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::prelude::*;
use vecmorph::source::{Format, Reference, Source, write_atomically};

use super::file::File;
use crate::names;

const TEMPLATE: &str = include_str!("template.toml");
pub const SHAPE: usize = 0;
pub const SOUND: usize = 1;

/// The text of the shape and of the sound.
type Step = [Option<Arc<str>>; 2];

pub struct Project {
    pub files: [Option<File>; 2],
    pub shape: Option<Shape>,
    pub sound: Option<Sound>,
    /// Rises whenever the models are read afresh from the text.
    pub revision: u64,
    steps: Vec<Step>,
    step: usize,
    /// Where unsaved work is kept in case of a crash.
    rescue: Option<PathBuf>,
    /// What was opened, which is never overwritten unless it is the file itself.
    origin: PathBuf,
}

/// `stem.toml` in `folder`, with a number if that is taken.
fn free_path(folder: &Path, stem: &str) -> PathBuf {
    let mut paths = (1..)
        .map(|number| folder.join(if number == 1 { format!("{stem}.toml") } else { format!("{stem}-{number}.toml") }));
    paths.find(|path| !path.exists()).expect("some number is free")
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_default()
}

fn open_file(name: Option<&Path>) -> Result<File> {
    let Some(name) = name else { return File::unsaved(free_path("".as_ref(), "untitled"), TEMPLATE) };
    if Format::of(name) == Format::Toml {
        return if name.exists() { File::open(name) } else { File::unsaved(name.into(), TEMPLATE) };
    }
    let (source, folder) = (names::source(name, &[SHAPES, SOUNDS])?, name.parent().unwrap_or("".as_ref()));
    let text = match Document::parse(&source)? {
        _ if !name.exists() => source.text,
        Document::Shape(shape) => {
            names::warn(&shape);
            shape.to_toml(folder)
        }
        Document::Sound(sound) => {
            sound.to_toml().ok_or_else(|| Diagnostic::new(name, "names a pair of sounds; edit each of the two"))?
        }
    };
    File::unsaved(free_path(folder, &name.file_stem().unwrap_or_default().to_string_lossy()), &text)
}

impl Project {
    /// Unsaved work is kept in the folder `rescues`.
    pub fn open(name: Option<&Path>, rescues: Option<&Path>) -> Result<Self> {
        let (file, origin) = (open_file(name)?, absolute(name.unwrap_or("untitled".as_ref())));
        let files = match &*file.model {
            Document::Shape(Shape { sound: Some(Reference::File(sound)), .. }) => {
                let sound = open_file(Some(sound)).inspect_err(|error| log::warn!("{error}")).ok();
                [Some(file), sound.filter(|sound| sound.is_on_disk() && matches!(*sound.model, Document::Sound(_)))]
            }
            Document::Shape(_) => [Some(file), None],
            Document::Sound(_) => [None, Some(file)],
        };
        let mut project =
            Self { files, shape: None, sound: None, revision: 0, steps: Vec::new(), step: 0, rescue: None, origin };
        project.rescue = rescues.map(|folder| project.rescue_in(folder));
        project.steps.push(project.texts());
        project.read_models();
        Ok(project)
    }

    fn rescue_in(&self, folder: &Path) -> PathBuf {
        let mut hasher = rustc_hash::FxHasher::default();
        self.origin.hash(&mut hasher);
        folder.join(format!("{:016x}.json", hasher.finish()))
    }

    /// The shape's file, or with none, the sound's.
    pub fn main_file(&self) -> &File {
        self.files.iter().flatten().next().expect("a project has a file")
    }

    fn texts(&self) -> Step {
        self.files.each_ref().map(|file| Some(file.as_ref()?.text().clone()))
    }

    fn read_models(&mut self) {
        (self.shape, self.sound, self.revision) = (None, None, self.revision + 1);
        for file in self.files.iter().flatten() {
            match &*file.model {
                Document::Shape(shape) => self.shape = Some(shape.clone()),
                Document::Sound(sound) => self.sound = Some(sound.clone()),
            }
        }
    }

    /// Whether closing would lose anything. A copy that was never touched is no loss.
    pub fn has_unsaved_work(&self) -> bool {
        self.files.iter().flatten().any(|file| file.is_edited() && (file.is_on_disk() || self.texts() != self.steps[0]))
    }

    /// Changes a file's text directly, as part of the step that the next commit ends.
    pub fn edit_text(&mut self, which: usize, edit: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let outcome = self.write_models().and_then(|()| self.files[which].as_mut().map_or(Ok(()), edit));
        self.read_models();
        outcome
    }

    fn write_models(&mut self) -> Result<()> {
        let models = [self.shape.clone().map(Document::Shape), self.sound.clone().map(Document::Sound)];
        let pairs = self.files.iter_mut().zip(&models).filter_map(|(file, model)| file.as_mut().zip(model.as_ref()));
        pairs.filter(|(file, model)| *file.model != **model).try_for_each(|(file, model)| file.set_model(model))
    }

    /// Ends a step. An edit that would make a file invalid is taken back.
    pub fn commit(&mut self) -> Result<()> {
        let is_read = |file: &File| match &*file.model {
            Document::Shape(shape) => Some(shape) == self.shape.as_ref(),
            Document::Sound(sound) => Some(sound) == self.sound.as_ref(),
        };
        let outcome = if self.files.iter().flatten().all(is_read) { Ok(()) } else { self.edit_text(SHAPE, |_| Ok(())) };
        if self.texts() != self.steps[self.step] {
            self.steps.truncate(self.step + 1);
            self.steps.push(self.texts());
            self.step += 1;
            return outcome.and(self.keep_rescue());
        }
        outcome
    }

    pub fn can_undo(&self) -> bool {
        self.step > 0
    }

    pub fn can_redo(&self) -> bool {
        self.step + 1 < self.steps.len()
    }

    /// Undoes with −1, and redoes with 1.
    pub fn travel(&mut self, by: isize) -> Result<()> {
        self.commit()?;
        let step = self.step.saturating_add_signed(by).min(self.steps.len() - 1);
        self.restore(self.steps[step].clone())?;
        self.step = step;
        self.keep_rescue()
    }

    fn restore(&mut self, texts: Step) -> Result<()> {
        let (spare, mut files) = (self.sound_path(), self.files.clone());
        for (file, text) in files.iter_mut().zip(texts) {
            match (file.as_mut(), text) {
                (Some(file), Some(text)) => file.set_text(&text)?,
                (None, Some(text)) => *file = Some(File::unsaved(spare.clone(), &text)?),
                (_, None) => *file = None,
            }
        }
        if let [Some(File { model, .. }), Some(sound)] = &mut files
            && let Document::Shape(Shape { sound: Some(Reference::File(path)), .. }) = &**model
            && sound.path != *path
        {
            // The sound is wherever the shape says, and may have been saved there before an undo.
            let text = sound.text().clone();
            *sound = File::open(path).or_else(|_| File::unsaved(path.clone(), &text))?;
            sound.set_text(&text)?;
        }
        self.files = files;
        self.read_models();
        Ok(())
    }

    fn sound_path(&self) -> PathBuf {
        let path = &self.main_file().path;
        free_path(
            path.parent().unwrap_or("".as_ref()),
            &format!("{}-sound", path.file_stem().unwrap_or_default().to_string_lossy()),
        )
    }

    /// Gives the shape a sound file of its own, which starts as a copy of a built-in one.
    pub fn add_sound(&mut self, name: &str) -> Result<()> {
        let sound = File::unsaved(self.sound_path(), &SOUNDS.get(name)?.text)?;
        let link = sound.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.edit_text(SHAPE, |shape| shape.set_key(None, "sound", link))?;
        self.files[SOUND] = Some(sound);
        self.read_models();
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        self.commit()?;
        for file in self.files.iter_mut().flatten().rev() {
            if file.has_changed_on_disk() || !file.is_on_disk() && file.path.exists() {
                return Err(Diagnostic::new(
                    &file.path,
                    "another program has written this file, so it is not replaced",
                )
                .into());
            }
            if file.is_edited() || !file.path.exists() {
                file.save()?;
            }
        }
        self.forget_rescue();
        // From now on it is this file that will be opened, and so that the work belongs to.
        self.origin = absolute(&self.main_file().path);
        self.rescue = self.rescue.as_deref().and_then(Path::parent).map(|folder| self.rescue_in(folder));
        Ok(())
    }

    /// Saves under another name, replacing what is there. A failure changes nothing.
    pub fn save_as(&mut self, path: &Path) -> Result<()> {
        if Format::of(path) != Format::Toml {
            return Err(Diagnostic::new(path, "must end in .toml").into());
        }
        self.commit()?;
        let before = self.files.clone();
        let outcome = self.move_to(path).and_then(|()| self.save());
        if outcome.is_err() {
            self.files = before;
        }
        self.read_models();
        outcome
    }

    fn move_to(&mut self, path: &Path) -> Result<()> {
        let (main, folder) = (usize::from(self.files[SHAPE].is_none()), path.parent().unwrap_or("".as_ref()));
        let mut moved = File::unsaved(path.into(), self.main_file().text())?;
        moved.overrule_disk();
        let is_new_sound = main == SHAPE && self.files[SOUND].as_ref().is_some_and(|sound| !sound.is_on_disk());
        self.files[main] = Some(moved);
        let mut linked = self.shape.as_ref().and_then(|shape| shape.sound.clone());
        if let (true, path, Some(sound)) = (is_new_sound, self.sound_path(), &mut self.files[SOUND]) {
            (sound.path, linked) = (path.clone(), Some(Reference::File(path)));
        }
        if let (Some(Reference::File(sound)), Some(shape)) = (linked, &mut self.files[SHAPE]) {
            let link = pathdiff::diff_paths(absolute(&sound), absolute(&folder.join("."))).unwrap_or(sound);
            shape.set_key(None, "sound", link.to_string_lossy().replace('\\', "/"))?;
        }
        Ok(())
    }

    pub fn has_changed_on_disk(&self) -> bool {
        self.files.iter().flatten().any(File::has_changed_on_disk)
    }

    /// Takes the files as they are on disk, as a step that can be undone.
    pub fn reload(&mut self) -> Result<()> {
        for file in self.files.iter_mut().flatten().filter(|file| file.has_changed_on_disk()) {
            let new = File::open(&file.path)?;
            if std::mem::discriminant(&*new.model) != std::mem::discriminant(&*file.model) {
                return Err(Diagnostic::new(&file.path, "is now another kind of file").into());
            }
            *file = new;
        }
        self.read_models();
        self.commit()
    }

    pub fn overrule_disk(&mut self) {
        self.files.iter_mut().flatten().filter(|file| file.has_changed_on_disk()).for_each(File::overrule_disk);
    }

    fn keep_rescue(&self) -> Result<()> {
        let Some(path) = self.rescue.as_ref().filter(|_| self.has_unsaved_work()) else {
            self.forget_rescue();
            return Ok(());
        };
        // If the folder cannot be made, the write says so.
        let _ = path.parent().map(std::fs::create_dir_all);
        write_atomically(path, serde_json::json!(self.texts().each_ref().map(Option::as_deref)).to_string().as_bytes())
    }

    pub fn forget_rescue(&self) {
        let _ = self.rescue.as_ref().map(std::fs::remove_file);
    }

    fn rescued(&self) -> Option<Step> {
        let source = Source::read(self.rescue.as_ref()?).ok()?;
        let texts: [Option<String>; 2] = serde_json::from_str(&source.text).ok()?;
        Some(texts.map(|text| text.map(Arc::from)))
            .filter(|texts| *texts != self.texts() && texts.iter().any(Option::is_some))
    }

    /// Whether an earlier run left unsaved work.
    pub fn can_rescue(&self) -> bool {
        self.rescued().is_some()
    }

    pub fn rescue(&mut self) -> Result<()> {
        self.rescued().map_or(Ok(()), |texts| self.restore(texts))?;
        self.commit()
    }
}
