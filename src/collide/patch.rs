//! A body as a list of patches: the borders of the shape's own parts, and those of each group.

use std::cell::RefCell;
use std::ops::{Deref, Range};
use std::sync::Arc;

use smallvec::SmallVec;

use super::body::Body;
use crate::geom::{Affine2, Mat2};
use crate::keyframes::Weights;
use crate::morph::{Borders, Mix, Piece, Skeleton, Track};
use crate::shape::Copies;

pub type Patches<'a> = SmallVec<[Patch<'a>; 16]>;

thread_local! {
    static SKELETON: RefCell<Skeleton> = RefCell::default();
}

pub struct Patch<'a> {
    pub borders: PatchBorders<'a>,
    pub weights: Weights,
    /// To the world.
    pub transform: Affine2,
    pub copies: Copies,
    /// The place in the rig of the nearest group that has an id.
    pub named: Option<usize>,
    /// Those of all its copies, once they are in an [`Outline`](super::outline::Outline).
    pub points: Range<usize>,
}

pub enum PatchBorders<'a> {
    Whole(&'a Borders),
    /// Made for this one query.
    Trimmed(Box<Borders>),
}

impl Deref for PatchBorders<'_> {
    type Target = Borders;

    #[inline]
    fn deref(&self) -> &Borders {
        match self {
            Self::Whole(borders) => borders,
            Self::Trimmed(borders) => borders,
        }
    }
}

pub fn for_each_piece<'a>(body: &Body<'a>, mut each: impl FnMut(Piece<'a>)) {
    let rig = body.morph.rig();
    if rig.is_plain && body.pose.is_none() {
        return Piece::own(rig, &body.parameter).split().for_each(each);
    }
    SKELETON.with_borrow_mut(|skeleton| {
        skeleton.start(rig, body.parameter.first(), body.pose.map(|pose| &pose.slots[..]));
        skeleton.visit(rig, &body.parameter, |piece| {
            if piece.node.is_none_or(|node| node.collides) {
                each(piece);
            }
        });
    });
}

/// Adds those of `body`, in painter's order.
pub fn list<'a>(body: &Body<'a>, patches: &mut Patches<'a>) {
    for_each_piece(body, |piece| {
        let Mix { plan, weights } = piece.mix;
        let is_trimmed = |track: &Arc<Track>| {
            (track.has_trim || piece.node.is_some()) && piece.settings.trim(track.trim(&weights)).share() < 1.0
        };
        let (borders, weights) = if plan.tracks.iter().any(is_trimmed) {
            let parts = plan.tracks.iter().map(|track| piece.shaped(track)).filter(|part| !part.contours.is_empty());
            let tracks: Vec<_> = parts.map(Track::transient).map(Arc::new).collect();
            (PatchBorders::Trimmed(Borders::new(&tracks, 1, plan.extent.radius).into()), Weights::ONE)
        } else {
            (PatchBorders::Whole(plan.borders()), weights)
        };
        let copies = if piece.has_copies() { piece.copies() } else { Copies::default() };
        let (transform, named) = (body.to_world() * piece.transform, piece.node.and_then(|node| node.named));
        // A group that has shrunk to a point is not seen.
        let is_seen = piece.transform.matrix2 != Mat2::ZERO;
        if borders.count > 0 && is_seen {
            patches.push(Patch { borders, weights, transform, copies, named, points: 0..0 });
        }
    });
}
