//! Small steps over cssparser's tokens.

use cssparser::{ParseError, Parser};

pub type Parsed<T> = Result<T, ParseError<()>>;

pub fn invalid<T>() -> Parsed<T> {
    Err(ParseError::unexpected_token())
}

/// What `parse` makes of all of `text`.
pub fn whole<'i, T>(text: &'i str, parse: impl FnOnce(&mut Parser<'i>) -> Parsed<T>) -> Option<T> {
    Parser::new(text).parse_entirely(parse).ok()
}

/// The next identifier, in lower case.
pub fn word(input: &mut Parser) -> Parsed<String> {
    Ok(input.expect_ident()?.to_ascii_lowercase())
}

/// Steps over `word`, if it comes next.
pub fn take(input: &mut Parser, word: &str) -> bool {
    input.try_parse(|input| input.expect_ident_matching(word)).is_ok()
}

/// Steps over `sign`, if it comes next.
pub fn take_sign(input: &mut Parser, sign: char) -> bool {
    input.try_parse(|input| input.expect_delim(sign)).is_ok()
}

/// The text that is left.
pub fn rest<'i>(input: &mut Parser<'i>) -> &'i str {
    let start = input.position();
    while input.next().is_ok() {}
    input.slice_from(start).trim()
}

/// The start of `text`, to show in a message.
pub fn excerpt(text: &str) -> String {
    text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(60).collect()
}
