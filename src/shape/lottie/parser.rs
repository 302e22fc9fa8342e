//! Parses JSON into one flat list of values.
//!
//! Lottie's objects take their meaning from a `ty` that may come last, and most values have several forms,
//! so they are looked up after parsing. Parsing is most of the time that loading takes, and a file is nearly
//! all short numbers and short keys, which this reads much faster than a general parser does.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::error::Diagnostic;
use crate::limits;
use crate::source::Source;

/// Lists and objects within each other.
const DEEPEST: usize = 128;

#[derive(Clone, Copy)]
pub enum Value {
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
pub struct Node {
    /// The [`tag`] of its key.
    pub tag: u32,
    /// Where its key starts in the file, or else where it does.
    pub offset: u32,
    pub value: Value,
}

pub struct Document<'a> {
    pub text: &'a str,
    /// The first stands for whatever is missing, and the second is the root.
    pub nodes: Vec<Node>,
    pub texts: Vec<Cow<'a, str>>,
    /// The first text that was asked for a number and held none.
    pub not_a_number: OnceCell<u32>,
}

/// Tells apart keys of up to three bytes, which nearly all are.
#[inline(always)]
pub fn tag(key: &[u8]) -> u32 {
    let byte = |index: usize| key.get(index).copied().unwrap_or(0);
    u32::from_le_bytes([byte(0), byte(1), byte(2), key.len().min(255) as u8])
}

/// Exporters write huge numbers for "never".
pub fn bounded(number: f64) -> f32 {
    number.clamp(-limits::MAGNITUDE, limits::MAGNITUDE) as f32
}

/// What was expected.
type Parsed<T> = Result<T, &'static str>;

const TOO_DEEP: &str = "lists and objects are nested past the limit of 128 deep";

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, Diagnostic> {
        let text = source.text.as_str();
        let mut nodes = Vec::with_capacity(text.len() / 4);
        nodes.push(Node { tag: 0, offset: 0, value: Value::Null });
        let mut document = Self { text, nodes, texts: Vec::new(), not_a_number: OnceCell::new() };
        let mut cursor = Cursor { text, at: text.len() - text.trim_start_matches('\u{feff}').len() };
        document.fill(&mut cursor).map(|()| document).map_err(|expected| {
            let before = &text.as_bytes()[..cursor.at.min(text.len())];
            let column = before.iter().rev().take_while(|byte| **byte != b'\n').count() + 1;
            let cause = match expected {
                TOO_DEEP => expected.into(),
                _ if cursor.at >= text.len() => format!("not valid JSON: it ends where {expected} should be"),
                _ => {
                    let rest = text.get(cursor.at..).and_then(|rest| rest.lines().next()).unwrap_or_default();
                    format!("not valid JSON at column {column}: expected {expected}, found `{rest:.12}`")
                }
            };
            source.fault(cursor.at, cause)
        })
    }

    fn fill(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        // For each list or object that is open: its index, and the byte that closes the one around it.
        let (mut open, mut closer) = (Vec::with_capacity(DEEPEST), 0);
        loop {
            let mut first = cursor.next();
            let mut node = Node { tag: 0, offset: cursor.at as u32, value: Value::Null };
            if closer == b'}' {
                (first == b'"').then_some(()).ok_or("a key in quotes")?;
                (node.offset, node.tag) = (node.offset + 1, tag(cursor.quoted()?));
                (cursor.next() == b':').then(|| cursor.at += 1).ok_or("`:`")?;
                first = cursor.next();
            }
            match first {
                b'0'..=b'9' | b'-' => node.value = Value::Number(cursor.number()?),
                b'[' | b'{' => {
                    (open.len() < DEEPEST).then_some(()).ok_or(TOO_DEEP)?;
                    open.push((self.nodes.len(), closer));
                    closer = if first == b'[' { b']' } else { b'}' };
                    cursor.at += 1;
                    if cursor.next() != closer {
                        self.nodes.push(node);
                        continue;
                    }
                }
                b'"' => {
                    node.value = Value::Text(self.texts.len() as u32);
                    self.texts.push(cursor.string()?);
                }
                _ => node.value = cursor.word()?,
            }
            self.nodes.push(node);
            loop {
                let byte = cursor.next();
                if byte == b',' && closer != 0 {
                    cursor.at += 1;
                    break;
                }
                let Some((index, outer)) = open.pop() else {
                    return (cursor.at == self.text.len()).then_some(()).ok_or("the end of the file");
                };
                let end = self.nodes.len() as u32;
                self.nodes[index].value = match (closer, byte) {
                    (b']', b']') => Value::List(end),
                    (b'}', b'}') => Value::Object(end),
                    (b']', _) => return Err("`,` or `]`"),
                    _ => return Err("`,` or `}`"),
                };
                (cursor.at, closer) = (cursor.at + 1, outer);
            }
        }
    }
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    /// The byte here, or 0 at the end.
    #[inline(always)]
    fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// Goes on to the next byte that is not a space, and gives it.
    #[inline(always)]
    fn next(&mut self) -> u8 {
        while self.byte() <= b' ' && matches!(self.byte(), b' ' | b'\n' | b'\r' | b'\t') {
            self.at += 1;
        }
        self.byte()
    }

    /// Adds the digits here to `whole`, and counts them.
    #[inline(always)]
    fn digits(&mut self, whole: &mut u64) -> usize {
        let start = self.at;
        while let digit @ 0..=9 = self.byte().wrapping_sub(b'0') {
            *whole = whole.wrapping_mul(10).wrapping_add(digit.into());
            self.at += 1;
        }
        self.at - start
    }

    #[inline(always)]
    fn number(&mut self) -> Parsed<f32> {
        const SHIFTS: [f64; 10] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9];
        let (start, is_negative, mut whole, mut decimals) = (self.at, self.byte() == b'-', 0, 0);
        self.at += usize::from(is_negative);
        let units = self.digits(&mut whole);
        if self.byte() == b'.' {
            self.at += 1;
            decimals = self.digits(&mut whole);
        }
        if (1..=9).contains(&units) && decimals < SHIFTS.len() && !matches!(self.byte(), b'e' | b'E') {
            let whole = if is_negative { -(whole as i64) } else { whole as i64 };
            return Ok((whole as f64 * SHIFTS[decimals]) as f32);
        }
        while matches!(self.byte(), b'0'..=b'9' | b'e' | b'E' | b'+' | b'-') {
            self.at += 1;
        }
        self.text[start..self.at].parse().map(bounded).map_err(|_| "a number")
    }

    /// What is between the quote here and the one that closes it.
    #[inline(always)]
    fn quoted(&mut self) -> Parsed<&'a [u8]> {
        let start = self.at + 1;
        loop {
            self.at += 1;
            match self.byte() {
                b'"' => break,
                b'\\' => self.at += 1,
                0 | b'\n' => return Err("a closing quote"),
                _ => {}
            }
        }
        self.at += 1;
        Ok(&self.text.as_bytes()[start..self.at - 1])
    }

    fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.at + 1;
        let is_plain = !self.quoted()?.contains(&b'\\');
        let text = &self.text[start..self.at - 1];
        if is_plain { Ok(text.into()) } else { unescaped(text).map(Cow::Owned).ok_or("a known escape after `\\`") }
    }

    fn word(&mut self) -> Parsed<Value> {
        let words = [("true", Value::Number(1.0)), ("false", Value::Number(0.0)), ("null", Value::Null)];
        let rest = &self.text.as_bytes()[self.at..];
        let (word, value) = words.into_iter().find(|(word, _)| rest.starts_with(word.as_bytes())).ok_or("a value")?;
        self.at += word.len();
        Ok(value)
    }
}

