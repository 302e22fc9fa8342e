//! Physics, fire, weapons and the economy, on small structures.

use super::*;
use crate::building::Site;
use crate::combat::Target;
use crate::physics::{DT, StrutId};
use crate::world::{DeviceId, ENEMY, Event, PLAYER, World};

/// Level ground, with each side's reactor far out of the way.
fn yard() -> World {
    let flat = "structures.hut = { { material = 'armour', from = { 0, 0 }, to = { 100, 0 }, device = 'reactor' } }
        map.ground = { { -9000, 0 }, { 9000, 0 } }
        map.player = { structure = 'hut', x = -8000, territory = { -9000, 9000 } }
        map.enemy = { structure = 'hut', x = 8000, territory = { -9000, 9000 } }
        rules.start_metal, rules.metal_cap, rules.start_energy = 1e5, 1e5, 1000
        for _, material in pairs(materials) do material.longest = 1000 end";
    World::new(modded(&[("flat.lua", flat)]).unwrap())
}

impl World {
    /// Builds struts through points, whose y is up, as a player would.
    fn chain(&mut self, material: &str, points: &[[i16; 2]]) -> Vec<StrutId> {
        let material = self.data.materials.find(material).unwrap();
        let mut build = |ends: &[[i16; 2]; 2]| {
            let sites = ends.map(|[x, y]| self.site(PLAYER, vec2(x.into(), (-y).into()), 5.0));
            self.build_strut(PLAYER, material, sites).unwrap()
        };
        points.array_windows().map(&mut build).collect()
    }

    fn put(&mut self, kind: &str, floor: StrutId) -> DeviceId {
        self.build_device(self.data.devices.find(kind).unwrap(), floor).unwrap()
    }

    fn run(&mut self, seconds: f32) -> &mut Self {
        (0..(seconds / DT).round() as u32).for_each(|_| self.step());
        self
    }

    fn standing(&self, struts: &[StrutId]) -> usize {
        struts.iter().filter(|id| self.truss.struts.contains_key(**id)).count()
    }

    /// The health that a strut has lost, in points.
    fn damage(&self, id: StrutId) -> f32 {
        (1.0 - self.truss.struts[id].health) * self.data.materials[self.truss.struts[id].material].health
    }

    /// A gun at x = 0 that faces a post of each material, 150 apart.
    fn range(&mut self, weapon: &str, posts: [&str; 4]) -> (DeviceId, [StrutId; 4]) {
        let (floor, mut x) = (self.chain("wood", &[[-50, 0], [50, 0]])[0], 50);
        let posts = posts.map(|material| {
            x += 150;
            self.chain(material, &[[x, 0], [x, 200]])[0]
        });
        (self.put(weapon, floor), posts)
    }
}

#[test]
fn a_triangle_stands_and_a_square_folds_once_it_is_no_longer_held() {
    let mut world = yard();
    let triangle = world.chain("wood", &[[0, 0], [50, 90], [100, 0]]);
    let square = world.chain("wood", &[[300, 0], [300, 100], [400, 100], [400, 0]]);
    let mut braced = world.chain("wood", &[[600, 0], [600, 100], [700, 100], [700, 0]]);
    braced.extend(world.chain("bracing", &[[600, 0], [700, 100]]));
    assert_eq!(world.run(4.9).standing(&square), 3);
    world.run(10.0);
    assert_eq!([&triangle, &square, &braced].map(|struts| world.standing(struts)), [2, 0, 4]);
    assert!(world.truss.span(&world.truss.struts[triangle[0]])[1].distance(vec2(50.0, -90.0)) < 1.0);
    assert_eq!(world.truss.nodes.len(), 4 + 3 + 4, "the debris is gone");
}

#[test]
fn an_unbraced_strut_breaks_at_30_degrees_and_its_id_is_never_reused() {
    let mut world = yard();
    let (post, mut lean) = (world.chain("wood", &[[0, 0], [5, 100]])[0], 0.0);
    while let Some(strut) = world.truss.struts.get(post).filter(|_| world.seconds < 20.0) {
        let [from, to] = world.truss.span(strut);
        lean = strut.built.angle_to(to - from).to_degrees();
        world.step();
    }
    assert!((28.0..=30.0).contains(&lean), "{lean}");
    world.chain("wood", &[[0, 0], [5, 100]]);
    assert_eq!(world.standing(&[post]), 0);
}

