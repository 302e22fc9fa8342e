//! Reads style sheets and `style` attributes into rules and declarations.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, Delimiter, Parser, ParserState, QualifiedRuleParser, RuleBodyItemParser,
    RuleBodyParser, StyleSheetParser, Token,
};
use glam::DVec2;

use super::condition::{condition, media};
use super::property::{self, PROPERTIES, PropertyId};
use super::selector::{self, Selector, SelectorList};
use super::syntax::{Parsed, excerpt, invalid, rest, whole, word};
use super::value::Context;
use super::variables::mentions_variable;
use crate::shape::svg::warnings::{OTHER_SHEET, Warnings};

/// Rules and selectors within each other. Matching recurses through both, so this bounds the stack.
const DEEPEST: u8 = 16;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Variable(Rc<str>),
    Property(PropertyId),
}

/// How a value is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Css,
    /// As part of the `font` shorthand.
    Font,
    Attribute,
}

#[derive(Clone)]
pub struct Declaration {
    pub target: Target,
    pub value: Rc<str>,
    pub form: Form,
    pub is_important: bool,
    pub line: usize,
}

/// A cascade layer and those around it, outermost first, each numbered in the order of first mention.
pub type Layer = Vec<usize>;

pub struct Rule {
    pub selector: Selector,
    pub declarations: Rc<[Declaration]>,
    pub layer: Layer,
}

/// The rules of all a file's style sheets that hold on a screen of size `window`.
pub struct Sheets {
    pub rules: Vec<Rule>,
    layers: HashMap<(Layer, String), usize>,
    window: DVec2,
}

impl Sheets {
    pub fn new(window: DVec2) -> Self {
        Self { rules: Vec::new(), layers: HashMap::new(), window }
    }

    /// Adds the sheet that starts on `line`, if its media `queries` hold.
    pub fn add(&mut self, text: &str, queries: &str, line: usize, warnings: &mut Warnings) {
        match whole(queries, |input| media(input, self.window)) {
            Some(true) => {}
            Some(false) => return,
            None => return warnings.add(line, ignored(queries)),
        }
        let mut input = Parser::new(text);
        input.set_nested_block_limit(DEEPEST);
        Block::new(self, line, warnings).read(&mut input);
    }
}

/// The declarations of a `style` attribute on `line`.
pub fn inline(text: &str, line: usize, warnings: &mut Warnings) -> Vec<Declaration> {
    let mut unused = Sheets::new(DVec2::ZERO);
    let mut block = Block { is_inline: true, ..Block::new(&mut unused, line, warnings) };
    block.read(&mut Parser::new(text));
    block.declarations
}

fn ignored(text: &str) -> String {
    format!("this CSS is not understood, and is ignored: {:?}", excerpt(text.split('{').next().unwrap_or(text)))
}

/// Reads what is between a pair of braces, or a whole sheet.
struct Block<'a> {
    sheets: &'a mut Sheets,
    warnings: &'a mut Warnings,
    first_line: usize,
    is_inline: bool,
    /// Those of the rule that this is in.
    selectors: Option<SelectorList>,
    layer: Layer,
    /// Read, but not yet in a rule.
    declarations: Vec<Declaration>,
}

impl<'a> Block<'a> {
    fn new(sheets: &'a mut Sheets, first_line: usize, warnings: &'a mut Warnings) -> Self {
        let (layer, declarations) = Default::default();
        Self { sheets, warnings, first_line, is_inline: false, selectors: None, layer, declarations }
    }

    fn read(&mut self, input: &mut Parser) {
        let faults: Vec<_> = match self.is_inline || self.selectors.is_some() {
            true => RuleBodyParser::new(input, self).filter_map(Result::err).collect(),
            false => StyleSheetParser::new(input, self).filter_map(Result::err).collect(),
        };
        for (_, text, place) in faults {
            self.warnings.add(self.first_line + place.line as usize, ignored(text));
        }
        self.end_rule();
    }

    fn read_inner(&mut self, input: &mut Parser, selectors: Option<SelectorList>, layer: Layer) {
        self.end_rule();
        Block { selectors, layer, ..Block::new(self.sheets, self.first_line, self.warnings) }.read(input);
    }

    fn end_rule(&mut self) {
        if let Some(selectors) = self.selectors.as_ref().filter(|_| !self.declarations.is_empty()) {
            let declarations: Rc<[_]> = std::mem::take(&mut self.declarations).into();
            self.sheets.rules.extend(selectors.iter().map(|selector| Rule {
                selector: selector.clone(),
                declarations: declarations.clone(),
                layer: self.layer.clone(),
            }));
        }
    }

