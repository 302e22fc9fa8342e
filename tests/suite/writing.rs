//! No command loses a file, or leaves one behind.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;
use std::process::Stdio;

use vecmorph::output;
use vecmorph::source::{Source, write_atomically};

use crate::formats::CLASSIC;
use crate::support::*;

const SVG: &str = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'><rect width='9' height='5'/></svg>";
const HUM: &str = "duration = 0.01\n[[point]]\nfrequency = 500";
/// A command for each encoder, with the name that it writes.
const WRITERS: [(&str, &str); 7] = [
    ("render star --size 8", "out.png"),
    ("render star --size 8", "out.svg"),
    ("render star --size 8 --frames 2", "out.gif"),
    ("render star --size 8 --frames 2", "out.apng"),
    ("render star --size 8 --frames 2", "out.mp4"),
    ("sound pad --rate 1000", "out.wav"),
    ("convert star", "out.toml"),
];

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn an_input_is_refused_by_any_path() {
    let folder = Folder::new();
    let input = folder.write("art/a.svg", SVG);
    symlink("art/a.svg", folder.path("link.svg")).unwrap();
    symlink("art", folder.path("linked")).unwrap();
    for name in ["hard.svg", "hard.gif", "hard.toml", "hard01.png", "hard.json"] {
        fs::hard_link(&input, folder.path(name)).unwrap();
    }
    for command in [
        "render art/a.svg star --frames 9 -o art/a.svg",
        "render art/a.svg -o ./art/../art/a.svg",
        "render art/a.svg -o link.svg",
        "render link.svg -o linked/a.svg",
        "render art/a.svg -o hard.svg",
        "render art/a.svg -o hard.gif",
        "render art/a.svg --frames 2 -o hard%02d.png",
        "render art/a.svg --sheet -o hard.png",
        "convert art/a.svg -o hard.toml",
    ] {
        folder.assert_says(command, 1, "it is an input");
    }
    assert_eq!(fs::read_to_string(input).unwrap(), SVG);
    assert!(!folder.path("hard00.png").exists() && !folder.path("hard.png").exists());
}

#[test]
fn what_an_input_names_is_an_input_too() {
    let folder = Folder::new();
    folder.write("logo.svg", SVG);
    folder.write("hum.toml", HUM);
    folder.write("both.toml", "sound = 'hum.toml'\n[[point]]\nsvg = 'logo.svg'");
    folder.write("thing", CLASSIC);
    symlink(folder.write("colors/leaf", "0 1 0 .5"), folder.path("leaf.toml")).unwrap();
    symlink("hum.toml", folder.path("hum.wav")).unwrap();
    for command in [
        "render both.toml -o logo.svg",
        "convert both.toml -o hum.toml",
        "convert thing -o leaf.toml",
        "sound hum.toml -o hum.wav",
    ] {
        folder.assert_says(command, 1, "it is an input");
    }
}

#[test]
fn a_program_saves_what_it_loaded_but_exports_over_nothing_that_it_read_meanwhile() {
    let folder = Folder::new();
    let path = folder.write("a.txt", "old");
    let export = output::AtomicFile::new(&path).unwrap();
    Source::read(&path).unwrap();
    assert!(export.commit_with(b"export").is_err());
    write_atomically(&path, b"saved").unwrap();
    assert!(output::write(&path, b"export").is_err(), "the saved file is still an input");
    assert_eq!(fs::read(path).unwrap(), b"saved");
}

#[test]
fn a_read_only_file_stays() {
    let folder = Folder::new();
    for (command, name) in WRITERS {
        let path = folder.write(name, "old");
        fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
        folder.assert_says(&format!("{command} -o {name}"), 1, "it is read-only");
        assert!(write_atomically(&path, b"new").is_err() && fs::read(path).unwrap() == b"old");
    }
}

#[test]
fn links_are_written_through_and_owner_and_mode_are_kept() {
    let folder = Folder::new();
    for (command, name) in WRITERS {
        // Longer than some of what replaces it, and shorter than the rest.
        let real = folder.write(&format!("real/{name}"), [0; 1000]);
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        // Only root can give a file away.
        let _ = chown(&real, Some(1234), Some(4321));
        let identity = || fs::metadata(&real).map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
        let before = identity();
        symlink(format!("real/{name}"), folder.path(name)).unwrap();
        folder.run(&format!("{command} -o {name}"));
        let written = fs::read(&real).unwrap();
        assert!(written != [0; 1000] && folder.path(name).is_symlink() && identity() == before, "{name}");

        fs::write(&real, [0; 1000]).unwrap();
        fs::hard_link(&real, folder.path(&format!("hard-{name}"))).unwrap();
        folder.run(&format!("{command} -o hard-{name}"));
        assert!(fs::read(&real).unwrap() == written && identity() == before, "{name}");
    }
    assert_eq!(names_in(&folder.path("real")).len(), WRITERS.len());
}

