//! Makes closed contours of the stretches that two fills share, and of what changes between those.
//!
//! The two may join the same stretches differently, as where a slash cuts a ring into two arcs. The
//! ring is then slit, by a cut of no width that opens as the morph goes on.

use super::slash::Slash;
use crate::geom::{Contour, Vec2, Vertex, polygon};
use crate::morph::auto::{Effort, Mirror, Trace, lines};
use crate::morph::moves::ink::Ink;
use crate::morph::moves::piece::chained;
use crate::morph::moves::stretches::Stretch;

pub struct Sewn {
    pub pairs: Vec<[Contour; 2]>,
    pub has_slash: bool,
}

/// How the stretches follow each other on one side.
struct Order {
    next: Vec<usize>,
    previous: Vec<usize>,
    /// The line from the end of each to the start of the next.
    gaps: Vec<Trace>,
}

impl Order {
    fn new(stretches: &[&Stretch], ink: &Ink, side: usize) -> Self {
        let mut sorted: Vec<_> = (0..stretches.len()).collect();
        let place = |own: &usize| (stretches[*own].traces[side], stretches[*own].spans[side][0]);
        sorted.sort_by(|a, b| place(a).0.cmp(&place(b).0).then(place(a).1.total_cmp(&place(b).1)));
        let (mut next, mut previous) = (sorted.clone(), sorted.clone());
        for ring in sorted.chunk_by(|a, b| place(a).0 == place(b).0) {
            for (own, after) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                (next[*own], previous[*after]) = (*after, *own);
            }
        }
        let gap = |own: usize| {
            let (trace, [start, from]) = (ink.traces[place(&own).0], stretches[own].spans[side]);
            let to = place(&next[own]).1;
            trace.of(&trace.slice(from, if to <= start { to + trace.length() } else { to }))
        };
        Self { gaps: (0..stretches.len()).map(gap).collect(), next, previous }
    }
}

