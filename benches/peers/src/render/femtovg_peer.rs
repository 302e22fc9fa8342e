//! femtovg on wgpu.

use femtovg::renderer::WGPURenderer;
use femtovg::{Canvas, Color, Paint, Path, Solidity};
use vecmorph::render::Gpu;

use super::swarm::{BACKGROUND, BORDER_PX, MITER_LIMIT, SIZE, Swarm};
use super::{Contestant, Target};

struct Femtovg {
    target: Target,
    canvas: Canvas<WGPURenderer>,
}

pub fn enter(gpu: &Gpu, _: &Swarm) -> Box<dyn Contestant> {
    let mut canvas = Canvas::new(WGPURenderer::new(gpu.device.clone(), gpu.queue.clone())).expect("femtovg starts");
    canvas.set_size(SIZE[0], SIZE[1], 1.0);
    Box::new(Femtovg { target: Target::new(gpu, wgpu::TextureUsages::RENDER_ATTACHMENT), canvas })
}

impl Contestant for Femtovg {
    fn submit(&mut self, swarm: &Swarm, frame: u32) {
        let color = |[red, green, blue, alpha]: [u8; 4]| Color::rgba(red, green, blue, alpha);
        self.canvas.clear_rect(0, 0, SIZE[0], SIZE[1], color(BACKGROUND));
        for member in &swarm.members {
            let (kind, mut path) = (&swarm.kinds[member.kind], Path::new());
            for (index, mut contour) in member.contours(swarm, frame).enumerate() {
                contour.next().inspect(|at| path.move_to(at.x, at.y));
                contour.for_each(|at| path.line_to(at.x, at.y));
                path.close();
                path.solidity(if index == 0 { Solidity::Solid } else { Solidity::Hole });
            }
            // The border hides the fill's edge, so the fill is spared its fringe, as ours is.
            self.canvas.fill_path(&path, &Paint::color(color(kind.fill)).with_anti_alias(false));
            let pen = Paint::color(color(kind.border)).with_line_width(BORDER_PX).with_miter_limit(MITER_LIMIT);
            self.canvas.stroke_path(&path, &pen.with_stencil_strokes(false));
        }
        self.target.gpu.queue.submit(self.canvas.flush_to_output(self.target.view.texture()));
    }

    fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.target.pixels()
    }
}
