//! What the player's mouse and keys do.

use vecmorph::prelude::*;

use crate::building::{Refusal, Site};
use crate::data::Data;
use crate::hud;
use crate::physics::{DT, StrutId};
use crate::world::{DeviceId, PLAYER, World};

const SNAP_PX: f32 = 14.0;
const FLOOR_REACH: f32 = 70.0;
const PAN_PX_A_SECOND: f32 = 700.0;
const NOTICE_SECONDS: f32 = 2.0;
pub const TOOL_KEYS: [Key; 12] = {
    use Key::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0, Minus, Equal]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Strut(usize),
    Device(usize),
    Repair,
    Scrap,
    Aim(DeviceId),
}

/// Those of the toolbar: materials from the solid and cheap on, and devices by price.
pub fn tools(data: &Data) -> Vec<Tool> {
    let mut materials: Vec<_> = (0..data.materials.0.len()).collect();
    materials.sort_by_key(|index| {
        (!data.materials[*index].solid, data.materials[*index].slack, data.materials[*index].metal as u32)
    });
    let mut devices: Vec<_> = (0..data.devices.0.len()).filter(|kind| !data.devices[*kind].vital).collect();
    devices.sort_by_key(|kind| data.devices[*kind].metal as u32);
    materials
        .into_iter()
        .map(Tool::Strut)
        .chain(devices.into_iter().map(Tool::Device))
        .chain([Tool::Repair, Tool::Scrap])
        .collect()
}

pub struct Hand {
    pub tool: Tool,
    pub camera: Camera,
    /// In the world; `None` over the toolbar.
    pub pointer: Option<Vec2>,
    /// Where the strut that is being dragged out starts.
    pub start: Option<Site>,
    /// With the seconds that it has left.
    pub notice: (Refusal, f32),
    reach: f32,
    area: Rect,
}

impl Hand {
    pub fn new(data: &Data) -> Self {
        let [left, right] = data.map.span();
        let height = (right - left) * 9.0 / 16.0;
        let area = Rect::new(left, data.map.ground_at(data.map.player.x) - 0.77 * height, right - left, height);
        let (tool, camera) = (tools(data)[0], Camera::showing(area));
        Self { tool, camera, pointer: None, start: None, notice: ("", 0.0), reach: 0.0, area }
    }

    /// The strut that letting go would build, which is no longer than its material allows.
    pub fn draft(&self, world: &World, material: usize) -> Option<[Site; 2]> {
        let from = world.place(self.start?)?;
        let end = from + (self.pointer? - from).clamp_length_max(world.data.materials[material].longest);
        Some([self.start?, world.site(PLAYER, end, self.reach)])
    }

    pub fn site(&self, world: &World) -> Option<Site> {
        Some(world.site(PLAYER, self.pointer?, self.reach))
    }

    /// The floor that a device would go on. The pointer may be where the device would be.
    pub fn floor(&self, world: &World) -> Option<StrutId> {
        world.strut_near(PLAYER, self.pointer? + Vec2::Y * 15.0, FLOOR_REACH, |id| world.is_floor(id))
    }

    fn look(&mut self, input: &Input) {
        let keys = vec2(input.axis(Key::Right, Key::Left), input.axis(Key::Down, Key::Up)) * PAN_PX_A_SECOND * DT;
        let drag = if input.held_any([Key::MouseRight, Key::MouseMiddle]) { input.motion } else { Vec2::ZERO };
        self.camera.pan(input.size, keys + drag);
        self.camera.zoom_about(
            input.size,
            input.pointer,
            (self.camera.zoom * 1.12f32.powf(input.scroll)).clamp(1.0, 12.0),
        );
        let room = 0.5 * self.area.size() * (1.0 - self.camera.zoom.recip());
        self.camera.center = self.camera.center.clamp(self.area.center() - room, self.area.center() + room);
        self.reach = SNAP_PX / self.camera.to_pixels(input.size).x_axis.x;
    }

    pub fn act(&mut self, input: &Input, world: &mut World) {
        self.look(input);
        self.notice.1 -= DT;
        let (tools, is_pressed) = (tools(&world.data), input.pressed(Key::MouseLeft));
        let button =
            (0..tools.len()).find(|index| hud::button(*index, tools.len(), input.size).contains(input.pointer));
        self.pointer = button.is_none().then(|| self.camera.to_world(input.size, input.pointer));
        let row = input.by_position();
        let chosen = TOOL_KEYS.iter().position(|key| row.pressed(*key)).or(button.filter(|_| is_pressed));
        let is_disarmed = matches!(self.tool, Tool::Aim(gun) if !world.devices.contains_key(gun));
        if let Some(tool) =
            chosen.or((is_disarmed || input.pressed(Key::Escape)).then_some(0)).and_then(|index| tools.get(index))
        {
            (self.tool, self.start) = (*tool, None);
        }
        if let Err(refusal) = self.use_tool(input, world) {
            self.notice = (refusal, NOTICE_SECONDS);
        }
        self.start = self.start.filter(|_| !input.released(Key::MouseLeft));
    }

    fn use_tool(&mut self, input: &Input, world: &mut World) -> Result<(), Refusal> {
        let (Some(pointer), None) = (self.pointer, world.loser) else { return Ok(()) };
        let is_pressed = input.pressed(Key::MouseLeft);
        let gun = world.device_at(PLAYER, pointer).filter(|id| world.data.weapon(world.devices[*id].kind).is_some());
        match (self.tool, gun) {
            (Tool::Repair, _) if input.held(Key::MouseLeft) => world.repair(PLAYER, pointer),
            (Tool::Scrap, _) if is_pressed => world.scrap(PLAYER, pointer, self.reach)?,
            (_, Some(gun)) if is_pressed => self.tool = Tool::Aim(gun),
            (Tool::Aim(gun), _) => {
                let device = world.devices[gun];
                world.aim(gun, device.aim_along(pointer - device.pivot(&world.data)));
                if is_pressed || input.pressed(Key::Space) {
                    world.fire(gun)?;
                }
            }
            (Tool::Strut(_), _) if is_pressed => match world.site(PLAYER, pointer, self.reach) {
                Site::Air(_) => return Err("Drag from the ground or a joint"),
                site => self.start = Some(site),
            },
            (Tool::Strut(material), _) if input.released(Key::MouseLeft) => {
                self.draft(world, material).map(|sites| world.build_strut(PLAYER, material, sites)).transpose()?;
            }
            (Tool::Device(kind), _) if is_pressed => {
                let built =
                    world.build_device(kind, self.floor(world).ok_or("It needs a level floor of wood or armour")?)?;
                if world.data.weapon(kind).is_some() {
                    self.tool = Tool::Aim(built);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
