//! Runs the base files and then the mods, in a Lua that can reach nothing and cannot run for ever.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use mlua::chunk::ChunkMode;
use mlua::{HookTriggers, Lua, LuaOptions, StdLib, Table, Value, VmState};
use serde_json::Value as Json;
use vecmorph::Result;
use vecmorph::error::Diagnostic;
use vecmorph::source::{Source, entries, extension};

use crate::data::Data;

/// For each file. Steps are lines, so a slow machine stops the same mods; the clock is for slow steps.
const MOST_STEPS: u32 = 2_000_000;
const MOST_TIME: Duration = Duration::from_secs(5);
const MOST_BYTES: usize = 32 << 20;
/// In the tables that are read. One table may stand in many places, so memory does not bound these.
const MOST_VALUES: usize = 500_000;
const MOST_DEPTH: u8 = 6;
/// The name of the chunk of `repeatable.lua`.
const REPEATABLE: &str = "=repeatable";

const BASE: [(&str, &str); 5] = [
    ("base/rules.lua", include_str!("base/rules.lua")),
    ("base/materials.lua", include_str!("base/materials.lua")),
    ("base/devices.lua", include_str!("base/devices.lua")),
    ("base/structures.lua", include_str!("base/structures.lua")),
    ("base/map.lua", include_str!("base/map.lua")),
];

/// The `.lua` files in `folder`.
pub fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(entries(folder)?.into_iter().filter(|path| extension(path) == "lua").collect())
}

/// The priority that a mod's opening comments give, and its name.
fn rank(source: &Source) -> Result<(i64, String)> {
    let name = source.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let lines = (1..).zip(source.text.lines().map(|line| line.trim().to_lowercase()));
    let mut comments = lines.take_while(|(_, line)| line.is_empty() || line.starts_with("--"));
    let given = comments.find_map(|(number, line)| {
        let rest = line.trim_start_matches(['-', ' ', '\t']).strip_prefix("priority")?;
        Some((number, rest.trim_start().strip_prefix([':', '='])?.trim().parse()))
    });
    match given {
        None => Ok((0, name)),
        Some((_, Ok(priority))) => Ok((priority, name)),
        Some((line, Err(_))) => {
            Err(Diagnostic { line: Some(line), ..Diagnostic::new(&source.path, "the priority must be a whole number") }
                .into())
        }
    }
}

/// The base game with the enemy fort and `mods`, the lowest priority first.
pub fn load(mut mods: Vec<Source>) -> Result<Data> {
    mods.push(Source::new("mods/enemy-fort.lua", include_str!("mods/enemy-fort.lua")));
    let mut ranked = mods.into_iter().map(|source| Ok((rank(&source)?, source))).collect::<Result<Vec<_>>>()?;
    ranked.sort_by_key(|(rank, source)| (rank.clone(), source.path.clone()));
    let base = BASE.map(|(name, text)| Source::new(name, text));
    let files: Vec<_> = base.into_iter().chain(ranked.into_iter().map(|(_, source)| source)).collect();

    let (sandbox, mut data) = (Sandbox::new(), None);
    for (index, file) in files.iter().enumerate() {
        sandbox.run(index, file, MOST_STEPS)?;
        if index + 1 >= BASE.len() {
            let steps = sandbox.progress.get().steps;
            let blame = |cause: String| Diagnostic {
                line: line_of(&cause, &files[..=index], steps),
                ..Diagnostic::new(&file.path, cause)
            };
            data = Some(sandbox.data().map_err(blame)?);
        }
    }
    Ok(data.expect("the base files were run"))
}

/// Tables do not remember where they were set. So the last of `files`, which took `steps`, is run again
/// and stopped ever closer to the step from which on its data is wrong for this `cause`.
fn line_of(cause: &str, files: &[Source], steps: u32) -> Option<usize> {
    let (mut good, mut bad, mut line, started) = (0, steps + 1, None, Instant::now());
    while good + 1 < bad && started.elapsed() < MOST_TIME {
        let (sandbox, middle) = (Sandbox::new(), u32::midpoint(good, bad));
        for (index, file) in files.iter().enumerate() {
            let _ = sandbox.run(index, file, if index + 1 == files.len() { middle } else { MOST_STEPS });
        }
        if sandbox.data().is_err_and(|found| found == cause) {
            (bad, line) = (middle, sandbox.progress.get().line);
        } else {
            good = middle;
        }
    }
    line
}

#[derive(Clone, Copy, Default)]
struct Progress {
    steps: u32,
    /// The last that was begun in the file itself.
    line: Option<usize>,
}

struct Sandbox {
    lua: Lua,
    globals: Table,
    progress: Rc<Cell<Progress>>,
}

impl Sandbox {
    fn new() -> Self {
        let start = || -> mlua::Result<Self> {
            let lua = Lua::new_with(StdLib::TABLE | StdLib::STRING | StdLib::MATH, LuaOptions::default())?;
            lua.set_memory_limit(MOST_BYTES)?;
            let repeatable: Table = lua.load(include_str!("repeatable.lua")).set_name(REPEATABLE).eval()?;
            let globals = lua.load(include_str!("sandbox.lua")).set_name("=sandbox").call(repeatable)?;
            Ok(Self { lua, globals, progress: Rc::default() })
        };
        start().expect("Lua starts")
    }

