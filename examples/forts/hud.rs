//! The toolbar, the stocks, and what the tool in hand would do.

use vecmorph::input::Layout;
use vecmorph::prelude::*;

use crate::art::{Art, INK, SIDES};
use crate::building::{REPAIR_REACH, Site};
use crate::hand::{Hand, TOOL_KEYS, Tool, tools};
use crate::physics::UNIT_LENGTH;
use crate::show::draw_device;
use crate::world::{Device, DeviceId, ENEMY, PLAYER, World};

const BUTTON_PX: f32 = 78.0;
const PLATE: Color = Color::rgba(0.05, 0.04, 0.1, 0.72);
const METAL: Color = Color::hex(0xc9d6ea);
const ENERGY: Color = Color::hex(0xffd166);
/// How much of a shell's flight is shown, in ticks.
const PREVIEW_TICKS: u8 = 66;

/// In pixels.
pub fn button(index: usize, count: usize, window: Vec2) -> Rect {
    let side = BUTTON_PX.min(window.x / count as f32);
    let x = 0.5 * window.x + (index as f32 + 0.5 - 0.5 * count as f32) * side;
    Rect::centered(vec2(x, window.y - 0.5 * side - 6.0), Vec2::splat(side - 5.0))
}

fn label(scene: &mut Scene, words: &str, at: impl Into<Vec2>, size: f32, align: Align, color: Color) {
    scene.text(Text::new(words).at(at).size(size).align(align).color(color));
}

/// Draws in the world's coordinates, and gives the words that go beside the pointer.
fn preview(scene: &mut Scene, world: &World, hand: &Hand) -> Option<String> {
    let (data, pointer) = (&world.data, hand.pointer?);
    let ghost = |price: Result<f32, _>| if price.is_ok() { Color::WHITE.faded(0.65) } else { SIDES[ENEMY].faded(0.6) };
    let words = |price: Result<f32, &str>| price.map_or_else(String::from, |price| format!("{price:.0} metal"));
    match hand.tool {
        Tool::Strut(material) => {
            let site = hand.draft(world, material).map_or(hand.site(world)?, |sites| sites[1]);
            scene.disc(
                world.place(site)?,
                13.0,
                SIDES[PLAYER].faded(if matches!(site, Site::Air(_)) { 0.0 } else { 0.6 }),
            );
            let sites = hand.draft(world, material)?;
            let (price, shape) = (world.strut_price(PLAYER, material, sites), &data.materials[material].shape.0);
            scene
                .draw(shape)
                .span(world.place(sites[0])?, world.place(sites[1])?, UNIT_LENGTH)
                .morph(0.5)
                .tint(ghost(price));
            Some(words(price))
        }
        Tool::Device(kind) => {
            let floor = hand.floor(world)?;
            let price = world.device_price(kind, floor);
            draw_device(scene, data, &world.device_on(kind, floor), ghost(price));
            Some(words(price))
        }
        Tool::Repair => {
            scene.disc(pointer, REPAIR_REACH, SIDES[PLAYER].faded(0.18));
            None
        }
        Tool::Scrap => None,
        Tool::Aim(gun) => preview_shot(scene, world, gun),
    }
}

fn preview_shot(scene: &mut Scene, world: &World, gun: DeviceId) -> Option<String> {
    let (data, device) = (&world.data, world.devices.get(gun)?);
    let (weapon, pivot) = (data.weapon(device.kind)?, device.pivot(data));
    let arc = |share: f32| {
        let aims = vecmorph::keyframes::even_steps(25)
            .map(move |step| weapon.lowest + (weapon.highest - weapon.lowest) * step * share);
        aims.map(|aim| pivot + device.direction(aim) * 130.0)
    };
    scene.polyline(arc(1.0).chain([pivot])).closed().color(INK.faded(0.35));
    scene.polyline(arc(1.0 - device.reload_seconds / weapon.reload)).width(3.0).color(SIDES[PLAYER]);
    let mut shell = device.shell(gun, weapon, data);
    for tick in 0..PREVIEW_TICKS {
        if tick % 3 == 0 {
            scene.disc(shell.position, 4.5, INK.faded(1.0 - f32::from(tick) / f32::from(PREVIEW_TICKS)));
        }
        if weapon.beam { shell.position += device.direction(device.aim) * 18.0 } else { shell.fly(data.rules.gravity) }
    }
    Some(format!("{:.1}°   {:.0} energy", device.aim, weapon.energy))
}

