//! Feeds a window's events and clock to a runner.

use web_time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window, WindowId};

use super::game::Game;
use super::keyboard;
use super::replay::Recorder;
use super::runner::Runner;
use super::screen::Screen;
use super::timings::Phase;
use super::video::FRAME_SECONDS;
use crate::error::{Error, Result};
use crate::geom::vec2;
use crate::input::Key;
use crate::keyframes::mix;
use crate::render::Backend;

/// How often a hidden window's game is still advanced.
const HIDDEN_PAUSE: Duration = Duration::from_millis(15);
const PIXELS_PER_LINE: f32 = 40.0;

pub fn run(runner: &mut Runner<dyn Game + '_>, backend: Backend) -> Result<()> {
    let events = EventLoop::new().map_err(|error| {
        // Winit's messages start with a place in its own source.
        let cause = error.to_string().rsplit(": ").next().unwrap_or_default().to_lowercase();
        Error::Window(
            format!(
                "cannot open a window ({}); run this on a desktop, or get a picture with \
             --headless --seconds 1 --screenshot out.png",
                cause.trim_end_matches('.')
            ),
            None,
        )
    })?;
    let mut handler = Handler {
        runner,
        backend,
        #[cfg(feature = "gamepad")]
        gamepads: super::gamepads::Gamepads::new(),
        screen: None,
        last_frame: Instant::now(),
        next_frame: Instant::now(),
        frame_ms: None,
        is_shown: true,
        modifiers: ModifiersState::empty(),
        outcome: None,
    };
    events
        .run_app(&mut handler)
        .map_err(|error| Error::Window(format!("the window failed: {error}"), Some(error.into())))?;
    handler.outcome.unwrap_or(Ok(()))
}

struct Handler<'a, 'b> {
    runner: &'a mut Runner<dyn Game + 'b>,
    backend: Backend,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepads::Gamepads,
    screen: Option<Screen>,
    last_frame: Instant,
    next_frame: Instant,
    frame_ms: Option<f32>,
    is_shown: bool,
    modifiers: ModifiersState,
    /// Set when it is the app that ends the event loop, which then returns.
    outcome: Option<Result<()>>,
}

impl Handler<'_, '_> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let app = &self.runner.app;
        let attributes = Window::default_attributes().with_title(&app.title);
        #[cfg(not(on_page))]
        let attributes = attributes.with_inner_size(LogicalSize::new(app.size.x, app.size.y));
        // A page sets the size of its canvas.
        #[cfg(on_page)]
        let attributes =
            winit::platform::web::WindowAttributesExtWebSys::with_canvas(attributes, Some(crate::page::canvas()));
        let window = events
            .create_window(attributes)
            .map_err(|error| Error::Window(format!("cannot open a window: {error}"), Some(error.into())))?;
        self.screen = Some(Screen::new(window.into(), events.owned_display_handle(), self.backend)?);
        self.ask_for_layout(events);
        self.last_frame = Instant::now();
        Ok(())
    }

    /// Only X11 can be asked. Elsewhere the layout is learnt as keys are pressed.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn ask_for_layout(&mut self, events: &ActiveEventLoop) {
        #[cfg(target_os = "linux")]
        if winit::platform::x11::ActiveEventLoopExtX11::is_x11(events) {
            let layout = super::x11::layout().inspect_err(|error| log::debug!("no keyboard layout: {error}"));
            self.runner.live.layout = layout.unwrap_or_default();
        }
    }

    fn redraw(&mut self) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        let size = screen.window.inner_size().to_logical::<f32>(screen.window.scale_factor());
        if size.width > 0.0 && size.height > 0.0 {
            self.runner.live.size = vec2(size.width, size.height);
        }
        self.runner.live.display_scale = Some(screen.window.scale_factor() as f32);
        #[cfg(feature = "gamepad")]
        self.gamepads.poll(&mut self.runner.live);
        #[cfg(on_page)]
        self.runner.app.watcher.look();
        // A video has no frames of a hidden window, so its time stands still meanwhile.
        if self.is_shown || self.runner.video.is_none() {
            self.runner.advance(seconds);
        }
        self.runner.recorder.iter_mut().for_each(Recorder::autosave);
        if std::mem::take(&mut self.runner.requests.toggles_fullscreen) {
            screen.window.set_fullscreen(screen.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
        }
        if let Some(size) =
            self.runner.requests.size.take().filter(|_| !cfg!(on_page) && screen.window.fullscreen().is_none())
        {
            let display = screen.window.current_monitor().map(|monitor| monitor.size());
            let most = display.map(|most| most.to_logical(screen.window.scale_factor()));
            let size =
                most.filter(|most| most.width > 0.0).map_or(size, |most| size.min(vec2(most.width, most.height)));
            // The size is read afresh every frame.
            let _ = screen.window.request_inner_size(LogicalSize::new(size.x, size.y));
        }
        // Averaged over about half a second, whatever the frame rate.
        let ms = 1000.0 * seconds as f32;
        self.frame_ms = Some(self.frame_ms.map_or(ms, |average| mix(average, ms, (ms / 500.0).min(1.0))));
        self.is_shown = screen.show(self.runner, self.frame_ms)?;
        self.runner.timings.add(Phase::Frame, now);
        // A driver that does not wait for the display would otherwise draw flat out.
        let millihertz = screen.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let refresh = Duration::from_secs_f32(900.0 / millihertz.unwrap_or(0).max(60_000) as f32);
        let refresh = if self.runner.video.is_some() { Duration::from_secs_f64(FRAME_SECONDS) } else { refresh };
        // A browser paces the frames itself.
        self.next_frame = now
            + if cfg!(on_page) {
                Duration::ZERO
            } else if self.is_shown {
                refresh
            } else {
                HIDDEN_PAUSE
            };
        Ok(())
    }

    fn settle(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() || self.runner.finished {
            self.outcome.get_or_insert(outcome);
            events.exit();
        }
    }
}

