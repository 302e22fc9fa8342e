//! A shape and its sound, with their history. Nothing here knows of the UI.
//!
//! Edits change the working model. [`Project::commit`] writes them into the text as one step.

use std::path::{Path, PathBuf};

use vecmorph::builtin::{SHAPES, SOUNDS};
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::prelude::*;
use vecmorph::sound::Recording;
use vecmorph::source::{Format, Reference};

use super::file::links::{self, Links};
use super::file::{File, Notes, folder_of, is_same};
use super::history::{History, Step};
use super::model::partners::{self, Origins};
use super::model::{self, Owner};
use super::rescue::{self, Offer, Rescue, Work};
use super::working::WorkingShape;
use crate::names;

const OTHER_KIND: &str = "is now another kind of file";
pub const SHAPE: usize = 0;
pub const SOUND: usize = 1;

pub struct Project {
    pub files: [Option<File>; 2],
    pub shape: WorkingShape,
    pub sound: Option<Sound>,
    /// Those of the shape, as of the last commit.
    pub notes: Notes,
    /// The index that each group had at the last commit, if any have moved since.
    origins: Vec<usize>,
    /// Rises whenever the models are read afresh from the text.
    pub revision: u64,
    history: History,
    /// Sounds that an undo or a redo may bring back, each knowing what it last saw on disk.
    former_sounds: Vec<File>,
    /// What was opened, which is never overwritten unless it is the file itself.
    origin: PathBuf,
    /// The folder where unsaved work is kept in case of a crash.
    rescues: Option<PathBuf>,
    /// There is one for as long as there is unsaved work.
    rescue: Option<Rescue>,
    /// The work that earlier runs left, with the next to offer last.
    offers: Vec<Offer>,
}

/// `stem.toml` in `folder`, with a number if that is taken.
fn free_path(folder: &Path, stem: &str) -> PathBuf {
    let mut paths = (1..)
        .map(|number| folder.join(if number == 1 { format!("{stem}.toml") } else { format!("{stem}-{number}.toml") }));
    paths.find(|path| !path.exists()).expect("some number is free")
}

/// Where a new sound goes, for the shape at `path`.
fn sound_path(path: &Path) -> PathBuf {
    free_path(folder_of(path), &format!("{}-sound", path.file_stem().unwrap_or_default().to_string_lossy()))
}

fn open_file(name: Option<&Path>) -> Result<File> {
    let Some(name) = name else { return File::unsaved(free_path("".as_ref(), "untitled"), "") };
    if Format::of(name) == Format::Toml {
        return if name.exists() { File::open(name) } else { File::unsaved(name.into(), "") };
    }
    let (folder, stem) = (folder_of(name), name.file_stem().unwrap_or_default().to_string_lossy());
    let document = match (!Recording::is_at(name)).then(|| names::source(name, &[SHAPES, SOUNDS])).transpose()? {
        Some(built_in) if !name.exists() => return File::unsaved(free_path(folder, &stem), &built_in.text),
        Some(source) => Document::parse(&source)?,
        None => Document::Sound(Sound::load(name)?),
    };
    let text = match document {
        Document::Shape(shape) => {
            names::warn(&shape);
            shape.to_toml(folder)
        }
        Document::Sound(sound) => {
            sound.to_toml().ok_or_else(|| Diagnostic::new(name, "names a pair of sounds; edit each of the two"))?
        }
    };
    File::unsaved(free_path(folder, &stem), &text)
}

/// The path of the sound that a shape's file names.
fn sound_link(file: &File) -> Option<&Path> {
    if let Reference::File(path) = file.shape()?.sound.as_ref()? { Some(path) } else { None }
}

/// The sound that a shape's file names, if that can be edited in place.
fn open_sound(file: &File) -> Option<File> {
    let path = sound_link(file).filter(|path| Format::of(path) == Format::Toml && path.exists())?;
    File::open(path).inspect_err(|error| log::warn!("{error}")).ok().filter(|sound| sound.shape().is_none())
}

fn texts(files: &[Option<File>; 2]) -> Step {
    files.each_ref().map(|file| Some(file.as_ref()?.text().clone()))
}

/// The shape as of the last commit.
fn committed(files: &[Option<File>; 2]) -> Option<&Shape> {
    files[SHAPE].as_ref()?.shape()
}

