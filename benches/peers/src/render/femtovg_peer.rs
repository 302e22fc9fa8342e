//! femtovg on wgpu.

use femtovg::renderer::WGPURenderer;
use femtovg::{Canvas, Color, FillRule, Paint, Path};

use super::swarm::{BACKGROUND, MITER_LIMIT, SIZE, Swarm, Verb};
use super::{Contestant, Field, Target};

struct Femtovg {
    target: Target,
    canvas: Canvas<WGPURenderer>,
}

pub fn enter(Field { gpu, .. }: &Field, _: &Swarm) -> Box<dyn Contestant> {
    let mut canvas = Canvas::new(WGPURenderer::new(gpu.device.clone(), gpu.queue.clone())).expect("femtovg starts");
    canvas.set_size(SIZE[0], SIZE[1], 1.0);
    Box::new(Femtovg { target: Target::new(gpu, wgpu::TextureUsages::RENDER_ATTACHMENT), canvas })
}

impl Contestant for Femtovg {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        let color = |[red, green, blue, alpha]: [u8; 4]| Color::rgba(red, green, blue, alpha);
        self.canvas.clear_rect(0, 0, SIZE[0], SIZE[1], color(BACKGROUND));
        swarm.paths(frame, |mark| {
            let mut path = Path::new();
            for (verb, at) in mark.steps() {
                match verb {
                    Verb::Move => path.move_to(at[0].x, at[0].y),
                    Verb::Line => path.line_to(at[0].x, at[0].y),
                    Verb::Curve => path.bezier_to(at[0].x, at[0].y, at[1].x, at[1].y, at[2].x, at[2].y),
                    Verb::Close => path.close(),
                }
            }
            if let Some((paint, rule)) = mark.fill {
                let rule = if rule == Default::default() { FillRule::NonZero } else { FillRule::EvenOdd };
                // Where a border hides the fill's edge, the fill is spared its fringe, as ours is.
                self.canvas.fill_path(
                    &path,
                    &Paint::color(color(paint)).with_fill_rule(rule).with_anti_alias(mark.border.is_none()),
                );
            }
            if let Some((paint, width)) = mark.border {
                let pen = Paint::color(color(paint)).with_line_width(width).with_miter_limit(MITER_LIMIT);
                self.canvas.stroke_path(&path, &pen.with_stencil_strokes(false));
            }
        });
        self.target.gpu.queue.submit(self.canvas.flush_to_output(self.target.view.texture()));
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.target.pixels()
    }
}
