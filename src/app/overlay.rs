//! egui over an app's picture. It is fed from the tick's [`Input`], so that what is done in a panel
//! is recorded and replayed like everything else.

use egui::{Event, Modifiers, PointerButton};

use crate::input::{Input, Key};
use crate::render::Gpu;
use crate::render::gpu::resources::begin_pass;

#[derive(Default)]
pub struct Overlay {
    context: egui::Context,
    raw: egui::RawInput,
    /// Of the last tick that showed it.
    shapes: Vec<egui::epaint::ClippedShape>,
    textures: egui::TexturesDelta,
    pub was_shown: bool,
}

impl Drop for Overlay {
    fn drop(&mut self) {
        self.textures.clear();
    }
}

impl Overlay {
    /// Takes a tick's input, and gives what is left of it for the game.
    pub fn start_tick(&mut self, input: &Input, seconds: f64) -> Input {
        let either = |left, right| input.held(left) || input.held(right);
        let (shift, ctrl) = (either(Key::ShiftLeft, Key::ShiftRight), either(Key::ControlLeft, Key::ControlRight));
        // Both Ctrl and Cmd give shortcuts, so that a recording does the same on every system.
        let (alt, mac_cmd) = (either(Key::AltLeft, Key::AltRight), either(Key::SuperLeft, Key::SuperRight));
        let modifiers = Modifiers { shift, ctrl, alt, mac_cmd, command: ctrl || mac_cmd };
        let pos = egui::pos2(input.pointer.x, input.pointer.y);
        let events = &mut self.raw.events;
        events.clear();
        if self.was_shown {
            events.extend([Event::ModifiersChanged(modifiers), Event::PointerMoved(pos)]);
            for (key, pressed) in input.changes() {
                let button = |button| Some(Event::PointerButton { pos, button, pressed, modifiers });
                events.extend(match key {
                    Key::MouseLeft => button(PointerButton::Primary),
                    Key::MouseMiddle => button(PointerButton::Middle),
                    Key::MouseRight => button(PointerButton::Secondary),
                    _ => egui::Key::from_name(key.name()).map(|key| Event::Key {
                        key,
                        physical_key: None,
                        pressed,
                        repeat: false,
                        modifiers,
                    }),
                });
            }
            events.extend((!input.text.is_empty()).then(|| Event::Text(input.text.clone())));
            events.extend((input.scroll != 0.0).then(|| Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: egui::vec2(0.0, input.scroll),
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Wheel,
                modifiers,
            }));
        }
        self.raw.screen_rect =
            Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(input.size.x, input.size.y)));
        self.raw.time = Some(seconds);
        // Widgets snap to the display's pixels, so a replay needs the scale at which it was recorded.
        self.raw.viewports.entry(self.raw.viewport_id).or_default().native_pixels_per_point =
            input.display_scale.map(|scale| scale.clamp(0.25, 8.0));
        self.shapes.clear();
        let mut left = input.clone();
        if std::mem::take(&mut self.was_shown) {
            // The pointer may have arrived with this very click, so egui's last word on it is too old.
            let is_over = self.context.layer_id_at(pos).is_some_and(|layer| layer.order != egui::Order::Background);
            let is_kept = self.context.egui_is_using_pointer()
                || self.context.pointer_latest_pos() == Some(pos) && self.context.egui_wants_pointer_input();
            left.withhold(is_over || is_kept, self.context.egui_wants_keyboard_input());
        }
        left
    }

    pub fn show(&mut self, contents: impl FnMut(&mut egui::Ui)) {
        let raw = self.raw.clone();
        self.raw.events.clear();
        let output = self.context.run_ui(raw, contents);
        self.textures.append(output.textures_delta);
        (self.shapes, self.was_shown) = (output.shapes, true);
    }
}

pub struct OverlayPainter {
    format: wgpu::TextureFormat,
    /// Made when first needed, since most apps have no overlay.
    renderer: Option<egui_wgpu::Renderer>,
}

impl OverlayPainter {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, renderer: None }
    }

    /// Leaves the top `clear_px` alone.
    pub fn paint(
        &mut self,
        overlay: &mut Overlay,
        gpu: &Gpu,
        commands: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        scale: f32,
        clear_px: f32,
    ) {
        if !overlay.was_shown {
            return;
        }
        let (Gpu { device, queue, .. }, textures) = (gpu, &mut overlay.textures);
        let renderer =
            self.renderer.get_or_insert_with(|| egui_wgpu::Renderer::new(device, self.format, Default::default()));
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }
        textures.free.drain().for_each(|id| renderer.free_texture(&id));
        let mut jobs = overlay.context.tessellate(overlay.shapes.clone(), overlay.context.pixels_per_point());
        jobs.iter_mut().for_each(|job| job.clip_rect.min.y = job.clip_rect.min.y.max(clear_px));
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.texture().width(), target.texture().height()],
            pixels_per_point: scale,
        };
        queue.submit(renderer.update_buffers(device, queue, commands, &jobs, &screen));
        renderer.render(&mut begin_pass(commands, target, None).forget_lifetime(), &jobs, &screen);
    }
}