#[test]
fn a_beam_sinks_by_hookes_law_and_breaks_past_a_tenth() {
    // Each post bears half of the load, and gives way under 6e5.
    for (mass, stands) in [(1000.0, true), (2200.0, true), (2500.0, false)] {
        let mut world = yard();
        let (frame, store) =
            (world.chain("wood", &[[0, 0], [0, 100], [100, 100], [100, 0]]), world.data.devices.find("store").unwrap());
        world.chain("rope", &[[-200, 0], [0, 100]]);
        world.chain("rope", &[[300, 0], [100, 100]]);
        world.data.rules.hold_seconds = 99.0;
        world.truss.struts.values_mut().for_each(|strut| strut.held_seconds = 99.0);
        world.put("store", frame[1]);
        // Slowly, so that it does not bounce.
        for step in 0..=300u16 {
            world.data.devices.0[store].1.mass = mass * f32::from(step) / 300.0;
            world.step();
        }
        assert_eq!(world.run(2.0).standing(&frame) == 3, stands, "{mass}");
        if stands {
            let (stress, wanted) = (world.truss.struts[frame[0]].stress, -(0.5 * mass + 16.0) * 500.0 / 6e5);
            assert!((stress - wanted).abs() < 0.02, "{stress} is not {wanted}");
        }
    }
}

#[test]
fn a_cantilever_breaks_when_it_is_too_long_unless_a_rope_holds_it() {
    let survives = |bays: i16, is_roped: bool| {
        let mut world = yard();
        world.data.map.ground = vec![[-9000.0, 0.0], [0.0, 0.0], [1.0, -900.0], [9000.0, -900.0]];
        world.chain("armour", &[[-100, 0], [0, 100], [0, 0]]);
        world.chain("armour", &[[-400, 0], [-200, 500], [-120, 0]]);
        let mut struts = Vec::new();
        for x in (0..bays).map(|bay| 100 * bay) {
            struts.extend(world.chain("wood", &[[x, 100], [x + 100, 100], [x + 100, 0], [x, 0], [x + 100, 100]]));
        }
        if is_roped {
            world.chain("rope", &[[-200, 500], [500, 100]]);
        }
        world.run(15.0).standing(&struts) == struts.len()
    };
    assert_eq!([survives(3, false), survives(7, false), survives(7, true)], [true, false, true]);
}

#[test]
fn building_starts_from_the_ground_or_a_joint_and_costs_metal() {
    let mut world = World::new(modded(&[]).unwrap());
    let (wood, air) = (world.data.materials.find("wood").unwrap(), |x, y| Site::Air(vec2(x, y)));
    let tries = [
        [air(700.0, -50.0), air(700.0, -150.0)],
        [Site::Ground(1000.0), air(1000.0, 0.0)],
        [Site::Ground(700.0), air(700.0, -400.0)],
    ];
    let refusals = tries.map(|sites| world.build_strut(PLAYER, wood, sites).unwrap_err());
    assert_eq!(refusals, ["Start from the ground or a joint", "That is not your land", "Too long"]);
    world.chain("wood", &[[700, 0], [700, 100]]);
    assert_eq!(world.stocks[PLAYER].metal, 685.0);
}

#[test]
fn fire_spreads_along_struts_but_not_through_armour_and_bracing_burns_three_times_as_fast() {
    let mut world = yard();
    let wood = world.chain("wood", &[[0, 0], [100, 0], [200, 0], [300, 0]]);
    let armour = world.chain("armour", &[[300, 0], [400, 0]])[0];
    let (beyond, bracing) =
        (world.chain("wood", &[[400, 0], [500, 0]])[0], world.chain("bracing", &[[900, 0], [1000, 0]])[0]);
    let store = world.put("store", wood[1]);
    [wood[0], bracing].into_iter().for_each(|id| world.ignite(Target::Strut(id)));
    world.run(2.0);
    assert_eq!([wood[0], bracing, wood[1]].map(|id| world.damage(id).round()), [14.0, 42.0, 0.0]);
    assert!(world.run(3.0).truss.struts[wood[1]].fire.is_some() && world.truss.struts[wood[2]].fire.is_none());
    assert!(world.run(4.0).devices[store].fire.is_some());
    assert_eq!((world.run(30.0).standing(&wood), world.damage(armour), world.damage(beyond)), (0, 0.0, 0.0));
    world.ignite(Target::Strut(beyond));
    world.run(1.0).repair(PLAYER, vec2(450.0, 0.0));
    assert_eq!(world.run(9.0).damage(beyond).round(), 6.0);
}

