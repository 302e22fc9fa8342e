//! Imports point one way. These tests read the paths that the library's source names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module may import only from earlier layers than its own. Each module has to be here.
const LAYERS: &[&[&str]] = &[
    &["limits", "page"],
    &["color", "error", "keyframes"],
    &["geom", "output"],
    &["camera", "input", "source"],
    &["sound", "text"],
    &["shape"],
    &["document", "outline"],
    &["morph"],
    &["bake", "collide", "display"],
    &["scene"],
    &["assets", "render"],
    &["builtin", "export"],
    &["app"],
];

/// What only these places may name: heavy crates stay at the edges, and graphics and sound apart.
const ONLY_IN: &[(&str, &[&str])] = &[
    ("wgpu", &["render::gpu", "app"]),
    ("winit", &["app", "input::key"]),
    ("egui", &["app"]),
    ("cpal", &["sound::device"]),
    ("midir", &["sound::midi::port"]),
    ("symphonia", &["sound::recording::decode"]),
    ("usvg", &["shape::svg"]),
    ("parley", &["text"]),
    ("sound", &["sound", "document", "assets", "builtin", "export", "app"]),
];

/// All that `sound` may import.
const BELOW_SOUND: &[&str] = &["error", "keyframes", "limits", "output", "source"];

/// The [`paths`] in each file, by its module, such as `shape::svg`. The module of `lib.rs` has no name.
type Files = BTreeMap<String, [Vec<Vec<&'static str>>; 2]>;
type Graph = BTreeMap<String, BTreeSet<String>>;

fn library() -> Files {
    fn add(folder: &Path, module: &str, files: &mut Files) {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = match path.file_stem().unwrap().to_str().unwrap() {
                "bin" => continue,
                "lib" | "mod" => module.into(),
                name => child(module, name),
            };
            if path.is_dir() {
                add(&path, &name, files);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                files.insert(name, paths(std::fs::read_to_string(path).unwrap().leak()));
            }
        }
    }
    let mut files = Files::new();
    add(Path::new("src"), "", &mut files);
    files
}

fn child(module: &str, name: &str) -> String {
    if module.is_empty() { name.into() } else { format!("{module}::{name}") }
}

fn top(module: &str) -> &str {
    module.split("::").next().unwrap()
}

fn is_within(module: &str, outer: &str) -> bool {
    outer.is_empty() || module.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Words, `::` and single signs, without the comments and the unit tests.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for line in text.lines().take_while(|line| *line != "mod tests {") {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
            let length = match first {
                _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
                _ if rest.starts_with("::") => 2,
                _ => first.len_utf8(),
            };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// Takes a path such as `a::{b, c::D}` off the front of `tokens`, and adds each that it stands for.
fn take_paths<'a>(tokens: &mut &[&'a str], mut path: Vec<&'a str>, paths: &mut Vec<Vec<&'a str>>) {
    while let Some(&token) = tokens.split_off_first() {
        if token == "{" {
            while let [next, ..] = **tokens {
                match next {
                    "}" => return *tokens = &tokens[1..],
                    "," => *tokens = &tokens[1..],
                    "as" => *tokens = &tokens[2..],
                    _ => take_paths(tokens, path.clone(), paths),
                }
            }
        }
        path.extend((token != "self").then_some(token));
        let ["::", rest @ ..] = *tokens else { break };
        *tokens = rest;
    }
    paths.push(path);
}

/// The paths that a file uses, and apart from them, those that it re-exports.
fn paths(text: &str) -> [Vec<Vec<&str>>; 2] {
    let (all, mut used, mut exported) = (tokens(text), Vec::new(), Vec::new());
    let mut rest = &all[..];
    while let [first, after @ ..] = rest {
        if *first == "use" {
            let is_export = matches!(all[..all.len() - rest.len()], [.., "pub" | ")"]);
            rest = after;
            take_paths(&mut rest, Vec::new(), if is_export { &mut exported } else { &mut used });
        } else if first.starts_with(is_word) && after.first() == Some(&"::") {
            take_paths(&mut rest, Vec::new(), &mut used);
        } else {
            rest = after;
        }
    }
    // The file's own code may use what it re-exports.
    let is_used = |path: &&Vec<&str>| all.iter().filter(|token| Some(*token) == path.last()).count() > 1;
    used.extend(exported.iter().filter(is_used).cloned());
    [used, exported]
}

