//! Recordings of an app's input.
//!
//! A recording is lines of JSON: a [`Header`], and then `[tick, changes]` for each tick at which the
//! input is not what the tick before left it as. The last line is at the tick after the last.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Diagnostic, Result};
use crate::input::Input;
use crate::source::Source;
use crate::{limits, output};

/// Format 1 knew nothing of keyboard layouts, so it plays as on a US keyboard.
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Header {
    vecmorph_replay: u32,
    pub seed: u64,
    ticks_per_second: u32,
}

fn fields(input: &Input) -> Map<String, Value> {
    match serde_json::to_value(input) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("an input is a struct of plain data"),
    }
}

pub struct Recorder {
    path: PathBuf,
    text: String,
    expected: Input,
    ticks: u64,
    ticks_per_second: u64,
    autosave: Option<JoinHandle<()>>,
    autosaved_ticks: u64,
    is_saved: bool,
}

impl Recorder {
    pub fn new(path: &Path, seed: u64, ticks_per_second: u32) -> Self {
        let header = serde_json::json!(Header { vecmorph_replay: FORMAT, seed, ticks_per_second });
        Self {
            path: path.into(),
            text: format!("{header}\n"),
            expected: Input::default(),
            ticks: 0,
            ticks_per_second: ticks_per_second.into(),
            autosave: None,
            autosaved_ticks: 0,
            is_saved: false,
        }
    }

    pub fn add(&mut self, input: &Input) {
        if *input != self.expected {
            let (mut changes, expected) = (fields(input), fields(&self.expected));
            changes.retain(|name, value| expected[name] != *value);
            self.text += &format!("{}\n", serde_json::json!([self.ticks, changes]));
            self.expected.clone_from(input);
        }
        self.expected.end_tick();
        self.ticks += 1;
    }

    /// Now and then, saves what there is so far on another thread. A lost display or a logout can
    /// end the process with no warning.
    pub fn autosave(&mut self) {
        // The whole file is written each time, so each megabyte of it adds a second.
        let pause = self.ticks_per_second * (1 + (self.text.len() as u64 >> 20));
        if self.ticks >= self.autosaved_ticks + pause && self.autosave.as_ref().is_none_or(JoinHandle::is_finished) {
            let (path, text) = (self.path.clone(), self.whole_text());
            // The last save will report whatever is wrong.
            self.autosave = Some(std::thread::spawn(move || _ = output::write(&path, text.as_bytes())));
            self.autosaved_ticks = self.ticks;
        }
    }

    pub fn save(&mut self) -> Result<()> {
        self.is_saved = true;
        self.autosave.take().map(JoinHandle::join);
        output::write(&self.path, self.whole_text().as_bytes())
    }

    fn whole_text(&self) -> String {
        format!("{}[{},null]\n", self.text, self.ticks)
    }
}

impl Drop for Recorder {
    /// A run that ends in a panic or an error is the one most worth replaying.
    fn drop(&mut self) {
        if !self.is_saved && self.ticks > 0 {
            let _ = self.save().inspect_err(|error| log::error!("{error}"));
        }
    }
}

pub struct Replay {
    pub header: Header,
    /// The input at each tick at which it changes.
    changes: VecDeque<(u64, Input)>,
    pub ticks: u64,
}

impl Replay {
    pub fn load(path: &Path, ticks_per_second: u32) -> Result<Self> {
        let source = Source::read_up_to(path, limits::REPLAY_BYTES)?;
        let fault = |line: usize, cause: String| Diagnostic { line: Some(line), ..Diagnostic::new(path, cause) };
        let mut lines = (1..).zip(source.text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let (mut number, first) = lines.next().unwrap_or((1, ""));
        let header: Header =
            serde_json::from_str(first).map_err(|_| fault(number, "not a recording made by --record".into()))?;
        if header.vecmorph_replay > FORMAT {
            return Err(fault(
                number,
                format!("is of format {}, but this vecmorph reads up to {FORMAT}", header.vecmorph_replay),
            )
            .into());
        }
        if header.ticks_per_second != ticks_per_second {
            return Err(fault(
                number,
                format!("was recorded by another app, at {} ticks a second", header.ticks_per_second),
            )
            .into());
        }
        let (mut changes, mut input) = (VecDeque::<(u64, Input)>::new(), Input::default());
        for (index, line) in lines.by_ref() {
            number = index;
            let bad = |error: serde_json::Error| fault(number, format!("not a line of a recording: {error}"));
            let (tick, changed): (u64, Option<Map<String, Value>>) = serde_json::from_str(line).map_err(bad)?;
            if changes.back().is_some_and(|last| last.0 >= tick) {
                return Err(fault(number, format!("tick {tick} is out of order")).into());
            }
            let Some(changed) = changed else {
                return match lines.next() {
                    Some((number, _)) => Err(fault(number, "follows the end of the recording".into()).into()),
                    None => Ok(Self { header, changes, ticks: tick }),
                };
            };
            let mut all = fields(&input);
            all.extend(changed);
            input = serde_json::from_value(Value::Object(all)).map_err(bad)?;
            changes.push_back((tick, input.clone()));
            input.end_tick();
        }
        Err(fault(number, "the recording has no end; is it cut short?".into()).into())
    }

    /// Makes `input`, which the last tick left, that of `tick`. After the end, nothing is held.
    pub fn play(&mut self, tick: u64, input: &mut Input) {
        match self.changes.pop_front_if(|change| change.0 <= tick) {
            Some((_, recorded)) => *input = recorded,
            None if tick == self.ticks => input.release_all(),
            None => {}
        }
    }
}