#[test]
fn a_dangling_link_gets_its_file_and_a_circular_one_is_refused() {
    let folder = Folder::new();
    folder.write("sub/other", "");
    for (link, target) in [("first.toml", "sub/second"), ("sub/second", "../real.toml"), ("loop.toml", "loop.toml")] {
        symlink(target, folder.path(link)).unwrap();
    }
    folder.run("convert star -o first.toml");
    folder.run("check real.toml");
    folder.assert_says("convert star -o loop.toml", 1, "cannot write it");
    assert!(["first.toml", "sub/second", "loop.toml"].iter().all(|link| folder.path(link).is_symlink()));
}

#[test]
fn a_file_that_was_not_named_is_replaced_only_if_it_is_our_own_kind() {
    let folder = Folder::new();
    let aseprite = r#"{"frames": [], "meta": {"app": "aseprite", "image": "package.png", "size": {}, "scale": "1"}}"#;
    for theirs in [r#"{"name": "left-pad"}"#, aseprite, ""] {
        let path = folder.write("package.json", theirs);
        folder.assert_says("render star --sheet --frames 4 -o package.png", 1, "package.json: cannot write it");
        assert!(fs::read_to_string(path).unwrap() == theirs && !folder.path("package.png").exists());
    }
    folder.write("frames/2.png", "notes");
    folder.assert_says("render star --frames 3 -o frames/%d.png", 1, "2.png: cannot write it");
    assert_eq!(names_in(&folder.path("frames")), ["2.png"]);
    for _ in 0..2 {
        folder.run("render star --size 8 --sheet --frames 2 -o ours.png");
        folder.run("render star --size 8 --frames 2 -o frames/%d.png");
    }
}

#[test]
fn a_signal_leaves_the_old_file_and_nothing_else() {
    for (command, name, signal) in [
        ("sound long.toml --rate 384000", "out.wav", "INT"),
        ("sound long.toml --rate 384000", "out.wav", "TERM"),
        ("sound long.toml --rate 384000", "out.wav", "HUP"),
        ("render star --frames 10000", "out.gif", "INT"),
        ("render star --frames 10000", "out.apng", "HUP"),
        ("render bloom --frames 10000 --fps 1000", "out.mp4", "TERM"),
    ] {
        let folder = Folder::new();
        folder.write("long.toml", "duration = 600\n[[point]]\nfrequency = 500");
        let (old, films) = (folder.write(&format!("films/{name}"), "old"), folder.path("films"));
        let mut command = folder.command(&format!("{command} -o films/{name}"));
        let mut export = Running::start(command.env("TMPDIR", &films).stderr(Stdio::null()));
        wait_for("the export to start", || (names_in(&films).len() > 1).then_some(()));
        export.signal(signal);
        assert_eq!(export.0.wait().unwrap().code(), Some(1), "{name}");
        assert_eq!((names_in(&films), fs::read(old).unwrap()), (vec![name.into()], b"old".into()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_second_signal_kills_an_ffmpeg_that_hangs() {
    let folder = Folder::new();
    let mock = folder.write("bin/ffmpeg", "");
    // Written by a child, since a file that this process had open for writing might not run.
    let script = "printf '#!/bin/sh\\necho $$ > pid\\nexec /bin/sleep 100\\n' > \"$0\"; chmod +x \"$0\"";
    assert!(std::process::Command::new("sh").args(["-c", script]).arg(mock).status().unwrap().success());
    let films = folder.path("films");
    fs::create_dir(&films).unwrap();
    let mut command = folder.command("render bloom --size 8 --frames 1 -o films/out.webm");
    let mut export =
        Running::start(command.env("PATH", folder.path("bin")).env("TMPDIR", &films).stderr(Stdio::null()));
    let pid: u32 = wait_for("ffmpeg to start", || fs::read_to_string(folder.path("pid")).ok()?.trim().parse().ok());
    assert_eq!(names_in(&films).len(), 2, "the video and its sound");
    wait_for("the export to stop", || {
        export.signal("TERM");
        export.0.try_wait().unwrap()
    });
    assert!(names_in(&films).is_empty() && !Path::new(&format!("/proc/{pid}")).exists());
}
