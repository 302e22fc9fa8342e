//! Custom properties, and putting their values in place of `var()`.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use cssparser::{Parser, Token};

use super::budget::Budget;
use super::syntax::{Parsed, invalid, rest, whole};

/// A longer value is invalid, as in browsers: variables that double each other would fill the memory.
const MOST_BYTES: usize = 1 << 20;
/// Brackets and variables within each other. This bounds the stack.
const DEEPEST: usize = 128;
const LOOKUP_STEPS: usize = 16;

pub fn mentions_variable(text: &str) -> bool {
    text.match_indices('(').any(|(at, _)| text.as_bytes()[at.saturating_sub(3)..at].eq_ignore_ascii_case(b"var"))
}

/// The variables that an element can see.
#[derive(Default)]
pub struct Variables {
    /// `None` where the element's own declaration is invalid, which hides an inherited value.
    own: BTreeMap<Rc<str>, Option<Rc<str>>>,
    inherited: Option<Rc<Variables>>,
}

impl Variables {
    /// Those of a child that has `declared` these names and values.
    pub fn child(self: &Rc<Self>, declared: Vec<(Rc<str>, Rc<str>)>, budget: &Budget) -> Rc<Self> {
        if declared.is_empty() {
            return self.clone();
        }
        let mut substitution =
            Substitution { pending: declared.iter().cloned().collect(), ..Substitution::new(self, budget) };
        for (name, _) in &declared {
            substitution.variable(name, 0);
        }
        Rc::new(substitution.known)
    }

    fn get(&self, name: &str) -> Option<Rc<str>> {
        std::iter::successors(Some(self), |scope| scope.inherited.as_deref())
            .find_map(|scope| scope.own.get(name))?
            .clone()
    }

    /// `text` with no variables or comments, or `None` if a variable has neither a value nor a fallback.
    pub fn substitute(self: &Rc<Self>, text: &Rc<str>, budget: &Budget) -> Option<Rc<str>> {
        Substitution::new(self, budget).text(text, 0)
    }
}

struct Substitution<'a> {
    known: Variables,
    /// Declared on this element, and not yet worked out.
    pending: BTreeMap<Rc<str>, Rc<str>>,
    /// Being worked out, each for the one before.
    open: Vec<Rc<str>>,
    cyclic: HashSet<Rc<str>>,
    budget: &'a Budget,
}

impl<'a> Substitution<'a> {
    fn new(inherited: &Rc<Variables>, budget: &'a Budget) -> Self {
        let known = Variables { own: BTreeMap::new(), inherited: Some(inherited.clone()) };
        Self { known, pending: BTreeMap::new(), open: Vec::new(), cyclic: HashSet::new(), budget }
    }

    fn variable(&mut self, name: &str, depth: usize) -> Option<Rc<str>> {
        if let Some(start) = self.open.iter().position(|open| **open == *name) {
            self.cyclic.extend(self.open[start..].iter().cloned());
            return None;
        }
        if let Some((name, text)) = self.pending.remove_entry(name) {
            self.open.push(name.clone());
            let value = self.text(&text, depth).filter(|_| !self.cyclic.contains(&name));
            self.open.pop();
            match value {
                Some(value) if ["inherit", "unset", "revert"].iter().any(|word| value.eq_ignore_ascii_case(word)) => {}
                value => _ = self.known.own.insert(name, value.filter(|value| !value.eq_ignore_ascii_case("initial"))),
            }
        }
        self.known.get(name)
    }

    fn text(&mut self, text: &Rc<str>, depth: usize) -> Option<Rc<str>> {
        if !mentions_variable(text) && !text.contains("/*") {
            return Some(text.clone());
        }
        let mut output = String::new();
        whole(text, |input| self.copy(input, &mut output, depth))?;
        Some(output.trim().into())
    }

    fn copy(&mut self, input: &mut Parser, output: &mut String, depth: usize) -> Parsed<()> {
        loop {
            let (start, before) = (input.position(), output.len());
            match input.next_including_whitespace_and_comments().cloned() {
                Err(_) => return Ok(()),
                Ok(_) if depth > DEEPEST => return invalid(),
                Ok(Token::Comment(_)) => output.push(' '),
                Ok(Token::Function(name)) if name.eq_ignore_ascii_case("var") => {
                    // The spaces keep `var(--size)px` from becoming a length.
                    output.push(' ');
                    input.parse_nested_block(|input| self.reference(input, output, depth + 1))?;
                    output.push(' ');
                }
                Ok(Token::Function(_) | Token::ParenthesisBlock) => {
                    output.push_str(input.slice_from(start));
                    input.parse_nested_block(|input| self.copy(input, output, depth + 1))?;
                    output.push(')');
                }
                Ok(_) => output.push_str(input.slice_from(start)),
            }
            if !self.budget.spend(output.len() - before) || output.len() > MOST_BYTES {
                return invalid();
            }
        }
    }

    fn reference(&mut self, input: &mut Parser, output: &mut String, depth: usize) -> Parsed<()> {
        // A name may be looked for in each of the elements around this one.
        self.budget.spend(LOOKUP_STEPS);
        let name = input.expect_ident_cloned()?;
        let has_fallback = !input.is_exhausted() && input.expect_comma().map(|()| true)?;
        match self.variable(&name, depth) {
            Some(value) => {
                output.push_str(&value);
                rest(input);
                Ok(())
            }
            None if has_fallback => self.copy(input, output, depth),
            None => invalid(),
        }
    }
}
