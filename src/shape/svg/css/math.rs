//! Numbers with units, and `calc()` with its family. Lengths come out in pixels, and angles in radians.

use std::f64::consts::{E, PI, TAU};

use cssparser::{Parser, Token};
use glam::{DVec2, IVec3};

use super::syntax::{Parsed, invalid, take_sign};

/// The powers of length, angle and percentage in a quantity.
pub type Unit = IVec3;
pub const NUMBER: Unit = Unit::ZERO;
pub const LENGTH: Unit = Unit::X;
pub const ANGLE: Unit = Unit::Y;
pub const PERCENTAGE: Unit = Unit::Z;

/// The font size where none is given.
pub const MEDIUM_PX: f64 = 16.0;

#[derive(Clone, Copy)]
pub struct Quantity {
    pub value: f64,
    pub unit: Unit,
}

impl Quantity {
    pub fn new(value: f64, unit: Unit) -> Self {
        Self { value, unit }
    }

    fn of(self, unit: Unit) -> Parsed<f64> {
        if self.unit == unit { Ok(self.value) } else { invalid() }
    }
}

/// What relative lengths are relative to.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub em: f64,
    pub rem: f64,
    /// The size of the whole drawing.
    pub window: DVec2,
}

impl Metrics {
    pub fn new(window: DVec2) -> Self {
        Self { em: MEDIUM_PX, rem: MEDIUM_PX, window }
    }

    /// A finite quantity of any unit, where 100% is `full`.
    pub fn quantity(&self, input: &mut Parser, full: Quantity) -> Parsed<Quantity> {
        let quantity = Calculation { metrics: self, full }.literal(input)?;
        if quantity.value.abs() <= f32::MAX.into() { Ok(quantity) } else { invalid() }
    }

    /// A number, where 100% is 1.
    pub fn number(&self, input: &mut Parser) -> Parsed<f64> {
        self.quantity(input, Quantity::new(1.0, NUMBER))?.of(NUMBER)
    }

    /// A length, where 100% is `full`. Only zero may lack a unit.
    pub fn length(&self, input: &mut Parser, full: f64) -> Parsed<f64> {
        let quantity = self.quantity(input, Quantity::new(full, LENGTH))?;
        quantity.of(if quantity.value == 0.0 && quantity.unit == NUMBER { NUMBER } else { LENGTH })
    }

    /// A length as SVG's own properties take it, where a bare number is in pixels.
    pub fn user_length(&self, input: &mut Parser, full: f64) -> Parsed<f64> {
        let quantity = self.quantity(input, Quantity::new(full, LENGTH))?;
        quantity.of(LENGTH).or(quantity.of(NUMBER))
    }

    pub fn angle(&self, input: &mut Parser) -> Parsed<f64> {
        let quantity = self.quantity(input, Quantity::new(100.0, PERCENTAGE))?;
        quantity.of(if quantity.value == 0.0 && quantity.unit == NUMBER { NUMBER } else { ANGLE })
    }

    fn unit(&self, name: &str) -> Parsed<Quantity> {
        let name = name.to_ascii_lowercase();
        // The small, large and dynamic viewports are all the same here.
        let name = name.strip_prefix(['s', 'l', 'd']).filter(|rest| rest.starts_with('v')).unwrap_or(&name);
        let (value, unit) = match name {
            "px" => (1.0, LENGTH),
            "in" => (96.0, LENGTH),
            "cm" => (96.0 / 2.54, LENGTH),
            "mm" => (96.0 / 25.4, LENGTH),
            "q" => (96.0 / 101.6, LENGTH),
            "pt" => (96.0 / 72.0, LENGTH),
            "pc" => (16.0, LENGTH),
            "em" => (self.em, LENGTH),
            "ex" | "ch" => (self.em / 2.0, LENGTH),
            "rem" => (self.rem, LENGTH),
            "vw" => (self.window.x / 100.0, LENGTH),
            "vh" => (self.window.y / 100.0, LENGTH),
            "vmin" => (self.window.min_element() / 100.0, LENGTH),
            "vmax" => (self.window.max_element() / 100.0, LENGTH),
            "rad" => (1.0, ANGLE),
            "deg" => (TAU / 360.0, ANGLE),
            "grad" => (TAU / 400.0, ANGLE),
            "turn" => (TAU, ANGLE),
            "dppx" | "x" => (1.0, NUMBER),
            "dpi" => (1.0 / 96.0, NUMBER),
            _ => return invalid(),
        };
        Ok(Quantity { value, unit })
    }
}

