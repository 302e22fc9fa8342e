//! Still and animated SVG files.
//!
//! Each moment is laid out as a tree of elements. Moments whose trees differ only in their numbers
//! share one set of elements, which SMIL animates; so a plain morph costs two keyframes.

mod element;
mod figure;
mod mesh;

use std::fmt::Write;
use std::path::Path;

use element::Element;
use figure::Layout;

use super::{Timeline, refused};
use crate::color::Color;
use crate::error::Result;
use crate::geom::{Rect, UVec2};
use crate::keyframes::mix;
use crate::morph::Morph;
use crate::render::Image;
use crate::source::write_atomically;

/// In all moments together.
const MOST_NUMBERS: usize = 40_000_000;

/// A shape as an SVG file that scales, and that plays in a browser if it has several frames.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// What is drawn.
    pub morph: Morph,
    /// The region to frame. It is centred in a picture of another shape.
    pub view: Rect,
    /// The size that the file asks for, at which borders in pixels have their width.
    pub size: UVec2,
    /// Behind it.
    pub background: Color,
    /// One frame makes a still.
    pub timeline: Timeline,
}

/// A point in time, and the blend at it.
struct Moment {
    /// In frames.
    time: f32,
    /// The control point that it follows, and the weight of the next.
    stretch: usize,
    weight: f32,
}

impl Drawing {
    /// Writes it, all or nothing.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), self.to_svg()?.as_bytes())
    }

    /// The text of its file.
    pub fn to_svg(&self) -> Result<String> {
        Image::check_size(self.size)?;
        self.timeline.check()?;
        let page = Rect::new(0.0, 0.0, self.size.x as f32, self.size.y as f32);
        let scale = self.view.fit(page).matrix2.x_axis.x;
        let shown = Rect::centered(self.view.center(), page.size() / scale);
        let is_still = self.timeline.parameters.len() == 1;
        let mut layout = Layout::new(&self.morph, scale, shown.size().min_element(), is_still);

        let mut svg = String::new();
        let [x, y, width, height] =
            [shown.min.x, shown.min.y, shown.size().x, shown.size().y].map(|number| layout.length(number));
        let _ = writeln!(
            svg,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="{x} {y} {width} {height}">"#,
            self.size.x, self.size.y
        );
        if self.background.alpha() > 0.0 {
            Element::write(&[(0.0, &layout.background(shown, self.background))], "", 1, &mut svg);
        }
        if is_still {
            let figure = layout.figure(&self.morph.figure(self.timeline.parameters[0]), 0.0, "p");
            figure.children.iter().for_each(|child| Element::write(&[(0.0, child)], "", 1, &mut svg));
        } else {
            self.animate(&mut layout, &mut svg)?;
        }
        Ok(svg + "</svg>\n")
    }

    /// Every frame, and both sides of each anchor that is passed between frames.
    fn moments(&self) -> Vec<Moment> {
        let (points, parameters) = (self.morph.shape().points.points(), &self.timeline.parameters);
        let last_stretch = points.len().saturating_sub(2);
        let at = |time, parameter| {
            let place = self.morph.shape().points.locate(parameter);
            let stretch = place.index.min(last_stretch);
            Moment { time, stretch, weight: place.weight + (place.index - stretch) as f32 }
        };
        // The last frame leads back to the first if that is as near as its other neighbour.
        let (first, last) = (parameters[0], parameters[parameters.len() - 1]);
        let goes_back = parameters.len() > 2 && (last - first).abs() < 1.01 * (parameters[1] - first).abs();
        let all: Vec<_> = parameters.iter().copied().chain([if goes_back { first } else { last }]).collect();
        let mut moments = vec![at(0.0, first)];
        for (frame, pair) in all.windows(2).enumerate() {
            let next = at((frame + 1) as f32, pair[1]);
            let mut stretch = moments[moments.len() - 1].stretch;
            while stretch != next.stretch {
                let (anchor, after) =
                    if stretch < next.stretch { (stretch + 1, stretch + 1) } else { (stretch, stretch - 1) };
                let time = frame as f32 + ((points[anchor].at - pair[0]) / (pair[1] - pair[0])).clamp(0.0, 1.0);
                moments.extend([stretch, after].map(|stretch| Moment {
                    time,
                    stretch,
                    weight: (anchor - stretch) as f32,
                }));
                stretch = after;
            }
            moments.push(next);
        }
        moments.dedup_by_key(|moment| (moment.time, moment.stretch));
        moments
    }

    fn animate(&self, layout: &mut Layout, svg: &mut String) -> Result<()> {
        let (timeline, frames) = (&self.timeline, self.timeline.parameters.len());
        let mut turns = vec![0.0];
        for parameter in &timeline.parameters {
            turns.push(turns[turns.len() - 1] + self.morph.spin(*parameter) / timeline.fps);
        }
        let (mut trees, mut numbers) = (Vec::new(), 0);
        for Moment { time, stretch, weight } in self.moments() {
            let is_lone = self.morph.shape().points.points().len() == 1;
            let figure = if is_lone { self.morph.figure(0.0) } else { self.morph.figure_between(stretch, weight) };
            let spun = mix(turns[time as usize], turns[(time as usize + 1).min(frames)], time.fract());
            let tree = layout.figure(&figure, spun, &format!("p{stretch}-"));
            numbers += tree.numbers();
            if numbers > MOST_NUMBERS {
                return Err(refused(format!(
                    "the animation is past the limit of {MOST_NUMBERS} numbers; ask for fewer frames"
                )));
            }
            trees.push((time / frames as f32, tree));
        }
        let repeats = if timeline.plays == 0 { "indefinite".into() } else { timeline.plays.to_string() };
        let timing =
            format!(r#"dur="{}s" repeatCount="{repeats}" fill="freeze""#, element::rounded(timeline.seconds(), 4));
        let runs: Vec<_> = trees.chunk_by(|a, b| a.1.has_form_of(&b.1)).collect();
        for (index, run) in runs.iter().enumerate() {
            let (start, end) = (run[0].0, runs.get(index + 1).map_or(2.0, |next| next[0].0));
            let moments: Vec<_> = run.iter().map(|(time, tree)| (*time, tree)).collect();
            let mut text = String::new();
            Element::write(&moments, &timing, 2, &mut text);
            // A stretch may be played twice, and each time needs ids of its own.
            let text = text.replace("id=\"p", &format!("id=\"r{index}p")).replace("(#p", &format!("(#r{index}p"));
            let switches = [(0.0, "none"), (start, "inline"), (end, "none")];
            let switches = &switches[usize::from(start == 0.0)..3 - usize::from(end > 1.0)];
            let times: Vec<_> = switches.iter().map(|(time, _)| element::rounded(*time, 5).to_string()).collect();
            let values: Vec<_> = switches.iter().map(|(_, value)| *value).collect();
            let switch = format!(
                r#"<animate attributeName="display" calcMode="discrete" values="{}" keyTimes="{}" {timing}/>"#,
                values.join(";"),
                times.join(";")
            );
            if runs.len() == 1 {
                svg.push_str(&text);
            } else if start < end {
                let _ = writeln!(svg, " <g display=\"{}\">\n  {switch}\n{text} </g>", values[0]);
            }
        }
        Ok(())
    }
}