    /// The layer within this one that has a name such as `base.icons`. An empty name is a new layer.
    fn layer(&mut self, name: &str) -> Layer {
        name.split('.').take(DEEPEST.into()).fold(self.layer.clone(), |mut layer, name| {
            let count = self.sheets.layers.len();
            let name = if name.is_empty() { count.to_string() } else { name.into() };
            layer.push(*self.sheets.layers.entry((layer.clone(), name)).or_insert(count));
            layer
        })
    }

    fn supports(&self, function: &str, input: &mut Parser) -> Parsed<bool> {
        let holds = match function {
            "selector" => selector::parse(input, None).is_ok(),
            "" => {
                let name = word(input)?;
                input.expect_colon()?;
                let (value, context) = (rest(input), Context::new(self.sheets.window));
                let is_valid = |id: &PropertyId| context.compute(&PROPERTIES[*id], value).is_some();
                name.starts_with("--")
                    || mentions_variable(value)
                    || property::longhands(&name).first().is_some_and(is_valid)
            }
            _ => false,
        };
        rest(input);
        Ok(holds)
    }
}

impl<'i> DeclarationParser<'i> for Block<'_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>, start: &ParserState) -> Parsed<()> {
        let is_variable = name.starts_with("--");
        let value = input.parse_until_before(Delimiter::Bang, |input| {
            let start = input.position();
            while let Ok(token) = input.next() {
                // So it is a nested rule, such as `g:first-child { … }`.
                if *token == Token::CurlyBracketBlock && !is_variable {
                    return invalid();
                }
            }
            Ok(Rc::<str>::from(input.slice_from(start).trim()))
        })?;
        let is_important = input.try_parse(cssparser::parse_important).is_ok();
        input.expect_exhausted()?;
        // Unlike SVG's own properties, these two need a unit in a sheet.
        if !self.is_inline && matches!(&*name, "width" | "height") && value.parse().is_ok_and(|bare: f64| bare != 0.0) {
            return invalid();
        }
        let targets = match is_variable {
            true => vec![Target::Variable(Rc::from(&*name))],
            false => property::longhands(&name.to_ascii_lowercase()).into_iter().map(Target::Property).collect(),
        };
        let form = if name.eq_ignore_ascii_case("font") { Form::Font } else { Form::Css };
        let line = self.first_line + start.source_location().line as usize;
        let declare = |target| Declaration { target, value: value.clone(), form, is_important, line };
        self.declarations.extend(targets.into_iter().map(declare));
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for Block<'_> {
    type Prelude = SelectorList;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Parsed<SelectorList> {
        selector::parse(input, self.selectors.as_ref())
    }

    fn parse_block(&mut self, selectors: SelectorList, _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        self.read_inner(input, Some(selectors), self.layer.clone());
        Ok(())
    }
}

enum AtRule {
    /// Its rules count, in this layer.
    Group(Layer),
    Skipped,
    Import,
}

impl<'i> AtRuleParser<'i> for Block<'_> {
    type Prelude = AtRule;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Parsed<AtRule> {
        let when = |holds| if holds { AtRule::Group(self.layer.clone()) } else { AtRule::Skipped };
        let rule = match name.to_ascii_lowercase().as_str() {
            _ if self.is_inline => return invalid(),
            "media" => when(media(input, self.sheets.window)?),
            "supports" => when(condition(input, &|function, input| self.supports(function, input))?),
            "layer" => AtRule::Group(rest(input).split(',').fold(Layer::new(), |_, name| self.layer(name.trim()))),
            "import" => AtRule::Import,
            // Animations and fonts are warned of where they are used.
            name if name.ends_with("keyframes") => AtRule::Skipped,
            "font-face" | "namespace" | "charset" | "page" | "starting-style" => AtRule::Skipped,
            _ => return invalid(),
        };
        rest(input);
        Ok(rule)
    }

    fn rule_without_block(&mut self, rule: AtRule, start: &ParserState) -> Result<(), ()> {
        if let AtRule::Import = rule {
            self.warnings.add(self.first_line + start.source_location().line as usize, OTHER_SHEET);
        }
        Ok(())
    }

    fn parse_block(&mut self, rule: AtRule, _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        if let AtRule::Group(layer) = rule {
            self.read_inner(input, self.selectors.clone(), layer);
        }
        rest(input);
        Ok(())
    }
}

impl RuleBodyItemParser<'_, (), ()> for Block<'_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        !self.is_inline
    }
}
