//! An opponent that shoots back and puts out its fires. It builds nothing.

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use crate::physics::DT;
use crate::world::{DeviceId, ENEMY, Event, PLAYER, World};

/// It holds its fire if the shot would end further than this from its mark.
const GOOD_ENOUGH: f32 = 450.0;

#[derive(Default)]
pub struct Opponent {
    pub is_provoked: bool,
    since_shot: f32,
    since_dousing: f32,
}

/// The aim within a weapon's arc that ends nearest to `mark`, and how far off that is.
pub fn best_aim(world: &World, gun: DeviceId, mark: Vec2) -> Option<(f32, f32)> {
    let (device, gravity) = (&world.devices[gun], world.data.rules.gravity);
    let (weapon, offset) = (world.data.weapon(device.kind)?, mark - device.pivot(&world.data));
    // The low and the high parabola. The barrel's length is as good as a little more speed.
    let square = weapon.speed.powi(2) + 1.3 * gravity * weapon.barrel;
    let root = (square * square - gravity * (gravity * offset.x * offset.x - 2.0 * offset.y * square)).max(0.0).sqrt();
    let directions =
        [root, -root].map(|root| if weapon.beam { offset } else { vec2(gravity * offset.x, root - square) });
    let aims = directions.into_iter().map(|direction| weapon.within_arc(device.aim_along(direction)));
    aims.filter_map(|aim| Some((aim, world.foresee(gun, aim)?.distance(mark)))).min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Opponent {
    /// Call it once a tick, before the world's events are cleared.
    pub fn play(&mut self, world: &mut World, random: &mut Rng) {
        let rules = world.data.rules.clone();
        let is_attack =
            |event: &Event| matches!(event, Event::Fired { side: PLAYER, .. } | Event::Beam { side: PLAYER, .. });
        self.is_provoked |= world.seconds >= rules.truce_seconds || world.events.iter().any(is_attack);

        let struts = world.truss.struts.values_mut().filter(|strut| strut.side == ENEMY).map(|strut| &mut strut.fire);
        let devices = world.devices.values_mut().filter(|device| device.side == ENEMY).map(|device| &mut device.fire);
        if let Some(fire) =
            devices.chain(struts).find(|fire| fire.is_some_and(|seconds| seconds > rules.opponent_douses))
        {
            self.since_dousing += DT;
            if self.since_dousing >= rules.opponent_douses {
                (*fire, self.since_dousing) = (None, 0.0);
            }
        }

        self.since_shot += if self.is_provoked { DT } else { 0.0 };
        if self.since_shot >= rules.opponent_seconds {
            // With no good shot, it looks again in a moment.
            self.since_shot = if shoot(world, random).is_some() { 0.0 } else { self.since_shot - 0.5 };
        }
    }
}

fn shoot(world: &mut World, random: &mut Rng) -> Option<()> {
    let of = |side| world.devices.iter().filter(move |(_, device)| device.side == side);
    let guns: Vec<_> = of(ENEMY).filter(|(_, device)| world.data.weapon(device.kind).is_some()).collect();
    let (gun, mark) = (random.choice(guns)?.0, random.choice(of(PLAYER).collect::<Vec<_>>())?.1.pivot(&world.data));
    let (aim, _) = best_aim(world, gun, mark).filter(|(_, miss)| *miss < GOOD_ENOUGH)?;
    world.aim(gun, aim + (2.0 * random.f32() - 1.0) * world.data.rules.opponent_error);
    world.fire(gun).ok()
}
