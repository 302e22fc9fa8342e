//! Makes files to download.

use std::ops::ControlFlow;
use std::path::Path;

use vecmorph::export::Export;
use vecmorph::prelude::*;
use vecmorph::shape::Joining;
use wasm_bindgen::prelude::*;

use crate::player::{Drawing, parse_color};

/// The morph through `drawings`, as the kind of file that `name` says. Each step takes `seconds`.
#[wasm_bindgen]
pub fn save(
    drawings: Vec<Drawing>,
    name: &str,
    color: &str,
    seconds: f32,
    side_px: u32,
    cycle: bool,
) -> Result<Vec<u8>, JsError> {
    const HOLD: f32 = 1.0;
    let steps = drawings.len() as f32;
    let ease = "ease-in-out".parse().unwrap_or_default();
    let joining = Joining { ease, hold: if cycle { HOLD } else { 0.0 }, cycle };
    let mut shape = Shape::join_with(drawings.into_iter().map(|drawing| drawing.0).collect(), &joining)?;
    shape.set_current_color(parse_color(color)?);
    let (path, morph) = (Path::new(name), Morph::new(shape));
    if vecmorph::source::extension(path) == "toml" {
        return Ok(morph.paired().to_toml(Path::new("")).into());
    }
    let (aspect, seconds) = (morph.view(true).size(), seconds * if cycle { steps * (1.0 + HOLD) } else { steps - 1.0 });
    let size = (aspect * side_px as f32 / aspect.max_element()).ceil().as_uvec2();
    let export = Export { seconds: Some(seconds), size: Some(size), plays: u16::from(!cycle), ..Export::default() };
    export.save(&morph, path, |_| ControlFlow::Continue(()))?;
    vecmorph::output::take_written(path).ok_or_else(|| JsError::new(&format!("{name} is not one file")))
}
