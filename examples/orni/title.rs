//! The title: stars, two ships in perspective, and the time in which players join.

use std::f32::consts::TAU;

use vecmorph::fastrand::Rng;
use vecmorph::input::Layout;
use vecmorph::prelude::*;

use crate::art::{Art, DIM, INK, PLAYERS};
use crate::rules::DT;
use crate::{KEYS, SCREEN};

const FADE_SECONDS: f32 = 3.0;
const LOGO_AT: f32 = FADE_SECONDS + 4.0;
const ENTRY_SECONDS: f32 = 2.0;
const EXIT_SECONDS: f32 = 1.0;
const JOIN_SECONDS: f32 = 2.5;
const BLACK_SECONDS: f32 = 2.0;
const EYE_DISTANCE: f64 = 500.0;
const STARS: usize = 260;
const STAR_DEPTH: f32 = 2400.0;

#[derive(Clone, Copy, Default)]
pub struct Title {
    ticks: u32,
    /// The tick of the first Start.
    started: Option<u32>,
    pub joined: [bool; 2],
}

impl Title {
    /// After a game, there is no wait for the logo.
    pub fn again() -> Self {
        Self { ticks: (LOGO_AT / DT) as u32, ..Self::default() }
    }

    pub fn seconds(&self) -> f32 {
        self.ticks as f32 * DT
    }

    /// How long before `seconds` Start was pressed.
    fn since_start(&self, seconds: f32) -> Option<f32> {
        self.started.map(|tick| seconds - tick as f32 * DT)
    }

    pub fn step(&mut self, starts: [bool; 2]) {
        self.ticks += 1;
        if self.since_start(self.seconds()).is_none_or(|since| since < JOIN_SECONDS) {
            self.joined = [0, 1].map(|seat| self.joined[seat] || starts[seat]);
            self.started = self.started.or(starts.contains(&true).then_some(self.ticks));
        }
    }

    pub fn is_over(&self) -> bool {
        self.since_start(self.seconds()).is_some_and(|since| since >= JOIN_SECONDS + BLACK_SECONDS)
    }

    /// The place and scale of the left ship, for a `side` of −1, or of the right.
    pub fn ship(&self, side: f32, seconds: f32) -> (Vec2, f32) {
        let leaving = self.since_start(seconds).unwrap_or(0.0);
        let age = (seconds - leaving - LOGO_AT).max(0.0);
        let entered = 1.0 - (1.0 - age / ENTRY_SECONDS).max(0.0).powi(2);
        let phase = TAU * (age - ENTRY_SECONDS);
        let float = vec2(6.0 * (0.5 * phase).sin(), 4.0 * (0.7 * phase).cos()) * entered;
        let place = vec2(SCREEN.center().x + side * (520.0 - 390.0 * entered), 315.0) + float;
        let left = (leaving / EXIT_SECONDS).min(1.0).powi(2);
        (place.lerp(SCREEN.center(), left), (1.0 - 0.4 * entered) * (1.0 - left))
    }

    /// Plays whatever has happened since `before`.
    pub fn sound(&self, before: &Self, art: &Art, audio: &Audio) {
        if before.seconds() <= LOGO_AT && LOGO_AT < self.seconds() && self.started.is_none() {
            for (note_hz, pan) in [(110.0, 0.0), (164.8, -0.5), (246.9, 0.5), (277.2, 0.0)] {
                audio.play(art.pad.cue().note(note_hz).duration(4.0).morph_to(1.0).volume(0.45).pan(pan));
            }
        }
        if before.started != self.started {
            audio.play(&art.warp);
        }
        for seat in (0..2).filter(|seat| before.joined[*seat] != self.joined[*seat]) {
            audio.play(art.bell.cue().note([440.0, 659.3][seat]).volume(0.7));
        }
    }