/// The file that has what `module` calls `path`, or else the path's first word, which may name a crate.
fn resolve(files: &Files, module: &str, path: &[&str]) -> String {
    let mut at = module.to_string();
    for (index, word) in path.iter().enumerate() {
        at = match *word {
            "crate" => String::new(),
            "super" => at.rsplit_once("::").map_or("", |(parent, _)| parent).into(),
            _ if files.contains_key(&child(&at, word)) => child(&at, word),
            _ if index == 0 => return format!("::{word}"),
            _ => {
                let is_from_child = |path: &&Vec<&str>| files.contains_key(&child(&at, path[0])) && path.len() > 1;
                let origin = files[&at].iter().flatten().filter(|path| path.last() == Some(word)).find(is_from_child);
                return origin.map_or(at.clone(), |path| resolve(files, &at, path));
            }
        };
    }
    at
}

/// What each file but `lib.rs` imports: other files, and crates as `::name`.
fn imports(files: &Files) -> Graph {
    let of = |module: &String| {
        let [used, exported] =
            files[module].each_ref().map(|paths| paths.iter().map(|path| resolve(files, module, path)));
        // A module that only passes on its own files' names does not depend on them.
        let all = used.chain(exported.filter(|target| !is_within(target, module)));
        (module.clone(), all.filter(|target| target != module && !target.is_empty()).collect())
    };
    files.keys().filter(|module| !module.is_empty()).map(of).collect()
}

/// Each largest set of nodes that all lead to each other.
fn cycles(graph: &Graph) -> BTreeSet<Vec<&str>> {
    let reached = |start| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(node) = pending.pop() {
            pending.extend(graph.get(node).into_iter().flatten().map(String::as_str).filter(|next| seen.insert(*next)));
        }
        (start, seen)
    };
    let reach: BTreeMap<_, _> = graph.keys().map(String::as_str).map(reached).collect();
    let leads = |from, to| reach.get(from).is_some_and(|seen| seen.contains(to));
    let sets = reach.iter().map(|(node, seen)| seen.iter().copied().filter(|other| leads(*other, *node)).collect());
    sets.filter(|set: &Vec<_>| set.len() > 1).collect()
}

fn faults(files: &Files) -> Vec<String> {
    let (graph, mut modules, mut faults) = (imports(files), Graph::new(), Vec::new());
    let layer = |module| LAYERS.iter().position(|layer| layer.contains(&top(module)));
    for (file, targets) in &graph {
        faults.extend(layer(file).is_none().then(|| format!("{file} is in no layer")));
        for target in targets {
            let name = top(target.trim_start_matches("::"));
            let places = ONLY_IN.iter().find(|(restricted, _)| *restricted == name);
            if places.is_some_and(|(_, places)| !places.iter().any(|place| is_within(file, place))) {
                faults.push(format!("{file} may not name {name}"));
            }
            if target.starts_with("::") || name == top(file) {
                continue;
            }
            modules.entry(top(file).into()).or_default().insert(name.into());
            if layer(target) >= layer(file) {
                faults.push(format!("{file} imports {name}, which is not in an earlier layer"));
            } else if top(file) == "sound" && !BELOW_SOUND.contains(&name) {
                faults.push(format!("{file} imports {name}, which is graphics"));
            }
        }
    }
    let between_files = cycles(&graph);
    faults.extend(
        cycles(&modules).into_iter().chain(between_files).map(|cycle| format!("a cycle: {}", cycle.join(", "))),
    );
    faults
}

#[test]
fn imports_point_one_way() {
    let faults = faults(&library());
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_kind_of_wrong_import_is_caught() {
    let cases = [
        ("shape::paint", "use crate::{error, scene::{self as a, Scene}};", "shape::paint imports scene, which is not"),
        ("geom", "fn f() { super::morph::Morph::new(); }", "a cycle: geom, morph, outline, shape"),
        ("source", "pub use crate::text::Font;", "source imports text, which is not"),
        ("shape::path", "fn f() -> crate::sound::Sound {}", "shape::path may not name sound"),
        ("sound::tone", "use crate::geom::Vec2;", "sound::tone imports geom, which is graphics"),
        ("morph::plan", "fn f(_: &wgpu::Device) {}", "morph::plan may not name wgpu"),
        ("sound::tone", "use super::Mixer;", "a cycle: sound::"),
        ("novelty", "", "novelty is in no layer"),
    ];
    let library = library();
    for (module, code, expected) in cases {
        let mut files = library.clone();
        files.entry(module.into()).or_default().iter_mut().zip(paths(code)).for_each(|(old, new)| old.extend(new));
        let faults = faults(&files);
        assert!(faults.iter().any(|fault| fault.starts_with(expected)), "{code} gave {faults:#?}");
    }
}
