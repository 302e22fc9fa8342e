//! JSON as one flat list of values.
//!
//! Lottie's objects take their meaning from a `ty` that may come last, and most values have several
//! forms, so they are looked up after parsing. One list makes that cheap, and keeps each key's place.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::error::Diagnostic;
use crate::limits;
use crate::source::Source;

#[derive(Clone, Copy)]
enum Value {
    Null,
    /// Also `true` and `false`, which files mix freely with 1 and 0.
    Number(f32),
    /// Its index among the texts.
    Text(u32),
    /// The index after its last descendant.
    List(u32),
    Object(u32),
}

#[derive(Clone, Copy)]
struct Node {
    /// The [`tag`] of its key.
    tag: u32,
    /// Where its key starts in the file; for an item of a list, the last key before it.
    offset: u32,
    value: Value,
}

/// Tells apart keys of up to three bytes, which nearly all are.
#[inline(always)]
fn tag(key: &str) -> u32 {
    let byte = |index: usize| key.as_bytes().get(index).copied().unwrap_or(0);
    u32::from_le_bytes([byte(0), byte(1), byte(2), key.len().min(255) as u8])
}

pub struct Document<'a> {
    text: &'a str,
    /// The first stands for whatever is missing.
    nodes: Vec<Node>,
    texts: Vec<Cow<'a, str>>,
    offset: u32,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, Diagnostic> {
        let text = source.text.trim_start_matches('\u{feff}');
        let mut nodes = Vec::with_capacity(text.len() / 4);
        nodes.push(Node { tag: 0, offset: 0, value: Value::Null });
        let mut document = Self { text, nodes, texts: Vec::new(), offset: 0 };
        let mut parser = serde_json::Deserializer::from_str(text);
        let outcome = Next { document: &mut document, tag: 0 }.deserialize(&mut parser).and_then(|()| parser.end());
        outcome.map(|()| document).map_err(|error| {
            let message = error.to_string();
            let cause = match message.split(" at line ").next().unwrap_or_default() {
                "recursion limit exceeded" => "lists and objects are nested past the limit of 128 deep".into(),
                cause => format!("not valid JSON at column {}: {cause}", error.column()),
            };
            Diagnostic { line: Some(error.line().max(1)), ..Diagnostic::new(&source.path, cause) }
        })
    }

    pub fn root(&self) -> Json<'_> {
        Json { document: self, index: 1 }
    }
}

/// A value of a document, or the lack of one.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    index: u32,
}

impl<'a> Json<'a> {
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
        self.find(tag(key), key)
    }

    fn find(self, tag: u32, key: &str) -> Self {
        let end = if let Value::Object(end) = self.node().value { end } else { 0 };
        let is_it = |member: &Self| {
            member.node().tag == tag && (key.len() <= 3 || self.document.text[member.offset()..].starts_with(key))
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
        self.text()?.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(bounded)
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

/// Exporters write huge numbers for "never".
#[inline]
fn bounded(number: f64) -> f32 {
    number.clamp(-limits::MAGNITUDE, limits::MAGNITUDE) as f32
}

/// Adds the next value to a document.
struct Next<'d, 'a> {
    document: &'d mut Document<'a>,
    tag: u32,
}

impl<'a> Next<'_, 'a> {
    #[inline]
    fn push<E>(&mut self, value: Value) -> Result<(), E> {
        self.document.nodes.push(Node { tag: self.tag, offset: self.document.offset, value });
        Ok(())
    }

    fn push_text<E>(mut self, text: Cow<'a, str>) -> Result<(), E> {
        self.document.texts.push(text);
        self.push(Value::Text(self.document.texts.len() as u32 - 1))
    }
}

impl<'a> DeserializeSeed<'a> for Next<'_, 'a> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Next<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(mut self) -> Result<(), E> {
        self.push(Value::Null)
    }

    fn visit_bool<E>(mut self, is_true: bool) -> Result<(), E> {
        self.push(Value::Number(is_true.into()))
    }

    fn visit_i64<E>(mut self, number: i64) -> Result<(), E> {
        self.push(Value::Number(bounded(number as f64)))
    }

    fn visit_u64<E>(mut self, number: u64) -> Result<(), E> {
        self.push(Value::Number(number.min(limits::MAGNITUDE as u64) as u32 as f32))
    }

    fn visit_f64<E>(mut self, number: f64) -> Result<(), E> {
        self.push(Value::Number(bounded(number)))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<(), E> {
        self.push_text(text.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.push_text(text.to_owned().into())
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        let index = self.document.nodes.len();
        self.push(Value::Null)?;
        while items.next_element_seed(Next { document: self.document, tag: 0 })?.is_some() {}
        self.document.nodes[index].value = Value::List(self.document.nodes.len() as u32);
        Ok(())
    }

    #[inline]
    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        let index = self.document.nodes.len();
        self.push(Value::Null)?;
        while let Some(tag) = members.next_key_seed(Key(self.document))? {
            members.next_value_seed(Next { document: self.document, tag })?;
        }
        let nodes = &mut self.document.nodes;
        nodes[index].value = Value::Object(nodes.len() as u32);
        if let (0, Some(first)) = (self.tag, nodes.get(index + 1)) {
            nodes[index].offset = first.offset;
        }
        Ok(())
    }
}

/// Notes where the next key is, and gives its tag.
struct Key<'d, 'a>(&'d mut Document<'a>);

impl<'a> DeserializeSeed<'a> for Key<'_, 'a> {
    type Value = u32;

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<u32, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for Key<'_, 'a> {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_borrowed_str<E>(self, key: &'a str) -> Result<u32, E> {
        self.0.offset = (key.as_ptr().addr() - self.0.text.as_ptr().addr()) as u32;
        Ok(tag(key))
    }

    fn visit_str<E>(self, key: &str) -> Result<u32, E> {
        Ok(tag(key))
    }
}