    fn run(&self, index: usize, file: &Source, most_steps: u32) -> Result<(), Diagnostic> {
        let (progress, name, started) = (self.progress.clone(), format!("={index}"), Instant::now());
        let chunk =
            self.lua.load(&file.text).set_name(&name).set_mode(ChunkMode::Text).set_environment(self.globals.clone());
        progress.take();
        let hooked = self.lua.set_hook(HookTriggers::EVERY_LINE.every_nth_instruction(100), move |_, place| {
            let Progress { steps, line } = progress.get();
            if steps >= most_steps || started.elapsed() > MOST_TIME {
                let seconds = MOST_TIME.as_secs();
                return Err(mlua::Error::runtime(format!(
                    "was stopped at the limit of {MOST_STEPS} steps or {seconds} s; does a loop never end?"
                )));
            }
            let source = place.source().source.unwrap_or_default();
            // What stands in for Lua's own functions costs no steps, as they cost none.
            if source != REPEATABLE {
                let own = place.current_line().filter(|_| source == name);
                progress.set(Progress { steps: steps + 1, line: own.or(line) });
            }
            Ok(VmState::Continue)
        });
        hooked.and_then(|()| chunk.exec()).map_err(|error| self.fault(file, &error))
    }

    fn fault(&self, file: &Source, error: &mlua::Error) -> Diagnostic {
        let message = match error {
            mlua::Error::CallbackError { cause, .. } => return self.fault(file, cause),
            mlua::Error::MemoryError(_) => format!("is past the limit of {} MB of memory", MOST_BYTES >> 20),
            mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => message.clone(),
            other => other.to_string(),
        };
        // Lua's own messages start with a chunk and a line, and end in a traceback.
        let message: String = message.lines().next().unwrap_or_default().chars().take(300).collect();
        let placed =
            message.split_once(": ").and_then(|(place, cause)| Some((place.split_once(':')?.1.parse().ok()?, cause)));
        let line = self.progress.get().line.or(placed.map(|(line, _)| line));
        Diagnostic { line, ..Diagnostic::new(&file.path, placed.map_or(message.as_str(), |(_, cause)| cause)) }
    }

    fn data(&self) -> Result<Data, String> {
        let (mut left, mut all) = (MOST_VALUES, serde_json::Map::new());
        for name in Data::GLOBALS {
            let value = self.globals.raw_get(name).map_err(|error| error.to_string())?;
            all.insert(name.into(), to_json(value, MOST_DEPTH, &mut left).map_err(|cause| format!("{name}: {cause}"))?);
        }
        let mut data: Data = serde_path_to_error::deserialize(Json::Object(all)).map_err(|error| {
            let in_lua = |step: &serde_path_to_error::Segment| match step {
                serde_path_to_error::Segment::Seq { index } => format!("[{}]", index + 1),
                key => format!(".{key}"),
            };
            let cause = error.inner().to_string().replace("f32", "a number").replace("null", "nil, a function or NaN");
            format!("{}: {cause}", error.path().iter().map(in_lua).collect::<String>().trim_start_matches('.'))
        })?;
        data.check().map(|()| data)
    }
}

fn spend(left: &mut usize, values: usize) -> Result<(), String> {
    *left = left.checked_sub(values).ok_or_else(|| format!("is past the limit of {MOST_VALUES} values"))?;
    Ok(())
}

fn to_json(value: Value, depth: u8, left: &mut usize) -> Result<Json, String> {
    spend(left, 1 + value.as_string().map_or(0, |text| text.as_bytes().len() / 16))?;
    Ok(match value {
        Value::Boolean(flag) => flag.into(),
        Value::Integer(number) => number.into(),
        Value::Number(number) => number.into(),
        Value::String(text) => text.to_string_lossy().into(),
        Value::Table(table) => {
            let depth = depth.checked_sub(1).ok_or("has tables too deep within each other, or one within itself")?;
            let pairs: Vec<(Value, Value)> = table.pairs().flatten().collect();
            if pairs.len() == table.sequence_values::<Value>().count() {
                table.sequence_values().flatten().map(|value| to_json(value, depth, left)).collect::<Result<_, _>>()?
            } else {
                let named = pairs.into_iter().map(|(key, value)| Some((key.as_string()?.as_bytes().to_vec(), value)));
                // Sorted, so that of several faults the same one is found in every run.
                let named: BTreeMap<_, _> =
                    named.collect::<Option<_>>().ok_or("has a list with a gap, or with names among its entries")?;
                let entry = |(key, value): (Vec<u8>, _)| {
                    spend(left, 1 + key.len() / 16)?;
                    Ok((String::from_utf8_lossy(&key).into(), to_json(value, depth, left)?))
                };
                Json::Object(named.into_iter().map(entry).collect::<Result<_, String>>()?)
            }
        }
        _ => Json::Null,
    })
}
