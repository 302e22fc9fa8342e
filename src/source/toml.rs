//! Walks a TOML document, recording every fault with its line instead of stopping at the first.
//!
//! A getter that returns `None` for a value that is present has recorded why. Keys and keywords
//! match in either letter case.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::pitch::note_hz;
use super::range::{self, Range};
use super::{Source, check_number};
use crate::color::Color;
use crate::error::{Error, Result, nearest_word};
use crate::keyframes::{ControlPoint, Ease, Keyframes, Real};
use crate::limits;

/// The newest format of levels, and of any other file that has a `kind`.
const FORMAT: u32 = 1;
/// The newest format of shapes.
pub(crate) const SHAPE_FORMAT: u32 = 2;
/// The newest format of sounds.
pub(crate) const SOUND_FORMAT: u32 = 2;
/// The most faults that are reported. Past this they are likely to be one mistake repeated.
const MOST_FAULTS: usize = 50;
/// Faults that are met, with their repeats, before a reader may give up.
const MOST_REPEATS: usize = 1000;

struct Report<'a> {
    source: &'a Source,
    /// Each with its offset.
    faults: RefCell<Vec<(usize, String)>>,
    /// How often one has been met, whether or not it was kept.
    met: Cell<usize>,
}

impl Report<'_> {
    fn add(&self, offset: usize, cause: impl Display) {
        self.met.set(self.met.get() + 1);
        let mut faults = self.faults.borrow_mut();
        if faults.len() < MOST_FAULTS {
            // A value that many parts take over is read once for each.
            let fault = (offset, cause.to_string());
            if !faults.contains(&fault) {
                faults.push(fault);
            }
        }
    }

    fn is_full(&self) -> bool {
        self.faults.borrow().len() >= MOST_FAULTS || self.met.get() > MOST_REPEATS
    }
}

/// Parses `source` and has `read` build a value from its top-level table.
pub fn read<T>(source: &Source, read: impl FnOnce(Table) -> Option<T>) -> Result<T> {
    super::toml_size::check(source)?;
    let root = DeTable::parse(&source.text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let line = source.text.lines().nth(source.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
        let hint = match source.text.get(span.start..).and_then(|rest| rest.chars().next()) {
            Some('“' | '”' | '‘' | '’') => "; use straight quotes",
            _ if line.is_some_and(|line| line.contains('\u{a0}')) => {
                "; this line has a no-break space, so retype its spaces"
            }
            _ if line.is_some_and(|line| line.starts_with("```")) => "; remove the Markdown fence around it",
            _ => "",
        };
        source.fault(span.start, format_args!("not valid TOML: {}{hint}", error.message()))
    })?;
    let report = Report { source, faults: RefCell::default(), met: Cell::new(0) };
    let table = Table { report: &report, entries: root.get_ref(), offset: 0 };
    let value = table.format().and_then(|_| read(table));
    let mut faults: Vec<_> =
        report.faults.into_inner().into_iter().map(|(at, cause)| source.fault(at, cause)).collect();
    faults.sort_by_key(|fault| fault.line);
    value.filter(|_| faults.is_empty()).ok_or(Error::Input(faults))
}

/// A table of a document that is being read.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    report: &'a Report<'a>,
    entries: &'a DeTable<'a>,
    offset: usize,
}

