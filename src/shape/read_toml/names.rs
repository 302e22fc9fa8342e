//! Finds parameters and groups by name.

use std::collections::HashMap;

use crate::source::toml::Value;

/// A name that is spelt exactly wins over one that differs in letter case.
pub struct Names {
    what: &'static str,
    exact: HashMap<String, usize>,
    lower: HashMap<String, usize>,
}

/// How many names a message lists.
const LISTED: usize = 8;

impl Names {
    pub fn of(what: &'static str) -> Self {
        Self { what, exact: HashMap::new(), lower: HashMap::new() }
    }

    /// Says whether the name is new.
    pub fn add(&mut self, name: &str, index: usize) -> bool {
        self.lower.entry(name.to_lowercase()).or_insert(index);
        *self.exact.entry(name.into()).or_insert(index) == index
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.exact.get(name).or_else(|| self.lower.get(&name.to_lowercase())).copied()
    }

    /// What the text of `value` names.
    pub fn find(&self, value: Value) -> Option<usize> {
        self.find_as(value, value.text()?)
    }

    /// What `name` names, which is the key or the text of `value`.
    pub fn find_as(&self, value: Value, name: &str) -> Option<usize> {
        self.get(name).or_else(|| value.refuse(Unknown(self, name)))
    }
}

/// The search for the nearest name is made only if the fault is one of those that are shown.
struct Unknown<'a>(&'a Names, &'a str);

impl std::fmt::Display for Unknown<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self(Names { what, exact, .. }, name) = self;
        let mut known: Vec<_> = exact.keys().map(String::as_str).collect();
        known.sort_by_key(|name| exact[*name]);
        write!(f, "names the unknown {what} {name:?}; ")?;
        match crate::error::nearest_word(name, known.iter().copied()) {
            Some(nearest) => write!(f, "did you mean {nearest:?}?"),
            None if known.is_empty() => write!(f, "no {what} has an `id`"),
            None => {
                let listed: Vec<_> = known.iter().take(LISTED).map(|name| format!("{name:?}")).collect();
                write!(
                    f,
                    "the {what}s are {}{}",
                    listed.join(", "),
                    if known.len() > LISTED { " and others" } else { "" }
                )
            }
        }
    }
}
