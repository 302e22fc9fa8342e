//! Looks values up in parsed JSON.

use super::parser::{Document, Node, Value, bounded, tag};

/// A value of a document, or the lack of one.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    index: u32,
}

impl<'a> Json<'a> {
    pub fn root(document: &'a Document<'a>) -> Self {
        Self { document, index: 1 }
    }

    #[inline]
    fn node(self) -> &'a Node {
        &self.document.nodes[self.index as usize]
    }

    #[inline]
    fn end(self) -> u32 {
        match self.node().value {
            Value::List(end) | Value::Object(end) => end,
            _ => self.index + 1,
        }
    }

    #[inline]
    fn children(self, end: u32) -> impl Iterator<Item = Self> + Clone {
        let mut next = Self { index: self.index + 1, ..self };
        std::iter::from_fn(move || {
            let child = next;
            (child.index < end).then(|| {
                next.index = child.end();
                child
            })
        })
    }

    #[inline]
    pub fn get(self, key: &str) -> Self {
        self.find(tag(key.as_bytes()), key)
    }

    fn find(self, tag: u32, key: &str) -> Self {
        let end = if let Value::Object(end) = self.node().value { end } else { 0 };
        let is_it = |member: &Self| {
            member.node().tag == tag
                && (key.len() <= 3 || self.document.text.as_bytes()[member.offset()..].starts_with(key.as_bytes()))
        };
        self.children(end).find(is_it).unwrap_or(Self { index: 0, ..self })
    }

    /// Of a list. Anything else has none.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children(if let Value::List(end) = self.node().value { end } else { 0 })
    }

    /// The item at `index` of a list, or else its first. Anything else stands for a list of itself.
    #[inline]
    pub fn item(self, index: usize) -> Self {
        self.items().nth(index).or_else(|| self.items().next()).unwrap_or(self)
    }

    #[inline]
    pub fn exists(self) -> bool {
        !matches!(self.node().value, Value::Null)
    }

    #[inline]
    pub fn is_list(self) -> bool {
        matches!(self.node().value, Value::List(_))
    }

    #[inline]
    pub fn is_object(self) -> bool {
        matches!(self.node().value, Value::Object(_))
    }

    #[inline]
    pub fn number(self) -> Option<f32> {
        match self.node().value {
            Value::Number(number) => Some(number),
            Value::Text(_) => self.quoted_number(),
            _ => None,
        }
    }

    #[cold]
    fn quoted_number(self) -> Option<f32> {
        let number = self.text()?.trim().parse().ok().filter(|number: &f64| number.is_finite());
        if number.is_none() {
            self.document.not_a_number.get_or_init(|| self.index);
        }
        number.map(bounded)
    }

    /// The first text of the whole document that stood where a number was wanted.
    pub fn first_misplaced_text(self) -> Option<Self> {
        self.document.not_a_number.get().map(|&index| Self { index, ..self })
    }

    pub fn integer(self) -> Option<i32> {
        self.number().map(|number| number as i32)
    }

    pub fn is_set(self) -> bool {
        self.number().is_some_and(|number| number != 0.0)
    }

    pub fn text(self) -> Option<&'a str> {
        if let Value::Text(index) = self.node().value { Some(&self.document.texts[index as usize]) } else { None }
    }

    /// How many values it holds, with itself.
    pub fn size(self) -> usize {
        (self.end() - self.index) as usize
    }

    /// About where it is in the file, in bytes.
    pub fn offset(self) -> usize {
        self.node().offset as usize
    }
}
