//! One shape on a page.

use std::cell::RefCell;

use vecmorph::display::DisplayList;
use vecmorph::prelude::*;
use vecmorph::render::{Image, Rasterizer};
use vecmorph::shape::{Follow, Play};
use vecmorph::source::Reference;
use vecmorph::source::toml::Keyword;
use wasm_bindgen::prelude::*;

use crate::files;

/// All players draw through one, since a page has one thread.
struct Painter {
    scene: Scene,
    list: DisplayList,
    rasterizer: Rasterizer,
    image: Image,
}

thread_local! {
    static PAINTER: RefCell<Option<Painter>> = const { RefCell::new(None) };
}

/// What one file says.
#[wasm_bindgen]
pub struct Drawing(pub(crate) Shape);

#[wasm_bindgen]
impl Drawing {
    #[wasm_bindgen(constructor)]
    pub fn load(path: &str) -> Result<Self, JsError> {
        files::read(|| Shape::load(path).map(Self))
    }

    /// One on each line.
    pub fn warnings(&self) -> String {
        self.0.warnings.iter().map(|warning| format!("{warning}\n")).collect()
    }
}

#[wasm_bindgen]
pub struct Player {
    /// As it was read, with its `currentColor` still to be set.
    shape: Shape,
    pose: Pose,
    color: Color,
    /// The room that borders in pixels need around its view.
    margin_px: f32,
    /// What it shows instead, on its way from the last shape.
    arrival: Option<Switch>,
}

pub fn parse_color(color: &str) -> Result<Color, JsError> {
    color.parse().map_err(|_| JsError::new(&format!("{color:?} is not a CSS colour")))
}

fn keyword<T: Keyword>(attribute: &str, word: Option<String>) -> Result<Option<T>, JsError> {
    let named = |word: String| {
        T::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim())).map(|(_, value)| *value).ok_or_else(
            || {
                let names: Vec<_> = T::NAMES.iter().map(|(name, _)| *name).collect();
                JsError::new(&format!("`{attribute}` is {word:?}, but must be one of {}", names.join(", ")))
            },
        )
    };
    word.map(named).transpose()
}

#[wasm_bindgen]
impl Player {
    /// Several drawings are joined into one morph.
    #[wasm_bindgen(constructor)]
    pub fn new(drawings: Vec<Drawing>) -> Result<Self, JsError> {
        let mut shape = Shape::join(drawings.into_iter().map(|drawing| drawing.0).collect())?;
        let morph = Morph::new(shape.clone());
        morph.check()?;
        let margin_px = if shape.view.is_some() { 0.0 } else { morph.margin_px() };
        // With a view of its own, another shape can be fitted to it.
        let had_view = shape.view.replace(morph.view(true)).is_some();
        let pose = Pose::new(&if had_view { morph } else { Morph::new(shape.clone()) });
        Ok(Self { shape, pose, color: Color::BLACK, margin_px, arrival: None })
    }

    /// Starts as whatever `other` shows now, and becomes itself in `seconds`.
    pub fn morph_from(&mut self, other: &Self, seconds: f32) {
        let mut arrival = Switch::from_pose(other.shown().clone(), seconds);
        // Shapes that are too large to join just cut.
        self.arrival = arrival.go_to(self.pose.morph()).ok().map(|()| arrival);
    }

    fn shown(&self) -> &Pose {
        self.arrival.as_ref().map_or(&self.pose, Switch::pose)
    }

    /// Says how `t` moves by itself, where the file's own way is not wanted.
    pub fn drive(&mut self, play: Option<String>, follow: Option<String>, seconds: Option<f32>) -> Result<(), JsError> {
        let (play, follow) = (keyword::<Play>("play", play)?, keyword::<Follow>("follow", follow)?);
        let t = &mut self.shape.parameters[0];
        let before = t.clone();
        (t.play, t.follow) = if play.is_some() || follow.is_some() { (play, follow) } else { (t.play, t.follow) };
        if let Some(seconds) = seconds.or(follow.filter(|_| t.spring == 0.0).map(|_| 0.4)) {
            (t.seconds, t.spring) = (seconds, seconds);
        }
        if *t != before {
            self.rebuild();
        }
        Ok(())
    }

