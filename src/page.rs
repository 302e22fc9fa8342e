//! The web page that an app runs on. `web/src/app.js` is the other side.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = vecmorphPage)]
extern "C" {
    pub fn canvas() -> web_sys::HtmlCanvasElement;
    /// Whether the browser has a WebGPU adapter. Otherwise there is WebGL2.
    #[wasm_bindgen(js_name = hasWebGpu)]
    pub fn has_web_gpu() -> bool;
    /// The bytes of a file that the page has fetched.
    pub fn file(path: &str) -> Option<Vec<u8>>;
    /// Rises whenever the page changes a file.
    pub fn revision() -> u32;
    /// Tells the page why its files, as they are now, do not load.
    pub fn reloaded(error: Option<&str>);
    pub fn log(is_error: bool, message: &str);
    /// The app has drawn its first frame.
    pub fn started(backend: &str);
    /// The app has quit, or has failed.
    pub fn ended(error: Option<&str>);
    /// Whether the visitor has pressed something yet, before which a page must be silent.
    #[wasm_bindgen(js_name = mayPlay)]
    pub fn may_play() -> bool;
    /// Has the page play what `mixer` gives. It stops when that falls silent, and goes on when woken.
    pub fn listen(mixer: JsValue);
    #[wasm_bindgen(js_name = wakeSpeaker)]
    pub fn wake_speaker();
    /// From 0 to 1.
    pub fn random() -> f64;
}
