//! Valid shapes on a coarse grid, where edges often coincide, through pairing and baking.
#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use vecmorph::prelude::{Morph, Parameter, Shape};

const PAINTS: [&str; 8] = [
    "fill = 'red'",
    "fill = 'red'\nfill_rule = 'evenodd'\nborder = 'blue'",
    "fill = { radial = [0, 0, 9], stops = [[0, 'red'], [1, 'blue']] }",
    "border = '#fff8'\nborder_width = 9\njoin = 'round'\ncap = 'round'",
    "border = '#fff8'\nborder_width = 3\nborder_units = 'shape'",
    "border = 'red'\ndash = [2, 1]\ncap = 'square'",
    "fill = 'red'\npins = { a = [0, 0], b = [9, 3] }",
    "fill = 'red'\npairing = 'index'",
];

fn shape(bytes: &mut Unstructured) -> Result<String> {
    let (mut text, unit) = (String::new(), *bytes.choose(&[1.0, 1.0, 0.37, 1e-6, 1e6])?);
    for at in [0.0, 1.0, 0.6].iter().take(bytes.int_in_range(2..=3)?) {
        text += &format!("[[point]]\nat = {at}\n");
        for _ in 0..bytes.int_in_range(1..=3)? {
            let mut path = String::new();
            for step in 0..bytes.int_in_range(1..=16)? {
                let steps = [("M", 2), ("L", 2), ("L", 2), ("L", 2), ("H", 1), ("V", 1), ("C", 6), ("Z M", 2)];
                let (command, numbers) = if step == 0 { steps[0] } else { *bytes.choose(&steps)? };
                path += command;
                for _ in 0..numbers {
                    path += &format!(" {} ", f64::from(bytes.int_in_range(0u8..=15)?) * unit);
                }
            }
            text +=
                &format!("[[point.part]]\npath = '{path}{}'\n{}\n", bytes.choose(&["Z", ""])?, bytes.choose(&PAINTS)?);
        }
    }
    Ok(text)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = &mut Unstructured::new(bytes);
    let Ok([at, side, nests]) = bytes.arbitrary::<[u8; 3]>() else { return };
    let texts: Vec<_> = (0..=nests / 224).map_while(|_| shape(bytes).ok()).collect();
    if std::env::var_os("SHOW").is_some() {
        texts.iter().for_each(|text| println!("{text}\n# at {at}/255, {} px", 4 + u32::from(side)));
    }
    if let Ok(morph) = Morph::nest(texts.iter().map(|text| Shape::from_toml(text).unwrap())) {
        let parameters = [Parameter::at(f32::from(at) / 255.0).toward(0.3, 0.5), Parameter::at(0.5)];
        vecmorph_fuzz::exercise(&morph, parameters, 4.0 + f32::from(side));
    }
});
