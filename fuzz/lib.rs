//! What the targets do with whatever they have parsed.

use std::cell::RefCell;
use std::path::Path;

use vecmorph::display::DisplayList;
use vecmorph::document::Document;
use vecmorph::prelude::*;
use vecmorph::render::{Rasterizer, Renderer};
use vecmorph::sound::{Audio, Mixer};
use vecmorph::source::Source;

/// Larger shapes are slow by right, and would only starve the search.
const MOST_VERTICES: usize = 400;

thread_local! {
    /// On a device that draws nothing, it still bakes everything.
    static RENDERER: RefCell<Renderer> = {
        let (device, queue) = wgpu::Device::noop(&Default::default());
        RefCell::new(Renderer::new(&device, &queue, wgpu::TextureFormat::Rgba8Unorm))
    };
    static RASTERIZER: RefCell<Rasterizer> = RefCell::new(Rasterizer::new([1, 1]).unwrap());
}

/// Pairs, blends, bakes, rasterises and collides it.
pub fn exercise(morph: &Morph, parameters: [Parameter; 2], side_px: f32) {
    let mut scene = Scene::new();
    scene.set_view(morph.view(false).fit(Rect::new(0.0, 0.0, side_px, side_px)));
    for parameter in parameters {
        scene.draw(morph).morph(parameter);
        let figure = morph.figure(parameter);
        assert!(figure.parts.iter().flat_map(|part| part.vertices()).all(|vertex| vertex.at.is_finite()));
    }
    RENDERER.with_borrow_mut(|renderer| {
        let _ = renderer.prepare(&scene, [side_px as u32; 2]);
        // Past its budget for baking, a frame tessellates each blend by itself.
        renderer.set_baking(false);
        scene.draw(morph).morph(0.77).stretch(0.3, 0.1).fade(0.5);
        let _ = renderer.prepare(&scene, [side_px as u32; 2]);
        renderer.set_baking(true);
    });
    let mut list = DisplayList::new([side_px as u32; 2]);
    scene.resolve(&mut list);
    RASTERIZER.with_borrow_mut(|rasterizer| rasterizer.draw_list(&mut list)).unwrap();
    let [a, b] = parameters.map(|parameter| Body::new(morph).morph(parameter));
    a.contact(&b.at([1.0, 2.0]));
}

/// Mixes the start of what `play` plays, which must stay in range.
pub fn listen<T>(play: impl FnOnce(&Audio) -> T) {
    let (mut mixer, mut frames) = (Mixer::new(8000), [[0.0; 2]; 600]);
    let _playing = play(mixer.audio());
    mixer.fill(&mut frames);
    assert!(frames.as_flattened().iter().all(|sample| sample.abs() <= 1.0));
}

/// Reads `text` as the file `name`. What is read must be written as TOML that reads again.
pub fn document(name: &str, text: &str) {
    let written = match Document::parse(&Source::new(name, text)) {
        Ok(Document::Shape(shape)) => {
            let drawn = |figure: &vecmorph::shape::Figure| figure.vertex_count() * (1 + figure.copies.count as usize);
            if shape.figures().map(drawn).sum::<usize>() <= MOST_VERTICES {
                exercise(&Morph::new(shape.clone()), [0.0, 0.4].map(Parameter::at), 64.0);
            }
            shape.to_toml(Path::new(""))
        }
        Ok(Document::Sound(sound)) => {
            return listen(|audio| _ = audio.play(sound.cue().morph(0.3).morph_to(1.0)));
        }
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    if let Err(error) = Shape::from_toml(&written) {
        panic!("{error}\n{written}");
    }
}
