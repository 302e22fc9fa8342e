//! Draws the system, with the selection at the origin.

use std::f64::consts::{PI, TAU};

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::scene::Stage;

use crate::flight::{Burn, Craft, Direction};
use crate::kepler::Orbit;
use crate::system::{Object, System};

pub const CYAN: Color = Color::hex(0x00ffff);
const CRAFT_PX: f32 = 40.0;
pub const RING_PX: f32 = 20.0;
const LEAST_RADIUS_PX: f64 = 3.0;
/// A burn of this many km/s has the largest marker.
const LARGEST_BURN: f64 = 4.0;
/// An open orbit is drawn at least this many times as far out as its periapsis.
const OPEN_REACH: f64 = 50.0;
const LEGS_SHOWN: usize = 3;

pub fn burn_color(direction: Direction) -> Color {
    Color::hex(match direction {
        Direction::Prograde => 0x33ff55,
        Direction::Retrograde => 0xff3333,
        Direction::Normal => 0xffff33,
        Direction::Antinormal => 0xff9922,
        Direction::RadialIn => 0xff33ff,
        Direction::RadialOut => 0x00ffff,
        Direction::Custom => 0xffffff,
    })
}

pub fn burn_px(burn: &Burn) -> f32 {
    20.0 + 40.0 * (burn.delta_v.length() / LARGEST_BURN).min(1.0) as f32
}

pub fn color_of(system: &System, object: Object) -> Color {
    if let Object::Body(index) = object { system.bodies[index].color } else { CYAN }
}

fn halved(color: Color) -> Color {
    color * Color::rgb(0.5, 0.5, 0.5)
}

/// The objects that are marked, with their pixels: the selection, its children, and then the rest
/// from the largest down, each if it is clear of those before it.
pub fn marked(system: &System, selected: Object, camera: &Perspective, window: Vec2) -> Vec<(Object, Vec2)> {
    let (mut objects, lens) =
        (system.objects().collect::<Vec<_>>(), camera.lens(Rect { min: Vec2::ZERO, max: window }));
    let rank = |object| (object != selected, system.parent(object) != Some(selected));
    objects.sort_by(|a, b| rank(*a).cmp(&rank(*b)).then(system.radius(*b).total_cmp(&system.radius(*a))));
    let mut marked: Vec<(Object, Vec2)> = Vec::new();
    for object in objects {
        let pixel = lens.project(system.offset(object, selected));
        let is_clear = |pixel: &Vec2| marked.iter().all(|(_, other)| other.distance(*pixel) > 0.7 * RING_PX);
        marked.extend(pixel.filter(is_clear).map(|pixel| (object, pixel)));
    }
    marked
}

/// The shapes, each 1 across.
pub struct Sky {
    craft: Morph,
    burn: Morph,
    ring: Morph,
    globe: Morph,
    grid: Morph,
}

impl Sky {
    pub fn new() -> Result<Self> {
        Ok(Self {
            craft: Morph::from_toml(include_str!("shapes/craft.toml"))?,
            burn: Morph::from_toml(include_str!("shapes/burn.toml"))?,
            ring: Morph::from_toml(include_str!("shapes/ring.toml"))?,
            globe: Morph::from_toml(include_str!("shapes/globe.toml"))?,
            grid: Morph::from_toml(include_str!("shapes/grid.toml"))?,
        })
    }

    pub fn draw(&self, frame: &mut Frame, system: &System, selected: Object, camera: &Perspective, target: DVec3) {
        frame.scene.background = Color::hex(0x04050c);
        let mut stage = frame.scene.stage(camera, Rect { min: Vec2::ZERO, max: frame.size });
        let distance = camera.position.distance(target);
        draw_stars(&mut stage, camera.position, distance);
        // Each power of ten fades in and out as the camera passes it.
        for power in [0.0, 1.0].map(|step| distance.log10().floor() + step) {
            let opacity = 1.0 - (power - distance.log10()).abs();
            stage.draw(&self.grid, Placement::at(DVec3::ZERO).scale(4.0 * 10f64.powf(power))).fade(opacity as f32);
        }

        let places: Vec<_> =
            (0..system.bodies.len()).map(|index| system.offset(Object::Body(index), selected)).collect();
        for (index, body) in system.bodies.iter().enumerate() {
            let Some((parent, orbit)) = body.orbit else { continue };
            let reach = orbit.anomaly_of(reach(&orbit, places[index].distance(places[parent])));
            draw_path(&mut stage, &orbit, places[parent], [-reach, reach], halved(body.color));
        }
        let marked = marked(system, selected, camera, frame.size);
        let is_marked = |object| marked.iter().any(|(marked, _)| *marked == object);
        // A speck must not cover the body that is marked in its place.
        let shows = |index: &usize| {
            let radius_px = stage.lens.scale_at(places[*index]).unwrap_or(0.0) * system.bodies[*index].radius;
            radius_px > LEAST_RADIUS_PX || is_marked(Object::Body(*index))
        };
        let mut furthest_first: Vec<_> =
            (0..places.len()).filter(shows).map(|index| (&system.bodies[index], &places[index])).collect();
        furthest_first.sort_by(|a, b| camera.position.distance(*b.1).total_cmp(&camera.position.distance(*a.1)));
        for (body, place) in furthest_first {
            self.draw_sphere(&mut stage, camera.position, *place, body.radius, body.color);
        }
        for (index, craft) in system.crafts.iter().enumerate() {
            let object = Object::Craft(index);
            self.draw_course(&mut stage, system, craft, &places, object == selected);
            if is_marked(object) {
                let place = system.offset(object, selected);
                let heading = stage.lens.heading(place, system.state(object).velocity);
                stage.marker(&self.craft, place).scale(CRAFT_PX).rotate(heading).tint(CYAN);
            }
        }

        let mut labels: Vec<Rect> = Vec::new();
        for (object, pixel) in marked {
            let is_near = object == selected || system.parent(object) == Some(selected);
            let color = color_of(system, object).faded(if is_near { 1.0 } else { 0.6 });
            let radius_px = stage.lens.scale_at(system.offset(object, selected)).unwrap_or(0.0) * system.radius(object);
            let is_craft = matches!(object, Object::Craft(_));
            if object != selected && radius_px < f64::from(RING_PX) && (is_near || !is_craft) {
                stage.scene.draw(&self.ring).at(pixel).scale(RING_PX).tint(color);
            }
            let clear = if is_craft { 0.5 * CRAFT_PX } else { (radius_px as f32).max(0.5 * RING_PX) };
            let label = Text::new(system.name(object)).at(pixel + Vec2::X * (clear + 6.0)).size(13.0).color(color);
            if !labels.iter().any(|other| other.touches(label.bounds())) {
                labels.push(stage.scene.text(label));
            }
        }
    }

