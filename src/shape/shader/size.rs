//! Refuses WGSL that would overflow naga's stack, or take it or a driver too long.

use naga::{ArraySize, Module, TypeInner};

use crate::error::Diagnostic;
use crate::limits::SHADER_BYTES;
use crate::source::Source;

/// Operators in one expression, and `else` branches in a file. naga recurses once for each.
const LONGEST_CHAIN: usize = 1000;

pub fn check_text(source: &Source) -> Result<(), Diagnostic> {
    if source.text.len() > SHADER_BYTES {
        return Err(Diagnostic::new(&source.path, format!("the WGSL is past the limit of {} KB", SHADER_BYTES >> 10)));
    }
    let (mut offset, mut operators, mut branches) = (0, 0, 0);
    for line in source.text.split_inclusive('\n') {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        branches += code.matches("else").count();
        for byte in code.bytes() {
            operators += usize::from(b"+-*/%&|^.[".contains(&byte));
            if b";,{}".contains(&byte) {
                operators = 0;
            } else if operators.max(branches) > LONGEST_CHAIN {
                let what = if branches > LONGEST_CHAIN { "`else` branches" } else { "operators in an expression" };
                return Err(source.fault(offset, format!("this is past the limit of {LONGEST_CHAIN} {what}")));
            }
        }
        offset += line.len();
    }
    Ok(())
}

pub fn check_arrays(source: &Source, module: &Module) -> Result<(), Diagnostic> {
    for (_, own) in module.types.iter() {
        if let TypeInner::Array { size: ArraySize::Constant(count), stride, .. } = own.inner
            && u64::from(count.get()) * u64::from(stride) > SHADER_BYTES as u64
        {
            let cause = format!("an array of {count} is past the limit of {} KB", SHADER_BYTES >> 10);
            return Err(Diagnostic::new(&source.path, cause));
        }
    }
    Ok(())
}
