//! Lays out TOML for people to edit.

use std::fmt::{Display, Write};

use super::toml::Keyword;
use crate::keyframes::{ControlPoint, Ease, Real};

#[derive(Default)]
pub struct Writer(pub String);

impl Writer {
    pub fn line(&mut self, text: impl Display) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "{text}");
    }

    pub fn key(&mut self, key: &str, value: impl Display) {
        self.line(format_args!("{key} = {value}"));
    }

    pub fn keyword<T: Keyword + Default>(&mut self, key: &str, value: T) {
        if value != T::default() {
            self.key(key, quoted(value.name()));
        }
    }

    pub fn list(&mut self, key: &str, entries: impl Iterator<Item = String>, per_line: usize) {
        self.key(key, list(entries, per_line));
    }

    pub fn control_point<T, N: Real>(&mut self, point: &ControlPoint<T, N>) {
        self.line("\n[[point]]");
        self.key("at", format_args!("{:?}", point.at));
        if point.ease != Ease::Linear {
            self.key("ease", quoted(&point.ease.to_string()));
        }
    }
}

/// A list on one line if it is short, and otherwise with `per_line` entries to a line.
pub fn list(entries: impl Iterator<Item = String>, per_line: usize) -> String {
    let entries: Vec<_> = entries.collect();
    if entries.iter().map(|entry| entry.len() + 2).sum::<usize>() < 80 {
        return format!("[{}]", entries.join(", "));
    }
    let lines: String = entries.chunks(per_line).map(|line| format!("  {},\n", line.join(", "))).collect();
    format!("[\n{lines}]")
}

/// `name` as a key, in quotes if it needs them.
pub fn key(name: &str) -> String {
    let is_bare =
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_bare { name.into() } else { format!("\"{}\"", name.chars().map(escaped).collect::<String>()) }
}

fn escaped(letter: char) -> String {
    match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    }
}

/// `{ a = 1, b = 2 }`, from keys and values that are already TOML.
pub fn inline_table<K: Display>(entries: impl IntoIterator<Item = (K, String)>) -> String {
    let entries: Vec<_> = entries.into_iter().map(|(key, value)| format!("{key} = {value}")).collect();
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}

/// `text` as a TOML string, whatever it holds.
pub fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// `[a, b, …]`, with no negative zeros.
pub fn numbers(numbers: impl IntoIterator<Item = f32>) -> String {
    let numbers: Vec<_> = numbers.into_iter().map(|number| (number + 0.0).to_string()).collect();
    format!("[{}]", numbers.join(", "))
}
