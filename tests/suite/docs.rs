//! Runs what the manual shows. Its other Rust is run with the doctests, and its Lua with Forts.

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// A block of code in the manual.
struct Block {
    /// The paragraph before it, on one line.
    intro: String,
    language: String,
    text: String,
}

impl Block {
    /// The file that the paragraph names right after `words`.
    fn file_after(&self, words: &str) -> Option<&str> {
        self.intro.split_once(&format!("{words} `"))?.1.split('`').next()
    }
}

fn blocks(path: impl AsRef<Path>) -> Vec<Block> {
    let page = read(path);
    let pieces: Vec<_> = page.split("```").collect();
    let block = |[prose, code]: &[&str; 2]| {
        let (language, text) = code.split_once('\n').unwrap();
        let intro = prose.trim_end().rsplit("\n\n").next().unwrap().replace('\n', " ");
        Block { intro, language: language.into(), text: text.into() }
    };
    pieces.as_chunks().0.iter().map(block).collect()
}

fn pages() -> impl Iterator<Item = Vec<Block>> {
    let entries = ["docs", "docs/guides"].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).map(blocks)
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap().replace('\r', "")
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

/// Saves a block where the page says to, as a reader would, and gives the file's name.
fn save(block: &Block, folder: &Folder) -> String {
    if let Some(name) = block.file_after("this to") {
        folder.write(name, read(folder.path(name)) + &block.text);
        return name.into();
    }
    let name = block.file_after("this as").map_or_else(|| format!("unnamed.{}", block.language), String::from);
    folder.write(&name, &block.text);
    name
}

#[test]
fn every_file_and_command_in_the_manual_works() {
    let (mut files, mut commands) = (0, 0);
    for page in pages() {
        let folder = readers_folder();
        for block in page {
            if matches!(block.language.as_str(), "toml" | "wgsl" | "svg") {
                folder.run(&format!("check {}", save(&block, &folder)));
                files += 1;
            }
            let lines = block.text.lines().filter(|_| block.language == "sh");
            for line in lines.filter_map(|line| line.strip_prefix("vecmorph ")) {
                let command = line.split(['#', '>']).next().unwrap();
                match command.split(' ').next().unwrap() {
                    // The editor and Transcend's format have tests of their own, so these are only parsed.
                    word if word == "edit" || command.contains("transcend") => folder.run(&format!("{command} --help")),
                    "view" | "play" => folder.run(&format!("{command} --headless --seconds 0.2 --screenshot seen.png")),
                    "sound" if !command.contains(" -o ") => folder.run(&format!("{command} -o heard.wav")),
                    _ => folder.run(command),
                };
                commands += 1;
            }
        }
    }
    assert!(files >= 18 && commands >= 40, "only {files} files and {commands} commands were found");
}

#[test]
fn the_programs_that_open_a_window_are_examples() {
    // The sketch guide's programs are only compiled, with the doctests.
    let is_example = |block: &Block| block.language == "rust,no_run" && !block.text.contains("\"Petals\"");
    let mut shown: Vec<_> = pages().flatten().filter(is_example).map(|block| block.text).collect();
    let mut examples = ["blob", "walk", "stars"].map(|name| read(format!("examples/{name}.rs")));
    shown.sort();
    examples.sort();
    assert_eq!(shown, examples);
}

#[test]
fn the_small_examples_draw() {
    for name in ["blob", "walk", "stars", "blossom"] {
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
        assert_ne!(picture.pixel(640, 360), picture.pixel(200, 360), "{name}");
    }
}

#[test]
fn the_steps_of_the_game_guide_are_its_example() {
    let steps = blocks("docs/guides/game.md").into_iter().filter(|block| block.language == "rust,ignore");
    assert_eq!(steps.map(|block| block.text).collect::<Vec<_>>().join("\n"), read("examples/catch.rs"));
}