    fn draw_sphere(&self, stage: &mut Stage, eye: DVec3, center: DVec3, radius: f64, color: Color) {
        let Some(scale) = stage.lens.scale_at(center) else { return };
        let radius = radius.max(LEAST_RADIUS_PX / scale);
        // Its outline is the circle at which the lines of sight touch it.
        let (toward_eye, distance) = (eye - center).normalize_and_length();
        let sine = (radius / distance).min(0.999);
        let facing = vecmorph::geom::DQuat::from_rotation_arc(DVec3::Z, toward_eye);
        let outline = Placement::at(center + toward_eye * radius * sine).turn(facing);
        let radius_px = radius * scale;
        let openness = ((radius_px - LEAST_RADIUS_PX) / 12.0) as f32;
        stage.draw(&self.globe, outline.scale(2.0 * radius * (1.0 - sine * sine).sqrt())).morph(openness).tint(color);

        let lines: u8 = match radius_px {
            ..7.0 => return,
            ..40.0 => 4,
            _ => 8,
        };
        let steps = (6.0 * radius_px.sqrt()).min(200.0) as u8;
        let point = |latitude: f64, longitude: f64| {
            let outward = dvec3(latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin());
            let front = (0.3 + 3.0 * (outward.dot(toward_eye) - sine)).clamp(0.12, 0.75);
            (center + outward * radius, color.faded(front as f32))
        };
        let circle = || (0..steps).map(|step| TAU * f64::from(step) / f64::from(steps));
        for angle in (0..lines).map(|line| PI * f64::from(line) / f64::from(lines)) {
            stage.shaded_line(circle().map(|around| point(around, angle))).closed();
            if angle > 0.0 {
                stage.shaded_line(circle().map(|around| point(angle - 0.5 * PI, around))).closed();
            }
        }
    }

    /// A craft's orbit, those that it is yet to take, and its pending burns.
    fn draw_course(&self, stage: &mut Stage, system: &System, craft: &Craft, places: &[DVec3], is_selected: bool) {
        let now = craft.leg_at(system.time);
        let legs = craft.legs.iter().enumerate().skip(now).take(LEGS_SHOWN);
        for (index, leg) in legs.filter(|(index, leg)| !leg.is_landed && (is_selected || *index == now)) {
            let distance = leg.state(system.time.max(leg.from)).position.length();
            let end = leg.orbit.anomaly_of(reach(&leg.orbit, distance).min(system.bodies[leg.parent].influence));
            let color = halved(CYAN).faded(if index == now { 1.0 } else { 0.45 });
            draw_path(stage, &leg.orbit, places[leg.parent], [-end, end], color);
        }
        for (burn, leg) in
            craft.burns.iter().filter_map(|burn| Some((burn, craft.legs[burn.leg.filter(|leg| *leg > now)?])))
        {
            let state = leg.state(leg.from);
            let place = places[leg.parent] + state.position;
            // Among things that are all on one spot, it would only be clutter.
            if stage
                .lens
                .scale_at(place)
                .is_some_and(|scale| scale * state.position.length() > f64::from(0.5 * RING_PX))
            {
                let color = burn_color(burn.direction).faded(if is_selected { 1.0 } else { 0.6 });
                stage.marker(&self.burn, place).scale(burn_px(burn)).tint(color);
            }
        }
    }
}

/// How far out an orbit is drawn, for something that is now at `distance`.
fn reach(orbit: &Orbit, distance: f64) -> f64 {
    if orbit.apoapsis().is_finite() { f64::MAX } else { (OPEN_REACH * orbit.periapsis).max(1.5 * distance) }
}

fn draw_path(stage: &mut Stage, orbit: &Orbit, focus: DVec3, [from, to]: [f64; 2], color: Color) {
    let size = orbit.at(to).position.length();
    if stage.lens.scale_at(focus).is_none_or(|scale| scale * size > LEAST_RADIUS_PX) {
        stage.curve(from..=to, |anomaly| focus + orbit.at(anomaly).position).width(1.4).color(color);
    }
}

fn draw_stars(stage: &mut Stage, eye: DVec3, distance: f64) {
    let mut random = Rng::with_seed(3);
    for _ in 0..2500 {
        let (height, around, light) = (2.0 * random.f64() - 1.0, TAU * random.f64(), random.f32().powi(3));
        let direction = (vecmorph::geom::DVec2::from_angle(around) * (1.0 - height * height).sqrt()).extend(height);
        if let Some(pixel) = stage.lens.project(eye + direction * distance) {
            stage.scene.disc(pixel, 0.6 + 0.5 * light, Color::hex(0xcfd8ff).faded(0.25 + 0.5 * light));
        }
    }
}
