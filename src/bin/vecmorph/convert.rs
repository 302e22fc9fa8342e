//! `vecmorph convert`: any input as a TOML file to edit.

use std::path::Path;

use vecmorph::Result;
use vecmorph::builtin::{SHAPES, SOUNDS};
use vecmorph::document::Document;
use vecmorph::error::Diagnostic;
use vecmorph::morph::Morph;
use vecmorph::shape::Shape;
use vecmorph::source::{Format, Source};

use crate::{args, names};

pub fn run(args: &args::Convert) -> Result<()> {
    let output = &args.output;
    if Format::of(output) != Format::Toml {
        args::bad_usage("convert", format!("{} must end in .toml", output.display()));
    }
    vecmorph::output::handle_signals();
    let folder = output.parent().unwrap_or(Path::new(""));
    let is_changed = args.joining.is_given() || args.joining.color.is_some();
    let text = match &args.inputs[..] {
        inputs if !is_changed && let Some(text) = crate::sound::converted(inputs)? => text,
        inputs if is_changed || inputs.len() > 1 => paired(args.joining.shape(inputs, args.length)?).to_toml(folder),
        // A built-in's comments are the reason to start from it.
        [name] if !name.exists() => names::source(name, &[SHAPES, SOUNDS])?.text,
        [path] => match Document::parse(&Source::read(path)?)? {
            Document::Shape(shape) => {
                names::warn(&shape);
                paired(shape).to_toml(folder)
            }
            Document::Sound(sound) => sound
                .to_toml()
                .ok_or_else(|| Diagnostic::new(path, "names a pair of sounds; convert each of the two"))?,
        },
        _ => unreachable!("there is at least one input"),
    };
    if text.len() as u64 > vecmorph::limits::FILE_BYTES {
        return Err(vecmorph::Error::Limit(format!("{} would be past the limit of 16 MB a file", output.display())));
    }
    Document::parse(&Source::new(output, &text))?;
    vecmorph::output::write(output, text.as_bytes())
}

/// `shape`, with its pairing written out if any of that is automatic and so could change.
fn paired(shape: Shape) -> Shape {
    let morph = Morph::new(shape);
    if morph.pairs_automatically() { morph.paired() } else { morph.shape() }.clone()
}
