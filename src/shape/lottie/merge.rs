//! Lottie's "merge paths".

use super::file::File;
use super::json::Json;
use crate::error::Result;
use crate::geom::Contour;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// The paths become the contours of one.
    Append,
    Union,
    /// The first, less the others.
    Subtract,
    Intersect,
    Exclude,
}

impl Merge {
    pub fn read(file: &File, json: Json) -> Self {
        let merge = match json.get("mm").integer() {
            Some(2) => Self::Union,
            Some(3) => Self::Subtract,
            Some(4) => Self::Intersect,
            Some(5) => Self::Exclude,
            _ => Self::Append,
        };
        if merge != Self::Append && !cfg!(feature = "lottie-merges") {
            file.warn(json, "merging paths needs vecmorph's `lottie-merges` feature, so they are drawn together");
            return Self::Append;
        }
        merge
    }

    #[cfg(not(feature = "lottie-merges"))]
    pub fn apply(self, paths: Vec<Vec<Contour>>, _: &File) -> Result<Vec<Contour>> {
        Ok(paths.concat())
    }

    /// The result is made of straight edges.
    #[cfg(feature = "lottie-merges")]
    pub fn apply(self, paths: Vec<Vec<Contour>>, file: &File) -> Result<Vec<Contour>> {
        use i_overlay::core::fill_rule::FillRule;
        use i_overlay::core::overlay_rule::OverlayRule;
        use i_overlay::float::single::SingleFloatOverlay;

        use crate::geom::{DVec2, Rect};

        /// How far edges may stray from curves, as a share of a path's size.
        const FLATNESS: f32 = 4e-4;

        let rule = match self {
            Self::Append | Self::Union => OverlayRule::Union,
            Self::Subtract => OverlayRule::Difference,
            Self::Intersect => OverlayRule::Intersect,
            Self::Exclude => OverlayRule::Xor,
        };
        let mut merged: Option<Vec<Vec<[f64; 2]>>> = None;
        for path in &paths {
            path.iter().try_for_each(|contour| file.check_points(contour))?;
            let size = path.iter().map(Contour::bounds).fold(Rect::EMPTY, Rect::union).size().max_element();
            let polygon = |contour: &Contour| -> Vec<[f64; 2]> {
                contour.flattened((FLATNESS * size).max(1e-6)).map(|vertex| vertex.at.as_dvec2().into()).collect()
            };
            let polygons: Vec<_> = path.iter().map(polygon).collect();
            let edges: usize = polygons.iter().chain(merged.iter().flatten()).map(Vec::len).sum();
            // Every edge may cross every other.
            file.spend(4 * edges + edges * edges / 2048)?;
            merged = Some(match merged {
                Some(merged) => merged.overlay(&polygons, rule, FillRule::NonZero).concat(),
                None => polygons,
            });
        }
        let contour = |points: Vec<_>| Contour::through(points.into_iter().map(|at| DVec2::from(at).as_vec2()), true);
        Ok(merged.into_iter().flatten().map(contour).collect())
    }
}