/// The value of a key, or an entry of its list.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    report: &'a Report<'a>,
    /// As the file spells it.
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    /// Whether the file that this is the top of is a sound, or is meant as one but lacks its `duration`.
    pub(crate) fn is_sound(&self) -> bool {
        self.get("duration").is_some() || self.key_of_sound().is_some()
    }

    /// One of the keys of its points that only sounds have, if most of them are such.
    pub(crate) fn key_of_sound(&self) -> Option<Value<'a>> {
        let is_any = |value: &Value, keys: &[&str]| keys.iter().any(|key| key.eq_ignore_ascii_case(value.key));
        let listed = self.get("point")?;
        let points = listed.as_list().into_iter().flatten().chain([listed]);
        let values = points.filter_map(|point| point.as_table()).flat_map(|point| point.values());
        let (of_sound, others): (Vec<_>, Vec<_>) =
            values.filter(|value| !is_any(value, &["at", "ease"])).partition(|value| {
                is_any(value, &["frequency", "components", "loudness", "left", "right", "noise", "envelope", "ring"])
            });
        (of_sound.len() > others.len()).then(|| of_sound[0])
    }

    /// The `format` of the file that this is the top of, which is the newest of its kind unless it
    /// says otherwise. A file's own keys tell its kind, so a reader of another kind can say what it is.
    pub(crate) fn format(&self) -> Option<u32> {
        let newest = match self.get("kind") {
            Some(_) => FORMAT,
            None if self.is_sound() => SOUND_FORMAT,
            None => SHAPE_FORMAT,
        };
        let Some(format) = self.get("format") else { return Some(newest) };
        match format.number(1.0..=limits::MAGNITUDE)? {
            version if version.fract() != 0.0 => format.expected("a whole number"),
            version if version > newest.into() => format
                .refuse(format_args!("is {version}, but this vecmorph reads up to format {newest}; update vecmorph")),
            version => Some(version as u32),
        }
    }

    /// The file that it is in.
    pub fn source(&self) -> &'a Source {
        self.report.source
    }

    /// The byte of that file at which it starts.
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    /// Whether the file has so many faults that reading on would only take time.
    pub(crate) fn is_hopeless(&self) -> bool {
        self.report.is_full()
    }

    /// Records a fault of the whole table.
    pub fn refuse<T>(&self, cause: impl Display) -> Option<T> {
        self.report.add(self.offset, cause);
        None
    }

    /// All that it holds.
    pub fn values(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let report = self.report;
        self.entries.iter().map(move |(key, value)| Value { report, key: key.get_ref(), value })
    }

    /// The value of a key that may be left out.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.values().find(|value| value.key.eq_ignore_ascii_case(key))
    }

    /// The value of a key that must be there.
    pub fn require(&self, key: &str) -> Option<Value<'a>> {
        self.get(key).or_else(|| self.refuse(format_args!("`{key}` is missing")))
    }

    /// A number within `range`, or `default` if the key is missing or bad.
    pub fn number_or(&self, key: &str, range: Range, default: f32) -> f32 {
        self.get(key).and_then(|value| value.number(range)).map_or(default, |number| number as f32)
    }

    /// Whether each of its keys is spelt just as one of the `known`: a quick way round [`allow`](Self::allow).
    pub(crate) fn has_only<'k>(&self, known: impl Iterator<Item = &'k [&'k str]> + Clone) -> bool {
        self.values().all(|value| known.clone().any(|keys| keys.contains(&value.key)))
    }

    /// Faults every key that is in none of the `known` lists. `elsewhere` has keys that belong in
    /// other tables, with where that is.
    pub fn allow(&self, known: &[&[&str]], elsewhere: &[(&[&str], &str)]) {
        let has = |keys: &[&str], key: &str| keys.iter().any(|known| known.eq_ignore_ascii_case(key));
        for value in self.values().take_while(|_| !self.is_hopeless()) {
            let all = || known.iter().flat_map(|keys| keys.iter().copied());
            let cause = if known.iter().any(|keys| has(keys, value.key)) {
                let first = self.get(value.key).filter(|first| first.key != value.key);
                first.map(|first| format!("repeats `{}`", first.key))
            } else if let Some((_, place)) = elsewhere.iter().find(|(keys, _)| has(keys, value.key)) {
                Some(format!("belongs {place}"))
            } else if let Some(nearest) = nearest_word(value.key, all()) {
                Some(format!("is an unknown key; did you mean `{nearest}`?"))
            } else {
                let once = all().enumerate().filter(|(index, key)| !all().take(*index).any(|earlier| earlier == *key));
                let keys: Vec<_> = once.map(|(_, key)| key).collect();
                Some(format!("is an unknown key; the keys here are {}", keys.join(", ")))
            };
            cause.and_then(|cause| value.refuse::<()>(cause));
        }
    }

    /// Reads the `[[point]]` tables: their `at` and `ease` here, and the rest through `read`.
    pub(crate) fn keyframes<T, N: Real>(
        &self,
        mut read: impl FnMut(Table<'a>) -> Option<T>,
    ) -> Option<Keyframes<T, N>> {
        let missing = || self.refuse("there is no [[point]]; a file needs at least one control point");
        let listed = self.get("point").or_else(missing)?;
        let tables = listed.tables()?;
        if tables.len() > limits::CONTROL_POINTS {
            return listed.refuse(format_args!("is past the limit of {} control points", limits::CONTROL_POINTS));
        }
        let (mut anchors, mut points) = (Vec::new(), Vec::new());
        for table in &tables {
            let anchor = if tables.len() == 1 { table.get("at") } else { table.require("at") };
            let at = anchor.and_then(|anchor| anchor.number(range::UNIT)).map(N::nearest);
            if let (Some(anchor), Some(at)) = (anchor, at) {
                if anchors.contains(&at) {
                    anchor.refuse::<()>(format_args!("repeats the anchor {at:?}; each control point needs its own"));
                }
                anchors.push(at);
            }
            let ease: Ease = table.get("ease").and_then(|ease| ease.parse()).unwrap_or_default();
            points.push(read(*table).map(|value| ControlPoint { at: at.unwrap_or(N::from(0)), ease, value }));
        }
        Keyframes::new(points.into_iter().collect::<Option<_>>()?).or_else(|| listed.refuse("is empty"))
    }
}