impl Project {
    /// Unsaved work is kept in the folder `rescues`.
    pub fn open(name: Option<&Path>, rescues: Option<&Path>) -> Result<Self> {
        let (file, origin) = (open_file(name)?, name.unwrap_or("untitled".as_ref()));
        let sound = open_sound(&file);
        let files = if file.shape().is_some() { [Some(file), sound] } else { [None, Some(file)] };
        let mut project = Self {
            offers: rescues.map(|folder| rescue::offers(folder, origin, &files)).unwrap_or_default(),
            history: History::new(texts(&files)),
            files,
            shape: WorkingShape::default(),
            sound: None,
            notes: Notes::default(),
            origins: Vec::new(),
            revision: 0,
            former_sounds: Vec::new(),
            origin: origin.into(),
            rescues: rescues.map(Into::into),
            rescue: None,
        };
        let texts = project.texts();
        let is_saved = |offer: &mut Offer| offer.texts(&texts) == texts;
        project.offers.extract_if(.., is_saved).for_each(|offer| offer.rescue.remove());
        project.read_models();
        Ok(project)
    }

    /// The shape's file, or with none, the sound's.
    pub fn main_file(&self) -> &File {
        self.files.iter().flatten().next().expect("a project has a file")
    }

    fn texts(&self) -> Step {
        texts(&self.files)
    }

    fn read_models(&mut self) {
        self.revert();
        (self.sound, self.revision) = (self.files[SOUND].as_ref().and_then(File::sound).cloned(), self.revision + 1);
        (self.notes, self.origins) = (self.main_file().notes(), Vec::new());
    }

    /// Whether the user has chosen its name, so that it is saved without a question.
    pub fn is_named(&self) -> bool {
        self.main_file().is_on_disk() || self.main_file().path == self.origin
    }

    /// Whether closing would lose anything. A copy that was never touched is no loss.
    pub fn has_unsaved_work(&self) -> bool {
        self.files
            .iter()
            .flatten()
            .any(|file| file.is_edited() && (file.is_on_disk() || self.texts() != self.history.steps[0]))
    }

    /// Takes back the edits of the shape since the last commit.
    pub fn revert(&mut self) {
        self.shape.reset(committed(&self.files));
    }

    fn is_shape_edited(&mut self) -> bool {
        self.shape.is_edited(committed(&self.files))
    }

    fn is_sound_edited(&self) -> bool {
        self.sound.as_ref() != self.files[SOUND].as_ref().and_then(File::sound)
    }

    /// Changes a file's text directly, as part of the step that the next commit ends.
    pub fn edit_text(&mut self, which: usize, edit: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let outcome = self.write_models().and_then(|()| self.files[which].as_mut().map_or(Ok(()), edit));
        self.read_models();
        outcome
    }

    fn write_models(&mut self) -> Result<()> {
        let (is_shape_edited, is_sound_edited) = (self.is_shape_edited(), self.is_sound_edited());
        if let (Some(file), Some(shape), true) = (&mut self.files[SHAPE], self.shape.as_ref(), is_shape_edited) {
            file.set_shape(shape, &self.origins)?;
        }
        match (&mut self.files[SOUND], &self.sound) {
            (Some(file), Some(sound)) if is_sound_edited => file.set_sound(sound),
            _ => Ok(()),
        }
    }

    /// Deletes or reorders the parts of `owner` by `edit`, which tells where those that are left came from.
    /// The others keep their partners; false if a linked drawing stood in the way of that.
    pub fn rearrange(&mut self, owner: Owner, edit: impl FnOnce(&mut Shape, &Links) -> Origins) -> Result<bool> {
        self.commit()?;
        let Some((old, new)) = committed(&self.files).zip(self.shape.edit()) else {
            return Ok(true);
        };
        let origins = edit(new, &self.notes.links);
        let drawn = |frame| self.notes.links.drawn(owner, frame);
        let is_kept = partners::keep(&model::values(old, owner), model::values_mut(new, owner), &origins, drawn);
        self.end_step().map(|()| is_kept)
    }

    /// Deletes or reorders groups by `edit`, which tells the index that each had. That is returned too.
    /// The step goes on until the next commit.
    pub fn regroup(&mut self, edit: impl FnOnce(&mut Shape) -> Result<Vec<usize>>) -> Result<Vec<usize>> {
        self.commit()?;
        let origins = self.shape.edit().map_or(Ok(Vec::new()), edit).inspect_err(|_| self.read_models())?;
        self.origins.clone_from(&origins);
        self.edit_text(SHAPE, |_| Ok(())).map(|()| origins)
    }

    /// Ends a step. An edit that would make a file invalid is taken back.
    pub fn commit(&mut self) -> Result<()> {
        if self.is_shape_edited()
            && let Some((old, new)) = committed(&self.files).zip(self.shape.edit())
        {
            for owner in model::owners(old).take(new.groups.len() + 1) {
                let before = model::values(old, owner);
                if partners::may_be_upset(&before, &model::values(new, owner)) {
                    let drawn = |frame| self.notes.links.drawn(owner, frame);
                    partners::keep(&before, model::values_mut(new, owner), &partners::in_place(&before), drawn);
                }
            }
        }
        self.end_step()
    }

