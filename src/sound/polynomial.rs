//! Polynomials in a frame's number, which describe a voice exactly from one frame to another.

use std::ops::{Add, Mul};

/// Enough for a phase: the sum of a quadratic blend, times a frequency that blends, glides and is retuned.
const TERMS: usize = 8;

/// Coefficients, the constant first. Products are cut off at the highest.
#[derive(Clone, Copy)]
pub struct Polynomial(pub [f64; TERMS]);

impl Polynomial {
    /// Through three values at `-reach`, 0 and `reach`.
    #[inline(always)]
    pub fn through([first, middle, last]: [f64; 3], reach: f64) -> Self {
        let mut terms = [0.0; TERMS];
        let per_reach = if reach > 0.0 { reach.recip() } else { 0.0 };
        terms[0] = middle;
        terms[1] = 0.5 * (last - first) * per_reach;
        terms[2] = (0.5 * (first + last) - middle) * per_reach * per_reach;
        Self(terms)
    }

    /// Straight from `first` at `-reach` to `last` at `reach`.
    #[inline(always)]
    pub fn line([first, last]: [f64; 2], reach: f64) -> Self {
        Self::through([first, 0.5 * (first + last), last], reach)
    }

    /// The product with one that has only its first `THEIRS` terms.
    #[inline(always)]
    pub fn times<const THEIRS: usize>(self, other: Self) -> Self {
        let mut product = [0.0; TERMS];
        for theirs in 0..THEIRS {
            for own in 0..TERMS - theirs {
                product[own + theirs] += self.0[own] * other.0[theirs];
            }
        }
        Self(product)
    }

    #[inline(always)]
    pub fn at(&self, x: f64) -> f64 {
        self.0.iter().rfold(0.0, |sum, term| sum * x + term)
    }

    /// A running total, whose rise from `x - 1` to `x` is this polynomial at `x`, and which is 0 at
    /// 0. By the Euler–Maclaurin formula; its further terms are far too small to matter.
    #[inline(always)]
    pub fn summed(&self) -> Self {
        let term = |power: usize| self.0.get(power).copied().unwrap_or(0.0);
        Self(std::array::from_fn(|power| match power {
            0 => 0.0,
            _ => {
                term(power - 1) * (power as f64).recip()
                    + 0.5 * term(power)
                    + term(power + 1) * ((power + 1) as f64 / 12.0)
            }
        }))
    }
}

impl Add for Polynomial {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|power| self.0[power] + other.0[power]))
    }
}

impl Mul<f64> for Polynomial {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|term| term * factor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_total_adds_up_each_frame() {
        let cubic = Polynomial::through([3.0, -1.0, 2.0], 40.0).times::<2>(Polynomial::line([0.5, 7.0], 40.0));
        let total: f64 = (-39..=40).map(|frame| cubic.at(frame.into())).sum();
        assert!((cubic.summed().at(40.0) - cubic.summed().at(-40.0) - total).abs() < 1e-9);
    }
}
