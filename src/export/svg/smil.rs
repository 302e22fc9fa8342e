//! Writes an element that is known at several snapshots as text, with the SMIL animations that lead
//! through them. Times are shares of the whole animation.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, Id};
use super::element::{Attribute, Element, SLOT};
use crate::export::Timeline;
use crate::export::samples::{nearest_turn, rounded};
use crate::geom::Contour;
use crate::keyframes::{mix, thinned};

const TIME_DECIMALS: i32 = 5;

/// One element through time. Its snapshots are in order, and [of one form](Element::has_form_of).
pub type History<'a> = [(f32, &'a Element)];

pub struct Writer {
    /// The attributes that every animation has.
    timing: String,
    pub definitions: Definitions,
    /// Whether ids are left out, as they are in a mask so that what is seen has them.
    pub is_anonymous: bool,
    /// The definition that has been written for a time and a fingerprint, which copies so share.
    shared: FxHashMap<(u32, u64), Id>,
}

impl Writer {
    pub fn new(timeline: &Timeline) -> Self {
        let repeats = if timeline.plays == 0 { "indefinite".into() } else { timeline.plays.to_string() };
        let mut timing = format!(r#"dur="{}s" repeatCount="{repeats}""#, rounded(timeline.seconds(), 4));
        timing.extend((timeline.plays > 0).then_some(r#" fill="freeze""#));
        Self { timing, definitions: Definitions::default(), is_anonymous: false, shared: FxHashMap::default() }
    }

    /// The element as it first is, with its animations, its children and then `content`. With
    /// `shown`, it is hidden at other times.
    pub fn element(&mut self, history: &History, shown: Option<Range<f32>>, content: &str) -> String {
        let id = history[0].1.id.as_deref().filter(|_| !self.is_anonymous).map(|id| self.definitions.claim(id));
        self.opened_with(id.map(|id| format!(r#" id="{id}""#)).unwrap_or_default(), history, shown, content)
    }

    /// Writes an element for others to refer to.
    pub fn define(&mut self, history: &History, content: &str) -> Id {
        let id = self.definitions.next_id();
        let text = self.opened_with(format!(r#" id="{id}""#), history, None, content);
        self.definitions.text += &text;
        id
    }

    fn opened_with(&mut self, mut head: String, history: &History, shown: Option<Range<f32>>, content: &str) -> String {
        let (first, mut body) = (history[0].1, String::new());
        if let Some(shown) = shown {
            self.switch(shown, &mut head, &mut body);
        }
        let own = |index: usize| history.iter().map(move |(time, element)| (*time, element.attributes[index].clone()));
        let data = (first.tag == "path").then(|| path_data(history));
        let all = data.into_iter().chain((0..first.attributes.len()).map(|index| own(index).collect()));
        let all: Vec<_> = all.map(Series::new).filter(|series| !series.is_usual()).collect();
        for functions in all.chunk_by(|a, b| a.first().name == b.first().name) {
            let texts: Vec<_> = functions.iter().map(|series| series.text(series.first())).collect();
            let _ = write!(head, r#" {}="{}""#, functions[0].first().name, texts.join(" "));
            // If one function of a transform moves, animations must rebuild all of them.
            if functions.iter().any(Series::moves) {
                for (index, series) in functions.iter().enumerate() {
                    let _ = writeln!(body, "<{} {}/>", series.animation(index > 0), self.timing);
                }
            }
        }
        for (index, (name, _)) in first.references.iter().enumerate() {
            let id = self.shared(&within(history, |element| &element.references[index].1));
            let _ = write!(head, r#" {name}="url(#{id})""#);
        }
        if let Some(image) = &first.image {
            let _ = write!(head, r##" href="#{}""##, self.definitions.image(image));
        }
        let is_bare = head.is_empty() && body.is_empty();
        for index in 0..first.children.len() {
            body += &self.element(&within(history, |element| &element.children[index]), None, "");
        }
        body += content;
        match first.tag {
            "g" if is_bare => body,
            tag if body.is_empty() => format!("<{tag}{head}/>\n"),
            tag => format!("<{tag}{head}>\n{body}</{tag}>\n"),
        }
    }

    fn switch(&self, shown: Range<f32>, head: &mut String, body: &mut String) {
        // Rounded down, so that at the very time of a frame that frame shows.
        let [start, end] = [shown.start, shown.end].map(|time| {
            let scale = 10f64.powi(TIME_DECIMALS);
            (f64::from(time) * scale).floor() / scale
        });
        let steps = [(0.0, "none"), (start, "inline"), (end, "none")];
        let steps = &steps[usize::from(start == 0.0)..3 - usize::from(end >= 1.0)];
        let (times, values): (Vec<_>, Vec<_>) = steps.iter().map(|(time, value)| (time.to_string(), *value)).unzip();
        head.extend((start > 0.0).then_some(r#" display="none""#));
        let (times, values, timing) = (times.join(";"), values.join(";"), &self.timing);
        let _ = writeln!(
            body,
            r#"<animate attributeName="display" calcMode="discrete" values="{values}" keyTimes="{times}" {timing}/>"#
        );
    }

    /// A definition that goes through `history`, which is written unless there is one.
    fn shared(&mut self, history: &History) -> Id {
        let key = |(time, element): &(f32, &Element)| {
            let mut hasher = DefaultHasher::new();
            element.fingerprint(&mut hasher);
            (time.to_bits(), hasher.finish())
        };
        let keys: Vec<_> = history.iter().map(key).collect();
        let known = self.shared.get(&keys[0]);
        if let Some(id) = known.filter(|_| keys.iter().all(|key| self.shared.get(key) == known)) {
            return *id;
        }
        let id = self.define(history, "");
        self.shared.extend(keys.into_iter().map(|key| (key, id)));
        id
    }
}

fn within<'a>(history: &History<'a>, inner: impl Fn(&'a Element) -> &'a Element) -> Vec<(f32, &'a Element)> {
    history.iter().map(|(time, element)| (*time, inner(element))).collect()
}

/// The `d` of each snapshot. SMIL needs the same commands in all, so an edge that ever bends is always a curve.
fn path_data(history: &History) -> Vec<(f32, Attribute)> {
    let mut is_curve: Vec<_> = history[0].1.contours.iter().flat_map(Contour::edges).map(|_| false).collect();
    for (_, path) in history {
        let edges = path.contours.iter().flat_map(Contour::edges);
        is_curve.iter_mut().zip(edges).for_each(|(is_curve, (from, _))| *is_curve |= !from.is_straight());
    }
    let data = |path: &Element| {
        let (mut pattern, mut points, mut is_curve) = (String::new(), Vec::new(), is_curve.iter());
        for contour in path.contours.iter().filter(|contour| !contour.vertices.is_empty()) {
            pattern += "M$ $";
            points.push(contour.vertices[0].at);
            for (index, ((from, to), is_curve)) in contour.edges().zip(&mut is_curve).enumerate() {
                if *is_curve {
                    pattern += "C$ $ $ $ $ $";
                    points.extend(from.handles(to.at).into_iter().chain([to.at]));
                } else if index + 1 < contour.vertices.len() {
                    pattern += "L$ $";
                    points.push(to.at);
                }
            }
            // A lone point still has caps.
            pattern.extend((contour.closed || contour.vertices.len() == 1).then_some('Z'));
        }
        Attribute::new("d", pattern, points.into_iter().flat_map(|point| point.to_array()), path.decimals)
    };
    history.iter().map(|(time, path)| (*time, data(path))).collect()
}

/// One attribute, or one function of a transform, through time.
struct Series {
    snapshots: Vec<(f32, Attribute)>,
    /// The most that any snapshot needs.
    decimals: i32,
}

impl Series {
    fn new(mut snapshots: Vec<(f32, Attribute)>) -> Self {
        if snapshots[0].1.pattern.starts_with("rotate") {
            let mut last = snapshots[0].1.numbers[0];
            for (_, Attribute { numbers, .. }) in &mut snapshots {
                numbers[0] = nearest_turn(numbers[0], last);
                last = numbers[0];
            }
        }
        Self { decimals: snapshots.iter().map(|(_, own)| own.decimals).max().unwrap_or(0), snapshots }
    }

    fn first(&self) -> &Attribute {
        &self.snapshots[0].1
    }

    fn text(&self, attribute: &Attribute) -> String {
        let (mut text, mut numbers) = (String::new(), attribute.numbers.iter());
        for piece in attribute.pattern.split(SLOT) {
            text += piece;
            numbers.next().map(|number| write!(text, "{}", rounded(*number, self.decimals)));
        }
        text
    }

    /// How far an attribute is from `numbers`, in units of the last decimal.
    fn distance(&self, attribute: &Attribute, numbers: impl Iterator<Item = f32>) -> f32 {
        let gaps = attribute.numbers.iter().zip(numbers).map(|(own, other)| (own - other).abs());
        gaps.fold(0.0, f32::max) * 10f32.powi(self.decimals)
    }

    fn moves(&self) -> bool {
        self.snapshots.iter().any(|(_, own)| self.distance(own, self.first().numbers.iter().copied()) > 0.5)
    }

    fn is_usual(&self) -> bool {
        let stays = |usual| self.snapshots.iter().all(|(_, own)| self.distance(own, std::iter::repeat(usual)) <= 0.5);
        self.first().usual.is_some_and(stays)
    }

    /// The snapshots that a straight line between their neighbours would miss, and those that hold the ends until
    /// the times 0 and 1.
    fn keyframes(&self) -> Vec<(f32, &Attribute)> {
        let mut snapshots: Vec<_> = self.snapshots.iter().map(|(time, own)| (*time, own)).collect();
        snapshots.splice(0..0, (snapshots[0].0 > 0.0).then_some((0.0, snapshots[0].1)));
        snapshots.extend(snapshots.last().filter(|last| last.0 < 1.0).map(|last| (1.0, last.1)));
        let kept = thinned(vec![0, snapshots.len() - 1], self.first().tolerance, |index, ends| {
            let [from, to] = ends.map(|end| snapshots[end]);
            let share = (snapshots[index].0 - from.0) / (to.0 - from.0).max(f32::MIN_POSITIVE);
            self.distance(snapshots[index].1, from.1.numbers.iter().zip(&to.1.numbers).map(|(a, b)| mix(*a, *b, share)))
        });
        kept.into_iter().map(|index| snapshots[index]).collect()
    }

    /// The start of its animation's tag. `follows` says that another function of the transform comes before.
    fn animation(&self, follows: bool) -> String {
        let Attribute { name, pattern, .. } = self.first();
        let keys = self.keyframes();
        let mut values = keys.iter().map(|key| self.text(key.1)).collect::<Vec<_>>().join(";");
        let mut tag = format!(r#"animate attributeName="{name}""#);
        if let Some((function, _)) = pattern.split_once('(').filter(|_| name.ends_with("ransform")) {
            values = values.replace(function, "").replace(['(', ')'], "");
            tag = format!(r#"animateTransform attributeName="{name}" type="{function}""#);
            tag.extend(follows.then_some(r#" additive="sum""#));
        }
        let times = keys.iter().map(|key| rounded(key.0, TIME_DECIMALS).to_string()).collect::<Vec<_>>().join(";");
        let times = if keys.len() > 2 { format!(r#" keyTimes="{times}""#) } else { String::new() };
        format!(r#"{tag} values="{values}"{times}"#)
    }
}
