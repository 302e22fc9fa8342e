//! What the Lua files describe. The files in `base/` explain each field.

use std::collections::BTreeMap;
use std::ops::{Index, RangeInclusive};

use serde::Deserialize;
use vecmorph::prelude::*;

use crate::art;

const MOST_STRUTS: usize = 20_000;
const FURTHEST: f32 = 1e5;

/// Named entries, which the game knows by their places.
#[derive(Clone, Deserialize)]
#[serde(from = "BTreeMap<String, T>")]
pub struct Catalog<T>(pub Vec<(String, T)>);

impl<T> From<BTreeMap<String, T>> for Catalog<T> {
    fn from(entries: BTreeMap<String, T>) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<T> Catalog<T> {
    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.0.iter().position(|(own, _)| own == name).ok_or_else(|| {
            let names: Vec<_> = self.0.iter().take(20).map(|(name, _)| name.as_str()).collect();
            format!("there is no {name:?}, only {}", names.join(", "))
        })
    }
}

impl<T> Index<usize> for Catalog<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index].1
    }
}

/// A shape, by its name or as TOML text.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Look(pub Morph);

impl TryFrom<String> for Look {
    type Error = vecmorph::Error;

    fn try_from(text: String) -> Result<Self> {
        if text.contains("point") && text.contains('=') { Morph::from_toml(&text) } else { art::shape(&text) }.map(Self)
    }
}

/// A number's name, the number, and what it may be.
pub type Knob<'a> = (&'static str, &'a mut f32, RangeInclusive<f32>);