    fn end_step(&mut self) -> Result<()> {
        let is_edited = self.is_shape_edited() || self.is_sound_edited();
        let outcome = if is_edited { self.edit_text(SHAPE, |_| Ok(())) } else { Ok(()) };
        if self.history.push(self.texts()) { outcome.and(self.keep_rescue()) } else { outcome }
    }

    pub fn can_undo(&self) -> bool {
        self.history.offset(-1) != self.history.present
    }

    pub fn can_redo(&self) -> bool {
        self.history.offset(1) != self.history.present
    }

    /// Undoes with −1, and redoes with 1.
    pub fn travel(&mut self, by: isize) -> Result<()> {
        self.commit()?;
        let step = self.history.offset(by);
        self.restore(self.history.steps[step].clone())?;
        self.history.present = step;
        self.keep_rescue()
    }

    fn restore(&mut self, [shape_text, sound_text]: Step) -> Result<()> {
        let [mut shape, sound] = self.files.clone();
        if shape.is_some() != shape_text.is_some() || shape.is_none() && sound_text.is_none() {
            return Err(Diagnostic::new(&self.main_file().path, OTHER_KIND).into());
        }
        shape.as_mut().zip(shape_text).map_or(Ok(()), |(file, text)| file.set_text(&text))?;
        // The sound is wherever the shape says.
        let path = shape.as_ref().and_then(sound_link).or(sound.as_ref().map(|sound| &*sound.path));
        let path = path.map_or_else(|| sound_path(&self.main_file().path), Into::into);
        let known = self.former_sounds.iter().chain(&sound).rfind(|sound| is_same(&sound.path, &path));
        let sound = match (known.cloned(), sound_text) {
            (_, None) => None,
            (Some(mut sound), Some(text)) => Some(sound.set_text(&text).map(|()| sound)?),
            (None, Some(text)) => Some(File::unsaved(path, &text)?),
        };
        self.set_files([shape, sound]);
        Ok(())
    }

    fn set_files(&mut self, files: [Option<File>; 2]) {
        if let [_, Some(old)] = std::mem::replace(&mut self.files, files) {
            self.former_sounds.retain(|sound| sound.path != old.path);
            self.former_sounds.push(old);
        }
        self.read_models();
    }

    /// Replaces the text of its sound. A shape that has none gets a file for it.
    pub fn set_sound(&mut self, text: &str) -> Result<()> {
        if self.files[SOUND].is_some() {
            return self.edit_text(SOUND, |sound| sound.set_text(text));
        }
        let sound = File::unsaved(sound_path(&self.main_file().path), text)?;
        let link = sound.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.edit_text(SHAPE, |shape| shape.set_key(None, "sound", link))?;
        self.files[SOUND] = Some(sound);
        self.read_models();
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        self.commit()?;
        self.write_files()?;
        self.keep_rescue()
    }

    fn write_files(&mut self) -> Result<()> {
        self.files.iter().flatten().try_for_each(File::check_saving)?;
        // The sound goes first, so that the shape never names one that is not there.
        self.files.iter_mut().flatten().rev().try_for_each(File::save)?;
        // From now on it is this file that will be opened, and so that the work belongs to.
        self.origin = self.main_file().path.clone();
        Ok(())
    }

    /// Saves under another name, replacing what is there. A failure changes nothing.
    pub fn save_as(&mut self, path: &Path) -> Result<()> {
        if Format::of(path) != Format::Toml {
            return Err(Diagnostic::new(path, "must end in .toml").into());
        } else if sound_link(self.main_file()).is_some_and(|sound| is_same(sound, path)) {
            return Err(Diagnostic::new(path, "is this shape's sound; choose another name").into());
        }
        self.commit()?;
        folder_of(path).join(".").metadata().map_err(|cause| vecmorph::Error::Write(path.into(), cause))?;
        let before = (self.files.clone(), self.history.clone());
        let outcome = self.move_to(path).and_then(|()| self.write_files());
        if outcome.is_err() {
            (self.files, self.history) = before;
        }
        self.read_models();
        outcome.and(self.keep_rescue())
    }

