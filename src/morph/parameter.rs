//! Where in a shape, or in a nest of shapes, to blend.

use crate::keyframes::Weights;

/// How many shapes can be nested.
pub const DEPTH: usize = Weights::MOST / 2;

/// Where in a [`Morph`](super::Morph) to blend. For a single shape, any `f32` converts to one.
///
/// ```
/// # use vecmorph::morph::Parameter;
/// // At 0.3 of the first shape, mixed 40% of the way to 0.9 of the second.
/// let parameter = Parameter::at(0.3).toward(0.9, 0.4);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Parameter {
    pub(super) at: [f32; DEPTH],
    pub(super) weights: [f32; DEPTH - 1],
    nested: u8,
}

impl Parameter {
    /// The first shape's parameter.
    #[inline]
    pub fn at(parameter: f32) -> Self {
        Self { at: [parameter, 0.0, 0.0], ..Self::default() }
    }

    #[inline]
    pub(crate) fn first(&self) -> f32 {
        self.at[0]
    }

    /// With the first shape's parameter moved `by` so much.
    pub(crate) fn shifted(mut self, by: f32) -> Self {
        self.at[0] += by;
        self
    }

    /// Mixes the blend so far, by `weight`, to the next shape of a [nest](super::Morph::nest) at its own
    /// `parameter`. Shapes that the morph does not have are ignored.
    #[inline]
    pub fn toward(mut self, parameter: f32, weight: f32) -> Self {
        let next = usize::from(self.nested);
        if next < self.weights.len() {
            (self.at[next + 1], self.weights[next]) = (parameter, weight);
            self.nested += 1;
        }
        self
    }
}

impl From<f32> for Parameter {
    #[inline]
    fn from(parameter: f32) -> Self {
        Self::at(parameter)
    }
}
