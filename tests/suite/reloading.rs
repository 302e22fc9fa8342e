//! Watched files are reloaded.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use vecmorph::app::Options;
use vecmorph::assets::{Live, Watcher};
use vecmorph::prelude::*;
use vecmorph::source::{Source, entries};

use crate::support::*;

/// A classic file of one control point.
pub fn classic_sound(seconds: f32) -> String {
    format!("{seconds} 0  1 1 1 440 440 1 1  1 1 1 440 440 1 1")
}

fn watch_text(watcher: &mut Watcher, folder: &Folder, name: &str) -> Live<String> {
    watcher.load(&folder.path(name), |path, _| Ok(Source::read(path)?.text)).unwrap()
}

#[track_caller]
fn wait_to_read(live: &Live<String>, text: &str) {
    wait_for(text, || (live.get() == text && live.error().is_none()).then_some(()));
}

#[test]
fn a_file_is_followed_by_its_path_whatever_becomes_of_its_folders() {
    let (folder, mut watcher) = (Folder::new(), Watcher::default());
    let rename = |from, to| fs::rename(folder.path(from), folder.path(to)).unwrap();
    folder.write("art/icons/a", "0");
    let live = watch_text(&mut watcher, &folder, "art/icons/a");
    folder.write("art/icons/a", "1");
    wait_to_read(&live, "1");
    folder.write("art/icons/a.new", "saved by renaming");
    rename("art/icons/a.new", "art/icons/a");
    wait_to_read(&live, "saved by renaming");

    fs::remove_dir_all(folder.path("art")).unwrap();
    wait_for("an error", || watcher.error());
    assert_eq!(live.get(), "saved by renaming");
    for text in ["made again", "and saved there"] {
        folder.write("art/icons/a", text);
        wait_to_read(&live, text);
    }
    folder.write("new/icons/a", "swapped");
    rename("art", "old");
    rename("new", "art");
    wait_to_read(&live, "swapped");
}

