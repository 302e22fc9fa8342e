//! Every setting of a level, once: its TOML key and default, and its classic file and default.

use vecmorph::keyframes::{ControlPoint, Keyframes};
use vecmorph::limits::{ECHO_SECONDS, ECHOES, VOICES};
use vecmorph::prelude::*;
use vecmorph::shape::Figure;
use vecmorph::sound::Echo;
use vecmorph::sound::music::Score;
use vecmorph::source::range::{Range, UNIT};

use super::*;

const AMOUNT: Range = 0.0..=1e6;
/// For what is divided by.
const POSITIVE: Range = 0.001..=1e6;
const GRID: Range = 10.0..=2000.0;
const NOTE_SECONDS: Range = 0.005..=600.0;
const MOST_PIECES: f64 = 256.0;
const MOST_ENEMIES: f64 = 10_000.0;
const MOST_SHOTS: f64 = 256.0;
pub const MOST_ENTRIES: usize = 1024;
/// The name of what one format lacks.
const NONE: &str = "";

/// A table of numbers.
pub struct Rows {
    /// What a row looks like, for messages.
    pub form: &'static str,
    pub columns: &'static [Range],
    pub most: usize,
    /// Whether a classic file starts with how many there are.
    pub is_counted: bool,
}

const GAINS: Rows =
    Rows { form: "[identity, close gain, far gain]", columns: &[UNIT; 3], most: MOST_ENTRIES, is_counted: true };
const ECHO_ROWS: Rows = Rows {
    form: "[delay in seconds, gain]",
    columns: &[0.001..=ECHO_SECONDS, -0.999..=0.999],
    most: ECHOES,
    is_counted: false,
};

/// One of the two formats. A getter gives `None` for what is left out, or for what is bad, and
/// then it has recorded why.
pub trait Format {
    const IS_CLASSIC: bool;