impl ApplicationHandler for Handler<'_, '_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.settle(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let input = &mut self.runner.live;
        let scale = self.screen.as_ref().map_or(1.0, |screen| screen.window.scale_factor() as f32);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                self.runner.finished = true;
                self.settle(events, Ok(()));
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(true) => self.ask_for_layout(events),
            WindowEvent::DroppedFile(path) => input.dropped.push(path),
            WindowEvent::Focused(false) => input.release_all(),
            // Synthetic presses are keys that were already down when the focus arrived.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.runner.requests.toggles_fullscreen ^=
                    keyboard::feed(input, &event, self.modifiers) == Some(Key::F11);
            }
            WindowEvent::MouseInput { state, button, .. } => match button {
                MouseButton::Left => input.set(Key::MouseLeft, state.is_pressed()),
                MouseButton::Middle => input.set(Key::MouseMiddle, state.is_pressed()),
                MouseButton::Right => input.set(Key::MouseRight, state.is_pressed()),
                _ => {}
            },
            WindowEvent::CursorMoved { position, .. } => {
                input.move_pointer(vec2(position.x as f32, position.y as f32) / scale)
            }
            // A finger is the pointer, with its left button down.
            WindowEvent::Touch(Touch { phase, location, .. }) => {
                input.move_pointer(vec2(location.x as f32, location.y as f32) / scale);
                if phase != TouchPhase::Moved {
                    input.set(Key::MouseLeft, phase == TouchPhase::Started);
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => input.scroll += lines,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
                input.scroll += by.y as f32 / (scale * PIXELS_PER_LINE)
            }
            WindowEvent::RedrawRequested if !events.exiting() => {
                let outcome = self.redraw();
                self.settle(events, outcome);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let is_due = Instant::now() >= self.next_frame;
        events.set_control_flow(if is_due { ControlFlow::Wait } else { ControlFlow::WaitUntil(self.next_frame) });
        if let (Some(screen), true) = (&self.screen, is_due) {
            screen.window.request_redraw();
        }
    }

    /// After Cmd+Q on macOS the process ends here, and `run_app` never returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        match (self.runner.finish(), &mut self.outcome) {
            (finished, Some(outcome @ Ok(()))) => *outcome = finished,
            (Err(error), _) => log::error!("{error}"),
            (Ok(()), _) => {}
        }
        #[cfg(on_page)]
        crate::page::ended(self.outcome.take().and_then(Result::err).map(|error| error.to_string()).as_deref());
        // The surface must go before its display does.
        self.screen = None;
    }
}