/// Every contour that has one of the `shared` stretches, paired so that those stay. `None` if that takes
/// a slit and none `may_slit`.
pub fn sewn(
    shared: &[Stretch],
    inks: &[Ink; 2],
    mirror: Option<Mirror>,
    may_slit: bool,
    variant: usize,
    effort: Effort,
) -> Option<Sewn> {
    let (whole, stretches): (Vec<_>, Vec<_>) = shared.iter().partition(|stretch| stretch.is_whole);
    let orders = [0, 1].map(|side| Order::new(&stretches, &inks[side], side));
    let samples = effort.samples.min(48);
    let align = |lines: [&Trace; 2]| {
        lines::align_mirrored(lines, mirror, |lines| lines::align(lines, samples, !may_slit, variant))
    };
    // For each stretch, what follows it and the stretch that this leads to.
    let mut changes: Vec<Option<([Contour; 2], usize)>> = vec![None; stretches.len()];
    let mut has_slash = false;
    for first in 0..stretches.len() {
        if changes[first].is_some() {
            continue;
        }
        // Out along the gaps of one side and back along those of the other goes round a patch that changes.
        let step = |own: &usize| Some(orders[1].previous[orders[0].next[*own]]).filter(|next| *next != first);
        let patch: Vec<_> = std::iter::successors(Some(first), step).collect();
        if let [own] = patch[..] {
            let gaps = orders.each_ref().map(|order| &order.gaps[own]);
            changes[own] =
                Some((lines::paired(gaps, &extrusion(gaps).unwrap_or_else(|| align(gaps))), orders[0].next[own]));
            continue;
        }
        may_slit.then_some(())?;
        let rim = patch.iter().zip(patch.iter().cycle().skip(1)).flat_map(|(own, next)| {
            orders[0].gaps[*own].points.iter().chain(orders[1].gaps[*next].points.iter().rev()).copied()
        });
        // The side that has ink there is slit.
        let inked = usize::from(polygon::area(rim) < 0.0);
        let gaps = orders.each_ref().map(|order| patch.iter().map(|own| &order.gaps[*own]).collect());
        // A bar that is only added between two stumps grows from those instead.
        if let Some(slash) = Slash::among(gaps).filter(|slash| patch.len() > 2 || slash.side != inked) {
            has_slash = true;
            let (plain, slashed) = (&orders[1 - slash.side], &orders[slash.side]);
            for &own in &patch {
                let stubs = [own, plain.previous[slashed.next[own]]].map(|gap| &plain.gaps[gap]);
                changes[own] = Some((slash.pair(stubs, &slashed.gaps[own]), slashed.next[own]));
            }
            continue;
        }
        let (slit, kept) = (&orders[inked], &orders[1 - inked]);
        let cuts = cuts(&patch.iter().map(|own| &slit.gaps[*own]).collect::<Vec<_>>());
        let cut = |own: usize| cuts[patch.iter().position(|member| *member == own).unwrap_or(0)];
        let hub = patch.iter().map(|own| slit.gaps[*own].at(cut(*own))).sum::<Vec2>() / patch.len() as f32;
        for &own in &patch {
            let (other, target) = (slit.previous[kept.next[own]], &kept.gaps[own]);
            let (out, back) = (&slit.gaps[own], &slit.gaps[other]);
            let mut curve = out.slice(0.0, cut(own));
            curve.vertices.extend((patch.len() > 2).then(|| Vertex {
                at: out.to_unit().inverse().transform_point2(hub),
                ..curve.vertices[curve.vertices.len() - 1]
            }));
            curve.vertices.extend(back.slice(cut(other), back.length()).vertices);
            let line = out.of(&curve);
            let across = [cut(own), line.length() - (back.length() - cut(other))].map(|end| line.snapped(end, 3e-3));
            let mut pair = [&line, target];
            pair.rotate_left(inked);
            // Where a bar is cut through, its two stumps keep their ends square and draw back.
            let knots = match target.length() < 2.2 * (across[1] - across[0]) {
                true => {
                    let knots =
                        [[0.0; 2], [across[0], 0.0], [across[1], target.length()], [line.length(), target.length()]];
                    knots.map(|knot| [knot[inked], knot[1 - inked]]).to_vec()
                }
                false => align(pair),
            };
            changes[own] = Some((lines::paired(pair, &knots), kept.next[own]));
        }
    }
    let mut pairs: Vec<_> = whole.iter().map(|stretch| stretch.paired(inks)).collect();
    for first in 0..stretches.len() {
        let (mut ring, mut own) = (Vec::new(), first);
        while let Some((change, next)) = changes[own].take() {
            ring.extend([stretches[own].paired(inks), change]);
            own = next;
        }
        pairs.extend((!ring.is_empty()).then(|| chained(ring, true)));
    }
    Some(Sewn { pairs, has_slash })
}

/// If one gap is just the other pushed outward, as at the end of a bar that grows, the knots that keep its shape.
fn extrusion(gaps: [&Trace; 2]) -> Option<lines::Knots> {
    let long = usize::from(gaps[1].length() > gaps[0].length());
    let (near, far) = (gaps[1 - long], gaps[long]);
    let flank = 0.5 * (far.length() - near.length());
    let push = |step: u8| {
        let along = near.length() * f64::from(step) / 8.0;
        far.at(flank + along) - near.at(along)
    };
    (flank > 0.01 && (1..=8).all(|step| push(step).distance(push(0)) < 0.01)).then(|| {
        let [from, to] = [flank, flank + near.length()].map(|end| far.snapped(end, 0.01));
        let knots = [[0.0; 2], [0.0, from], [near.length(), to], [near.length(), far.length()]];
        knots.map(|knot| [knot[1 - long], knot[long]]).to_vec()
    })
}

/// The distance along each of `gaps` at which the slit meets it: near the middle, and where it is short.
fn cuts(gaps: &[&Trace]) -> Vec<f64> {
    let [a, b] = gaps else { return gaps.iter().map(|gap| 0.5 * gap.length()).collect() };
    let shares = || [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0.0, 1.0].into_iter();
    let cost = |&[s, t]: &[f64; 2]| {
        let off_middle = (s - 0.5).abs() * a.length() + (t - 0.5).abs() * b.length();
        f64::from(a.at(s * a.length()).distance(b.at(t * b.length()))) + 0.15 * off_middle
    };
    let [s, t] = shares()
        .flat_map(|s| shares().map(move |t| [s, t]))
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
        .unwrap_or([0.5; 2]);
    vec![s * a.length(), t * b.length()]
}