    pub fn draw(&self, scene: &mut Scene, art: &Art, best: u32, layout: &Layout, between: f32) {
        let seconds = self.seconds() + between * DT;
        let since_start = self.since_start(seconds);
        let rush = since_start.unwrap_or(0.0);
        let light = ((JOIN_SECONDS - rush) * 3.0).min(1.0);
        if light <= 0.0 {
            return;
        }
        let mut stage = scene.stage(&Perspective::facing(SCREEN, EYE_DISTANCE), SCREEN);
        let (mut random, starlight) = (Rng::with_seed(5), (seconds / FADE_SECONDS + rush).min(1.0) * light);
        for _ in 0..STARS {
            let place = SCREEN.center() + (vec2(random.f32(), random.f32()) - 0.5) * vec2(1900.0, 1400.0);
            let depth = (random.f32() * STAR_DEPTH - 110.0 * seconds - 420.0 * rush * rush).rem_euclid(STAR_DEPTH);
            let color = PLAYERS[random.usize(..2)] * 0.3 + INK * 0.7;
            let color = color.faded(starlight * (1.6 * (1.0 - depth / STAR_DEPTH)).min(1.0));
            let at = |behind: f32| place.as_dvec2().extend(f64::from(depth + behind) - EYE_DISTANCE);
            stage.shaded_line([(at(0.0), color), (at(22.0 + 150.0 * rush), color.faded(0.2))]).width(1.7);
        }

        for (side, color) in [(-1.0, PLAYERS[1]), (1.0, PLAYERS[0])] {
            let ((place, scale), turn) = (self.ship(side, seconds), f64::from(side));
            let placement = Placement::at(place.as_dvec2().extend(0.0)).pitch(0.1).yaw(0.15 * turn).roll(0.05 * turn);
            let burn = 0.3 + 0.12 * (19.0 * seconds + side).sin() + rush;
            stage.draw(&art.cruiser, placement.scale(scale.into())).stretch(-side, 1.0).morph(burn).tint(color);
        }

        let shown = (seconds - LOGO_AT).max(3.0 * rush);
        if shown > 0.0 {
            let swing = f64::from(0.16 * (0.7 * seconds).sin());
            // Echoes of it, behind, give it depth.
            for layer in (0..5u8).rev() {
                let placement = Placement::at([320.0, 128.0, 16.0 * f64::from(layer)]).pitch(-0.25).yaw(swing);
                let opacity = if layer == 0 { 1.0 } else { 0.3 / f32::from(layer) };
                stage.draw(&art.logo, placement).morph(shown / 1.2).fade(opacity * light * (4.0 * shown).min(1.0));
            }
            self.prompt(scene, best, layout, seconds, (shown - 0.3).clamp(0.0, 1.0) * light);
        }
    }

    fn prompt(&self, scene: &mut Scene, best: u32, layout: &Layout, seconds: f32, opacity: f32) {
        scene.start_hud();
        let mut write = |text: &str, at: [f32; 2], size, color: Color| {
            scene.text(Text::new(text).at(at).size(size).align(Align::Center).color(color.faded(opacity)));
        };
        let blink = 0.75 + 0.25 * (5.0 * seconds).sin();
        let letters = [KEYS[1].left, KEYS[1].thrust, KEYS[1].right].map(|position| layout.label(position)).join(" ");
        let seats = [(450.0, "Enter", "← ↑ →    Space"), (190.0, "Tab", &format!("{letters}    left Shift"))];
        for (seat, (x, start, keys)) in seats.into_iter().enumerate() {
            let (words, glow) =
                if self.joined[seat] { ("Ready".into(), 1.0) } else { (format!("Press {start}"), blink) };
            write(&words, [x, 396.0], 19.0, PLAYERS[seat].faded(glow));
            write(keys, [x, 420.0], 12.0, DIM);
        }
        write("F1 smaller     F2 larger     F3 full screen     Esc quit", [320.0, 460.0], 10.0, DIM.faded(0.8));
        if best > 0 {
            write(&format!("Best {best}"), [320.0, 26.0], 13.0, DIM);
        }
    }
}