    fn number(&mut self, name: &'static str, range: Range) -> Option<f64>;
    fn color(&mut self, name: &'static str) -> Option<Color>;
    fn numbers(&mut self, name: &'static str, range: Range) -> Option<Vec<f64>>;
    fn pitches(&mut self, name: &'static str) -> Option<Vec<f64>>;
    fn rows(&mut self, name: &'static str, rows: &Rows) -> Option<Vec<Vec<f64>>>;
    /// Shapes to nest, of which there are `count` unless one serves for all.
    fn shapes(&mut self, name: &'static str, count: usize, is_required: bool) -> Option<Vec<Shape>>;
    fn sound(&mut self, name: &'static str) -> Option<Sound>;
    fn refuse(&mut self, name: &'static str, cause: &str);

    fn switch(&mut self, _name: &'static str) -> Option<bool> {
        None
    }

    fn text(&mut self, _name: &'static str) -> Option<String> {
        None
    }
}

type Named<T> = (&'static str, T);

struct Settings<'a, F>(&'a mut F);

impl<F: Format> Settings<'_, F> {
    fn pick<T>(toml: T, classic: T) -> T {
        if F::IS_CLASSIC { classic } else { toml }
    }

    fn number(&mut self, toml: Named<f32>, classic: Named<f32>, range: Range) -> f32 {
        let (name, default) = Self::pick(toml, classic);
        self.0.number(name, range).map_or(default, |number| number as f32)
    }

    fn amount(&mut self, toml: Named<f32>, classic: Named<f32>) -> f32 {
        self.number(toml, classic, AMOUNT)
    }

    fn positive(&mut self, toml: Named<f32>, classic: Named<f32>) -> f32 {
        self.number(toml, classic, POSITIVE)
    }

    fn count(&mut self, toml: Named<u8>, classic: Named<u8>, range: Range) -> usize {
        let (name, default) = Self::pick(toml, classic);
        let count = self.0.number(name, range).unwrap_or(default.into());
        if count.fract() != 0.0 {
            self.0.refuse(name, &format!("must be a whole number, not {count}"));
        }
        count as usize
    }

    fn color(&mut self, toml: Named<Color>, classic: Named<Color>) -> Color {
        let (name, default) = Self::pick(toml, classic);
        self.0.color(name).unwrap_or(default)
    }

    fn sound(&mut self, toml: &'static str, classic: &'static str) -> Option<Sound> {
        self.0.sound(Self::pick(toml, classic))
    }

    fn morph(&mut self, name: &'static str, count: usize, is_required: bool) -> Option<Morph> {
        let morph = Morph::nest(self.0.shapes(name, count, is_required)?);
        let morph = morph.and_then(|morph| morph.check().map(|()| morph));
        morph.inspect_err(|error| self.0.refuse(name, &format!("cannot be drawn: {error}"))).ok()
    }

    fn art(&mut self, toml: [&'static str; 2], classic: [&'static str; 2], count: usize, scale: f32) -> Art {
        let morph = self.morph(Self::pick(toml, classic)[0], count, true);
        Art {
            // With a fault recorded, the level is read on only to find the others.
            morph: morph.unwrap_or_else(|| Morph::new(Keyframes::still(Figure::default()).into())),
            scale: self.amount((toml[1], 1.0), (classic[1], scale)),
        }
    }

    fn look(&mut self) -> Look {
        let (red, yellow, blue) = (Color::hex(0xff0000), Color::hex(0xffff00), Color::hex(0x0000ff));
        let backdrop = self.morph(Self::pick("backdrop.shape", NONE), 1, false);
        let scale = self.amount(("backdrop.scale", 1.0), (NONE, 1.0));
        Look {
            background: self.color(("background", Color::hex(0x0d0f1c)), ("backgroundColor", Color::BLACK)),
            backdrop: backdrop.map(|morph| Art { morph, scale }),
            grid: [
                self.color(("grid.color", Color::hex(0x2a3158)), ("farBossGridColor", blue.faded(0.5))),
                self.color(("grid.boss_color", Color::hex(0x7a2a55)), ("nearBossGridColor", red.faded(0.5))),
            ],
            grid_width_px: self.number(("grid.width", 1.0), (NONE, 2.0), 0.0..=20.0),
            umbilical: [
                self.color(("umbilical.weak", red), ("weakUmbilicalColor", red)),
                self.color(("umbilical.strong", yellow), ("strongUmbilicalColor", yellow)),
            ],
            glow: self.number(("glow", 1.0), (NONE, 0.0), 0.0..=10.0),
        }
    }

    fn ship(&mut self) -> ShipRules {
        ShipRules {
            art: self.art(["ship.shape", "ship.scale"], ["ship", "shipScale"], 1, 1.0),
            max_speed: self.positive(("ship.max_speed", 70.0), ("shipMaxVelocity", 40.0)),
            acceleration: self.amount(("ship.acceleration", 60.0), ("shipAccelleration", 10.0)),
            friction: self.amount(("ship.friction", 60.0), ("shipFriction", 10.0)),
            turn_rate: [
                self.amount(("ship.turn_rate", 2.0), ("shipBaseRotationRate", 1.6)),
                self.amount(("ship.max_turn_rate", 3.2), ("shipMaxRotationRate", 3.2)),
            ],
            turn_acceleration: self.amount(("ship.turn_acceleration", 2.0), ("shipRotationAccelleration", 1.0)),
            can_swing: self.0.switch("umbilical.swing").unwrap_or(false),
            gun: Gun {
                art: self.art(["ship.shot.shape", "ship.shot.scale"], ["shipBullet", "shipBulletScale"], 2, 1.0),
                sound: self.sound("ship.shot.sound", "shipBulletSound"),
                range: self.positive(("ship.shot.range", 45.0), ("shipBulletRange", 30.0)),
                speed: self.positive(("ship.shot.speed", 35.0), ("shipBulletBaseVelocity", 20.0)),
            },
            most_shots: self.count(("ship.shot.most", 5), ("maxShipBulletsOnScreen", 3), 0.0..=MOST_SHOTS),
        }
    }

    fn pieces(&mut self) -> PieceRules {
        let name = Self::pick("piece.gains", "sculpturePiecePowerupSpace");
        let rows = self.0.rows(name, &GAINS).unwrap_or_else(|| vec![vec![0.0, 0.0, 0.3], vec![1.0, 0.3, 0.0]]);
        let rows = rows.iter().map(|row| ControlPoint::new(row[0] as f32, vec2(row[1] as f32, row[2] as f32)));
        PieceRules {
            art: self.art(["piece.shape", "piece.scale"], [classic::PIECES, "sculptureScale"], 2, 1.0),
            sound: self.sound("piece.sound", NONE),
            count: self.count(("piece.count", 8), ("numberOfSculpturePieces", 10), 0.0..=MOST_PIECES),
            link_distance: self.amount(("piece.link_distance", 25.0), ("maxSculptureSeparation", 10.0)),
            friction: self.amount(("piece.friction", 8.0), ("sculptureFriction", 1.0)),
            animation_seconds: self.positive(("piece.animation_time", 4.0), ("sculptureAnimationTime", 4.0)),
            gains: Keyframes::new(rows.collect()).unwrap_or_else(|| {
                self.0.refuse(name, "needs at least one row");
                Keyframes::still(Vec2::ZERO)
            }),
        }
    }

    fn enemies(&mut self) -> EnemyRules {
        EnemyRules {
            art: self.art(["enemy.shape", "enemy.scale"], ["enemy", "enemyScale"], 3, 1.0),
            waits_for: self.count(("enemy.waits_for", 0), (NONE, 0), 0.0..=MOST_PIECES),
            count: self.count(("enemy.count", 3), ("numberOfEnemies", 10), 0.0..=MOST_ENEMIES),
            speed: self.amount(("enemy.speed", 6.0), ("enemyVelocity", 3.0)),
            shots_per_second: self.amount(("enemy.shot.rate", 0.5), ("enemyBulletsPerSecond", 0.5)),
            gun: Gun {
                art: self.art(["enemy.shot.shape", "enemy.shot.scale"], ["enemyBullet", "enemyBulletScale"], 2, 1.0),
                sound: self.sound("enemy.shot.sound", "enemyBulletSound"),
                range: self.positive(("enemy.shot.range", 30.0), ("enemyBulletRange", 30.0)),
                speed: self.positive(("enemy.shot.speed", 20.0), ("enemyBulletBaseVelocity", 20.0)),
            },
            knock: Knock {
                ship: self.amount(("enemy.shot.knocks_ship", 200.0), ("enemyBulletShipJarPower", 0.5)),
                piece: self.amount(("enemy.shot.knocks_piece", 30.0), ("enemyBulletSculptureJarPower", 0.5)),
            },
            explosion: Explosion {
                scale: self.amount(("enemy.explosion.scale", 1.0), ("enemyExplosionScale", 1.0)),
                sound: self.sound("enemy.explosion.sound", "enemyExplosionSound"),
                seconds: self.positive(("enemy.explosion.time", 1.0), (NONE, 1.0)),
            },
        }
    }

    fn boss(&mut self) -> BossRules {
        BossRules {
            art: self.art(["boss.shape", "boss.scale"], ["boss", "bossScale"], 3, 3.0),
            waits_for: self.count(("boss.waits_for", 0), (NONE, 0), 0.0..=MOST_PIECES),
            health: self.positive(("boss.health", 6.0), ("bossMaxHealth", 400.0)),
            recovery: self.amount(("boss.recovery", 0.4), ("bossRecoveryRate", 40.0)),
            anger_seconds: self.positive(("boss.anger_time", 10.0), ("bossTimeToGetAngry", 5.0)),
            speed: [
                self.amount(("boss.speed", 6.0), ("bossMinVelocity", 3.0)),
                self.amount(("boss.angry_speed", 24.0), ("bossMaxVelocity", 30.0)),
            ],
            shots_per_second: [
                self.amount(("boss.shot.rate", 0.5), ("bossMinBulletsPerSecond", 0.5)),
                self.amount(("boss.shot.angry_rate", 3.0), ("bossMaxBulletsPerSecond", 0.5)),
            ],
            gun: Gun {
                art: self.art(["boss.shot.shape", "boss.shot.scale"], ["bossBullet", "bossBulletScale"], 2, 1.0),
                sound: self.sound("boss.shot.sound", "bossBulletSound"),
                range: self.positive(("boss.shot.range", 50.0), ("bossBulletRange", 30.0)),
                speed: self.positive(("boss.shot.speed", 40.0), ("bossBulletBaseVelocity", 20.0)),
            },
            knock: Knock {
                ship: self.amount(("boss.shot.knocks_ship", 800.0), ("bossBulletShipJarPower", 0.5)),
                piece: self.amount(("boss.shot.knocks_piece", 30.0), ("bossBulletSculptureJarPower", 0.5)),
            },
            explosion: Explosion {
                scale: self.amount(("boss.explosion.scale", 1.0), ("bossExplosionScale", 3.0)),
                sound: self.sound("boss.explosion.sound", "bossExplosionSound"),
                seconds: self.positive(("boss.explosion.time", 2.0), ("bossExplosionTime", 2.0)),
            },
            spark: self.art(["boss.spark.shape", "boss.spark.scale"], ["bossDamage", "bossDamageScale"], 2, 1.0),
            spark_seconds: self.positive(("boss.spark.time", 1.0), ("bossDamageTime", 1.0)),
        }
    }

    fn score(&mut self) -> Score {
        let pitches = self.0.pitches(Self::pick("music.pitches", "musicNotePitches"));
        let lengths = self.0.numbers(Self::pick("music.note_lengths", "musicNoteLengths"), NOTE_SECONDS);
        let part_seconds = self.0.number(Self::pick("music.part_time", "musicPartLength"), NOTE_SECONDS);
        let plain = Score::new(
            pitches.unwrap_or_else(|| Self::pick(vec![220.0, 261.63, 293.66, 329.63, 392.0], vec![400.0])),
            lengths.unwrap_or_else(|| vec![0.4]),
            part_seconds.unwrap_or(Self::pick(2.0, 10.0)),
        );
        let reversed = self.number(("music.reversed_chance", 0.0), ("musicChanceOfReversedNote", 0.0), UNIT);
        let instrument = self.sound("music.instrument", NONE).map_or(plain.instrument.clone(), |sound| sound.cue());
        Score { reversed_chance: reversed.into(), instrument, ..plain }
    }
}

/// The level that `format` holds, which is of no use if it has recorded any fault.
pub fn level<F: Format>(format: &mut F, file_name: String) -> Level {
    let mut settings = Settings(format);
    let size = [("grid.size_x", "gridSizeX"), ("grid.size_y", "gridSizeY")]
        .map(|(toml, classic)| settings.count((toml, 200), (classic, 200), GRID) as f32);
    let echoes = settings.0.rows(Settings::<F>::pick("echoes", "reverbFilters"), &ECHO_ROWS).unwrap_or_default();
    Level {
        name: settings.0.text("name").unwrap_or(file_name),
        field: Rect::centered(Vec2::ZERO, size.into()),
        look: settings.look(),
        ship: settings.ship(),
        pieces: settings.pieces(),
        enemies: settings.enemies(),
        boss: settings.boss(),
        portal: PortalRules {
            art: settings.art(["portal.shape", "portal.scale"], ["portal", "portalScale"], 1, 3.0),
            sound: settings.sound("portal.sound", NONE),
            fade_seconds: settings.positive(("portal.fade_time", 2.0), ("portalFadeTime", 2.0)),
        },
        reward: Reward {
            homing: settings.0.switch("reward.homing").unwrap_or(false),
            second_shot: settings.0.switch("reward.second_shot").unwrap_or(false),
        },
        score: settings.score(),
        echoes: echoes.iter().map(|row| Echo { delay_seconds: row[0], gain: row[1] as f32 }).collect(),
        voices: settings.count(("voices", 12), (NONE, 2), 1.0..=VOICES as f64),
    }
}
