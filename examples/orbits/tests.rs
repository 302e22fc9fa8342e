//! Motion against textbook values, and the viewer through scripted input.

use std::f64::consts::TAU;

use vecmorph::app::Script;
use vecmorph::fastrand::Rng;

use super::kepler::{Orbit, State};
use super::*;

const EARTH_MU: f64 = 398_600.4;
const DAY: f64 = 86_400.0;

#[track_caller]
fn assert_near(got: f64, wanted: f64, tolerance: f64) {
    assert!((got - wanted).abs() <= tolerance, "{got} is not within {tolerance} of {wanted}");
}

fn read(text: &str) -> Result<System> {
    scenario::read(&Source::new("my.toml", text))
}

/// The solar system, with one more craft.
fn with_craft(keys: &str) -> (System, Object) {
    let system =
        read(&format!("{}\n[[craft]]\nname = 'Test'\nparent = 'earth'\n{keys}", include_str!("solar.toml"))).unwrap();
    let craft = system.find("Test").unwrap();
    (system, craft)
}

fn run_to(system: &mut System, time: f64, step: f64) {
    while system.time < time {
        system.advance(step.min(time - system.time));
    }
}

fn viewer() -> Script<Orbits> {
    Script::new(Orbits::new(Live::fixed(Arc::new(scenario::built_in().unwrap()))).unwrap())
}

#[test]
fn periods_and_spheres_of_influence_are_the_textbook_ones() {
    let mut system = scenario::built_in().unwrap();
    let periods = [
        ("Earth", 365.256),
        ("Mars", 686.98),
        ("Jupiter", 4332.6),
        ("Moon", 27.32),
        ("Io", 1.769),
        ("Courier", 92.4 / 1440.0),
    ];
    for (name, days) in periods {
        assert_near(system.orbit(system.find(name).unwrap()).unwrap().1.period() / DAY, days, 2e-3 * days);
    }
    for (name, km) in [("Earth", 925_000.0), ("Moon", 66_100.0), ("Jupiter", 48.2e6)] {
        assert_near(system.bodies.iter().find(|body| body.name == name).unwrap().influence, km, 5e-3 * km);
    }
    let earth = system.find("Earth").unwrap();
    let before = system.state(earth);
    run_to(&mut system, 365.256 * DAY, DAY);
    assert_near(system.state(earth).position.angle_between(before.position), 0.0, 1e-3);
}

#[test]
fn every_conic_keeps_its_energy_and_agrees_with_newtons_law() {
    let mut random = Rng::with_seed(1);
    let energy = |state: State| 0.5 * state.velocity.length_squared() - EARTH_MU / state.position.length();
    for escape_share in [0.3, 0.5f64.sqrt(), 0.9, 1.0 - 1e-9, 1.0, 1.0 + 1e-9, 1.5, 20.0].repeat(5) {
        let [position, heading] = [(); 2].map(|()| (dvec3(random.f64(), random.f64(), random.f64()) - 0.5).normalize());
        let velocity = heading * escape_share * (2.0 * EARTH_MU / 20_000.0).sqrt();
        let start = State { position: position * 20_000.0, velocity };
        let (orbit, mut state) = (Orbit::from_state(EARTH_MU, start, 100.0), start);
        for _ in 0..20_000 {
            state.position += 0.05 * state.velocity;
            state.velocity -= 0.1 * EARTH_MU * state.position / state.position.length().powi(3);
            state.position += 0.05 * state.velocity;
        }
        assert_near(orbit.state(2100.0).position.distance(state.position), 0.0, 0.01);
        for time in [-1e9, 1e4, 1e12] {
            assert_near(energy(orbit.state(time)), energy(start), 1e-8 * (1.0 + energy(start).abs()));
        }
    }
    let circle = Orbit::from_state(EARTH_MU, State { position: DVec3::X * EARTH_MU, velocity: DVec3::Y }, 0.0);
    assert_near(circle.state(0.25 * TAU * EARTH_MU).position.distance(DVec3::Y * EARTH_MU), 0.0, 1e-6);
}

#[test]
fn a_hohmann_transfer_reaches_geostationary_orbit() {
    // From a radius of 6,678 km to 42,164 takes 2.426 and 1.467 km/s, and 5.275 hours.
    let (mut system, craft) = with_craft(
        "periapsis = 6678\nburn = [{ at = '1 h', direction = 'prograde', delta_v = 2.4258 },
        { at = 'apoapsis', direction = 'prograde', delta_v = 1.4668 }]",
    );
    run_to(&mut system, DAY, 60.0);
    let orbit = system.orbit(craft).unwrap().1;
    assert_near(system.crafts.last().unwrap().legs[2].from / 3600.0, 1.0 + 5.275, 0.005);
    assert_near(orbit.semi_major_axis(), 42_164.0, 10.0);
    assert_near(orbit.eccentricity, 0.0, 2e-4);
    assert_near(orbit.period(), 86_164.0, 30.0);
}

#[test]
fn each_direction_of_burn_pushes_its_own_way() {
    let pushes = [
        ("'prograde'\ndelta_v = 1", DVec3::Y),
        ("'Retrograde'\ndelta_v = 1", -DVec3::Y),
        ("'normal'\ndelta_v = 1", DVec3::Z),
        ("'antinormal'\ndelta_v = 1", -DVec3::Z),
        ("'radial out'\ndelta_v = 1", DVec3::X),
        ("'radial in'\ndelta_v = 1", -DVec3::X),
        ("'custom'\ndelta_v = [0.1, 0.2, 0.3]", dvec3(0.3, 0.1, 0.2)),
    ];
    for (burn, push) in pushes {
        let (mut system, craft) = with_craft(&format!("altitude = 9000\n[[craft.burn]]\nat = 0\ndirection = {burn}"));
        let before = system.state(craft).velocity;
        system.advance(0.0);
        assert_near((system.state(craft).velocity - before).distance(push), 0.0, 1e-9);
    }
}

