//! Fits splines to evenly spaced values, with as few knots as will do.

/// An error of this many times what is heard is as bad as any.
const WORST_ERROR: f32 = 4.0;

/// A least-squares fit: of straight lines if it follows a level, and of parabolas if it follows a
/// phase, whose slope is then a frequency that moves in straight lines.
pub struct Spline {
    is_phase: bool,
    values: Vec<f64>,
    /// The reciprocal of the error that is just heard in each value.
    weights: Vec<f32>,
    /// Indices of values, from the first to the last.
    pub knots: Vec<usize>,
    /// Of its B-splines.
    coefficients: Vec<f64>,
    /// For each segment, its audible error and the index that halves that.
    errors: Vec<(f32, usize)>,
}

impl Spline {
    /// There must be two values at least.
    pub fn new(is_phase: bool, values: Vec<f64>, weights: Vec<f32>) -> Self {
        let knots = vec![0, values.len() - 1];
        let mut spline = Self { is_phase, values, weights, knots, coefficients: Vec::new(), errors: Vec::new() };
        spline.fit();
        spline
    }

    fn width(&self, segment: usize) -> f64 {
        self.knots.get(segment..segment.wrapping_add(2)).map_or(0.0, |ends| (ends[1] - ends[0]) as f64)
    }

    /// The indices in a segment, and the step from each to the next of an x that runs from 0 to 1 over it.
    fn span(&self, segment: usize) -> (std::ops::Range<usize>, f64) {
        let end = self.knots[segment + 1] + usize::from(segment + 2 == self.knots.len());
        (self.knots[segment]..end, self.width(segment).recip())
    }

    /// The three B-splines from a segment's own on, as polynomials in its x.
    fn basis(&self, segment: usize) -> [[f64; 3]; 3] {
        if !self.is_phase {
            return [[1.0, -1.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]];
        }
        let width = self.width(segment);
        let (early, late) =
            (width / (width + self.width(segment.wrapping_sub(1))), width / (width + self.width(segment + 1)));
        [[early, -2.0 * early, early], [1.0 - early, 2.0 * early, -early - late], [0.0, 0.0, late]]
    }

    fn fit(&mut self) {
        // The normal equations, by their diagonal, the two diagonals above it, and their right side.
        let (segments, count) = (self.knots.len() - 1, self.knots.len() + 1);
        let mut rows = vec![[0.0; 4]; count + 2];
        for segment in 0..segments {
            // The weighted sums of the powers of x, alone and times the values.
            let (mut plain, mut valued, (range, step)) = ([0.0; 5], [0.0; 3], self.span(segment));
            for (count, (value, weight)) in (0..).zip(self.values[range.clone()].iter().zip(&self.weights[range])) {
                let (x, weight) = (f64::from(count) * step, f64::from(weight * weight));
                let powers = [weight, weight * x, weight * x * x, weight * x * (x * x), weight * (x * x) * (x * x)];
                (0..5).for_each(|power| plain[power] += powers[power]);
                (0..3).for_each(|power| valued[power] += powers[power] * value);
            }
            let basis = self.basis(segment);
            let dot = |terms: [f64; 3], sums: &[f64]| terms[0] * sums[0] + terms[1] * sums[1] + terms[2] * sums[2];
            for row in 0..3 {
                let times_own = [dot(basis[row], &plain), dot(basis[row], &plain[1..]), dot(basis[row], &plain[2..])];
                (row..3).for_each(|column| rows[segment + row][column - row] += dot(basis[column], &times_own));
                rows[segment + row][3] += dot(basis[row], &valued);
            }
        }
        // A slight pull towards a level line settles what the values leave open.
        for row in 0..count - 1 {
            let span = if self.is_phase { self.width(row.wrapping_sub(1)) + self.width(row) } else { 1e3 };
            let pull = 4e-3 * (10.0 + rows[row][0].min(rows[row + 1][0]) / span) / (span * span);
            (rows[row][0], rows[row + 1][0], rows[row][1]) =
                (rows[row][0] + pull, rows[row + 1][0] + pull, rows[row][1] - pull);
        }
        for row in 0..count {
            let [pivot, near, far, side] = rows[row];
            let [next, after] = [near, far].map(|entry| entry / pivot.max(1e-30));
            rows[row + 1] = [
                rows[row + 1][0] - next * near,
                rows[row + 1][1] - next * far,
                rows[row + 1][2],
                rows[row + 1][3] - next * side,
            ];
            (rows[row + 2][0], rows[row + 2][3]) = (rows[row + 2][0] - after * far, rows[row + 2][3] - after * side);
        }
        self.coefficients = vec![0.0; count + 2];
        for (row, [pivot, near, far, side]) in rows.into_iter().enumerate().take(count).rev() {
            self.coefficients[row] =
                (side - near * self.coefficients[row + 1] - far * self.coefficients[row + 2]) / pivot.max(1e-30);
        }

        let (mut misses, most) = (Vec::with_capacity(self.values.len()), if self.is_phase { 2.0 } else { f32::MAX });
        let heard = |((fitted, value), weight): ((f64, &f64), &f32)| {
            (((fitted - value).abs() as f32).min(most) * weight).min(WORST_ERROR)
        };
        misses.extend(self.curve().into_iter().zip(&self.values).zip(&self.weights).map(heard));
        let error = |ends: &[usize]| {
            let (own, mut passed) = (&misses[ends[0]..ends[1]], 0.0);
            let total: f32 = own.iter().sum();
            let half = own.iter().position(|miss| {
                passed += miss;
                passed >= 0.5 * total
            });
            if own.len() > 1 { (total, ends[0] + half.unwrap_or(0).max(1)) } else { (0.0, ends[0]) }
        };
        self.errors = self.knots.windows(2).map(error).collect();
    }