fn unescaped(text: &str) -> Option<String> {
    // Escapes give halves of UTF-16's pairs one at a time.
    let (mut units, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, length) = match escape.as_bytes().first()? {
            b'u' => (u16::from_str_radix(escape.get(1..5)?, 16).ok()?, 5),
            letter => (b"\"\\/\x08\x0c\n\r\t"[b"\"\\/bfnrt".iter().position(|own| own == letter)?].into(), 1),
        };
        units.push(unit);
        rest = &escape[length..];
    }
    Some(String::from_utf16_lossy(&units) + rest)
}

#[cfg(all(test, feature = "lottie-archives"))]
mod tests {
    use super::super::json::Json;
    use super::*;

    fn is_same(own: Json, theirs: &serde_json::Value) -> bool {
        use serde_json::Value::*;
        match theirs {
            Null => !own.exists(),
            Bool(is_true) => own.number() == Some(f32::from(*is_true)),
            Number(number) => own.number() == number.as_f64().map(bounded),
            String(text) => own.text() == Some(text),
            Array(items) => {
                own.is_list()
                    && own.items().count() == items.len()
                    && own.items().zip(items).all(|(a, b)| is_same(a, b))
            }
            Object(members) => own.is_object() && members.iter().all(|(key, value)| is_same(own.get(key), value)),
        }
    }

    #[test]
    fn whatever_serde_json_reads_is_read_the_same_and_broken_structure_is_refused() {
        let whole = r#" {"a":[0,-1.25,512.003,1E3,-2e-2,0.12345678901234,3.4e38,[],{}],
            "names" : ["é\ud83d\ude00\/\n\"", true, false, null], "named":{"k":[[7]]}} "#;
        let (letters, mut random, mut read) = (whole.chars().collect::<Vec<_>>(), fastrand::Rng::with_seed(1), 0);
        for round in 0..3000 {
            let (mut text, place) = (letters.clone(), random.usize(..letters.len()));
            let gone = text[place];
            match round % 3 {
                0 => text[place] = letters[random.usize(..letters.len())],
                1 => _ = text.remove(place),
                _ => text.truncate(place),
            }
            let source = Source::new("a.json", text.into_iter().collect::<String>());
            match (Document::parse(&source), serde_json::from_str::<serde_json::Value>(&source.text)) {
                // A key is never unescaped, and where one is repeated the first counts.
                (Ok(_), Ok(_)) if source.text.matches('\\').count() > whole.matches('\\').count() => {}
                (Ok(_), Ok(_)) if source.text.contains(r#""names":"#) || source.text.contains(r#""named" :"#) => {}
                (Ok(own), Ok(theirs)) => {
                    assert!(is_same(Json::root(&own), &theirs), "{}", source.text);
                    read += 1;
                }
                (Err(error), Ok(_)) => panic!("{error}: {}", source.text),
                // Numbers such as `01` and `1.`, and tabs in strings, are let through.
                (Ok(_), Err(_)) => assert!(round % 3 == 0 || !"[]{}:\"".contains(gone), "{}", source.text),
                (Err(_), Err(_)) => {}
            }
        }
        assert!(read > 300, "{read}");
    }
}
