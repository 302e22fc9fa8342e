//! The parts of a group, and the keys that change along with them.
//!
//! A key is *folded* into the figures if it is still, or has just their anchors and easings. Otherwise
//! it becomes a channel. A key that no channel can hold is always folded.

use super::geometry;
use super::keys::{self, Inherited, Keys, Place, given};
use super::paint::needs_part;
use super::part::{self, Reader};
use super::track::{Point, Points, Track};
use crate::color::Color;
use crate::geom::{Rect, Vec2};
use crate::keyframes::Keyed;
use crate::shape::{Figure, Paint, Part};
use crate::source::toml::{Table, Value};

const COPIES: &[&str] = &["copies", "copy_scale", "copy_spread"];
/// The keys of parts that a channel can hold.
const FREE: &[&str] = &["fill", "border", "border_width", "dash_offset", "trim", "trim_offset"];

/// Which points of a group are figures, and what they hold.
pub struct Figures<'a, 'b> {
    points: &'b Points<'a>,
    /// Each anchor, with the table that has its geometry.
    track: Option<Track<'a>>,
    folded: Vec<(&'static str, Track<'a>)>,
    /// Whether the group or a point says anything about paints. If not, a part with none gets a border.
    is_painted: bool,
}

fn geometry_in(table: Table) -> Option<Value> {
    table.get("part").or_else(|| table.get("svg")).or_else(|| geometry::key_in(table))
}

fn listed_parts(table: Table) -> Option<Vec<Table>> {
    table.get("part").map_or(Some(Vec::new()), |listed| listed.tables())
}

impl<'a, 'b> Figures<'a, 'b> {
    pub fn plan(points: &'b Points<'a>) -> Option<Self> {
        let mut track = points.track_by(geometry_in);
        let names = [keys::STYLE, keys::STYLE_2, keys::TEXT, COPIES].into_iter().flatten();
        let tracks = names.filter(|key| **key != "image").filter_map(|key| Some((*key, points.track(key)?)));
        let mut folded: Vec<_> = tracks.collect();
        let is_painted = folded.iter().any(|(key, _)| matches!(*key, "fill" | "border"));
        let Some(figures) = &mut track else { return Some(Self { points, track, folded, is_painted }) };

        let mut holders: Vec<_> = figures.0.iter().map(|point| point.value).collect();
        holders.sort_by_key(Table::offset);
        holders.dedup_by_key(|table| table.offset());
        let parts: Vec<_> = holders.into_iter().filter_map(listed_parts).flatten().collect();
        let is_bound = |key: &str, track: &Track| match key {
            _ if COPIES.contains(&key) => false,
            _ if !FREE.contains(&key) || parts.iter().any(|part| given(*part, key).is_some()) => true,
            "fill" | "border" => track.0.iter().filter_map(|point| given(point.value, key)).any(needs_part),
            _ => false,
        };
        let bound: Vec<_> = folded.iter().filter(|(key, own)| !own.is_still() && is_bound(key, own)).collect();
        let (still, mut anchors) = (figures.is_still().then(|| figures.0[0].value), Track(Vec::new()));
        for (key, point) in bound.iter().flat_map(|(key, own)| own.0.iter().map(move |point| (key, point))) {
            match (still, anchors.search(point.at)) {
                (Some(table), Err(index)) => anchors.0.insert(index, Point { value: table, ..point.clone() }),
                // The group's own value also stands at anchors that have nothing to do with its parts.
                (None, _) if figures.search(point.at).is_err() && point.value.offset() != points.group.offset() => {
                    return given(point.value, key)?.refuse(
                        "changes together with the group's parts, so it needs the `at` of a point that has some",
                    );
                }
                _ => {}
            }
        }
        let bound: Vec<_> = bound.into_iter().map(|(key, _)| *key).collect();
        if !anchors.0.is_empty() {
            *figures = anchors;
        }
        folded.retain(|(key, own)| own.is_still() || bound.contains(key) || own.keeps_pace_with(figures));
        Some(Self { points, track, folded, is_painted })
    }

    pub fn holds(&self, key: &str) -> bool {
        self.folded.iter().any(|(own, _)| *own == key)
    }

    /// A key that is about parts, if the group has none.
    pub fn idle_key(&self) -> Option<Value<'a>> {
        let (key, track) = self.folded.first().filter(|_| self.track.is_none())?;
        given(track.0[0].value, key)
    }

    /// The `svg` that is all there is to the group's parts, unless some key paints over it.
    pub fn lone_svg(&self) -> Option<Value<'a>> {
        let table = self.track.as_ref().filter(|track| track.is_still())?.0[0].value;
        let mut about_parts =
            FREE.iter().chain(COPIES).chain(&["fill_opacity", "border_opacity", "trim_start", "trim_end"]);
        let is_plain = self.folded.is_empty() && about_parts.all(|key| self.points.track(key).is_none());
        table.get("svg").filter(|_| is_plain && table.get("part").is_none() && geometry::key_in(table).is_none())
    }

    pub fn read(&self, reader: &mut Reader<'a>) -> Option<Keyed<Figure>> {
        let Some(track) = &self.track else { return Some(Keyed::still(Figure::default())) };
        let mut view = None;
        self.points.keyed(track, |point| {
            let inherited = self.inherited(point.at, point.value);
            let keys = Keys { own: None, inherited: &inherited };
            Some(Figure {
                parts: self.parts(reader, point.value, keys, &mut view)?,
                copies: part::copies(keys),
                spin: 0.0,
            })
        })
    }

    fn inherited(&self, at: Vec2, table: Table<'a>) -> Vec<Inherited<'a>> {
        // Pins are places on one outline, so other points do not take them over.
        let pins = table.get("pins").or_else(|| self.points.group.get("pins"));
        let pins = pins.map(|value| Inherited { key: "pins", value, toward: None });
        self.folded.iter().filter_map(|(key, track)| track.inherited(key, at)).chain(pins).collect()
    }

    fn parts(
        &self,
        reader: &mut Reader<'a>,
        table: Table<'a>,
        keys: Keys<'a, '_>,
        view: &mut Option<Rect>,
    ) -> Option<Vec<Part>> {
        if table.get("svg").is_none() && table.get("part").is_none() {
            return self.part(reader, table, keys).map(|part| vec![part]);
        }
        let included = table.get("svg").map_or(Some(Vec::new()), |svg| reader.include(svg, keys, view));
        let listed = listed_parts(table)?;
        if let Some(unused) =
            geometry::key_in(table).filter(|_| listed.iter().all(|own| geometry::key_in(*own).is_some()))
        {
            return unused.refuse("is not drawn beside `part` or `svg`; give it a `part` of its own");
        }
        let part = |own: Table<'a>| {
            reader.check(own, Place::GroupPart);
            if own.is_hopeless() {
                return None;
            }
            let outlined = [own, table, self.points.group].into_iter().find(|table| geometry::key_in(*table).is_some());
            self.part(reader, outlined.unwrap_or(own), Keys { own: Some(own), ..keys })
        };
        let parts: Vec<_> = listed.into_iter().map(part).collect();
        included?.into_iter().map(Some).chain(parts).collect()
    }

    fn part(&self, reader: &mut Reader<'a>, table: Table<'a>, keys: Keys<'a, '_>) -> Option<Part> {
        let mut part = reader.part(table, keys)?;
        if !self.is_painted && keys.own("fill").is_none() && keys.own("border").is_none() {
            part.style.border = Some(Paint::Solid(Color::WHITE));
        }
        Some(part)
    }
}
