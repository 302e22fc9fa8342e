//! CSS easing functions.

use std::{fmt, str::FromStr};

use glam::Vec4;

use super::arithmetic::{Real, mix};

/// How the blend proceeds from one anchor to the next. Parses from, and prints as, CSS.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ease {
    /// At an even pace.
    #[default]
    Linear,
    /// `cubic-bezier(x1, y1, x2, y2)`, and the keywords that stand for one.
    Bezier([f64; 4]),
    /// `steps(count, …)`.
    Steps {
        /// The number of equal intervals.
        count: u16,
        /// Whether the first jump comes at the very start.
        jump_start: bool,
        /// Whether the last jump comes at the very end.
        jump_end: bool,
    },
    /// `linear(…)`: straight lines through `[input, output]` stops, by rising input. Fewer than two are linear.
    Stops(Box<[[f64; 2]]>),
}

const KEYWORDS: [(&str, Ease); 7] = [
    ("linear", Ease::Linear),
    ("ease", Ease::Bezier([0.25, 0.1, 0.25, 1.0])),
    ("ease-in", Ease::Bezier([0.42, 0.0, 1.0, 1.0])),
    ("ease-out", Ease::Bezier([0.0, 0.0, 0.58, 1.0])),
    ("ease-in-out", Ease::Bezier([0.42, 0.0, 0.58, 1.0])),
    ("step-start", Ease::Steps { count: 1, jump_start: true, jump_end: false }),
    ("step-end", Ease::Steps { count: 1, jump_start: false, jump_end: true }),
];

const JUMPS: [(&str, (bool, bool)); 6] = [
    ("jump-start", (true, false)),
    ("jump-end", (false, true)),
    ("jump-none", (false, false)),
    ("jump-both", (true, true)),
    ("start", (true, false)),
    ("end", (false, true)),
];

impl Ease {
    /// The weight at `progress`, both from 0 to 1. Overshoot is clamped, and 0 always gives 0, so
    /// that an anchor shows its own control point.
    #[inline]
    pub fn apply<N: Real>(&self, progress: N) -> N {
        match self {
            Self::Linear => progress,
            _ if progress <= N::from(0) => N::from(0),
            _ => N::nearest(self.curve(progress.into(), 1e-11).clamp(0.0, 1.0)),
        }
    }

    /// As [`apply`](Self::apply), with overshoot. Outside 0 to 1 it goes on evenly, unless it has steps.
    #[inline(always)]
    pub fn reach(&self, progress: f32) -> f32 {
        match self {
            Self::Linear => progress,
            _ if 0.0 < progress && progress < 1.0 => self.quick_curve(progress),
            Self::Steps { .. } => progress.clamp(0.0, 1.0),
            _ => progress,
        }
    }

    /// Whether [`reach`](Self::reach) goes outside 0 to 1 on its way.
    pub(crate) fn overshoots(&self) -> bool {
        let is_outside = |output: &f64| !(0.0..=1.0).contains(output);
        match self {
            Self::Bezier([_, y1, _, y2]) => is_outside(y1) || is_outside(y2),
            Self::Stops(stops) => stops.iter().any(|stop| is_outside(&stop[1])),
            Self::Linear | Self::Steps { .. } => false,
        }
    }

    /// Within a hundred thousandth of the progress. A crowd asks this thousands of times in a frame, so a
    /// Bézier curve gets a close guess and one step of Halley's method, with no branches.
    #[inline(never)]
    fn quick_curve(&self, progress: f32) -> f32 {
        if let Self::Bezier(handles) = self {
            let [x1, y1, x2, y2] = handles.map(|handle| 3.0 * handle as f32);
            let [[a, b, c], [cube, square, linear]] =
                [[x1, x2], [y1, y2]].map(|[out, into]| [1.0 + out - into, into - 2.0 * out, out]);
            let is_before = |s: Vec4| (((s * a + b) * s + c) * s).cmplt(Vec4::splat(progress)).bitmask();
            let middles = [0.0, 0.25, 0.5, 0.75].map(|first| Vec4::new(0.5, 1.5, 2.5, 3.5) / 16.0 + first);
            let passed = middles.iter().fold(0, |bits, middles| bits << 4 | is_before(*middles)).count_ones();
            let (mut s, miss) = (passed as f32 / 16.0, |s: f32| ((a * s + b) * s + c) * s - progress);
            let slope = (3.0 * a * s + 2.0 * b) * s + c;
            s -= miss(s) * slope / (slope * slope - miss(s) * (3.0 * a * s + b));
            if miss(s).abs() < 1e-5 && (0.0..=1.0).contains(&s) {
                return ((cube * s + square) * s + linear) * s;
            }
        }
        self.curve(progress.into(), 1e-5) as f32
    }

