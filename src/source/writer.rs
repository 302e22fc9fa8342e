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

    pub fn number(&mut self, key: &str, value: f32, default: f32) {
        if value != default {
            self.key(key, value + 0.0);
        }
    }

    pub fn keyword<T: Keyword + Default>(&mut self, key: &str, value: T) {
        if value != T::default() {
            self.key(key, quoted(value.name()));
        }
    }

    /// A list on one line if it is short, and otherwise with `per_line` entries to a line.
    pub fn list(&mut self, key: &str, entries: impl Iterator<Item = String>, per_line: usize) {
        let entries: Vec<_> = entries.collect();
        if entries.iter().map(|entry| entry.len() + 2).sum::<usize>() < 80 {
            return self.key(key, format_args!("[{}]", entries.join(", ")));
        }
        self.key(key, "[");
        entries.chunks(per_line).for_each(|line| self.line(format_args!("  {},", line.join(", "))));
        self.line("]");
    }

    pub fn control_point<T, N: Real>(&mut self, point: &ControlPoint<T, N>) {
        self.line("\n[[point]]");
        self.key("at", format_args!("{:?}", point.at));
        if point.ease != Ease::Linear {
            self.key("ease", quoted(&point.ease.to_string()));
        }
    }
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
