//! Refuses TOML that would take too much memory to parse, by its tokens alone. Once parsed, a table takes
//! over a kilobyte and a list several hundred bytes, however little they hold.

use toml_parser::lexer::TokenKind;

use super::Source;
use crate::error::Diagnostic;
use crate::limits;

/// Lists and inline tables within each other.
const DEEPEST: usize = 64;

pub fn check(source: &Source) -> Result<(), Diagnostic> {
    // Where each open bracket is, and the commas within it so far.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut tables, mut lists, mut dots, mut is_in_value) = (0, 0, 0usize, false);
    for token in toml_parser::Source::new(&source.text).lex() {
        let start = token.span().start();
        match token.kind() {
            TokenKind::LeftSquareBracket => {
                open.push((start, 0));
                lists += usize::from(is_in_value);
            }
            TokenKind::LeftCurlyBracket => {
                open.push((start, 0));
                tables += 1;
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                open.pop();
                if open.is_empty() && !is_in_value {
                    // A header such as `[[group.point.part]]` is one new table. Only a longer one must be more.
                    tables += 1 + dots.saturating_sub(2);
                }
            }
            TokenKind::Dot => dots += 1,
            // Each dot of a key may make a table.
            TokenKind::Equals => (tables, dots, is_in_value) = (tables + dots, 0, true),
            TokenKind::Newline => (dots, is_in_value) = (0, is_in_value && !open.is_empty()),
            TokenKind::Comma => {
                dots = 0;
                if let Some((start, commas)) = open.last_mut() {
                    *commas += 1;
                    // A list that is only a little too long is left to its reader, which knows what it holds.
                    if *commas > 2 * limits::VERTICES {
                        let cause = format!("a list is past the limit of {} entries", limits::VERTICES);
                        return Err(source.fault(*start, cause));
                    }
                }
            }
            _ => continue,
        }
        for (count, most, what) in [
            (tables, limits::TOML_TABLES, "tables"),
            (lists, limits::TOML_LISTS, "lists"),
            (open.len(), DEEPEST, "lists within each other"),
        ] {
            if count > most {
                return Err(source.fault(start, format_args!("the file is past the limit of {most} {what}")));
            }
        }
    }
    Ok(())
}