#[test]
fn a_shell_passes_bracing_and_rope_and_bursts_on_wood_or_armour() {
    for solid in ["wood", "armour"] {
        let mut world = yard();
        let (gun, [bracing, rope, wall, behind]) = world.range("cannon", ["bracing", "rope", solid, "armour"]);
        world.aim(gun, 12.0);
        world.fire(gun).unwrap();
        assert_eq!((world.fire(gun), world.stocks[PLAYER].energy), (Err("Reloading"), 800.0));
        world.run(0.6);
        let burst =
            world.events.iter().find_map(|event| if let Event::Exploded { at, .. } = event { Some(*at) } else { None });
        // After 0.41 s it has climbed 92 from the muzzle's 47, and fallen 41.
        assert!(burst.unwrap().distance(vec2(492.0, -97.5)) < 3.0, "{burst:?}");
        assert!(world.standing(&[wall]) == 0 || world.damage(wall) > 110.0);
        assert_eq!([bracing, rope, behind].map(|id| world.damage(id)), [0.0; 3]);
    }
}

#[test]
fn splash_falls_off_by_distance_alone() {
    let mut world = yard();
    let posts = [30, 60, -60, 130].map(|x| world.chain("armour", &[[x, 0], [x, 200]])[0]);
    let cannon = world.data.weapons[world.data.weapons.find("cannon").unwrap()].clone();
    world.explode(vec2(0.0, -100.0), &cannon);
    assert_eq!(posts.map(|id| (2.0 * world.damage(id)).round()), [195.0, 130.0, 130.0, 0.0]);
}

#[test]
fn a_laser_burns_all_that_it_crosses_and_stops_at_wood_or_armour() {
    for solid in ["wood", "armour"] {
        let mut world = yard();
        let (gun, posts) = world.range("laser", ["bracing", "rope", solid, "wood"]);
        world.aim(gun, 80.0);
        assert_eq!(world.devices[gun].aim, 25.0);
        world.aim(gun, 5.0);
        world.fire(gun).unwrap();
        assert_eq!(posts.map(|id| world.damage(id).round()), [70.0, 70.0, 70.0, 0.0]);
        assert_eq!(posts.map(|id| world.truss.struts[id].fire.is_some()), [true, true, solid == "wood", false]);
        world.stocks[PLAYER].energy = 0.0;
        assert_eq!(world.run(7.1).fire(gun), Err("Not enough energy"));
    }
}

#[test]
fn a_shot_kicks_its_floor_back() {
    let mut world = yard();
    let frame = world.chain("wood", &[[0, 0], [0, 100], [100, 100], [100, 0], [0, 100]]);
    let gun = world.put("cannon", frame[1]);
    world.run(8.0).fire(gun).unwrap();
    assert!(world.truss.velocity(&world.truss.struts[frame[1]]).x < -50.0);
}

#[test]
fn mines_need_a_deposit_turbines_gain_with_height_and_stocks_are_capped() {
    let mut world = yard();
    let floors = [100, 300].map(|x| world.chain("wood", &[[x, 0], [x + 100, 0]])[0]);
    let tower = world.chain("wood", &[[500, 0], [500, 250], [600, 250], [600, 0], [500, 250]]);
    let mine = world.data.devices.find("mine").unwrap();
    assert_eq!(world.build_device(mine, floors[1]), Err("A mine needs a floor on a free deposit"));
    world.put("mine", floors[0]);
    world.put("turbine", floors[1]);
    world.put("turbine", tower[1]);
    (world.stocks[PLAYER], world.data.rules.metal_cap) = (Default::default(), 200.0);
    let stock = world.run(10.0).stocks[PLAYER];
    assert!((stock.metal - 90.0).abs() < 0.1 && (stock.energy - 120.0 - 225.0).abs() < 2.0, "{stock:?}");
    let stock = world.run(30.0).stocks[PLAYER];
    assert_eq!([stock.metal, stock.energy], [200.0, 1000.0]);
}

#[test]
fn both_forts_stand_until_cut_supports_bring_a_reactor_down() {
    let mut world = World::new(modded(&[]).unwrap());
    let count = world.truss.struts.len();
    assert_eq!((world.run(30.0).truss.struts.len(), world.loser), (count, None));
    let is_support = |strut: &crate::physics::Strut| {
        strut.side == ENEMY && strut.ends.iter().any(|end| world.truss.nodes[*end].is_pinned)
    };
    for id in world.truss.struts.iter().filter(|(_, strut)| is_support(strut)).map(|(id, _)| id).collect::<Vec<_>>() {
        world.break_strut(id);
    }
    assert_eq!(world.run(0.3).vitals(ENEMY).next().unwrap().health, 1.0);
    assert_eq!(world.run(3.0).loser, Some(ENEMY));
}

#[test]
fn no_constants_make_a_fort_fly_apart() {
    let stiff = "for _, material in pairs(materials) do material.stiffness, material.damping, material.mass = 1e9, 1e5, 0.1 end";
    let mut world = World::new(modded(&[("stiff.lua", stiff)]).unwrap());
    let count = world.truss.struts.len();
    assert_eq!(world.run(5.0).truss.struts.len(), count);
}