impl<'a> Value<'a> {
    /// The file that it is in.
    pub(crate) fn source(&self) -> &'a Source {
        self.report.source
    }

    /// The byte of that file at which it starts.
    pub(crate) fn offset(&self) -> usize {
        self.value.span().start
    }

    /// Records a fault. `cause` follows the key's name, as in "is too long".
    pub fn refuse<T>(&self, cause: impl Display) -> Option<T> {
        self.refuse_at(0, cause)
    }

    /// A fault that lies `skip` bytes into a string, which may span lines.
    pub(crate) fn refuse_at<T>(&self, skip: usize, cause: impl Display) -> Option<T> {
        let written = &self.report.source.text[self.value.span()];
        let opening = ["'''", "\"\"\""].iter().find_map(|quotes| written.strip_prefix(quotes));
        let opening =
            opening.filter(|_| skip > 0).map_or(0, |rest| written.len() - rest.trim_start_matches(['\r', '\n']).len());
        self.report.add(self.value.span().start + opening + skip, format_args!("`{}` {cause}", self.key));
        None
    }

    /// Passes on the faults of another file that this value names.
    pub fn refuse_with<T>(&self, error: Error) -> Option<T> {
        self.refuse(format_args!("names a bad file: {error}"))
    }

    /// Records that the key needs `what` instead.
    pub fn expected<T>(&self, what: &str) -> Option<T> {
        let written: String = self.report.source.text[self.value.span()].chars().take(40).collect();
        self.refuse(format_args!("needs {what}, not {}", written.lines().next().unwrap_or_default()))
    }

    /// About how many bytes it takes to write. An image counts for nothing, since all its uses share it.
    pub(crate) fn size(&self) -> usize {
        match self.value.get_ref() {
            _ if self.key.eq_ignore_ascii_case("image") => 0,
            DeValue::String(text) => text.len(),
            DeValue::Array(_) => self.as_list().into_iter().flatten().map(|entry| 2 + entry.size()).sum(),
            DeValue::Table(_) => {
                self.as_table().iter().flat_map(Table::values).map(|own| own.key.len() + own.size()).sum()
            }
            _ => self.value.span().len(),
        }
    }

    /// The string that it is. Records no fault.
    pub(crate) fn as_text(&self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    /// The table that it is. Records no fault.
    pub(crate) fn as_table(&self) -> Option<Table<'a>> {
        Some(Table { report: self.report, entries: self.value.get_ref().as_table()?, offset: self.offset() })
    }

    /// Whether it is a string.
    pub fn is_text(&self) -> bool {
        self.value.get_ref().is_str()
    }

    /// Whether it is a number.
    pub fn is_number(&self) -> bool {
        self.value.get_ref().is_integer() || self.value.get_ref().is_float()
    }

    /// Whether it is a table.
    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    /// The entries, if it is a list. Records no fault.
    pub fn as_list(&self) -> Option<impl ExactSizeIterator<Item = Value<'a>> + Clone + use<'a>> {
        let this = *self;
        Some(self.value.get_ref().as_array()?[..].iter().map(move |value| Value { value, ..this }))
    }

    /// Reads every entry of a list of at most `most`, so that each bad one is reported.
    pub fn list<T>(&self, most: usize, what: &str, read: impl FnMut(Value<'a>) -> Option<T>) -> Option<Vec<T>> {
        let entries = self.as_list().or_else(|| self.expected(&format!("a list of {what}")))?;
        let count = entries.len();
        if count > most {
            return self.refuse(format_args!("has {count} {what}, past the limit of {most}"));
        }
        Some(entries.filter_map(read).collect::<Vec<_>>()).filter(|list| list.len() == count)
    }

    /// The entries of a list of exactly `N`, which `form` shows.
    pub fn tuple<const N: usize>(&self, form: &str) -> Option<[Value<'a>; N]> {
        let mut entries = self.as_list().filter(|entries| entries.len() == N).or_else(|| self.expected(form))?;
        Some(std::array::from_fn(|_| entries.next().unwrap_or(*self)))
    }

    /// Exactly `N` numbers, each within `range`.
    pub fn numbers<const N: usize>(&self, form: &str, range: Range) -> Option<[f32; N]> {
        let mut numbers = [0.0; N];
        for (number, entry) in numbers.iter_mut().zip(self.tuple::<N>(form)?) {
            *number = entry.number(range.clone())? as f32;
        }
        Some(numbers)
    }

    /// A number within `range`, whole or not.
    pub fn number(&self, range: Range) -> Option<f64> {
        let number = match self.value.get_ref() {
            DeValue::Integer(whole) => {
                i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64)
            }
            DeValue::Float(decimal) => decimal.as_str().parse().ok(),
            _ => None,
        };
        check_number(number.or_else(|| self.expected("a number"))?, &range)
            .map_or_else(|cause| self.refuse(cause), Some)
    }

    /// `true` or `false`.
    pub fn boolean(&self) -> Option<bool> {
        self.value.get_ref().as_bool().or_else(|| self.expected("true or false"))
    }

    /// A string.
    pub fn text(&self) -> Option<&'a str> {
        self.as_text().or_else(|| self.expected("text in quotes"))
    }

    /// The one of the `known` words that a string is most likely a slip for. Records no fault.
    pub fn nearest<'k>(&self, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
        nearest_word(self.as_text().filter(|_| !self.report.is_full())?, known)
    }

    /// What a string parses to.
    pub fn parse<T: FromStr<Err = String>>(&self) -> Option<T> {
        self.text()?.parse().map_or_else(|cause| self.refuse(format_args!("is wrong: {cause}")), Some)
    }

    /// One of the words that `T` is spelt as.
    pub fn keyword<T: Keyword>(&self) -> Option<T> {
        let text = self.text()?.trim();
        T::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, value)| *value).or_else(|| {
            let names: Vec<_> = T::NAMES.iter().map(|(name, _)| format!("{name:?}")).collect();
            self.expected(&names.join(" or "))
        })
    }

    /// A number of Hz, or a note such as `"A4"`.
    pub fn frequency(&self) -> Option<f64> {
        if self.is_number() {
            return self.number(range::FREQUENCY);
        }
        let note = self.as_text().and_then(note_hz);
        note.or_else(|| self.expected("a number of Hz, or a note such as \"A4\" or \"C#3\""))
    }

    /// A CSS colour, or a list of channels from 0 to 1.
    pub fn color(&self) -> Option<Color> {
        self.color_among(&HashMap::new())
    }

    /// As [`color`](Self::color), or one of `named`, whose names are in lower case.
    pub(crate) fn color_among(&self, named: &HashMap<String, Color>) -> Option<Color> {
        const FORM: &str = "a colour: its name or CSS code in quotes, or [r, g, b, a] from 0 to 1";
        if let Some(channels) = self.as_list() {
            return match channels.len() {
                3 => self.numbers(FORM, range::UNIT).map(|[red, green, blue]| Color::rgb(red, green, blue)),
                _ => self.numbers::<4>(FORM, range::UNIT).map(Color::from),
            };
        }
        let text = self.as_text().or_else(|| self.expected(FORM))?;
        named.get(&text.trim().to_lowercase()).copied().or_else(|| text.parse().ok()).or_else(|| {
            let css_names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
            match self.nearest(named.keys().take(1000).map(String::as_str).chain(css_names)) {
                Some(nearest) => {
                    self.refuse(format_args!("has the unknown colour {text:?}; did you mean {nearest:?}?"))
                }
                None => self.expected(FORM),
            }
        })
    }

    /// A table.
    pub fn table(&self) -> Option<Table<'a>> {
        self.as_table().or_else(|| self.expected("a table"))
    }

    /// The tables of `[[key]]`, or the single one of `[key]`.
    pub fn tables(&self) -> Option<Vec<Table<'a>>> {
        match self.as_table() {
            Some(table) => Some(vec![table]),
            None => self.list(usize::MAX, "tables", |entry| entry.table()),
        }
    }
}

/// An enum that files spell as one of a few words.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Each value with its word.
    const NAMES: &[(&str, Self)];

    /// Its word.
    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }
}
