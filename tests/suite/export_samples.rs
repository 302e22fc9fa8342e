//! What the tests of the SVG and Lottie writers share: shapes, and the pictures that files of them should give.

use vecmorph::builtin;
use vecmorph::export::{Export, Timeline};
use vecmorph::geom::UVec2;
use vecmorph::keyframes::mix;
use vecmorph::prelude::*;
use vecmorph::render::Image;
use vecmorph::shape::Bitmap;

use crate::support::*;

pub const PAGE: Rect = Rect { min: Vec2::ZERO, max: Vec2::splat(SIDE as f32) };
pub const GROUND: Color = Color::hex(0x112233);
const SQUARE: &str = "path = 'M-6 -6H6V6H-6Z'";
const DISC: &str = "path = 'M-5 0A5 5 0 1 0 5 0A5 5 0 1 0 -5 0Z'";
const SLIDE: &[&str] = &["at = 0; position = [-4, -2]; ease = 'ease-in-out'", "at = 1; position = [4, 3]"];

/// `export`, for a picture like that of [`framed`].
pub fn on_ground(morph: &Morph, export: Export) -> Export {
    Export { size: Some(UVec2::splat(SIDE)), view: Some(morph.view(true)), background: GROUND, ..export }
}

#[track_caller]
pub fn assert_alike(got: &Image, wanted: &Image, most_unlike: usize, most_mean: f32, what: impl std::fmt::Display) {
    let (unlike, mean) = (unlike(got, wanted), differences(got, wanted).sum::<f32>() / (SIDE * SIDE) as f32);
    assert!(unlike <= most_unlike && mean <= most_mean, "{what}: {unlike} pixels are wrong, and the mean is {mean}");
}

/// What `morph` looks like at a `time` of `timeline`, in frames.
pub fn framed(morph: &Morph, timeline: &Timeline, time: f32) -> Image {
    let poses = timeline.poses(morph, "t").unwrap();
    let (mut pose, next) = (poses[time as usize].clone(), &poses[time as usize + 1]);
    let parameter = mix(pose.values()[0], next.values()[0], time.fract());
    pose.advance(time.fract() / timeline.fps);
    pose.jump("t", parameter).unwrap();
    picture(|scene| {
        scene.background = GROUND;
        scene.set_view(morph.view(true).fit(PAGE));
        scene.draw(&pose);
    })
}

pub fn builtins() -> impl Iterator<Item = (&'static str, Morph)> {
    builtin::SHAPES.names().map(|name| (name, Morph::new(builtin::shape(name).unwrap())))
}

/// An arrow that turns in a frame that stays, by automatic pairing.
pub fn turning_icon() -> Morph {
    let line = "border = 'white'\nborder_width = 1\nborder_units = 'shape'\ncap = 'round'\njoin = 'round'";
    let icon = |arrow| format!("path = 'M-9 -9H9V9H-9Z {arrow}'\n{line}");
    through(&[&icon("M0 6V-6 M-4 -2L0 -6L4 -2"), &icon("M-6 0H6 M2 -4L6 0L2 4")])
}

/// A semicolon and a space start a new line.
pub fn group(keys: &str, points: &[&str]) -> String {
    let points: String = points.iter().map(|point| format!("[[group.point]]\n{point}\n")).collect();
    format!("[[group]]\n{keys}\n{points}").replace("; ", "\n")
}

