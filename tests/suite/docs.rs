//! Runs what the manual shows. Its other Rust is run with the doctests, and its Lua with Forts.

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// Each page's blocks of code, with their languages.
fn pages() -> Vec<Vec<(String, String)>> {
    let paths = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let blocks = |path| {
        let page = std::fs::read_to_string(path).unwrap().replace('\r', "");
        let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        blocks.map(|(language, text)| (language.into(), text.into())).collect()
    };
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).map(blocks).collect()
}

/// With what the manual takes for granted.
fn readers_folder() -> Folder {
    let folder = Folder::new();
    for (name, element) in [("a", "rect width='9' height='5'"), ("b", "circle r='4'"), ("c", "path d='M0 0H9L4 9Z'")] {
        folder.write(
            &format!("{name}.svg"),
            format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'><{element}/></svg>"),
        );
    }
    folder
}

#[test]
fn every_file_and_command_in_the_manual_works() {
    let mut counts = [0; 2];
    for page in pages() {
        let folder = readers_folder();
        for (language, text) in page {
            if matches!(language.as_str(), "toml" | "wgsl") {
                // The tutorial's commands go on to use it by this name.
                folder.write(&format!("flower.{language}"), &text);
                folder.run(&format!("check flower.{language}"));
                counts[0] += 1;
            }
            for line in text.lines().filter(|_| language == "sh").filter_map(|line| line.strip_prefix("vecmorph ")) {
                let command = line.split(['#', '>']).next().unwrap();
                match command.split(' ').next().unwrap() {
                    // The editor and Transcend's format have tests of their own, so these are only parsed.
                    word if word == "edit" || command.contains("transcend") => folder.run(&format!("{command} --help")),
                    "view" | "play" => folder.run(&format!("{command} --headless --seconds 0.2 --screenshot seen.png")),
                    "sound" => folder.run(&format!("{command} -o heard.wav")),
                    _ => folder.run(command),
                };
                counts[1] += 1;
            }
        }
    }
    assert!(counts[0] >= 9 && counts[1] >= 18, "{counts:?}");
}

#[test]
fn the_programs_that_open_a_window_are_examples_that_draw() {
    let mut shown: Vec<_> = pages().concat().into_iter().filter(|(language, _)| language == "rust,no_run").collect();
    for name in ["blob", "walk", "stars"] {
        let source = std::fs::read_to_string(format!("examples/{name}.rs")).unwrap().replace('\r', "");
        shown.remove(shown.iter().position(|(_, text)| *text == source).expect("the manual shows it"));
        let (folder, mut command) = (
            Folder::new(),
            Command::new(Path::new(env!("CARGO_BIN_EXE_vecmorph")).with_file_name("examples").join(name)),
        );
        folder
            .isolate(&mut command)
            .current_dir(".")
            .args(["--headless", "--seconds", "1", "--screenshot"])
            .arg(folder.path("seen.png"));
        assert!(command.status().expect("a plain `cargo test` builds the examples").success());
        let picture = read_png(&folder.path("seen.png"));
        assert_ne!(picture.pixel(640, 360), picture.pixel(200, 360));
    }
    // A first step is only compiled, with the doctests.
    shown.retain(|(_, text)| !text.contains("\"Step 1\""));
    assert_eq!(shown, []);
}

#[test]
fn the_steps_of_the_sketch_are_its_example() {
    let source = std::fs::read_to_string("examples/blossom.rs").unwrap().replace('\r', "");
    let page = pages().into_iter().find(|page| page.iter().any(|(_, text)| text.contains("\"Step 1\""))).unwrap();
    let steps: Vec<_> = page.into_iter().filter(|(language, _)| language == "rust,ignore").collect();
    assert!(steps.len() == 4 && steps.iter().all(|(_, text)| source.contains(text)));
}