    /// `tolerance` is of the progress.
    #[inline(never)]
    fn curve(&self, progress: f64, tolerance: f64) -> f64 {
        match self {
            Self::Linear => progress,
            Self::Bezier([x1, y1, x2, y2]) => {
                let cubic = |a: f64, b: f64, s: f64| s * (3.0 * (1.0 - s) * mix(a, b, s) + s * s);
                let slope = |s: f64| 3.0 * mix(mix(*x1, x2 - x1, s), mix(x2 - x1, 1.0 - x2, s), s);
                // Newton's method, kept inside a shrinking bracket where the curve is flat.
                let (mut low, mut high, mut s) = (0.0, 1.0, progress);
                for _ in 0..48 {
                    let miss = cubic(*x1, *x2, s) - progress;
                    if miss.abs() < tolerance {
                        break;
                    }
                    *(if miss > 0.0 { &mut high } else { &mut low }) = s;
                    let next = s - miss / slope(s);
                    s = if low < next && next < high { next } else { 0.5 * (low + high) };
                }
                cubic(*y1, *y2, s)
            }
            Self::Steps { count, jump_start, jump_end } => {
                let (count, start) = (f64::from(*count), f64::from(*jump_start));
                ((progress * count).floor() + start) / (count - 1.0 + start + f64::from(*jump_end))
            }
            Self::Stops(stops) if stops.len() < 2 => progress,
            Self::Stops(stops) => {
                let next = stops.partition_point(|stop| stop[0] <= progress).clamp(1, stops.len() - 1);
                let ([x0, y0], [x1, y1]) = (stops[next - 1], stops[next]);
                if x1 > x0 { mix(y0, y1, (progress - x0) / (x1 - x0)) } else { y1 }
            }
        }
    }

    fn parse_function(text: &str) -> Option<Self> {
        let (name, arguments) = text.strip_suffix(')')?.split_once('(')?;
        let arguments: Vec<_> = arguments.split(',').map(str::trim).collect();
        match (name.trim(), &arguments[..]) {
            ("cubic-bezier", [x1, y1, x2, y2]) => {
                let x = |text| number(text).filter(|x| (0.0..=1.0).contains(x));
                Some(Self::Bezier([x(x1)?, number(y1)?, x(x2)?, number(y2)?]))
            }
            ("steps", [count, jump @ ..]) if jump.len() < 2 => {
                let jump = jump.first().unwrap_or(&"end");
                let (jump_start, jump_end) = JUMPS.iter().find(|(name, _)| name == jump)?.1;
                let count = count.parse().ok().filter(|count| *count > u16::from(!jump_start && !jump_end))?;
                Some(Self::Steps { count, jump_start, jump_end })
            }
            ("linear", [_, _, ..]) => parse_stops(&arguments).map(Self::Stops),
            _ => None,
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.abs() < 1e6)
}

/// Reads stops such as `0.3 25%`, spreading those with no input evenly between their neighbours.
fn parse_stops(arguments: &[&str]) -> Option<Box<[[f64; 2]]>> {
    let mut stops: Vec<[f64; 2]> = Vec::new();
    let mut unplaced = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let (inputs, output): (Vec<_>, Vec<_>) = argument.split_whitespace().partition(|word| word.ends_with('%'));
        let [output] = output[..] else { return None };
        let output = number(output)?;
        let mut inputs: Vec<_> =
            inputs.iter().map(|word| Some(number(word.strip_suffix('%')?)? / 100.0)).collect::<Option<_>>()?;
        match (inputs.len(), index) {
            (0, 0) => inputs.push(0.0),
            (0, _) if index + 1 == arguments.len() => inputs.push(1.0),
            (0, _) => unplaced.push(output),
            _ => {}
        }
        for input in inputs {
            let before = stops.last().map_or(input, |stop| stop[0]);
            let (input, gaps) = (input.max(before), unplaced.len() as f64 + 1.0);
            let spread = |(step, output)| [mix(before, input, (step + 1) as f64 / gaps), output];
            stops.extend((0usize..).zip(unplaced.drain(..)).map(spread));
            stops.push([input, output]);
        }
    }
    Some(stops.into())
}

