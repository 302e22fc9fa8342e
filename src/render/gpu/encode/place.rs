//! Where in which pass a draw goes.

use glam::IVec2;

use crate::display::{DisplayList, Layer};
use crate::geom::{Rect, Vec2};
use crate::limits;
use crate::render::gpu::layout::Window;

/// Whole pixels.
#[derive(Clone, Copy, Default)]
pub struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Area {
    #[inline]
    pub fn of(rect: Rect) -> Self {
        Self { min: rect.min.as_ivec2(), max: rect.max.as_ivec2() }
    }

    pub fn sized(min: IVec2, size: IVec2) -> Self {
        Self { min, max: min + size }
    }

    pub fn size(self) -> IVec2 {
        self.max - self.min
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin.ceil() as i32, max: self.max + margin.ceil() as i32 }
    }

    pub fn moved(self, by: IVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    #[inline]
    pub fn within(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmplt(max).all().then_some(Self { min, max })
    }

    pub fn words(self) -> [u32; 2] {
        [self.min, self.max].map(halves)
    }
}

pub fn halves(IVec2 { x, y }: IVec2) -> u32 {
    u32::from(x as u16) | (y as u32) << 16
}

/// Where draws go, and what limits them.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub depth: usize,
    /// From the picture's pixels to those of the pass.
    pub shift: IVec2,
    /// In the picture's pixels.
    pub area: Area,
    /// `None` where nothing but the picture's edge limits them.
    pub window: Option<Window>,
}

impl Place {
    pub fn whole(list: &DisplayList) -> Self {
        Self { area: Area::sized(IVec2::ZERO, list.size.as_ivec2()), ..Self::default() }
    }

    /// The same, cut down to `area`.
    #[inline]
    pub fn window(&self, area: Area) -> Window {
        Window { area: area.moved(self.shift).words(), ..self.window.unwrap_or_default() }
    }
}

/// How wide the atlases of a frame should be to come out about square.
pub fn atlas_width(layers: &[Layer]) -> u32 {
    let (mut widest, mut area) = (0f32, 0.0);
    for layer in layers {
        let size = layer.bounds.size().max(if layer.reach() > 0.0 { layer.content.size() } else { Vec2::ZERO });
        (widest, area) = (widest.max(size.x), area + size.element_product());
    }
    (widest.max(area.sqrt()).min(limits::SIDE_PX as f32) as u32).next_power_of_two()
}
