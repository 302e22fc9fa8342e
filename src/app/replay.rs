//! Recordings of an app's input.
//!
//! A recording is lines of JSON: a [`Header`], and then `[tick, changes]` for each tick at which the
//! input is not what the tick before left it as. The last line is at the tick after the last.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Diagnostic, Error, Result};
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

impl Header {
    /// One that an app of this rate can play, or why there is none.
    fn read(line: &str, ticks_per_second: u32) -> Result<Self, String> {
        let header: Self = serde_json::from_str(line).map_err(|_| "not a recording made by --record")?;
        if header.vecmorph_replay > FORMAT {
            Err(format!("is of format {}, but this vecmorph reads up to {FORMAT}", header.vecmorph_replay))
        } else if header.ticks_per_second != ticks_per_second {
            Err(format!("was recorded by another app, at {} ticks a second", header.ticks_per_second))
        } else {
            Ok(header)
        }
    }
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

/// A tick, and the fields of the input that change at it. The last line has none.
type Line = (u64, Option<Map<String, Value>>);

pub struct Replay {
    pub header: Header,
    /// The lines that are yet to be played, with their ticks. As text, they are far smaller than whole inputs.
    lines: VecDeque<(u64, Box<str>)>,
    /// The input as the last line that was played left it.
    recorded: Input,
    pub ticks: u64,
}

impl Replay {
    pub fn load(path: &Path, ticks_per_second: u32) -> Result<Self> {
        let source = Source::read_up_to(path, limits::REPLAY_BYTES)?;
        let fault =
            |line: usize, cause: String| Error::from(Diagnostic { line: Some(line), ..Diagnostic::new(path, cause) });
        let mut numbered = (1..).zip(source.text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let (mut number, first) = numbered.next().unwrap_or((1, ""));
        let header = Header::read(first, ticks_per_second).map_err(|cause| fault(number, cause))?;
        let mut lines = VecDeque::<(u64, Box<str>)>::new();
        for (index, line) in numbered.by_ref() {
            number = index;
            let bad = |error: serde_json::Error| fault(number, format!("not a line of a recording: {error}"));
            let (tick, changes): Line = serde_json::from_str(line).map_err(bad)?;
            if lines.back().is_some_and(|(last, _)| *last >= tick) {
                return Err(fault(number, format!("tick {tick} is out of order")));
            }
            let Some(changes) = changes else {
                return match numbered.next() {
                    Some((number, _)) => Err(fault(number, "follows the end of the recording".into())),
                    None => Ok(Self { header, lines, recorded: Input::default(), ticks: tick }),
                };
            };
            serde_json::from_value::<Input>(changes.into()).map_err(bad)?;
            lines.push_back((tick, line.into()));
        }
        Err(fault(number, "the recording has no end; is it cut short?".into()))
    }

    /// Makes `input`, which the last tick left, that of `tick`. After the end, nothing is held.
    pub fn play(&mut self, tick: u64, input: &mut Input) {
        const CHECKED: &str = "each line was checked on loading";
        match self.lines.pop_front_if(|(due, _)| *due <= tick) {
            Some((_, line)) => {
                let ((_, changes), mut all): (Line, _) =
                    (serde_json::from_str(&line).expect(CHECKED), fields(&self.recorded));
                all.extend(changes.into_iter().flatten());
                self.recorded = serde_json::from_value(all.into()).expect(CHECKED);
                input.clone_from(&self.recorded);
                self.recorded.end_tick();
            }
            None if tick == self.ticks => input.release_all(),
            None => {}
        }
    }
}