/// Declares a table whose numbers are each checked against a range, and can be tuned within it.
macro_rules! tunable {
    ($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* ; $($(#[$default:meta])* $number:ident in $range:expr,)* }) => {
        #[derive(Clone, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[$note])* pub $field: $kind,)*
            $($(#[$default])* pub $number: f32,)*
        }

        impl $name {
            pub fn knobs(&mut self) -> Vec<Knob<'_>> {
                vec![$((stringify!($number), &mut self.$number, $range)),*]
            }
        }
    };
}

tunable!(Rules {;
    gravity in 1.0..=5e3,
    wind in 0.0..=500.0,
    drag in 0.0..=20.0,
    joint_mass in 0.1..=1e3,
    hold_seconds in 0.0..=60.0,
    break_degrees in 1.0..=180.0,
    fire_damage in 0.0..=1e3,
    spread_seconds in 0.05..=60.0,
    repair_rate in 0.0..=1e4,
    repair_price in 0.0..=100.0,
    start_metal in 0.0..=1e6,
    start_energy in 0.0..=1e6,
    metal_cap in 1.0..=1e6,
    energy_cap in 1.0..=1e6,
    turbine_height in 1.0..=1e4,
    truce_seconds in 0.0..=1e6,
    opponent_seconds in 0.1..=1e3,
    opponent_error in 0.0..=45.0,
    opponent_douses in 0.1..=1e6,
});

tunable!(Material {
    shape: Look,
    #[serde(default)]
    solid: bool,
    #[serde(default)]
    slack: bool,
    ;
    metal in 0.0..=1e4,
    mass in 0.1..=1e4,
    health in 1.0..=1e5,
    stiffness in 1e3..=1e9,
    damping in 0.0..=1e5,
    compression in 0.001..=1.0,
    extension in 0.001..=10.0,
    longest in 40.0..=2e3,
    burn_speed in 0.0..=100.0,
});

tunable!(Weapon {
    #[serde(default)]
    beam: bool,
    ;
    energy in 0.0..=1e5,
    reload in 0.05..=600.0,
    recoil in 0.0..=1e7,
    damage in 0.0..=1e5,
    lowest in -90.0..=180.0,
    highest in -90.0..=180.0,
    barrel in 0.0..=500.0,
    #[serde(default)]
    speed in 0.0..=1e4,
    #[serde(default)]
    splash in 0.0..=2e3,
    #[serde(default)]
    blast in 0.0..=1e7,
});

tunable!(Kind {
    shape: Look,
    top: Option<Look>,
    weapon: Option<String>,
    #[serde(default)]
    vital: bool,
    ;
    metal in 0.0..=1e5,
    mass in 0.0..=1e5,
    health in 1.0..=1e5,
    #[serde(default)]
    pivot in 0.0..=1e3,
    #[serde(default)]
    mines in 0.0..=1e4,
    #[serde(default)]
    power in 0.0..=1e4,
    #[serde(default)]
    wind_power in 0.0..=1e4,
    #[serde(default)]
    metal_cap in 0.0..=1e6,
    #[serde(default)]
    energy_cap in 0.0..=1e6,
});

/// One strut of a prebuilt structure. As everywhere in Lua, y is up.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Piece {
    pub from: [f32; 2],
    pub to: [f32; 2],
    pub material: String,
    pub device: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Home {
    pub structure: String,
    pub x: f32,
    pub territory: [f32; 2],
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub ground: Vec<[f32; 2]>,
    pub deposits: Vec<f32>,
    pub player: Home,
    pub enemy: Home,
}

impl Map {
    /// The ground's y in the world, where y is down. It is level beyond its ends.
    pub fn ground_at(&self, x: f32) -> f32 {
        let next = self.ground.partition_point(|point| point[0] < x).clamp(1, self.ground.len() - 1);
        let ([left, low], [right, high]) = (self.ground[next - 1], self.ground[next]);
        -(low + (high - low) * ((x - left) / (right - left)).clamp(0.0, 1.0))
    }

    pub fn on_ground(&self, x: f32) -> Vec2 {
        vec2(x, self.ground_at(x))
    }

    pub fn span(&self) -> [f32; 2] {
        [self.ground[0][0], self.ground[self.ground.len() - 1][0]]
    }
}

#[derive(Clone, Deserialize)]
pub struct Data {
    pub rules: Rules,
    pub materials: Catalog<Material>,
    pub weapons: Catalog<Weapon>,
    pub devices: Catalog<Kind>,
    pub structures: Catalog<Vec<Piece>>,
    pub map: Map,
}

impl Data {
    pub const GLOBALS: [&str; 6] = ["rules", "materials", "weapons", "devices", "structures", "map"];

    pub fn weapon(&self, kind: usize) -> Option<&Weapon> {
        Some(&self.weapons[self.weapons.find(self.devices[kind].weapon.as_ref()?).ok()?])
    }

    /// Every number that can be tuned, under the path of its table.
    pub fn knobs(&mut self) -> Vec<(String, Vec<Knob<'_>>)> {
        let mut groups = vec![("rules".into(), self.rules.knobs())];
        groups.extend(self.materials.0.iter_mut().map(|(name, entry)| (format!("materials.{name}"), entry.knobs())));
        groups.extend(self.weapons.0.iter_mut().map(|(name, entry)| (format!("weapons.{name}"), entry.knobs())));
        groups.extend(self.devices.0.iter_mut().map(|(name, entry)| (format!("devices.{name}"), entry.knobs())));
        groups
    }

    /// The first thing that the game could not play with.
    pub fn check(&mut self) -> Result<(), String> {
        for (path, knobs) in self.knobs() {
            if let Some((name, number, range)) = knobs.into_iter().find(|(_, number, range)| !range.contains(number)) {
                return Err(format!("{path}.{name}: must be from {} to {}, not {number}", range.start(), range.end()));
            }
        }
        for (name, kind) in &self.devices.0 {
            let weapon = kind.weapon.as_ref().map(|weapon| self.weapons.find(weapon));
            weapon.transpose().map_err(|cause| format!("devices.{name}.weapon: {cause}"))?;
        }
        let Map { ground, deposits, player, enemy } = &self.map;
        let places = ground.as_flattened().iter().chain(deposits).chain([&player.x, &enemy.x]);
        if !places.chain(&player.territory).chain(&enemy.territory).all(|place| place.abs() <= FURTHEST) {
            return Err(format!("map: has a place past the limit of {FURTHEST}"));
        }
        if ground.len() < 2 || !ground.is_sorted_by(|a, b| a[0] < b[0]) {
            return Err("map.ground: needs two points or more, from left to right".into());
        }
        [("player", player), ("enemy", enemy)].into_iter().try_for_each(|(side, home)| {
            let index =
                self.structures.find(&home.structure).map_err(|cause| format!("map.{side}.structure: {cause}"))?;
            self.check_structure(&self.structures[index])
                .map_err(|cause| format!("structures.{}: {cause}", home.structure))
        })
    }

    fn check_structure(&self, pieces: &[Piece]) -> Result<(), String> {
        if pieces.len() > MOST_STRUTS {
            return Err(format!("is past the limit of {MOST_STRUTS} struts"));
        }
        let mut is_vital = false;
        for Piece { from, to, material, device } in pieces {
            self.materials.find(material)?;
            let kind = device.as_ref().map(|device| self.devices.find(device)).transpose()?;
            is_vital |= kind.is_some_and(|kind| self.devices[kind].vital);
            let [from, to] = [*from, *to].map(Vec2::from);
            if from.distance(to) < 10.0 || from.abs().max(to.abs()).max_element() > FURTHEST {
                return Err(format!("the strut from {from} to {to} is shorter than 10, or lies past {FURTHEST}"));
            }
        }
        is_vital.then_some(()).ok_or_else(|| "has no vital device, such as a reactor".into())
    }
}
