//! JSON text. Keys stay in the order given, since some players must read `ty` before the rest.

use std::fmt::{self, Display, Write};

/// An object, built a key at a time.
#[derive(Clone, Default)]
pub struct Object(String);

impl Object {
    /// A shape item of the type `kind`.
    pub fn item(kind: &str) -> Self {
        Self::default().text("ty", kind)
    }

    /// `value` prints as JSON.
    pub fn with(mut self, key: &str, value: impl Display) -> Self {
        let comma = if self.0.is_empty() { "" } else { "," };
        let _ = write!(self.0, r#"{comma}"{key}":{value}"#);
        self
    }

    pub fn maybe(self, key: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |object, value| object.with(key, value))
    }

    pub fn text(self, key: &str, text: &str) -> Self {
        self.with(key, serde_json::Value::from(text))
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds the name that editors show, and that apps find a layer or a shape by.
    pub fn named(self, name: Option<&str>) -> Self {
        name.into_iter().fold(self, |object, name| object.text("nm", name))
    }
}

impl Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{{{}}}", self.0)
    }
}

pub fn list(values: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::from("[");
    for value in values {
        let comma = if text.len() == 1 { "" } else { "," };
        let _ = write!(text, "{comma}{value}");
    }
    text + "]"
}

/// A property that is `value` at all times.
pub fn still(value: impl Display) -> Object {
    Object::default().with("a", 0).with("k", value)
}
