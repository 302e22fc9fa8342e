//! XML elements whose numbers are kept apart from their text, so that they can be animated.

use std::fmt::Write;

use crate::keyframes::mix;

/// Stands for a number in a pattern.
pub const SLOT: char = '$';

pub struct Element {
    tag: &'static str,
    attributes: Vec<Attribute>,
    pub children: Vec<Element>,
}

struct Attribute {
    name: &'static str,
    pattern: String,
    numbers: Vec<f32>,
    decimals: i32,
    /// A value that need not be written.
    usual: Option<f32>,
}

pub fn rounded(number: f32, decimals: i32) -> f64 {
    let unit = 10f64.powi(decimals.abs());
    let number = f64::from(number);
    (if decimals < 0 { (number / unit).round() * unit } else { (number * unit).round() / unit }) + 0.0
}

impl Attribute {
    fn text(&self) -> String {
        let (mut text, mut numbers) = (String::new(), self.numbers.iter());
        for piece in self.pattern.split(SLOT) {
            text.push_str(piece);
            numbers.next().map(|number| write!(text, "{}", rounded(*number, self.decimals)));
        }
        text
    }

    fn unit(&self) -> f32 {
        10f32.powi(-self.decimals)
    }

    fn is_near(&self, numbers: impl Iterator<Item = f32>, tolerance: f32) -> bool {
        self.numbers.iter().zip(numbers).all(|(own, other)| (own - other).abs() <= tolerance * self.unit())
    }
}

/// The moments that a straight line between their neighbours would miss.
fn keyframes<'a>(moments: &[(f32, &'a Attribute)]) -> Vec<(f32, &'a Attribute)> {
    let (mut kept, mut next) = (vec![0, moments.len() - 1], 1);
    while let Some(&end) = kept.get(next) {
        let (start, (from, to)) = (kept[next - 1], (moments[kept[next - 1]], moments[end]));
        let miss = |index: usize| {
            let ((time, own), ends) = (moments[index], from.1.numbers.iter().zip(&to.1.numbers));
            let line = ends.map(|(a, b)| mix(*a, *b, (time - from.0) / (to.0 - from.0)));
            own.numbers.iter().zip(line).map(|(own, line)| (own - line).abs() / from.1.unit()).fold(0.0, f32::max)
        };
        match (start + 1..end).map(|index| (index, miss(index))).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((worst, 2.0..)) => kept.insert(next, worst),
            _ => next += 1,
        }
    }
    kept.into_iter().map(|index| moments[index]).collect()
}

impl Element {
    pub fn new(tag: &'static str) -> Self {
        Self { tag, attributes: Vec::new(), children: Vec::new() }
    }

    /// `text` is never a user's own.
    pub fn text(self, name: &'static str, text: impl Into<String>) -> Self {
        self.numbers_in(name, text, Vec::new(), 0)
    }

    pub fn number(self, name: &'static str, number: f32, decimals: i32) -> Self {
        self.numbers_in(name, SLOT, vec![number], decimals)
    }

    /// A number that is left out while it stays `usual`.
    pub fn unusual(self, name: &'static str, number: f32, usual: f32, decimals: i32) -> Self {
        self.number(name, number, decimals).usually(usual)
    }

    pub fn usually(mut self, usual: f32) -> Self {
        self.attributes.last_mut().into_iter().for_each(|attribute| attribute.usual = Some(usual));
        self
    }

    /// A transform is given one function at a time, under the same name.
    pub fn numbers_in(
        mut self,
        name: &'static str,
        pattern: impl Into<String>,
        numbers: Vec<f32>,
        decimals: i32,
    ) -> Self {
        self.attributes.push(Attribute { name, pattern: pattern.into(), numbers, decimals, usual: None });
        self
    }

    pub fn holding(self, children: Vec<Self>) -> Self {
        Self { children, ..self }
    }

    pub fn numbers(&self) -> usize {
        let own = self.attributes.iter().map(|attribute| 8 + attribute.numbers.len());
        own.chain(self.children.iter().map(Self::numbers)).sum()
    }

    /// Whether the two differ in their numbers alone.
    pub fn has_form_of(&self, other: &Self) -> bool {
        (self.tag, self.attributes.len(), self.children.len())
            == (other.tag, other.attributes.len(), other.children.len())
            && self.attributes.iter().zip(&other.attributes).all(|(a, b)| (a.name, &a.pattern) == (b.name, &b.pattern))
            && self.children.iter().zip(&other.children).all(|(a, b)| a.has_form_of(b))
    }

    /// Writes the first of `moments`, which are of one form, with the animations that lead through
    /// the rest. Their times are shares of the whole, and `timing` has each animation's attributes.
    pub fn write(moments: &[(f32, &Self)], timing: &str, depth: usize, out: &mut String) {
        let (first, indent) = (moments[0].1, " ".repeat(depth));
        let over_time = |index: usize| moments.iter().map(move |(time, element)| (*time, &element.attributes[index]));
        let moves = |index: usize| {
            !over_time(index).all(|(_, own)| own.is_near(first.attributes[index].numbers.iter().copied(), 0.5))
        };
        let (mut values, mut inner) = (Vec::<(&str, String)>::new(), String::new());
        for (index, attribute) in first.attributes.iter().enumerate() {
            if !moves(index) && attribute.usual.is_some_and(|usual| attribute.is_near(std::iter::repeat(usual), 0.5)) {
                continue;
            }
            let name = attribute.name;
            let follows = values
                .last_mut()
                .filter(|last| last.0 == name)
                .map(|last| write!(last.1, " {}", attribute.text()))
                .is_some();
            values.extend((!follows).then(|| (name, attribute.text())));
            // If one function of a transform moves, animations must rebuild all of them.
            if !(0..first.attributes.len()).any(|other| first.attributes[other].name == name && moves(other)) {
                continue;
            }
            let mut keys = keyframes(&over_time(index).collect::<Vec<_>>());
            keys.splice(0..0, (keys[0].0 > 0.0).then_some((0.0, keys[0].1)));
            keys.extend(keys.last().filter(|last| last.0 < 1.0).map(|last| (1.0, last.1)));
            let times = keys.iter().map(|key| rounded(key.0, 5).to_string()).collect::<Vec<_>>().join(";");
            let mut steps = keys.iter().map(|key| key.1.text()).collect::<Vec<_>>().join(";");
            let mut head = format!(r#"animate attributeName="{name}""#);
            if let Some((function, _)) = attribute.pattern.split_once('(').filter(|_| name.ends_with("ransform")) {
                steps = steps.replace(function, "").replace(['(', ')'], "");
                let additive = if follows { "sum" } else { "replace" };
                head = format!(r#"animateTransform attributeName="{name}" type="{function}" additive="{additive}""#);
            }
            let _ = writeln!(inner, r#"{indent} <{head} values="{steps}" keyTimes="{times}" {timing}/>"#);
        }
        let is_bare_group = first.tag == "g" && values.is_empty();
        for child in 0..first.children.len() {
            let moments: Vec<_> = moments.iter().map(|(time, element)| (*time, &element.children[child])).collect();
            Self::write(&moments, timing, depth + usize::from(!is_bare_group), &mut inner);
        }
        let attributes: String = values.iter().map(|(name, value)| format!(r#" {name}="{value}""#)).collect();
        let _ = match first.tag {
            _ if is_bare_group => write!(out, "{inner}"),
            tag if inner.is_empty() => writeln!(out, "{indent}<{tag}{attributes}/>"),
            tag => writeln!(out, "{indent}<{tag}{attributes}>\n{inner}{indent}</{tag}>"),
        };
    }
}
