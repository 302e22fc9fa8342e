//! Media queries, as a screen in light mode answers them; and the logic that `@supports` shares with them.

use cssparser::{Parser, Token};
use glam::DVec2;

use super::math::{Metrics, NUMBER, Quantity};
use super::syntax::{Parsed, invalid, take, take_sign, word};

const FEATURES: &[(&str, &str)] = &[
    ("prefers-color-scheme", "light"),
    ("prefers-contrast", "no-preference"),
    ("prefers-reduced-motion", "no-preference"),
    ("prefers-reduced-transparency", "no-preference"),
    ("forced-colors", "none"),
    ("inverted-colors", "none"),
    ("color-gamut", "srgb"),
    ("dynamic-range", "standard"),
    ("hover", "hover"),
    ("any-hover", "hover"),
    ("pointer", "fine"),
    ("any-pointer", "fine"),
    ("scripting", "none"),
    ("update", "fast"),
];

/// Tests joined by `not`, `and` and `or`. `test` is given the inside of a bracket, and the name of the
/// function that opened it, if one did.
pub fn condition(input: &mut Parser, test: &dyn Fn(&str, &mut Parser) -> Parsed<bool>) -> Parsed<bool> {
    let bracket = |input: &mut Parser| match input.next()?.clone() {
        Token::Function(name) => input.parse_nested_block(|input| test(&name.to_ascii_lowercase(), input)),
        Token::ParenthesisBlock => input
            .parse_nested_block(|input| input.try_parse(|input| condition(input, test)).or_else(|_| test("", input))),
        _ => invalid(),
    };
    if take(input, "not") {
        return Ok(!bracket(input)?);
    }
    let mut holds = bracket(input)?;
    while let Some(joint) = ["and", "or"].into_iter().find(|joint| take(input, joint)) {
        let other = bracket(input)?;
        holds = if joint == "and" { holds && other } else { holds || other };
    }
    Ok(holds)
}

/// Whether a list of media queries holds for a drawing of size `window`. It is an error only if none
/// holds and one is not understood.
pub fn media(input: &mut Parser, window: DVec2) -> Parsed<bool> {
    if input.is_exhausted() {
        return Ok(true);
    }
    let test =
        |function: &str, input: &mut Parser| if function.is_empty() { feature(input, window) } else { invalid() };
    let mut queries = 0;
    let answers = input.parse_comma_separated_ignoring_errors(|input| {
        queries += 1;
        input.try_parse(|input| condition(input, &test)).or_else(|_| {
            let is_negated = !take(input, "only") && take(input, "not");
            let is_screen = matches!(word(input)?.as_str(), "screen" | "all");
            let holds = !take(input, "and") || condition(input, &test)?;
            Parsed::Ok((is_screen && holds) != is_negated)
        })
    });
    let holds = answers.contains(&true);
    if holds || answers.len() == queries { Ok(holds) } else { invalid() }
}

fn measure(name: &str, window: DVec2) -> Parsed<f64> {
    Ok(match name.strip_prefix("device-").unwrap_or(name) {
        "width" => window.x,
        "height" => window.y,
        "aspect-ratio" => window.x / window.y,
        "resolution" | "pixel-ratio" => 1.0,
        "color" => 8.0,
        "monochrome" | "color-index" | "grid" => 0.0,
        _ => return invalid(),
    })
}

fn feature(input: &mut Parser, window: DVec2) -> Parsed<bool> {
    let operand = |input: &mut Parser| {
        if let Ok(name) = input.try_parse(word) {
            return measure(&name, window);
        }
        let number = |input: &mut Parser| Metrics::new(window).quantity(input, Quantity::new(1.0, NUMBER));
        Ok(number(input)?.value / if take_sign(input, '/') { number(input)?.value } else { 1.0 })
    };
    let plain = |input: &mut Parser| {
        let name = word(input)?;
        let has_value = !input.is_exhausted() && input.expect_colon().map(|()| true)?;
        let orientation = ("orientation", if window.x > window.y { "landscape" } else { "portrait" });
        if let Some((_, own)) = FEATURES.iter().chain([&orientation]).find(|(feature, _)| *feature == name) {
            return Ok(if has_value { word(input)? == *own } else { !matches!(*own, "none" | "no-preference") });
        }
        let name = name.trim_start_matches("-webkit-");
        Parsed::Ok(match name.split_once('-') {
            Some(("min", name)) => measure(name, window)? >= operand(input)?,
            Some(("max", name)) => measure(name, window)? <= operand(input)?,
            _ if has_value => measure(name, window)? == operand(input)?,
            _ => measure(name, window)? != 0.0,
        })
    };
    input.try_parse(plain).or_else(|_| {
        // A range, such as `100px < width <= 200px`.
        let (mut left, mut holds) = (operand(input)?, true);
        while !input.is_exhausted() {
            let [less, more, equal] = ['<', '>', '='].map(|sign| take_sign(input, sign));
            let right = operand(input)?;
            holds &= less && left < right || more && left > right || equal && left == right;
            left = right;
        }
        Ok(holds)
    })
}
