//! Reads a scenario's TOML. `solar.toml` shows and explains every key.

use vecmorph::geom::DQuat;
use vecmorph::prelude::{Color, DVec3, Result};
use vecmorph::source::toml::{self, Table, Value};
use vecmorph::source::{Source, range};

use crate::flight::{Burn, Craft, Direction, Leg, When};
use crate::kepler::{GRAVITY, Orbit};
use crate::system::{Body, Object, System};

const MOST_OBJECTS: usize = 256;
const MOST_BURNS: usize = 256;
const KILOMETRES: range::Range = 1e-3..=1e15;
const KILOGRAMS: range::Range = 1e-3..=1e40;
const SIZES: [&str; 3] = ["semi_major_axis", "periapsis", "altitude"];
const ORBIT: &[&str] = &["parent", "eccentricity", "inclination", "node", "argument", "anomaly"];
pub const TIME_UNITS: [(&str, f64); 5] =
    [("y", 31_557_600.0), ("d", 86_400.0), ("h", 3600.0), ("min", 60.0), ("s", 1.0)];

pub fn built_in() -> Result<System> {
    read(&Source::new("solar.toml", include_str!("solar.toml")))
}

pub fn read(source: &Source) -> Result<System> {
    toml::read(source, |file| {
        file.allow(&[&["format", "kind", "select", "body", "craft"]], &[]);
        if let Some(kind) =
            file.get("kind").filter(|kind| kind.text().is_some_and(|kind| !kind.eq_ignore_ascii_case("scenario")))
        {
            return kind.expected("\"scenario\"");
        }
        let mut system = System { bodies: Vec::new(), crafts: Vec::new(), time: 0.0, first_selected: Object::Body(0) };
        // Each may depend on those before it, so the first bad body is the last that is read.
        for table in tables(file.require("body"), MOST_OBJECTS)? {
            let body = body(table, &system)?;
            let index = system.bodies.len();
            body.orbit.inspect(|(parent, _)| system.bodies[*parent].moons.push(index));
            system.bodies.push(body);
        }
        if system.bodies.is_empty() {
            return file.refuse("there is no [[body]]");
        }
        let crafts = tables(file.get("craft"), MOST_OBJECTS)?;
        for table in &crafts {
            system.crafts.extend(craft(*table, &system));
        }
        if system.crafts.len() < crafts.len() {
            // `select` may name one that was refused.
            return None;
        }
        system.first_selected = file.get("select").map_or(Some(Object::Body(0)), |name| named(name, &system))?;
        Some(system)
    })
}

fn tables(list: Option<Value>, most: usize) -> Option<Vec<Table>> {
    let Some(list) = list else { return Some(Vec::new()) };
    let tables = list.tables()?;
    if tables.len() > most { list.refuse(format_args!("is past the limit of {most}")) } else { Some(tables) }
}

fn named(name: Value, system: &System) -> Option<Object> {
    let text = name.text()?.trim();
    system.find(text).or_else(|| match name.nearest(system.objects().map(|object| system.name(object))) {
        Some(nearest) => name.refuse(format_args!("is {text:?}, which is not listed above; did you mean {nearest:?}?")),
        None => name.refuse(format_args!("is {text:?}, which is not listed above")),
    })
}

fn new_name(table: Table, system: &System) -> Option<String> {
    let name = table.require("name")?;
    let text = name.text()?.trim();
    if system.find(text).is_some() { name.refuse(format_args!("repeats {text:?}")) } else { Some(text.into()) }
}

fn number_or(table: Table, key: &str, range: range::Range, default: f64) -> Option<f64> {
    table.get(key).map_or(Some(default), |value| value.number(range))
}

fn body(table: Table, system: &System) -> Option<Body> {
    let own: &[&str] = &["name", "mass", "radius", "color"];
    if system.bodies.is_empty() {
        let place = "on a later body; the first is the centre, and orbits nothing";
        table.allow(&[own], &[(ORBIT, place), (&SIZES, place)]);
    } else {
        table.allow(&[own, ORBIT, &SIZES], &[]);
    }
    let (name, mass) = (new_name(table, system)?, table.require("mass")?.number(KILOGRAMS)?);
    let radius = table.require("radius")?.number(KILOMETRES)?;
    let color = table.get("color").map_or(Some(Color::WHITE), |color| color.color())?;
    let orbit = if system.bodies.is_empty() { None } else { Some(orbit(table, mass, system)?) };
    let influence = orbit.map_or(f64::INFINITY, |(parent, orbit)| {
        let distance = if orbit.eccentricity < 1.0 { orbit.semi_major_axis() } else { orbit.periapsis };
        (distance * (mass / system.bodies[parent].mass).powf(0.4)).max(radius)
    });
    Some(Body { name, mass, radius, color, orbit, influence, moons: Vec::new() })
}

