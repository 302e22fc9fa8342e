//! The named parameters of a shape, and its states.

use crate::source::toml::Keyword;

/// One of a shape's parameters. Each runs from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedParameter {
    /// What files and programs call it.
    pub name: String,
    /// Its value at first.
    pub default: f32,
    /// How it runs by itself, if it does.
    pub play: Option<Play>,
    /// How long it then takes from 0 to 1.
    pub seconds: f32,
    /// The seconds that it takes to settle on a new value. With 0 it jumps.
    pub spring: f32,
    /// From 0, for a spring that never overshoots, to nearly 1, for one that rings.
    pub bounce: f32,
    /// What sets it, if not the program.
    pub follow: Option<Follow>,
}

impl NamedParameter {
    /// One that starts at 0 and stays where it is put.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), default: 0.0, play: None, seconds: 1.0, spring: 0.0, bounce: 0.0, follow: None }
    }
}

/// How a parameter runs by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Play {
    /// Up to 1, where it stays.
    Once,
    /// Up to 1, and again from 0.
    Loop,
    /// Up and down.
    Bounce,
}

/// What a parameter takes from the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    /// Its place from the left of the shape's view to the right.
    PointerX,
    /// Its place from the top to the bottom.
    PointerY,
    /// 1 while it is over the view.
    Hover,
    /// 1 while it is pressed there.
    Press,
    /// Changes between 0 and 1 with each press.
    Toggle,
}

impl Keyword for Play {
    const NAMES: &[(&str, Self)] = &[("once", Self::Once), ("loop", Self::Loop), ("bounce", Self::Bounce)];
}

impl Keyword for Follow {
    const NAMES: &[(&str, Self)] = &[
        ("pointer.x", Self::PointerX),
        ("pointer.y", Self::PointerY),
        ("hover", Self::Hover),
        ("press", Self::Press),
        ("toggle", Self::Toggle),
    ];
}

/// Values for some of a shape's parameters, under one name.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// What files and programs call it.
    pub name: String,
    /// Each parameter's index, and its value.
    pub values: Vec<(usize, f32)>,
}