#[cfg(unix)]
#[test]
fn links_to_files_and_to_folders_may_be_pointed_elsewhere() {
    let (folder, mut watcher) = (Folder::new(), Watcher::default());
    let link = |name, target| {
        let _ = fs::remove_file(folder.path(name));
        std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    };
    for name in ["one/a", "one/b", "two/b"] {
        // Alike in length and time, as files from an archive are.
        let file = fs::File::options().write(true).open(folder.write(name, name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    link("folder", "one");
    link("file", "folder/a");
    let live = watch_text(&mut watcher, &folder, "file");
    link("file", "folder/b");
    wait_to_read(&live, "one/b");
    link("folder", "two");
    wait_to_read(&live, "two/b");
    folder.write("two/b", "written through");
    wait_to_read(&live, "written through");
}

#[test]
fn a_folder_reloads_as_files_come_and_go_and_at_no_other_time() {
    let (folder, mut watcher, loads) = (Folder::new(), Watcher::default(), Arc::new(AtomicUsize::new(0)));
    folder.write("mods/a", "");
    folder.write("clock", "0");
    let counter = loads.clone();
    let mods = watcher.load(&folder.path("mods"), move |path, files| {
        counter.fetch_add(1, Ordering::SeqCst);
        files.extend(entries(path)?);
        Ok(files.len().to_string())
    });
    let (mods, clock) = (mods.unwrap(), watch_text(&mut watcher, &folder, "clock"));
    folder.write("mods/.a.swp", "");
    for time in ["1", "2"] {
        folder.write("clock", time);
        wait_to_read(&clock, time);
    }
    assert_eq!(loads.load(Ordering::SeqCst), 1);
    folder.write("mods/b", "");
    wait_to_read(&mods, "3");
}

#[test]
fn an_optional_file_that_is_bad_at_first_loads_once_it_is_mended() {
    let (folder, mut watcher) = (Folder::new(), Watcher::default());
    let sound = watcher.load_optional(&folder.path("later/hum"), |path, _| Sound::load(path));
    assert!(sound.get().is_none() && sound.error().is_some());
    folder.write("later/hum", classic_sound(0.5));
    wait_for("the sound", || sound.get().filter(|_| sound.error().is_none()));
}

#[test]
fn a_shape_that_cannot_be_drawn_never_replaces_a_good_one_and_check_names_it() {
    let (folder, mut app) = (Folder::new(), App::with_options("", Options::default()));
    let polar = |count: u32| {
        let entries: Vec<_> = (0..count).map(|index| format!("[100, {}]", 179.03 * f64::from(index))).collect();
        format!("[[point]]\nfill = 'red'\npolar = [{}]", entries.join(", "))
    };
    let shape = app.load_shape(folder.write("tangle.toml", polar(5))).unwrap();
    folder.write("tangle.toml", polar(3000));
    wait_for("an error", || shape.error().filter(|error| error.contains("tangle.toml: ")));
    assert_eq!(shape.get().figure(0.0).parts[0].vertices().count(), 5);
    folder.assert_says("check tangle.toml", 1, "tangle.toml: ");
    folder.assert_says("view tangle.toml --headless --seconds 0.1", 1, "tangle.toml: ");
    folder.run("play --copy-levels levels");
    folder.write("levels/frost/boss.toml", polar(3000));
    folder.assert_says("play levels --headless --seconds 0.1", 1, "cannot be drawn");
}

#[test]
fn a_shape_follows_the_drawing_that_it_includes() {
    let (folder, mut app) = (Folder::new(), App::with_options("", Options::default()));
    let draw = |name, width: u32| {
        folder.write(name, format!("<svg xmlns='http://www.w3.org/2000/svg'><path d='M0 0H{width}V9Z'/></svg>"))
    };
    draw("a.svg", 10);
    let shape = app.load_shape(folder.write("shape.toml", "[[point]]\nsvg = 'a.svg'")).unwrap();
    let wait_for_width = |width| wait_for("a new width", || (shape.get().bounds().max.x == width).then_some(()));
    folder.write("a.svg", "<svg");
    wait_for("an error", || shape.error());
    draw("a.svg", 20);
    wait_for_width(20.0);

    folder.write("shape.toml", "[[point]]\nsvg = 'later/b.svg'");
    wait_for("an error", || shape.error());
    draw("later/b.svg", 30);
    wait_for_width(30.0);
}

#[test]
fn colour_files_and_the_halves_of_a_pair_are_watched_without_being_listed() {
    let (folder, mut app) = (Folder::new(), App::with_options("", Options::default()));
    folder.write("colors/ink", "1 0 0 1");
    let shape = app.load_shape(folder.write("shape", "3  0 0 ink  1 0 ink  0 1 ink  0  1 0 1 0 0")).unwrap();
    folder.write("colors/ink", "0 0 1 1");
    let is_blue = |morph: &Morph| morph.figure(0.0).parts[0].contours[0].vertices[0].fill == Color::hex(0x0000ff);
    wait_for("the colour", || Some(shape.get()).filter(is_blue));

    folder.write("close", classic_sound(0.5));
    folder.write("far", classic_sound(0.5));
    let pair = app.load_sound(folder.write("pair", "close far")).unwrap();
    let before = pair.get();
    folder.write("far", classic_sound(0.25));
    wait_for("the sound", || (pair.get() != before).then_some(()));
}

#[test]
fn a_font_that_a_loader_reads_is_watched() {
    let (folder, mut watcher) = (Folder::new(), Watcher::default());
    let bundled = concat!(env!("CARGO_MANIFEST_DIR"), "/fonts/Inter-Medium.otf");
    fs::copy(bundled, folder.path("my.otf")).unwrap();
    let font = watcher.load(&folder.write("theme", ""), |theme, _| Font::load(theme.with_file_name("my.otf"))).unwrap();
    folder.write("my.otf", "not a font");
    wait_for("an error", || font.error());
    fs::copy(bundled, folder.path("my.otf")).unwrap();
    wait_for("the font", || font.error().is_none().then_some(()));
}