    /// Every step goes on naming the same files, but a sound that was never saved moves along.
    fn move_to(&mut self, path: &Path) -> Result<()> {
        let (main, from) = (usize::from(self.files[SHAPE].is_none()), folder_of(&self.main_file().path).to_owned());
        let new_sound = self.files[SOUND].as_mut().filter(|sound| main == SHAPE && !sound.is_on_disk());
        let moved_sound = new_sound.map(|sound| (std::mem::replace(&mut sound.path, sound_path(path)), &sound.path));
        let rename = |name: &Path| match &moved_sound {
            Some((old, new)) if is_same(old, &from.join(name)) => Some(new.file_name()?.to_string_lossy().into()),
            _ => links::rebased(name, &from, folder_of(path)),
        };
        for text in self.history.steps.iter_mut().filter_map(|step| step[SHAPE].as_mut()) {
            *text = links::renamed(text, &from, rename).into();
        }
        let text = self.history.steps[self.history.present][main].as_ref().expect("each step has the main file");
        self.files[main] = Some(self.main_file().moved(path, text)?);
        Ok(())
    }

    /// The files that it is read from, and that it would be saved to.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let includes = self.shape.iter().flat_map(|shape| &shape.includes);
        self.files.iter().flatten().map(|file| &file.path).chain(includes).map(PathBuf::as_path)
    }

    /// A file that has been changed both here and on disk.
    pub fn conflict(&self) -> Option<&Path> {
        self.files.iter().flatten().find(|file| file.is_in_conflict()).map(|file| &*file.path)
    }

    /// Takes in every change on disk that costs no edit, those of linked files too. True if there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        self.take_from_disk(|file| !file.is_in_conflict())
    }

    /// Takes the file at `path` as it is on disk, as a step that can be undone.
    pub fn reload(&mut self, path: &Path) -> Result<()> {
        self.take_from_disk(|file| file.path == path).map(drop)
    }

    fn take_from_disk(&mut self, may_replace: impl Fn(&File) -> bool) -> Result<bool> {
        self.commit()?;
        let mut files = self.files.clone();
        for file in files.iter_mut().flatten() {
            if file.has_changed_on_disk() && may_replace(file) {
                let new = File::open(&file.path)?;
                if new.shape().is_some() != file.shape().is_some() {
                    return Err(Diagnostic::new(&file.path, OTHER_KIND).into());
                }
                *file = new;
            } else {
                file.set_text(&file.text().clone())?;
            }
        }
        if let [Some(shape), sound] = &mut files
            && sound_link(shape) != sound_link(self.main_file())
            && !sound.as_ref().is_some_and(|sound| sound.is_on_disk() && sound.is_edited())
        {
            *sound = open_sound(shape);
        }
        let state = |files: &[Option<File>; 2]| files.clone().map(|file| file.map(|file| (file.saved, file.model)));
        if state(&files) == state(&self.files) {
            return Ok(false);
        }
        self.set_files(files);
        self.end_step().and(self.keep_rescue()).map(|()| true)
    }

    /// Lets saving replace what others have written at `path`.
    pub fn overrule_disk(&mut self, path: &Path) -> Result<()> {
        self.files.iter_mut().flatten().filter(|file| file.path == path).for_each(File::overrule_disk);
        self.keep_rescue()
    }

    fn keep_rescue(&mut self) -> Result<()> {
        let Some(folder) = self.rescues.as_ref().filter(|_| self.has_unsaved_work()) else {
            self.forget_rescue();
            return Ok(());
        };
        let rescue = self.rescue.take().map_or_else(|| Rescue::new(folder), Ok)?;
        self.rescue.insert(rescue).write(&self.origin, &self.files)
    }

    pub fn forget_rescue(&mut self) {
        if let Some(rescue) = self.rescue.take() {
            rescue.remove();
        }
    }

    /// The newest work that an earlier run left unsaved.
    pub fn offer(&self) -> Option<&Offer> {
        self.offers.last()
    }

    /// Goes on to the next offer. This one is made again by the next run, unless it is `discarded`.
    pub fn decline_offer(&mut self, discarded: bool) {
        if let Some(offer) = self.offers.pop()
            && discarded
        {
            offer.rescue.remove();
        }
    }

    /// Takes up the offer as a step. Any others are left for the next run.
    pub fn accept_offer(&mut self) -> Result<()> {
        let Some(offer) = self.offers.last() else { return Ok(()) };
        let (texts, edits) = (offer.texts(&self.texts()), offer.files.clone());
        self.restore(texts)?;
        for (file, work) in self.files.iter_mut().zip(edits) {
            // If the disk has moved on since, that is a conflict like any other.
            if let (Some(file), Some(work)) = (file, work.filter(Work::is_edited)) {
                file.saved = work.saved.map(Into::into);
            }
        }
        self.rescue = std::mem::take(&mut self.offers).pop().map(|offer| offer.rescue);
        self.end_step()
    }
}