struct Calculation<'a> {
    metrics: &'a Metrics,
    full: Quantity,
}

impl Calculation<'_> {
    fn literal(&self, input: &mut Parser) -> Parsed<Quantity> {
        let (count, one) = match input.next()?.clone() {
            Token::Number { value, .. } => (value, Quantity::new(1.0, NUMBER)),
            Token::Percentage { unit_value, .. } => (unit_value, self.full),
            Token::Dimension { value, unit, .. } => (value, self.metrics.unit(&unit)?),
            Token::Function(name) => {
                let arguments =
                    input.parse_nested_block(|input| input.parse_comma_separated(|input| self.sum(input)))?;
                return call(&name.to_ascii_lowercase(), &arguments);
            }
            _ => return invalid(),
        };
        Ok(Quantity::new(f64::from(count) * one.value, one.unit))
    }

    fn factor(&self, input: &mut Parser) -> Parsed<Quantity> {
        let start = input.state();
        match input.next()? {
            Token::ParenthesisBlock => input.parse_nested_block(|input| self.sum(input)),
            Token::Ident(name) if name.eq_ignore_ascii_case("pi") => Ok(Quantity::new(PI, NUMBER)),
            Token::Ident(name) if name.eq_ignore_ascii_case("e") => Ok(Quantity::new(E, NUMBER)),
            _ => {
                input.reset(&start);
                self.literal(input)
            }
        }
    }

    fn product(&self, input: &mut Parser) -> Parsed<Quantity> {
        let mut product = self.factor(input)?;
        while let Some((_, power)) = [('*', 1), ('/', -1)].into_iter().find(|(sign, _)| take_sign(input, *sign)) {
            let Quantity { value, unit } = self.factor(input)?;
            product = Quantity::new(product.value * value.powi(power), product.unit.saturating_add(unit * power));
        }
        Ok(product)
    }

    fn sum(&self, input: &mut Parser) -> Parsed<Quantity> {
        let mut sum = self.product(input)?;
        while let Some((_, sign)) = [('+', 1.0), ('-', -1.0)].into_iter().find(|(sign, _)| take_sign(input, *sign)) {
            sum.value += sign * self.product(input)?.of(sum.unit)?;
        }
        Ok(sum)
    }
}

fn call(function: &str, arguments: &[Quantity]) -> Parsed<Quantity> {
    let unit = arguments[0].unit;
    let values = arguments.iter().map(|argument| argument.of(unit)).collect::<Parsed<Vec<_>>>()?;
    let (value, unit) = match (function, &values[..], unit) {
        ("calc", &[value], _) => (value, unit),
        ("min", ..) => (values.iter().copied().fold(f64::INFINITY, f64::min), unit),
        ("max", ..) => (values.iter().copied().fold(f64::NEG_INFINITY, f64::max), unit),
        ("hypot", ..) => (values.iter().copied().fold(0.0, f64::hypot), unit),
        ("clamp", &[least, value, most], _) => (value.min(most).max(least), unit),
        ("abs", &[value], _) => (value.abs(), unit),
        ("round", &[value, step], _) => ((value / step + 0.5).floor() * step, unit),
        ("mod", &[value, step], _) => (value - (value / step).floor() * step, unit),
        ("rem", &[value, step], _) => (value % step, unit),
        ("sin", &[angle], NUMBER | ANGLE) => (angle.sin(), NUMBER),
        ("cos", &[angle], NUMBER | ANGLE) => (angle.cos(), NUMBER),
        ("tan", &[angle], NUMBER | ANGLE) => (angle.tan(), NUMBER),
        ("asin", &[value], NUMBER) => (value.asin(), ANGLE),
        ("acos", &[value], NUMBER) => (value.acos(), ANGLE),
        ("atan", &[value], NUMBER) => (value.atan(), ANGLE),
        ("atan2", &[y, x], _) => (y.atan2(x), ANGLE),
        ("sqrt", &[value], NUMBER) => (value.sqrt(), NUMBER),
        ("pow", &[base, power], NUMBER) => (base.powf(power), NUMBER),
        _ => return invalid(),
    };
    Ok(Quantity { value, unit })
}
