//! Gives out ids, none of them twice.

use rustc_hash::FxHashMap;

/// Each id that is taken, with the last number that was put after it.
#[derive(Default)]
pub struct UniqueIds(FxHashMap<String, usize>);

impl UniqueIds {
    /// `wanted`, or if that is taken, the same with a number, as in `eye-2`.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut id = wanted.to_owned();
        while self.0.contains_key(&id) {
            let number = self.0.entry(wanted.into()).or_default();
            *number += 1;
            id = format!("{wanted}-{number}");
        }
        self.0.insert(id.clone(), 1);
        id
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_taken_id_gets_the_first_free_number() {
        let mut ids = super::UniqueIds::default();
        assert_eq!(["a", "a-3", "a", "a", "a-2"].map(|id| ids.claim(id)), ["a", "a-3", "a-2", "a-4", "a-2-2"]);
    }
}