    /// Sets `currentColor`, from sRGB bytes with red in the highest. Says whether the picture changes.
    pub fn set_color(&mut self, rgba: u32) -> bool {
        let color = Color::from(rgba.to_be_bytes());
        let mut styles = self.shape.figures().flat_map(|figure| &figure.parts).map(|part| &part.style);
        let changes = std::mem::replace(&mut self.color, color) != color
            && styles.any(|style| style.fill_is_current || style.border_is_current);
        drop(styles);
        if changes {
            self.rebuild();
        }
        changes
    }

    fn rebuild(&mut self) {
        let mut shape = self.shape.clone();
        shape.set_current_color(self.color);
        self.pose.reload(&Morph::new(shape));
    }

    pub fn parameters(&self) -> Vec<String> {
        self.shape.parameters.iter().map(|parameter| parameter.name.clone()).collect()
    }

    pub fn states(&self) -> Vec<String> {
        self.shape.states.iter().map(|state| state.name.clone()).collect()
    }

    pub fn follows_pointer(&self) -> bool {
        self.shape.parameters.iter().any(|parameter| parameter.follow.is_some())
    }

    /// Its width over its height.
    pub fn aspect(&self) -> f32 {
        let size = self.pose.morph().view(true).size();
        size.x / size.y
    }

    pub fn get(&self, parameter: &str) -> Result<f32, JsError> {
        Ok(self.pose.get(parameter)?)
    }

    pub fn set(&mut self, parameter: &str, value: f32) -> Result<(), JsError> {
        Ok(self.pose.set(parameter, value)?)
    }

    pub fn go_to(&mut self, state: &str) -> Result<(), JsError> {
        Ok(self.pose.go_to(state)?)
    }

    pub fn recolor(&mut self, group: &str, color: &str) -> Result<(), JsError> {
        Ok(self.pose.recolor(group, parse_color(color)?)?)
    }

    /// Brings springs to their ends at once.
    pub fn settle(&mut self) {
        self.arrival = None;
        self.pose.settle();
    }

    /// Says whether it goes on moving.
    pub fn advance(&mut self, seconds: f32) -> bool {
        self.arrival.as_mut().map_or_else(|| self.pose.advance(seconds), |arrival| arrival.advance(seconds));
        self.arrival.take_if(|arrival| arrival.is_at_rest());
        self.arrival.is_some() || !self.pose.is_at_rest()
    }

    /// From the shape to a box of that size.
    fn fit(&self, size: Vec2) -> Affine2 {
        let margin = self.margin_px.min(0.25 * size.min_element());
        self.shown().morph().view(true).fit(Rect { min: Vec2::ZERO, max: size }.grown(-margin))
    }

    /// The pointer is at `x` and `y` in a box of that size; NaN means that there is none.
    pub fn point(&mut self, x: f32, y: f32, width: f32, height: f32, is_down: bool) {
        let at = self.fit(vec2(width, height)).inverse().transform_point2(vec2(x, y));
        self.pose.follow_pointer(Some(at).filter(|at| at.is_finite()), is_down);
    }

    /// Gives the address of its pixels, which have straight alpha and last until any player draws again.
    pub fn draw(&self, width: u32, height: u32, pixel_scale: f32) -> Result<*const u8, JsError> {
        PAINTER.with_borrow_mut(|painter| {
            let painter = match painter {
                Some(painter) => painter,
                None => painter.insert(Painter {
                    scene: Scene::new(),
                    list: DisplayList::default(),
                    rasterizer: Rasterizer::new([1, 1])?,
                    image: Image { size: Default::default(), pixels: Vec::new() },
                }),
            };
            let Painter { scene, list, rasterizer, image } = painter;
            (list.size, list.pixel_scale) = ([width, height].into(), pixel_scale);
            scene.draw(self.shown()).transform(self.fit(list.size.as_vec2() / pixel_scale));
            scene.resolve(list);
            scene.clear();
            rasterizer.draw_list(list)?;
            rasterizer.copy_to(image);
            // A list holds on to what it has drawn.
            scene.resolve(list);
            Ok(image.pixels.as_ptr().cast())
        })
    }

    /// The path of its sound's file, or the name of a built-in one.
    pub fn sound(&self) -> Option<String> {
        self.shape.sound.as_ref().map(|sound| match sound {
            Reference::File(path) => path.to_string_lossy().into(),
            Reference::BuiltIn(name) => name.clone(),
        })
    }

    /// The value of the parameter that its sound follows, and 1 if that is held on.
    pub fn heard(&self) -> Vec<f32> {
        let (value, is_held) = self.pose.heard();
        vec![value, is_held.into()]
    }
}