impl FromStr for Ease {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let keyword = KEYWORDS.into_iter().find(|(name, _)| *name == lower).map(|(_, ease)| ease);
        keyword.or_else(|| Self::parse_function(&lower)).ok_or_else(|| {
            format!(
                "{text:?} is not a CSS easing; try \"ease-in-out\", \"steps(4)\" or \
                 \"cubic-bezier(0.3, 0, 0.2, 1)\", whose x values run from 0 to 1"
            )
        })
    }
}

impl fmt::Display for Ease {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((name, _)) = KEYWORDS.iter().find(|(_, ease)| ease == self) {
            return f.write_str(name);
        }
        match self {
            Self::Linear => f.write_str("linear"),
            Self::Bezier([x1, y1, x2, y2]) => write!(f, "cubic-bezier({x1}, {y1}, {x2}, {y2})"),
            Self::Steps { count, jump_start, jump_end } => {
                let jump = JUMPS.iter().find(|(_, jumps)| *jumps == (*jump_start, *jump_end));
                write!(f, "steps({count}, {})", jump.map_or("end", |(name, _)| name))
            }
            Self::Stops(stops) => {
                let stops: Vec<_> = stops.iter().map(|[x, y]| format!("{y} {}%", x * 100.0)).collect();
                write!(f, "linear({})", stops.join(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_curve_is_the_exact_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [x1, x2] = [0; 2].map(|_| (1.4 * random.f64() - 0.2).clamp(0.0, 1.0));
            let (ease, progress) = (Ease::Bezier([x1, random.f64(), x2, random.f64()]), random.f32());
            let [least, most] = [-2e-5, 2e-5].map(|miss| ease.apply((progress + miss).clamp(0.0, 1.0)));
            assert!((least - 1e-5..most + 1e-5).contains(&ease.reach(progress)), "{ease} at {progress}");
        }
    }

    #[test]
    fn easings_follow_css_and_survive_printing() {
        for (css, progress, weight) in [
            ("ease", 0.5, 0.8024),
            ("Ease-In", 0.5, 0.3154),
            ("ease-in-out", 0.5, 0.5),
            ("cubic-bezier(1, 0, 0, 1)", 0.25, 0.0297),
            ("cubic-bezier(0.3, 3, 0.6, 2)", 0.5, 1.0),
            ("steps(4)", 0.3, 0.25),
            ("steps(4, start)", 0.3, 0.5),
            ("steps(3, jump-none)", 0.5, 0.5),
            ("steps(3, jump-both)", 0.1, 0.25),
            ("linear(0, 0.25, 1)", 0.75, 0.625),
            ("linear(0, 0.5 25% 75%, 1)", 0.6, 0.5),
        ] {
            let ease: Ease = css.parse().unwrap();
            assert!(f64::abs(ease.apply(progress) - weight) < 1e-3, "{css}: {}", ease.apply(progress));
            assert_eq!(ease.to_string().parse(), Ok(ease));
        }
    }

    #[test]
    fn too_few_stops_are_linear() {
        for stops in [&[][..], &[[0.5, 0.5]]] {
            assert_eq!(Ease::Stops(stops.into()).apply(0.25), 0.25);
        }
    }

    #[test]
    fn malformed_easings_are_refused() {
        for css in [
            "bounce",
            "steps(0)",
            "steps(1, jump-none)",
            "cubic-bezier(2, 0, 0, 1)",
            "linear(1)",
            "cubic-bezier(0, nan, 0, 1)",
        ] {
            assert!(css.parse::<Ease>().is_err(), "{css}");
        }
    }
}
