//! Shows `shape.toml`, with the sound of `sound.toml` and the material or effect of `shader.wgsl`, as they
//! are edited. The web site's playground is this program.

use std::path::Path;

use vecmorph::assets::Live;
use vecmorph::prelude::*;
use vecmorph::sound::Follower;
use vecmorph::source::Source;

/// The sound follows the slider, which is this high.
const SLIDER_PX: f32 = 44.0;

#[derive(Clone)]
enum Shader {
    None,
    Material(Material),
    Effect(Effect),
}

struct Playground {
    shape: Live<Option<Morph>>,
    sound: Live<Option<Option<Sound>>>,
    shader: Live<Option<Shader>>,
    pose: Option<Pose>,
    follower: Follower,
    /// Where `t` has been dragged to. Until then it swings by itself.
    dragged: Option<f32>,
    is_dragging: bool,
}

/// A file's text, unless there is none but for white space.
fn text(path: &Path) -> Result<Option<Source>> {
    Source::read(path).map(|source| Some(source).filter(|source| !source.text.trim().is_empty()))
}

fn shader(path: &Path) -> Result<Shader> {
    match text(path)? {
        None => Ok(Shader::None),
        Some(source) if source.text.contains("fn effect") => Effect::parse(&source).map(Shader::Effect),
        Some(source) => Material::parse(&source).map(Shader::Material),
    }
}

fn stage(size: Vec2) -> Rect {
    Rect { min: Vec2::ZERO, max: size - SLIDER_PX * Vec2::Y }.grown(-0.08 * size.min_element())
}

fn slider(size: Vec2) -> Rect {
    Rect::new(SLIDER_PX, size.y - 0.5 * SLIDER_PX - 2.0, size.x - 2.0 * SLIDER_PX, 4.0)
}

impl Game for Playground {
    fn update(&mut self, tick: &mut Tick) {
        let Some(morph) = self.shape.get() else { return };
        let (pose, input) = (self.pose.get_or_insert_with(|| Pose::new(&morph)), tick.input);
        pose.reload(&morph);
        let (track, is_down) = (slider(input.size), input.held(Key::MouseLeft));
        let is_grabbed = input.pressed(Key::MouseLeft) && input.pointer.y > input.size.y - SLIDER_PX;
        self.is_dragging = is_grabbed || (self.is_dragging && is_down);
        if self.is_dragging {
            self.dragged = Some(((input.pointer.x - track.min.x) / track.size().x).clamp(0.0, 1.0));
        }
        let t = &morph.shape().parameters[0];
        let swing = (t.play.is_none() && t.follow.is_none()).then(|| 0.5 - 0.5 * tick.seconds().cos());
        if let Some(at) = self.dragged.or(swing) {
            pose.jump(0, at).expect("every shape has t");
        }
        let to_shape = morph.view(true).fit(stage(input.size)).inverse();
        pose.follow_pointer(Some(to_shape.transform_point2(input.pointer)), is_down && !self.is_dragging);
        pose.advance(tick.dt);
        // It is heard only when it is handled, and not as it swings.
        let ((parameter, is_held), sound) = (pose.heard(), self.sound.get().flatten());
        let is_handled = self.dragged.is_some() || is_held;
        self.follower.follow(
            tick.audio,
            sound.as_ref().filter(|_| is_handled),
            parameter,
            is_held || self.is_dragging,
            tick.dt,
        );
        tick.set_parameter(pose.values()[0]);
    }

    fn draw(&mut self, frame: &mut Frame) {
        let (Some(pose), scene) = (&self.pose, &mut *frame.scene) else { return };
        match self.shader.get() {
            Some(Shader::Material(material)) => _ = scene.set_material(&material),
            Some(Shader::Effect(effect)) => frame.effects.push(effect),
            _ => {}
        }
        scene.draw(pose).transform(pose.morph().view(true).fit(stage(frame.size)));
        scene.clear_material();
        scene.start_hud();
        let track = slider(frame.size);
        scene.rect(track, Color::WHITE.faded(0.2));
        scene.disc([track.min.x + pose.values()[0] * track.size().x, track.center().y], 9.0, Color::hex(0xffab7a));
    }
}

fn main() -> Result<()> {
    let mut app = App::new("Playground").needs_gpu();
    let shape = app.watcher.load_optional(Path::new("shape.toml"), |path, _| {
        Morph::load(path).and_then(|morph| morph.check().map(|()| morph))
    });
    let sound = app
        .watcher
        .load_optional(Path::new("sound.toml"), |path, _| text(path)?.as_ref().map(Sound::parse).transpose());
    let shader = app.watcher.load_optional(Path::new("shader.wgsl"), |path, _| shader(path));
    app.play(&mut Playground {
        shape,
        sound,
        shader,
        pose: None,
        follower: Follower::default(),
        dragged: None,
        is_dragging: false,
    })
}