fn orbit(table: Table, mass: f64, system: &System) -> Option<(usize, Orbit)> {
    let name = table.require("parent")?;
    let Object::Body(parent) = named(name, system)? else { return name.expected("a body") };
    let (home, eccentricity) = (&system.bodies[parent], number_or(table, "eccentricity", 0.0..=1e3, 0.0)?);
    let (size, periapsis) = match SIZES.map(|key| table.get(key)) {
        [Some(axis), None, None] if eccentricity >= 1.0 => {
            return axis.refuse("is for closed orbits; give `periapsis`");
        }
        [Some(axis), None, None] => (axis, axis.number(KILOMETRES)? * (1.0 - eccentricity)),
        [None, Some(periapsis), None] => (periapsis, periapsis.number(KILOMETRES)?),
        [None, None, Some(altitude)] => (altitude, altitude.number(KILOMETRES)? + home.radius),
        _ => return table.refuse("an orbit needs just one of `semi_major_axis`, `periapsis` and `altitude`"),
    };
    let [inclination, node, argument, anomaly] = ["inclination", "node", "argument", "anomaly"]
        .map(|key| number_or(table, key, range::ANY, 0.0).map(f64::to_radians));
    if 1.0 + eccentricity * anomaly?.cos() < 1e-6 {
        let most = (-1.0 / eccentricity).acos().to_degrees();
        return table
            .get("anomaly")?
            .refuse(format_args!("must be within {most:.1}° of 0, where this orbit's asymptotes are"));
    }
    let plane =
        DQuat::from_rotation_z(node?) * DQuat::from_rotation_x(inclination?) * DQuat::from_rotation_z(argument?);
    let orbit = Orbit::from_elements(GRAVITY * (home.mass + mass), periapsis, eccentricity, plane, anomaly?);
    match orbit.state(0.0).position.length() {
        distance if distance <= home.radius => size.refuse(format_args!("starts it inside {}", home.name)),
        distance if distance <= home.influence => Some((parent, orbit)),
        _ => size.refuse(format_args!("starts it beyond the {:.0} km that {} holds", home.influence, home.name)),
    }
}

fn craft(table: Table, system: &System) -> Option<Craft> {
    table.allow(&[&["name", "mass", "burn"], ORBIT, &SIZES], &[]);
    let mut latest = 0.0;
    let burns: Vec<_> =
        tables(table.get("burn"), MOST_BURNS)?.into_iter().map(|table| burn(table, &mut latest)).collect();
    let (name, mass, (parent, orbit)) =
        (new_name(table, system)?, number_or(table, "mass", KILOGRAMS, 1e3)?, orbit(table, 0.0, system)?);
    let legs = vec![Leg { from: 0.0, parent, orbit, is_landed: false }];
    Some(Craft { name, mass, burns: burns.into_iter().collect::<Option<_>>()?, legs, known_until: 0.0 })
}

fn when(at: Value) -> Option<When> {
    if at.is_number() {
        return at.number(0.0..=1e15).map(When::Time);
    }
    let time = |text: &str| {
        let (count, unit) = TIME_UNITS.iter().find_map(|(name, unit)| Some((text.strip_suffix(name)?, unit)))?;
        count.trim().parse().ok().map(|count: f64| count * unit).filter(|time| (0.0..=1e15).contains(time))
    };
    match at.text()?.trim().to_lowercase().as_str() {
        "periapsis" => Some(When::Periapsis),
        "apoapsis" => Some(When::Apoapsis),
        text => time(text)
            .map(When::Time)
            .or_else(|| at.expected("\"periapsis\", \"apoapsis\", or a time in s, min, h, d or y")),
    }
}

fn burn(table: Table, latest: &mut f64) -> Option<Burn> {
    table.allow(&[&["at", "direction", "delta_v"]], &[]);
    let (at, size) = (table.require("at")?, table.require("delta_v")?);
    let when = when(at)?;
    if matches!(when, When::Time(time) if time < std::mem::replace(latest, time)) {
        return at.refuse("is before a burn above it; list burns in their order");
    }
    let direction = table.require("direction")?.keyword()?;
    let along = |axis: DVec3| Some(axis * size.number(0.0..=1e5)?);
    let delta_v = match direction {
        Direction::Prograde => along(DVec3::X)?,
        Direction::Retrograde => along(DVec3::NEG_X)?,
        Direction::Normal => along(DVec3::Y)?,
        Direction::Antinormal => along(DVec3::NEG_Y)?,
        Direction::RadialOut => along(DVec3::Z)?,
        Direction::RadialIn => along(DVec3::NEG_Z)?,
        Direction::Custom => {
            let [x, y, z] = size.tuple("[prograde, normal, radial out]")?.map(|part| part.number(-1e5..=1e5));
            DVec3::new(x?, y?, z?)
        }
    };
    Some(Burn { when, direction, delta_v, leg: None })
}