fn draw_toolbar(scene: &mut Scene, world: &World, hand: &Hand, art: &Art, layout: &Layout, window: Vec2) {
    let (data, tools) = (&world.data, tools(&world.data));
    for (index, tool) in tools.iter().enumerate() {
        let plate = button(index, tools.len(), window);
        scene.set_view(Affine2::IDENTITY);
        scene.rect(plate, PLATE);
        let (width, color) = if *tool == hand.tool { (2.0, SIDES[PLAYER]) } else { (1.0, INK.faded(0.18)) };
        scene.polyline(plate.corners()).closed().width(width).color(color);
        // An icon is drawn in a box of 170 world units.
        scene.set_view(Rect::centered(Vec2::ZERO, Vec2::splat(170.0)).fit(plate));
        let (name, price) = match *tool {
            Tool::Strut(index) => {
                scene.draw(&data.materials[index].shape.0).span([-42.0, 18.0], [42.0, -34.0], UNIT_LENGTH).morph(0.5);
                (data.materials.0[index].0.as_str(), data.materials[index].metal)
            }
            Tool::Device(kind) => {
                let device = Device { kind, position: vec2(0.0, 38.0), health: 1.0, aim: 20.0, ..Device::default() };
                draw_device(scene, data, &device, Color::WHITE);
                (data.devices.0[kind].0.as_str(), data.devices[kind].metal)
            }
            _ => {
                let (name, shape) = if *tool == Tool::Repair { ("repair", &art.repair) } else { ("scrap", &art.scrap) };
                scene.draw(shape).at([0.0, -8.0]);
                (name, 0.0)
            }
        };
        label(scene, name, [0.0, 63.0], 28.0, Align::Center, INK);
        label(
            scene,
            &TOOL_KEYS.get(index).map(|key| layout.label(*key)).unwrap_or_default(),
            [-74.0, -66.0],
            24.0,
            Align::Left,
            INK.faded(0.5),
        );
        if price > 0.0 {
            let color = if price > world.stocks[PLAYER].metal { SIDES[ENEMY] } else { METAL };
            label(scene, &format!("{price:.0}"), [76.0, -66.0], 24.0, Align::Right, color);
        }
    }
    scene.set_view(Affine2::IDENTITY);
}

pub fn draw(
    scene: &mut Scene,
    world: &World,
    hand: &Hand,
    art: &Art,
    layout: &Layout,
    window: Vec2,
    truce_seconds: f32,
) {
    scene.start_hud();
    let (words, to_pixels) = (world.loser.is_none().then(|| preview(scene, world, hand)).flatten(), scene.view());
    draw_toolbar(scene, world, hand, art, layout, window);
    if let (Some(words), Some(pointer)) = (words, hand.pointer) {
        label(scene, &words, to_pixels.transform_point2(pointer) + vec2(16.0, -16.0), 13.0, Align::Left, INK);
    }

    let ([income, cap], stock) = (world.economy(PLAYER), world.stocks[PLAYER]);
    let stocks = [
        ("Metal", stock.metal, income.metal, cap.metal, METAL),
        ("Energy", stock.energy, income.energy, cap.energy, ENERGY),
    ];
    for (y, (name, stock, income, cap, color)) in [26.0, 64.0].into_iter().zip(stocks) {
        label(scene, &format!("{name}  {:.0}", stock.floor()), [20.0, y], 15.0, Align::Left, color);
        label(scene, &format!("+{income:.0} a second"), [230.0, y], 12.0, Align::Right, color.faded(0.7));
        scene.meter([20.0, y + 15.0], 210.0, stock / cap, color);
    }
    for (y, side, name) in [(26.0, PLAYER, "Your reactor"), (64.0, ENEMY, "Their reactor")] {
        label(scene, name, [window.x - 20.0, y], 15.0, Align::Right, SIDES[side]);
        let health = world.vitals(side).map(|device| device.health).fold(0.0, f32::max);
        scene.meter([window.x - 230.0, y + 15.0], 210.0, health, SIDES[side]);
    }

    let is_burning = world.truss.struts.values().any(|strut| strut.side == PLAYER && strut.fire.is_some());
    let hint = match hand.tool {
        Tool::Repair => "Hold the button to put out fires and mend.",
        _ if is_burning => "Fire! Put it out with the repair tool, before it spreads.",
        Tool::Strut(_) => "Drag from a joint or the ground. Make triangles before the blue line runs out.",
        Tool::Device(_) => "Click a level floor. Mines go on deposits, and turbines up high.",
        Tool::Scrap => "Click to take something down, for half its price.",
        Tool::Aim(_) => "Point to aim, and click to fire. Click another weapon to switch, or Esc to build.",
    };
    let (words, color) = if hand.notice.1 > 0.0 { (hand.notice.0, ENERGY) } else { (hint, INK.faded(0.75)) };
    label(scene, words, [0.5 * window.x, window.y - BUTTON_PX - 22.0], 14.0, Align::Center, color);
    let keys = "Scroll zooms    Right-drag pans    T tunes    R restarts    Q quits";
    label(scene, keys, [0.5 * window.x, 22.0], 12.0, Align::Center, INK.faded(0.5));
    if let Some(loser) = world.loser {
        scene.rect(Rect::centered(vec2(0.5 * window.x, 0.28 * window.y + 14.0), vec2(window.x, 130.0)), PLATE);
        label(scene, ["Defeat", "Victory"][loser], window * vec2(0.5, 0.28), 54.0, Align::Center, SIDES[1 - loser]);
        label(scene, "R to play again", window * vec2(0.5, 0.28) + Vec2::Y * 50.0, 16.0, Align::Center, INK);
    } else if truce_seconds > 0.0 {
        label(
            scene,
            &format!("They open fire in {:.0} s", truce_seconds.ceil()),
            [0.5 * window.x, 56.0],
            18.0,
            Align::Center,
            INK,
        );
    }
}
