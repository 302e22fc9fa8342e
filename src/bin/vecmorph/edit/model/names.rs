//! Names for new layers, parameters and states.

use std::collections::{HashMap, HashSet};

/// Those that are taken, in any letter case.
pub struct Names {
    taken: HashSet<String>,
    /// The last number that each stem was given, so that naming thousands of copies does not count from 2 for each.
    numbers: HashMap<String, usize>,
}

impl Names {
    pub fn new<'a>(taken: impl Iterator<Item = &'a String>) -> Self {
        Self { taken: taken.map(|name| name.to_lowercase()).collect(), numbers: HashMap::new() }
    }

    /// Takes `wanted`, with a number if that is not free.
    pub fn add(&mut self, wanted: &str) -> String {
        let numbered = wanted.rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
        let (stem, mut name) = (numbered.map_or(wanted, |(stem, _)| stem), wanted.to_owned());
        while !self.taken.insert(name.to_lowercase()) {
            let number = self.numbers.entry(stem.into()).or_insert(1);
            *number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}
