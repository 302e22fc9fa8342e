//! Reads selectors.

use std::rc::Rc;

use cssparser::{Parser, Token};

use super::syntax::{Parsed, invalid, take, take_sign, word};

/// Matching recurses once for each, so this bounds the stack.
const MOST_COMPOUNDS: usize = 32;
/// Pseudo-classes that hold for nothing in a still picture.
const STATES: &str = "hover active focus focus-visible focus-within visited target host checked disabled enabled \
    before after first-line first-letter";

pub type SelectorList = Rc<[Selector]>;

#[derive(Clone)]
pub struct Selector {
    /// From left to right, each with how it stands to the one before.
    pub compounds: Rc<[(Combinator, Vec<Simple>)]>,
    /// Counts of ids, of classes and of types, in that order of weight.
    pub specificity: [u16; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Combinator {
    Descendant,
    Child,
    NextSibling,
    LaterSibling,
}

/// A name that an element has. Rules are filed under one, so that most are never tried.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Name<T = String> {
    Id(T),
    Class(T),
    Tag(T),
}

#[derive(Clone)]
pub enum Simple {
    Named(Name),
    Attribute {
        name: String,
        in_any_namespace: bool,
        test: fn(&str, &str) -> bool,
        value: String,
        ignores_case: bool,
    },
    /// At place `step * n + first` among the siblings that count.
    Nth {
        step: i32,
        first: i32,
        from_end: bool,
        among: Among,
    },
    Is(SelectorList),
    Where(SelectorList),
    Not(SelectorList),
    Has(SelectorList),
    /// The element that a `:has()` is asked of.
    Anchor,
    Root,
    Empty,
    Link,
    Always(bool),
}

#[derive(Clone)]
pub enum Among {
    All,
    Type,
    Matching(SelectorList),
}

impl Simple {
    fn specificity(&self) -> [u16; 3] {
        let most = |list: &SelectorList| list.iter().map(|selector| selector.specificity).max().unwrap_or_default();
        match self {
            Self::Named(Name::Id(_)) => [1, 0, 0],
            Self::Named(Name::Tag(_)) => [0, 0, 1],
            Self::Is(list) | Self::Not(list) | Self::Has(list) => most(list),
            Self::Nth { among: Among::Matching(list), .. } => sum(most(list), [0, 1, 0]),
            Self::Where(_) | Self::Anchor | Self::Always(true) => [0; 3],
            _ => [0, 1, 0],
        }
    }
}

fn sum(a: [u16; 3], b: [u16; 3]) -> [u16; 3] {
    std::array::from_fn(|rank| a[rank].saturating_add(b[rank]))
}

impl Selector {
    /// A name that every element that it matches must have.
    pub fn name(&self) -> Option<Name<&str>> {
        let (_, last) = self.compounds.last()?;
        last.iter().rev().find_map(|simple| match simple {
            Simple::Named(Name::Id(id)) => Some(Name::Id(id.as_str())),
            Simple::Named(Name::Class(class)) => Some(Name::Class(class.as_str())),
            Simple::Named(Name::Tag(tag)) => Some(Name::Tag(tag.as_str())),
            _ => None,
        })
    }
}

/// The selectors of a rule, which may be nested in a rule for `outer`.
pub fn parse(input: &mut Parser, outer: Option<&SelectorList>) -> Parsed<SelectorList> {
    let selectors = input.parse_comma_separated(|input| {
        let mut reader = Reader { outer, names_outer: false };
        let start = input.state();
        match (reader.selector(input, None), outer) {
            (selector, None) => selector,
            (Ok(selector), _) if reader.names_outer => Ok(selector),
            (_, Some(outer)) => {
                input.reset(&start);
                reader.selector(input, Some(Simple::Is(outer.clone())))
            }
        }
    })?;
    Ok(selectors.into())
}

struct Reader<'a> {
    outer: Option<&'a SelectorList>,
    /// Whether there has been an `&`.
    names_outer: bool,
}

fn combinator(input: &mut Parser) -> Combinator {
    let signs = [('>', Combinator::Child), ('+', Combinator::NextSibling), ('~', Combinator::LaterSibling)];
    signs.into_iter().find(|(sign, _)| take_sign(input, *sign)).map_or(Combinator::Descendant, |(_, found)| found)
}

/// Steps over a prefix such as `xlink|`. All namespaces are taken for one.
fn take_namespace(input: &mut Parser) -> bool {
    let prefix =
        |input: &mut Parser| match (input.next_including_whitespace()?.clone(), input.next_including_whitespace()?) {
            (Token::Ident(_) | Token::Delim('*'), Token::Delim('|')) => Ok(()),
            _ => invalid(),
        };
    input.try_parse(prefix).is_ok()
}

