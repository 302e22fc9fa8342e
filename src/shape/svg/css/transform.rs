//! CSS transforms. They are worked out in three dimensions and then flattened, as browsers do in SVG.

use cssparser::{Parser, Token};
use glam::{DMat4, DVec2, DVec3, DVec4, dvec2, dvec3};

use super::math::Metrics;
use super::syntax::{Parsed, invalid, take, word};

/// The properties that move an element, in the order in which their matrices are multiplied.
#[derive(Clone, Copy, PartialEq)]
pub enum Movement {
    Translate,
    Rotate,
    Scale,
    Transform,
}

/// Reads the transforms of an element.
pub struct Transforms<'a> {
    pub metrics: &'a Metrics,
    /// That of the reference box, which percentages are of.
    pub size: DVec2,
}

/// `matrix` with z left out, in a form that both CSS and SVG read.
pub fn flattened(matrix: DMat4) -> String {
    let DMat4 { x_axis: x, y_axis: y, w_axis: w, .. } = matrix;
    format!("matrix({},{},{},{},{},{})", x.x, x.y, y.x, y.y, w.x, w.y)
}

pub fn planar([a, b, c, d, e, f]: [f64; 6]) -> DMat4 {
    DMat4::from_cols(DVec4::new(a, b, 0.0, 0.0), DVec4::new(c, d, 0.0, 0.0), DVec4::Z, DVec4::new(e, f, 0.0, 1.0))
}

fn rotation(axis: DVec3, angle: f64) -> DMat4 {
    axis.try_normalize().map_or(DMat4::IDENTITY, |axis| DMat4::from_axis_angle(axis, angle))
}

fn scaling(factors: &[f64]) -> Parsed<DMat4> {
    Ok(DMat4::from_diagonal(match *factors {
        [both] => DVec4::new(both, both, 1.0, 1.0),
        [x, y] => DVec4::new(x, y, 1.0, 1.0),
        [x, y, z] => DVec4::new(x, y, z, 1.0),
        _ => return invalid(),
    }))
}

fn axis(name: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|axis| *axis == name)
}

impl Transforms<'_> {
    pub fn matrix(&self, movement: Movement, input: &mut Parser) -> Parsed<DMat4> {
        if take(input, "none") {
            return Ok(DMat4::IDENTITY);
        }
        let numbers = |input: &mut Parser| -> Vec<_> {
            std::iter::from_fn(|| input.try_parse(|input| self.metrics.number(input)).ok()).collect()
        };
        match movement {
            Movement::Translate => {
                let mut shift = DVec3::X * self.length(input, 0)?;
                for axis in 1..3 {
                    shift[axis] = input.try_parse(|input| self.length(input, axis)).unwrap_or(0.0);
                }
                Ok(DMat4::from_translation(shift))
            }
            Movement::Rotate => {
                let about = |input: &mut Parser| match numbers(input)[..] {
                    [x, y, z] => Ok(dvec3(x, y, z)),
                    [] => axis(&word(input)?).map_or_else(invalid, |axis| Ok(DVec3::AXES[axis])),
                    _ => invalid(),
                };
                let before = input.try_parse(about);
                let angle = self.metrics.angle(input)?;
                Ok(rotation(before.or_else(|_| input.try_parse(about)).unwrap_or(DVec3::Z), angle))
            }
            Movement::Scale => scaling(&numbers(input)),
            Movement::Transform => {
                let mut matrix = DMat4::IDENTITY;
                loop {
                    let name = input.expect_function()?.to_ascii_lowercase();
                    matrix *= input.parse_nested_block(|input| self.function(&name, input))?;
                    if input.is_exhausted() {
                        return if matrix.is_finite() { Ok(matrix) } else { invalid() };
                    }
                }
            }
        }
    }

    fn length(&self, input: &mut Parser, axis: usize) -> Parsed<f64> {
        self.metrics.length(input, self.size.extend(0.0)[axis.min(2)])
    }

    fn function(&self, name: &str, input: &mut Parser) -> Parsed<DMat4> {
        let family = name.trim_end_matches("3d").trim_end_matches(['x', 'y', 'z']);
        let variant = &name[family.len()..];
        let mut place = axis(variant).unwrap_or(0)..;
        let arguments = input.parse_comma_separated(|input| match (family, variant, place.next().unwrap_or(0)) {
            ("translate", _, axis) => self.length(input, axis),
            ("rotate", "3d", ..3) => self.metrics.number(input),
            ("rotate" | "skew", ..) => self.metrics.angle(input),
            _ => self.metrics.number(input),
        })?;
        let skew = |x: f64, y: f64| planar([1.0, y.tan(), x.tan(), 1.0, 0.0, 0.0]);
        Ok(match (family, variant, axis(variant).map(|axis| DVec3::AXES[axis]), &arguments[..]) {
            ("translate", _, Some(axis), &[by]) => DMat4::from_translation(axis * by),
            ("translate", "", _, &[x]) => DMat4::from_translation(DVec3::X * x),
            ("translate", "", _, &[x, y]) => DMat4::from_translation(dvec3(x, y, 0.0)),
            ("translate", "3d", _, &[x, y, z]) => DMat4::from_translation(dvec3(x, y, z)),
            ("scale", _, Some(axis), &[by]) => scaling(&(DVec3::ONE + axis * (by - 1.0)).to_array())?,
            ("scale", "", _, [_] | [_, _]) | ("scale", "3d", _, [_, _, _]) => scaling(&arguments)?,
            ("rotate", _, Some(axis), &[angle]) => rotation(axis, angle),
            ("rotate", "", _, &[angle]) => rotation(DVec3::Z, angle),
            ("rotate", "3d", _, &[x, y, z, angle]) => rotation(dvec3(x, y, z), angle),
            ("skew", "" | "x", _, &[x]) => skew(x, 0.0),
            ("skew", "y", _, &[y]) => skew(0.0, y),
            ("skew", "", _, &[x, y]) => skew(x, y),
            _ if name == "matrix" => planar(arguments.try_into().or_else(|_| invalid())?),
            _ if name == "matrix3d" => DMat4::from_cols_array(&arguments.try_into().or_else(|_| invalid())?),
            _ => return invalid(),
        })
    }

    /// A `transform-origin`, from the corner of the reference box.
    pub fn origin(&self, input: &mut Parser) -> Parsed<DVec3> {
        // Each place is read for both axes, since `top left` gives them in the other order.
        let place = |input: &mut Parser| -> Parsed<[Option<f64>; 2]> {
            let start = input.state();
            let shares = match input.next()? {
                Token::Ident(name) => match name.to_ascii_lowercase().as_str() {
                    "left" => [Some(0.0), None],
                    "right" => [Some(1.0), None],
                    "top" => [None, Some(0.0)],
                    "bottom" => [None, Some(1.0)],
                    "center" => [Some(0.5); 2],
                    _ => return invalid(),
                },
                _ => {
                    return Ok([0, 1].map(|axis| {
                        input.reset(&start);
                        self.length(input, axis).ok()
                    }));
                }
            };
            Ok([0, 1].map(|axis| Some(shares[axis]? * self.size[axis])))
        };
        let first = place(input)?;
        let second = if input.is_exhausted() { (self.size / 2.0).to_array().map(Some) } else { place(input)? };
        let (([Some(x), _], [_, Some(y)]) | ([_, Some(y)], [Some(x), _])) = (first, second) else { return invalid() };
        Ok(dvec2(x, y).extend(input.try_parse(|input| self.length(input, 2)).unwrap_or(0.0)))
    }
}
