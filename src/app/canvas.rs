//! Shows an app in a web page's canvas, once the browser has opened its GPU.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::game::Game;
use super::runner::Runner;
use super::swapchain::{Candidate, Swapchain};
use crate::error::Result;
use crate::page;
use crate::render::Backend;

pub struct Screen {
    pub window: Arc<Window>,
    /// Is filled by the browser's own event loop, which must not be blocked.
    opened: Rc<Cell<Option<Result<Swapchain>>>>,
    swapchain: Option<Swapchain>,
    has_started: bool,
}

impl Screen {
    /// A page's app always draws on the GPU.
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle, _: Backend) -> Result<Self> {
        let screen = Self { window: window.clone(), opened: Rc::default(), swapchain: None, has_started: false };
        let opened = screen.opened.clone();
        let open = async move {
            let backends = if page::has_web_gpu() { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
            Swapchain::new(window.clone(), Candidate::among(backends, &window, &display).await?).await
        };
        wasm_bindgen_futures::spawn_local(async move { opened.set(Some(open.await)) });
        Ok(screen)
    }

    /// Draws and presents a frame. False if there is nothing to draw with yet.
    pub fn show(&mut self, runner: &mut Runner<dyn Game + '_>, frame_ms: Option<f32>) -> Result<bool> {
        if let Some(opened) = self.opened.take() {
            self.swapchain = Some(opened?);
        }
        let Some(swapchain) = &mut self.swapchain else { return Ok(false) };
        let is_shown = swapchain.show(runner, frame_ms)?;
        if is_shown && !std::mem::replace(&mut self.has_started, true) {
            page::started(if page::has_web_gpu() { "WebGPU" } else { "WebGL2" });
        }
        swapchain.painter.gpu().check().map(|()| is_shown)
    }
}
