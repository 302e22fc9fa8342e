//! Refuses drawings that resvg would take too long over. Masks, patterns and images can each use the next
//! many times, so a short file can ask for any amount of work.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use usvg::filtra_types::Primitive;
use usvg::{ClipPath, Group, ImageKind, Mask, Node, Paint, Tree};

use crate::limits;

/// A step is about a byte of the drawing, written out in full.
const MOST_STEPS: f64 = 256e6;
const NODE_STEPS: f64 = 100.0;
const SEGMENT_STEPS: f64 = 10.0;
/// For one sweep of a filter over its pixels.
const SWEEP_STEPS: f64 = 5_000.0;
/// Terms of a convolution that cost as much as a sweep.
const SWEEP_TERMS: f64 = 4.0;
/// Octaves of noise past this many add nothing that can be seen, but take as long as the first.
const MOST_OCTAVES: i32 = 256;

pub fn check(tree: &Tree) -> Result<(), String> {
    match Meter::default().shared(tree.root())? > MOST_STEPS {
        true => Err(format!("its masks, clips, patterns and filters expand past the limit of {MOST_STEPS} steps")),
        false => Ok(()),
    }
}

#[derive(Default)]
struct Meter {
    /// The steps of each group that several elements can use.
    shared: FxHashMap<*const Group, f64>,
    /// Each different image, and the pixels of them all.
    images: FxHashSet<Arc<Vec<u8>>>,
    pixels: f64,
}

type Steps = Result<f64, String>;

impl Meter {
    fn shared(&mut self, root: &Group) -> Steps {
        if let Some(steps) = self.shared.get(&std::ptr::from_ref(root)) {
            return Ok(*steps);
        }
        let steps = self.group(root)?;
        self.shared.insert(root, steps);
        Ok(steps)
    }

    fn group(&mut self, group: &Group) -> Steps {
        let mut steps = NODE_STEPS;
        let clips = std::iter::successors(group.clip_path(), |clip| clip.clip_path()).map(ClipPath::root);
        let masks = std::iter::successors(group.mask(), |mask| mask.mask()).map(Mask::root);
        for root in clips.chain(masks) {
            steps += self.shared(root)?;
        }
        for node in group.filters().iter().flat_map(|filter| filter.nodes()) {
            steps += match &node.primitive {
                Primitive::Image(root) => SWEEP_STEPS + self.shared(root)?,
                Primitive::ConvolveMatrix(matrix) => SWEEP_STEPS * matrix.kernel.len() as f64 / SWEEP_TERMS,
                Primitive::Turbulence(noise) if noise.num_octaves > MOST_OCTAVES => {
                    return Err(format!("`numOctaves` is past the limit of {MOST_OCTAVES}"));
                }
                _ => SWEEP_STEPS / 10.0,
            };
        }
        group.children().iter().try_fold(steps, |steps, node| Ok(steps + self.node(node)?))
    }

    fn node(&mut self, node: &Node) -> Steps {
        match node {
            Node::Group(group) => self.group(group),
            Node::Text(text) => self.group(text.flattened()),
            Node::Path(path) => {
                let own = NODE_STEPS + SEGMENT_STEPS * path.data().len() as f64;
                let paints = [path.fill().map(usvg::Fill::paint), path.stroke().map(usvg::Stroke::paint)];
                paints.into_iter().try_fold(own, |steps, paint| match paint {
                    Some(Paint::Pattern(pattern)) => Ok(steps + self.shared(pattern.root())?),
                    _ => Ok(steps),
                })
            }
            Node::Image(image) => match image.kind() {
                ImageKind::SVG(tree) => self.shared(tree.root()),
                _ if image.size().width().max(image.size().height()) > limits::IMAGE_SIDE_PX as f32 => {
                    Err(format!("an image is past the limit of {} pixels a side", limits::IMAGE_SIDE_PX))
                }
                ImageKind::PNG(bytes) | ImageKind::JPEG(bytes) | ImageKind::GIF(bytes) | ImageKind::WEBP(bytes) => {
                    if self.images.insert(bytes.clone()) {
                        self.pixels += f64::from(image.size().width() * image.size().height());
                    }
                    if self.pixels > limits::IMAGE_PX as f64 {
                        return Err(format!("its images are past the limit of {} pixels", limits::IMAGE_PX));
                    }
                    Ok(bytes.len() as f64)
                }
            },
        }
    }
}