/// Each uses one thing that groups can do.
pub fn samples() -> Vec<(&'static str, Morph)> {
    let square = |keys: &str| group(&format!("{SQUARE}; fill = 'gold'; border = 'red'; border_width = 6; {keys}"), &[]);
    let disc = |keys: &str| group(&format!("id = 'disc'; hidden = true; {DISC}; {keys}"), SLIDE);
    let ramp = |from: &str| {
        let fill = format!("fill = {{ linear = [-6, 0, 6, 0], stops = [[0, '{from}'], [1, 'white']] }}");
        group(&format!("id = 'ramp'; hidden = true; {SQUARE}; {fill}"), SLIDE)
    };
    let pixels = (0..64u8).map(|index| [4 * index, 32 * (index % 8), 200, 255]).collect();
    let picture = Bitmap::from_rgba([8, 8], pixels).unwrap().to_address().unwrap();
    let line = |path: &str, keys: &str, points| {
        group(&format!("path = '{path}'; border = 'white'; border_width = 6; {keys}"), points)
    };
    let samples = [
        (
            "joints",
            vec![
                group(
                    "id = 'arm'; path = 'M0 -1H6V1H0Z'; fill = 'red'",
                    &[
                        "at = 0; rotation = 0; skew = [0, 0]; ease = 'cubic-bezier(.3, -.4, .6, 1.5)'",
                        "at = 1; rotation = 400; skew = [20, 10]",
                    ],
                ),
                group(
                    "parent = 'arm'; path = 'M-1 -1H1V1H-1Z'; fill = 'gold'; origin = [1, 0]",
                    &[
                        "at = 0; position = [6, 0]; curve = [0, 5, 0, 5]; scale = 1",
                        "at = 1; position = [2, 0]; scale = 2",
                    ],
                ),
                group("attach = 'arm'; range = [0.21, 0.71]; path = 'M-5 -1H-3V1H-5Z'; fill = 'cyan'", &[]),
            ],
        ),
        ("clip", vec![disc(""), square("clip = 'disc'")]),
        ("inverted clip", vec![disc("range = [0.11, 0.91]"), square("clip = 'disc'; clip_inverted = true")]),
        (
            "clip that is not always needed",
            vec![
                group("id = 'box'; hidden = true; path = 'M-9 -9H9V8H-9Z'", &[]),
                group(&format!("{DISC}; fill = 'gold'; clip = 'box'"), &["at = 0; y = 0", "at = 1; y = 8"]),
            ],
        ),
        ("mask and clip", vec![ramp("#fff0"), disc("scale = [1, 0.7]"), square("mask = 'ramp'; clip = 'disc'")]),
        ("luminance", vec![ramp("blue"), square("mask = 'ramp'; mask_type = 'luminance'")]),
        (
            "inverted luminance",
            vec![ramp("blue"), square("mask = 'ramp'; mask_type = 'luminance'; mask_inverted = true")],
        ),
        (
            "opacity, blur and shadow",
            vec![
                group(
                    &format!("id = 'sun'; {DISC}; fill = 'gold'; shadow_color = '#0f0c'"),
                    &[
                        "at = 0; opacity = 1; blur = 0; shadow = [1, 2, 0.2]",
                        "at = 1; opacity = 0.6; blur = 0.8; shadow = [-3, 2, 1]",
                    ],
                ),
                group("parent = 'sun'; path = 'M0 0H7V3H0Z'; fill = 'red'", &[]),
            ],
        ),
        (
            "blend modes",
            vec![
                square(""),
                group(&format!("{DISC}; fill = '#48f'; blend = 'multiply'"), SLIDE),
                group(&format!("{DISC}; fill = '#80f'; blend = 'screen'; position = [4, -4]"), &[]),
            ],
        ),
        (
            "trims",
            vec![
                line(
                    "M-8 -8H8 M-8 -5Q0 0 8 -5",
                    "cap = 'round'",
                    &["at = 0; trim = [0, 0.1]", "at = 0.6; trim = [0, 1]", "at = 1; trim = [0.7, 1]"],
                ),
                line(
                    "M-5 3A5 5 0 1 0 5 3A5 5 0 1 0 -5 3Z",
                    "trim = [0, 0.4]",
                    &["at = 0; trim_offset = 0", "at = 1; trim_offset = 1.8"],
                ),
                line("M-9 0V9 M9 0V9", "trim_each = true", &["at = 0; trim = [0, 0.2]", "at = 1; trim = [0.3, 1]"]),
                group("path = 'M-2 1H2V5H-2Z'; fill = 'red'", &["at = 0; trim = [0, 0.4]", "at = 1; trim = [0, 1]"]),
            ],
        ),
        (
            "image",
            vec![group(
                &format!("{DISC}; border = 'white'; fill = {{ image = '{picture}', box = [-5, -5, 10, 10] }}"),
                &["at = 0; rotation = 0", "at = 1; rotation = 90"],
            )],
        ),
        (
            "paints",
            vec![
                group(
                    "path = 'M-9 -9H9V-1H-9Z'",
                    &[
                        "at = 0; fill = { radial = [0, -5, 3], transform = [2, 0, 0.5, 1, 2.5, 0], stops = [[0, 'white'], [1, 'red']] }",
                        "at = 1; fill = { radial = [0, -5, 3], stops = [[0, 'white'], [1, 'blue']] }",
                    ],
                ),
                group(
                    "path = 'M-9 1H9V4H-9Z'; fill = { linear = [0, 0, 3, 1], spread = 'reflect', stops = [[0, 'white'], [1, 'red']] }",
                    &[],
                ),
                group(
                    "path = 'M-9 5H9V9H-9Z'; color_space = 'oklab'; border = 'white'; dash = [15, 9]",
                    &[
                        "at = 0; fill = 'blue'; dash_offset = 0; border_width = 2",
                        "at = 0.5; fill = 'yellow'; ease = 'steps(3)'",
                        "at = 1; fill = 'red'; border_width = 4; dash_offset = 20",
                    ],
                ),
            ],
        ),
        (
            "time, copies and a grid",
            vec![
                "[parameters]\nu = 0.4\n".into(),
                group("id = 'clock'", &["at = 0; time = 1; ease = 'ease'", "at = 1; time = 0.2"]),
                group(
                    "parent = 'clock'; path = 'M-2 -7H2V-4H-2Z'; fill = 'red'",
                    &["at = 0; copies = 2", "at = 1; copies = 4"],
                ),
                group(
                    "parameter = ['t', 'u']; fill = 'gold'",
                    &[
                        "at = [0, 0]; outline = [[-2, 0], [2, 0], [0, 3]]",
                        "at = [1, 0]; outline = [[-2, 0], [8, 0], [0, 3]]",
                        "at = [0, 1]; outline = [[-2, 0], [2, 0], [0, 9]]",
                    ],
                ),
            ],
        ),
    ];
    samples
        .into_iter()
        .map(|(name, groups)| (name, morph(&format!("view = [-10, -10, 20, 20]\n{}", groups.concat()))))
        .collect()
}
