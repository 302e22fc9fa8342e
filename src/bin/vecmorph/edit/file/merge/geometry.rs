//! Geometry in the user's own spelling: polar lists, and paths of several lines.

use toml_edit::{Array, Value};

use crate::edit::file::tables::number;

/// Changes those numbers of a list of `[x, y]` that differ between `old` and `new`, unless the count differs.
/// It parses neither, and so is quick enough for every part of a large drawing.
pub fn renumber(own: &mut Value, old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|list| list.split(['[', ']', ',', ' ', '\n']).filter(|word| !word.is_empty()));
    let count = new.clone().count();
    let Some(own) = own.as_array_mut().filter(|own| 2 * own.len() == count && old.clone().count() == count) else {
        return false;
    };
    let numbers = own.iter_mut().filter_map(Value::as_array_mut).flat_map(Array::iter_mut);
    for (own, (_, new)) in numbers.zip(old.zip(new)).filter(|(_, (old, new))| old != new) {
        let mut number = new.parse::<i64>().map_or_else(|_| new.parse().unwrap_or(0.0).into(), Value::from);
        *number.decor_mut() = std::mem::take(own.decor_mut());
        *own = number;
    }
    true
}

/// A list of `[x, y]` as one of `[radius, degrees]`.
pub fn polar(outline: &Value) -> Value {
    let rounded = |number: f64| {
        format!("{number:.5e}").parse::<f64>().ok().and_then(|number| number.to_string().parse::<Value>().ok())
    };
    let entry = |point: &Value| {
        let [x, y] =
            [0, 1].map(|axis| point.as_array().and_then(|point| point.get(axis)).and_then(number).unwrap_or(0.0));
        Array::from_iter([x.hypot(y), y.atan2(x).to_degrees().rem_euclid(360.0)].into_iter().filter_map(rounded))
    };
    Array::from_iter(outline.as_array().into_iter().flatten().map(entry)).into()
}

/// The user's path with only those lines written anew whose segments differ between `old` and
/// `new`; or if that would not give the new path, all of it.
pub fn merged_path(own: &Value, old: &str, new: &str) -> Value {
    let commands = |data: &str| -> Vec<_> {
        let starts: Vec<_> =
            data.match_indices(char::is_uppercase).map(|(start, _)| start).chain([data.len()]).collect();
        starts.windows(2).map(|ends| data[ends[0]..ends[1]].trim().to_owned()).collect()
    };
    let merged = || {
        let (text, wanted) = (own.as_str().filter(|text| (2..500).contains(&text.lines().count()))?, data(new));
        let [old, new] = [data(old), wanted].map(commands);
        let (mut merged, mut read, mut done) = (String::new(), 0, 0);
        for line in text.split_inclusive('\n') {
            read += line.len();
            let end = svgtypes::SimplifyingPathParser::from(&text[..read]).count().min(old.len());
            let (before, after) = (old.get(done..end)?, new.get(done..end)?);
            let (indent, rest) = (&line[..line.len() - line.trim_start().len()], &line[line.trim_end().len()..]);
            merged += &if before == after { line.into() } else { format!("{indent}{}{rest}", after.join(" ")) };
            done = end;
        }
        let canonical = |data: &str| {
            Some(
                vecmorph::shape::Shape::from_toml(&format!("[[point]]\npath = '''{data}'''"))
                    .ok()?
                    .to_toml("".as_ref()),
            )
        };
        let quotes = if own.to_string().trim_start().starts_with('\'') { "'''" } else { "\"\"\"" };
        let lead = if own.to_string().trim_start()[3..].starts_with('\n') { "\n" } else { "" };
        is_like(&canonical(&merged)?, &canonical(wanted)?)
            .then(|| format!("{quotes}{lead}{merged}{quotes}").parse().ok())?
    };
    merged().unwrap_or_else(|| data(new).into())
}

/// The path in a string that we have written, which has nothing to escape.
fn data(quoted: &str) -> &str {
    quoted.trim_matches('"').trim_start()
}

/// Whether two texts differ only in layout, and in numbers by no more than rounding.
pub fn is_like(a: &str, b: &str) -> bool {
    let words = |text: &str| -> Vec<_> {
        let words = text
            .split(|letter: char| letter.is_whitespace() || "[],\"".contains(letter))
            .filter(|word| !word.is_empty());
        words.map(|word| word.trim_start_matches(['M', 'L', 'C']).parse::<f64>().map_err(|_| word.to_owned())).collect()
    };
    let (a, b) = (words(a), words(b));
    let largest = a.iter().flatten().fold(0.0, |largest, number| number.abs().max(largest));
    let is_near = |pair: (&Result<f64, String>, _)| match pair {
        (Ok(a), &Ok(b)) => f64::abs(a - b) <= (1e-4 * largest).min(1e-3 + 1e-4 * a.abs()),
        (a, b) => a == b,
    };
    a.len() == b.len() && a.iter().zip(&b).all(is_near)
}