    /// Its value at every index.
    pub fn curve(&self) -> Vec<f64> {
        let mut curve = vec![0.0; self.values.len()];
        for segment in 0..self.knots.len() - 1 {
            let (basis, own, (range, step)) = (self.basis(segment), &self.coefficients[segment..], self.span(segment));
            let term = |power: usize| own[0] * basis[0][power] + own[1] * basis[1][power] + own[2] * basis[2][power];
            let terms = [term(0), term(1) * step, term(2) * step * step];
            for (count, value) in (0..).zip(&mut curve[range]) {
                *value = terms[0] + f64::from(count) * (terms[1] + f64::from(count) * terms[2]);
            }
        }
        curve
    }

    /// What is written at a knot: a level, or the slope of a phase.
    pub fn at_knot(&self, knot: usize) -> f64 {
        let [own, next] = [self.coefficients[knot], self.coefficients[knot + 1]];
        if self.is_phase { 2.0 * (next - own) / (self.width(knot.wrapping_sub(1)) + self.width(knot)) } else { own }
    }

    /// The smallest error that is heard around a knot.
    pub fn tolerance(&self, knot: usize) -> f64 {
        let around = self.knots[knot.saturating_sub(1)]..=self.knots[(knot + 1).min(self.knots.len() - 1)];
        f64::from(self.weights[around].iter().fold(1e-9f32, |most, weight| weight.max(most))).recip()
    }
}

/// Adds up to `budget` knots where the error is worst, each spline's being multiplied by the number
/// beside it, until none is above `least`. Gives the count that it added.
pub fn refine(splines: &mut [(&mut Spline, f32)], budget: usize, least: f32) -> usize {
    let mut spent = 0;
    loop {
        let scaled =
            splines.iter().flat_map(|(spline, scale)| spline.errors.iter().map(move |(error, _)| error * scale));
        let (segments, mut errors) =
            (scaled.clone().count(), scaled.filter(|error| *error > least).collect::<Vec<_>>());
        // A few at a time, since each knot changes where the next is needed.
        let count = errors.len().min(budget - spent).min(segments);
        if count <= spent / 20 {
            return spent;
        }
        let worst = *errors.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a)).1;
        for (spline, scale) in splines.iter_mut() {
            let (before, split) =
                (spline.knots.len(), spline.errors.iter().filter(|(error, _)| error * *scale >= worst));
            spline.knots.extend(split.map(|(_, middle)| *middle).take(budget - spent));
            if spline.knots.len() > before {
                spent += spline.knots.len() - before;
                spline.knots.sort();
                spline.fit();
            }
        }
    }
}

/// For numbers below 2⁵¹. Unlike `f64::round` it calls no function.
pub fn nearest_whole(number: f64) -> f64 {
    const NO_FRACTION: f64 = (3u64 << 51) as f64;
    (number + NO_FRACTION) - NO_FRACTION
}

/// `value` with only as many decimals as bring it within `tolerance`, and at most six.
pub fn rounded(value: f64, tolerance: f64) -> f64 {
    let scale = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5].into_iter().find(|scale| 0.5 <= tolerance * scale).unwrap_or(1e6);
    nearest_whole(value * scale) / scale + 0.0
}

/// The peak of a spline of levels, and its corners as shares of that.
pub fn levels(spline: &Spline, times: &[f64]) -> (f64, Vec<[f64; 2]>) {
    let peak = (0..spline.knots.len()).map(|knot| spline.at_knot(knot)).fold(0.0, f64::max);
    let peak = format!("{peak:.2e}").parse::<f64>().unwrap_or(peak).min(1e3);
    let share = |knot| rounded(spline.at_knot(knot).max(0.0) / peak, (0.2 * spline.tolerance(knot) / peak).min(0.005));
    let corners = spline.knots.iter().enumerate().map(|(knot, index)| [times[*index], share(knot)]);
    (peak, if peak > 0.0 { corners.collect() } else { Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knots_gather_where_a_frequency_turns() {
        let phase = |index: i32| 0.01 * f64::from((index - 60).max(0)).powi(2);
        let mut spline = Spline::new(true, (0..=100).map(phase).collect(), vec![100.0; 101]);
        assert!(refine(&mut [(&mut spline, 1.0)], 50, 5.0) < 15);
        assert!(spline.curve().into_iter().zip(0..).all(|(fitted, index)| (fitted - phase(index)).abs() < 0.02));
        assert!((spline.at_knot(spline.knots.len() - 1) - 0.8).abs() < 0.01 && spline.at_knot(0).abs() < 0.01);
    }
}