#[test]
fn craft_change_parents_without_a_jump_and_land_whatever_the_warp() {
    let [slow, fast] = [600.0, 1e9].map(|step| {
        let (mut system, _) = with_craft("altitude = 300\nburn = { at = 9, direction = 'retrograde', delta_v = 1 }");
        run_to(&mut system, 60.0 * DAY, step);
        system
    });
    for (name, parent) in [("Selene", "Moon"), ("Wanderer", "Sun"), ("Test", "Earth")] {
        let craft = slow.find(name).unwrap();
        assert_eq!(slow.name(slow.parent(craft).unwrap()), parent);
        assert_eq!(slow.state(craft).position, fast.state(craft).position);
    }
    assert_near(slow.state(slow.find("Test").unwrap()).position.length(), 6371.0, 1e-6);
    let mut system = slow.clone();
    for (index, leg) in
        slow.crafts.iter().enumerate().flat_map(|(index, craft)| craft.legs.iter().map(move |leg| (index, leg)))
    {
        let [before, after] = [-1e-3, 0.0].map(|shift| {
            system.time = leg.from + shift;
            system.offset(Object::Craft(index), Object::Body(0))
        });
        assert_near(before.distance(after), 0.0, 0.1);
    }
}

#[test]
fn a_bad_scenario_is_refused_by_line() {
    for (keys, message) in [
        (
            "parent = 'Son'\naltitude = 9",
            "my.toml:7: `parent` is \"Son\", which is not listed above; did you mean \"Sun\"?",
        ),
        ("parent = 'Sun'\nperiapsis = 9", "my.toml:8: `periapsis` starts it inside Sun"),
        (
            "parent = 'Sun'\naltitude = 9\neccentricity = 2\nanomaly = 130",
            "my.toml:10: `anomaly` must be within 120.0°",
        ),
        ("parent = 'Sun'", "my.toml:5: an orbit needs just one of"),
        ("parent = 'Sun'\naltitude = 9\nburn = { at = 'soon', delta_v = 1 }", "my.toml:9: `at` needs \"periapsis\""),
    ] {
        let text = format!("[[body]]\nname = 'Sun'\nmass = 2e30\nradius = 7e5\n[[craft]]\nname = 'A'\n{keys}");
        let said = read(&text).map(drop).unwrap_err().to_string();
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn keys_warp_and_pause_time() {
    let mut viewer = viewer();
    assert_near(viewer.wait(1.0).system.time, 60.0, 1e-3);
    assert_near(viewer.tap(Key::Period).wait(1.0).system.time, 661.0, 1e-3);
    assert_near(viewer.tap(Key::Space).wait(1.0).system.time, 671.0, 1e-3);
    assert_eq!(viewer.tap(Key::R).system.time, 0.0);
}

#[test]
fn the_camera_orbits_zooms_glides_keeps_its_offset_and_frames_children() {
    let mut viewer = viewer();
    let first = viewer.tap(Key::Space).eye.camera();
    viewer.hold([Key::Right], 0.5).hold([Key::ShiftLeft, Key::Up], 0.2).drag(
        Key::MouseLeft,
        [600.0, 500.0],
        [600.0, 550.0],
    );
    assert_near(viewer.eye.yaw + viewer.eye.pitch, -1.9 + 0.7 + 0.5 + 0.3, 1e-6);
    let (offset, craft) = (viewer.wait(4.0).eye.camera().position, viewer.selected);
    assert_near(offset.length() / first.position.length(), (-0.5f64).exp(), 1e-6);
    assert_eq!(first.field_of_view.to_degrees(), 45.0);

    let earth = viewer.tap(Key::Backspace).selected;
    assert_near(viewer.eye.target().distance(viewer.system.offset(craft, earth)), 0.0, 20.0);
    assert_near(viewer.wait(1.3).eye.camera().position.distance(offset), 0.0, 1e-3);

    let camera = viewer.tap(Key::F).wait(3.0).eye.camera();
    let marked = sky::marked(&viewer.system, earth, &camera, vec2(1280.0, 720.0));
    let (moon, pixel) = *marked.iter().find(|(object, _)| viewer.system.name(*object) == "Moon").unwrap();
    assert!((100.0..360.0).contains(&pixel.distance(vec2(640.0, 360.0))), "{pixel}");
    assert_eq!(viewer.click(pixel).selected, moon);
    let listed = viewer.click([60.0, 334.0]).selected;
    assert_eq!(viewer.system.name(listed), "Mercury");
}

#[test]
fn a_craft_is_a_cyan_marker_at_any_distance() {
    let mut viewer = viewer();
    for distance in [1.0, 1e4, 1e10] {
        viewer.eye.distance = distance;
        let picture = viewer.wait(3.0).picture().unwrap();
        let around = (330..390).flat_map(|y| (610..662).map(move |x| (x, y)));
        let cyan = around.filter(|(x, y)| matches!(picture.pixel(*x, *y), [0..40, 200..=255, 200..=255, _]));
        let reach = cyan.map(|(x, y)| vec2(x as f32, y as f32).distance(vec2(639.5, 359.5))).fold(0.0, f32::max);
        assert_near(reach.into(), 20.0, 2.0);
    }
}
