//! The order of mods, their limits, and their errors.

use super::*;

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let said = modded(&[("my.lua", text)]).map(drop).unwrap_err().to_string();
    assert!(said.starts_with(message), "{text}: {said}");
}

#[test]
fn mods_run_after_the_base_by_priority_and_then_name() {
    let digit = |opening: &str, digit: u8| format!("{opening}\nrules.start_metal = 10 * rules.start_metal + {digit}");
    let mods = [
        ("a.lua", digit("-- Last.\r\n\r\n--Priority = 5\r", 4)),
        ("C.lua", digit("", 3)),
        ("b.lua", digit("-- priority: 0", 2)),
        ("z.lua", digit("-- priority: -1\nrules.start_metal = rules.start_metal // 100", 1)),
    ];
    let data = modded(&mods.each_ref().map(|(name, text)| (*name, text.as_str()))).unwrap();
    assert_eq!((data.rules.start_metal, data.map.enemy.structure.as_str()), (71_234.0, "citadel"));
}

#[test]
fn the_manuals_mod_adds_a_weapon_and_the_benchmark_has_2000_struts() {
    let manual = include_str!("../../../docs/forts.md").split("```lua").nth(1).unwrap().split("```").next().unwrap();
    let data = modded(&[("mortar.lua", manual)]).unwrap();
    assert_eq!(data.weapon(data.devices.find("mortar").unwrap()).unwrap().splash, 200.0);
    let mut world =
        crate::world::World::new(modded(&[("lattice.lua", include_str!("../benchmark/lattice.lua"))]).unwrap());
    (0..200).for_each(|_| world.step());
    assert!(world.truss.struts.len() >= 2000);
}

#[test]
fn an_endless_or_greedy_mod_is_stopped() {
    assert_refused("\nwhile true do end", "my.lua:2: was stopped at the limit");
    assert_refused("local function again() return again() end again()", "my.lua:1: was stopped at the limit");
    assert_refused("local text = 'x'\nwhile true do text = text .. text end", "my.lua:2: is past the limit of 32 MB");
    assert_refused("map.player.structure = map", "my.lua:1: map: has tables too deep");
    let shared = "local list = {}\nfor i = 1, 2000 do list[i] = structures.keep[1] end\nfor i = 1, 2000 do structures['s' .. i] = list end";
    assert_refused(shared, "my.lua:3: structures: is past the limit of 500000 values");
}

#[test]
fn a_mod_is_given_no_way_out_of_its_sandbox() {
    let names = "io, os, require, package, dofile, loadfile, load, debug, pcall, setmetatable, coroutine, _G, ('').rep, ('').find";
    modded(&[("my.lua", &format!("assert(next({{ {names} }}) == nil)"))]).unwrap();
}

#[test]
fn a_broken_mod_gives_its_file_line_and_cause() {
    for (text, message) in [
        ("\n\nrules.wind = = 1", "my.lua:3: unexpected symbol near '='"),
        ("\nmaterials.steel.mass = 1", "my.lua:2: attempt to index a nil value (field 'steel')"),
        ("\nbay(nil, 0, 0, {})", "my.lua:2: attempt to get length of a nil value"),
        (
            "x = 1\nmaterials.wood.health = 'lots'\nx = 2",
            "my.lua:2: materials.wood.health: invalid type: string \"lots\", expected a number",
        ),
        ("x = 1\n\nrules.gravty = 9\nx = 2", "my.lua:3: rules.gravty: unknown field `gravty`"),
        ("rules.wind = 1\nrules.gravity = -9", "my.lua:2: rules.gravity: must be from 1 to 5000, not -9"),
        (
            "devices.mine.shape = 'mien'",
            "my.lua:1: devices.mine.shape: mien: no such file; did you mean the built-in mine?",
        ),
        ("structures.keep[2].material = 'oak'", "my.lua:1: structures.keep: there is no \"oak\""),
        ("-- priority: high", "my.lua:1: the priority must be a whole number"),
    ] {
        assert_refused(text, message);
    }
}

/// What a mod's last `error` says, which must be the same in every run.
fn said_in_every_run(text: &str) -> String {
    let runs = [(); 6].map(|()| modded(&[("my.lua", text)]).map(drop).unwrap_err().to_string());
    assert!(runs.iter().all(|run| *run == runs[0]), "{runs:?}");
    runs[0].split_once(": ").unwrap().1.into()
}

#[test]
fn keys_of_every_type_come_in_one_order() {
    let values = |table: &str, body: &str| {
        said_in_every_run(&format!("t, s = {table}, '' for k, v in pairs(t) do s = s .. v {body} end error(s)"))
    };
    let mixed = "{ 2, 4, [1.5] = 3, [-1] = 1, b = 6, a = 5, [true] = 8, [false] = 7, [{ 'y' }] = 'C', [{ 'x' }] = 'B', [type] = 'A' }";
    assert_eq!(values(mixed, ""), "12345678ABC");
    let letters = "{ e = 5, d = 4, c = 3, b = 2, a = 1 }";
    assert_eq!(values(letters, "t[k] = nil; t.d = nil; next(t)"), "1235");
    assert_eq!(values(letters, "for _ in pairs(t) do end s = s .. (next(t, k) or '')"), "1b2c3d4e5");
    assert!(values("{ [{}] = 1, [{}] = 1 }", "").contains("look alike"));
}

#[test]
fn no_address_or_clock_reaches_a_mod() {
    let shown = "local a, b = {}, {} error(tostring(b) .. (' %d%% %s %3p %s'):format(9, a, b, type))";
    assert_eq!(said_in_every_run(shown), "table: 1 9% table: 2   1 function: 3");
    for text in [
        "error({})",
        "assert(false, {})",
        "error(math.random(0))",
        "math.randomseed() error(math.random(0))",
        "for i = 1, 20 do rules['a' .. i] = i % 2 == 0 and rules or { 1, x = 1 } end",
    ] {
        said_in_every_run(text);
    }
}

#[test]
fn mods_whose_names_differ_only_in_case_have_one_order() {
    let [upper, lower] = [("A.lua", "rules.wind = 1"), ("a.lua", "rules.wind = 2")];
    assert_eq!([[upper, lower], [lower, upper]].map(|mods| modded(&mods).unwrap().rules.wind), [2.0; 2]);
}
