//! SVG's `currentColor`, which whoever shows a drawing gets to choose.

use super::figure::Part;
use super::model::Shape;
use super::paint::Paint;
use crate::color::Color;

/// Stands for it where a [`Style`](super::Style) has no mark: in gradients and pictures. It looks black.
pub const STAND_IN: Color = Color::hex(0x010001);

pub fn stands_for(color: Color) -> bool {
    color.to_bytes()[..3] == STAND_IN.to_bytes()[..3]
}

impl Shape {
    /// Gives `color` to the paints that are SVG's `currentColor`. They are plain colours from then on.
    pub fn set_current_color(&mut self, color: Color) {
        for Part { style, .. } in self.parts_mut() {
            for (paint, is_current) in
                [(&mut style.fill, &mut style.fill_is_current), (&mut style.border, &mut style.border_is_current)]
            {
                match (paint, std::mem::take(is_current)) {
                    (Some(Paint::Solid(own)), true) => *own = color.faded(own.alpha()),
                    (Some(Paint::Gradient(gradient)), _) => {
                        let stops = gradient.stops.iter_mut().filter(|stop| stands_for(stop.color));
                        stops.for_each(|stop| stop.color = color.faded(stop.color.alpha()));
                    }
                    (Some(Paint::Image(image)), _) => image.bitmap = image.bitmap.recolored(STAND_IN, color),
                    _ => {}
                }
            }
        }
    }
}
