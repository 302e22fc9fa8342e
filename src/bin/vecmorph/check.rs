//! `vecmorph check`: every fault in some files and folders.

use std::path::Path;

use vecmorph::builtin::{EFFECTS, MATERIALS, SHAPES, SOUNDS};
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::morph::Morph;
use vecmorph::render::Effect;
use vecmorph::shape::Material;
use vecmorph::sound::Sound;
use vecmorph::source::{Format, Source, extension};
use vecmorph::{Error, Result};

use crate::play::{campaign, level};
use crate::{args, names, stdout};

pub fn run(args: &args::Check) -> Result<()> {
    let mut tally = Tally::default();
    for path in &args.paths {
        if path.is_dir() {
            let before = tally.checked;
            tally.search(path, true);
            if tally.checked == before {
                tally.count(Err(Error::Refused(format!("{}: holds nothing to check", path.display()))));
            }
        } else {
            tally.count(names::source(path, &[SHAPES, SOUNDS, EFFECTS, MATERIALS]).and_then(|source| check(&source)));
        }
    }
    let files = if tally.checked == 1 { "1 file".into() } else { format!("{} files", tally.checked) };
    if tally.bad > 0 {
        return Err(Error::Refused(format!("checked {files}: {} with faults", tally.bad)));
    }
    stdout::print(|out| writeln!(out, "checked {files}: no faults"))
}

fn check(source: &Source) -> Result<()> {
    if extension(&source.path) == "wgsl" {
        let is_material = wgsl_words(source).any(|word| word == "Surface");
        return if is_material { Material::parse(source).map(drop) } else { Effect::parse(source).map(drop) };
    }
    if Format::of(&source.path) == Format::Toml && level::toml::is_level(source)? {
        return level::toml::read(source, |path| Source::read(path)).map(drop);
    }
    let Document::Shape(shape) = Document::parse(source)? else { return Ok(()) };
    names::warn(&shape);
    let morph = Morph::new(shape);
    morph.check().map_err(|error| Diagnostic::new(&source.path, error))?;
    match morph.shape().sound.as_ref().map(Sound::find) {
        Some(Err(error)) => Err(Diagnostic::new(&source.path, format!("`sound` names a bad sound: {error}")).into()),
        _ => Ok(()),
    }
}

fn wgsl_words(source: &Source) -> impl Iterator<Item = &str> {
    let code = source.text.lines().flat_map(|line| line.split("//").next());
    code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
        .filter(|word| !word.is_empty())
}

/// Whether WGSL is a material or an effect, and not some other shader of a program.
fn is_our_shader(source: &Source) -> bool {
    wgsl_words(source).zip(wgsl_words(source).skip(1)).any(|words| matches!(words, ("fn", "material" | "effect")))
}

#[derive(Default)]
struct Tally {
    checked: usize,
    bad: usize,
}

impl Tally {
    fn count(&mut self, outcome: Result<()>) {
        self.checked += 1;
        if let Err(error) = outcome {
            self.bad += 1;
            log::error!("{error}");
        }
    }

    /// `is_played` is false for a folder that the game would pass over, among numbered levels.
    fn search(&mut self, folder: &Path, is_played: bool) {
        let mut in_level = Vec::new();
        if level::classic::is_level(folder) {
            match level::classic::read(folder, &mut in_level) {
                Err(error) if !is_played => {
                    log::warn!("{} is not played, and could not be:\n{error}", folder.display())
                }
                outcome => self.count(outcome.map(drop)),
            }
            in_level.retain(|path| is_played && path.exists());
            self.checked += in_level.len().saturating_sub(1);
        }
        let paths = match campaign::listing(folder) {
            Ok(paths) => paths,
            Err(error) => return self.count(Err(error)),
        };
        let has_numbered = paths.iter().any(|path| campaign::is_numbered(path));
        for path in paths.iter().filter(|path| !in_level.contains(path)) {
            if path.is_dir() && !path.is_symlink() {
                self.search(path, !has_numbered || campaign::is_numbered(path));
            } else if path.is_file() && is_asset(path) {
                self.count(Source::read(path).and_then(|source| check(&source)));
            }
        }
    }
}

/// Whether a file in a folder is one of ours. Most JSON is not Lottie.
fn is_asset(path: &Path) -> bool {
    match Format::of(path) {
        _ if extension(path) == "wgsl" => Source::read(path).is_ok_and(|source| is_our_shader(&source)),
        Format::Classic => is_classic_asset(path),
        _ if extension(path) == "json" => Source::read(path).is_ok_and(|source| source.text.contains("\"layers\"")),
        _ => true,
    }
}

/// Classic shapes and sounds have no extension, but nor have a level's settings or a licence. A
/// shape or sound starts with a number and a count, and is longer than any setting.
fn is_classic_asset(path: &Path) -> bool {
    let is_setting = path.file_name().and_then(|name| name.to_str()).is_some_and(|name| {
        name.ends_with("Color")
            || name.starts_with("musicNote")
            || name.ends_with("PowerupSpace")
            || name == "reverbFilters"
    });
    let starts_like_one = |source: Source| {
        let words: Vec<_> = source.text.split_whitespace().take(5).collect();
        let is_pair = words.len() == 2 && path.as_os_str().as_encoded_bytes().ends_with(b"Sound");
        is_pair || words.len() == 5 && words[..2].iter().all(|word| word.parse::<f64>().is_ok())
    };
    path.extension().is_none()
        && !is_setting
        && Source::read(path).map_or_else(|error| !matches!(error, Error::Input(_)), starts_like_one)
}