impl Reader<'_> {
    /// With a `start`, the selector is relative to it, and may open with a combinator.
    fn selector(&mut self, input: &mut Parser, start: Option<Simple>) -> Parsed<Selector> {
        let mut compounds: Vec<_> = start.into_iter().map(|start| (Combinator::Descendant, vec![start])).collect();
        loop {
            let combinator = if compounds.is_empty() { Combinator::Descendant } else { combinator(input) };
            compounds.push((combinator, self.compound(input)?));
            if compounds.len() > MOST_COMPOUNDS {
                return invalid();
            } else if input.is_exhausted() {
                let all = compounds.iter().flat_map(|(_, compound)| compound);
                return Ok(Selector {
                    specificity: all.map(Simple::specificity).fold([0; 3], sum),
                    compounds: compounds.into(),
                });
            }
        }
    }

    fn compound(&mut self, input: &mut Parser) -> Parsed<Vec<Simple>> {
        let mut compound = Vec::new();
        input.skip_whitespace();
        take_namespace(input);
        loop {
            let before = input.state();
            let simple = match input.next_including_whitespace().cloned() {
                Ok(Token::Ident(tag)) if compound.is_empty() => Simple::Named(Name::Tag(tag.to_string())),
                Ok(Token::Delim('*')) if compound.is_empty() => Simple::Always(true),
                Ok(Token::IDHash(id)) => Simple::Named(Name::Id(id.to_string())),
                Ok(Token::Delim('.')) => match input.next_including_whitespace()? {
                    Token::Ident(class) => Simple::Named(Name::Class(class.to_string())),
                    _ => return invalid(),
                },
                Ok(Token::Delim('&')) => {
                    self.names_outer = true;
                    self.outer.cloned().map_or(Simple::Root, Simple::Is)
                }
                Ok(Token::SquareBracketBlock) => input.parse_nested_block(attribute)?,
                Ok(Token::Colon) => self.pseudo(input)?,
                Ok(Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~')) | Err(_) if !compound.is_empty() => {
                    input.reset(&before);
                    return Ok(compound);
                }
                _ => return invalid(),
            };
            compound.push(simple);
        }
    }

    fn pseudo(&mut self, input: &mut Parser) -> Parsed<Simple> {
        let among = |name: &str| if name.ends_with("-type") { Among::Type } else { Among::All };
        let name = match input.next_including_whitespace()?.clone() {
            Token::Colon => return word(input).map(|_| Simple::Always(false)),
            Token::Ident(name) => name.to_ascii_lowercase(),
            Token::Function(name) => {
                let name = name.to_ascii_lowercase();
                return input.parse_nested_block(|input| self.function(&name, among(&name), input));
            }
            _ => return invalid(),
        };
        let first = |from_end| Simple::Nth { step: 0, first: 1, from_end, among: among(&name) };
        Ok(match name.as_str() {
            "root" | "scope" => Simple::Root,
            "empty" => Simple::Empty,
            "link" | "any-link" => Simple::Link,
            "first-child" | "first-of-type" => first(false),
            "last-child" | "last-of-type" => first(true),
            "only-child" | "only-of-type" => {
                let compounds = [(Combinator::Descendant, vec![first(false), first(true)])].into();
                Simple::Is([Selector { compounds, specificity: [0, 1, 0] }].into())
            }
            _ if STATES.split(' ').any(|state| state == name) => Simple::Always(false),
            _ => return invalid(),
        })
    }

    fn function(&mut self, name: &str, mut among: Among, input: &mut Parser) -> Parsed<Simple> {
        let mut list = |input: &mut Parser, start: Option<Simple>| {
            input.parse_comma_separated(|input| self.selector(input, start.clone())).map(SelectorList::from)
        };
        Ok(match name {
            "not" => Simple::Not(list(input, None)?),
            "has" => Simple::Has(list(input, Some(Simple::Anchor))?),
            "is" | "where" => {
                let list = input.parse_comma_separated_ignoring_errors(|input| self.selector(input, None)).into();
                if name == "is" { Simple::Is(list) } else { Simple::Where(list) }
            }
            "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type" => {
                let (step, first) = cssparser::parse_nth(input)?;
                if matches!(among, Among::All) && take(input, "of") {
                    among = Among::Matching(list(input, None)?);
                }
                Simple::Nth { step, first, from_end: name.contains("last"), among }
            }
            _ => return invalid(),
        })
    }
}

fn attribute(input: &mut Parser) -> Parsed<Simple> {
    input.skip_whitespace();
    let (in_any_namespace, name) = (take_namespace(input), input.expect_ident()?.to_string());
    let test: fn(&str, &str) -> bool = match input.next() {
        Err(_) => {
            let (test, value) = (|_: &str, _: &str| true, String::new());
            return Ok(Simple::Attribute { name, in_any_namespace, test, value, ignores_case: false });
        }
        Ok(Token::Delim('=')) => |own, value| own == value,
        Ok(Token::IncludeMatch) => |own, value| own.split_ascii_whitespace().any(|word| word == value),
        Ok(Token::DashMatch) => {
            |own, value| own.strip_prefix(value).is_some_and(|end| end.is_empty() || end.starts_with('-'))
        }
        Ok(Token::PrefixMatch) => |own, value| !value.is_empty() && own.starts_with(value),
        Ok(Token::SuffixMatch) => |own, value| !value.is_empty() && own.ends_with(value),
        Ok(Token::SubstringMatch) => |own, value| !value.is_empty() && own.contains(value),
        Ok(_) => return invalid(),
    };
    let value = input.expect_ident_or_string()?.to_string();
    let ignores_case = !take(input, "s") && take(input, "i");
    let value = if ignores_case { value.to_ascii_lowercase() } else { value };
    Ok(Simple::Attribute { name, in_any_namespace, test, value, ignores_case })
}
