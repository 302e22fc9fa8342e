//! Reads style sheets and `style` attributes into rules and declarations.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, Delimiter, Parser, ParserState, QualifiedRuleParser, RuleBodyItemParser,
    RuleBodyParser, StyleSheetParser, Token,
};
use glam::DVec2;

use super::budget::Budget;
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

/// A cascade layer and those around it, outermost first, each numbered from 1 in the order of first mention.
pub type Layer = Vec<usize>;

pub struct Rule {
    pub selector: Selector,
    pub declarations: Rc<[Declaration]>,
    pub layer: Layer,
}

/// The rules of all a file's style sheets that hold on a screen of size `window`.
pub struct Sheets<'a> {
    pub rules: Vec<Rule>,
    layers: HashMap<(Layer, String), usize>,
    window: DVec2,
    budget: &'a Budget,
}

impl<'a> Sheets<'a> {
    pub fn new(window: DVec2, budget: &'a Budget) -> Self {
        Self { rules: Vec::new(), layers: HashMap::new(), window, budget }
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
pub fn inline(text: &str, line: usize, budget: &Budget, warnings: &mut Warnings) -> Vec<Declaration> {
    let mut unused = Sheets::new(DVec2::ZERO, budget);
    let mut block = Block { is_inline: true, ..Block::new(&mut unused, line, warnings) };
    block.read(&mut Parser::new(text));
    block.declarations
}

fn ignored(text: &str) -> String {
    format!("this CSS is not understood, and is ignored: {:?}", excerpt(text.split('{').next().unwrap_or(text)))
}

/// Reads what is between a pair of braces, or a whole sheet.
struct Block<'a, 'b> {
    sheets: &'a mut Sheets<'b>,
    warnings: &'a mut Warnings,
    first_line: usize,
    is_inline: bool,
    /// Those of the rule that this is in.
    selectors: Option<SelectorList>,
    layer: Layer,
    /// Read, but not yet in a rule.
    declarations: Vec<Declaration>,
}

impl<'a, 'b> Block<'a, 'b> {
    fn new(sheets: &'a mut Sheets<'b>, first_line: usize, warnings: &'a mut Warnings) -> Self {
        let (layer, declarations) = Default::default();
        Self { sheets, warnings, first_line, is_inline: false, selectors: None, layer, declarations }
    }

    fn line(&self, start: &ParserState) -> usize {
        self.first_line + start.source_location().line as usize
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
        if let Some(selectors) = self.selectors.as_ref().filter(|_| !self.declarations.is_empty())
            && self.sheets.budget.spend(selectors.len() * (size_of::<Rule>() + size_of_val(&self.layer[..])))
        {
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
        name.split('.').take(usize::from(DEEPEST).saturating_sub(self.layer.len())).fold(
            self.layer.clone(),
            |mut layer, name| {
                let count = self.sheets.layers.len() + 1;
                let name = if name.is_empty() { count.to_string() } else { name.into() };
                layer.push(*self.sheets.layers.entry((layer.clone(), name)).or_insert(count));
                layer
            },
        )
    }

    /// Reads an `@property`, whose initial value is that of a rule below all others.
    fn register(&mut self, name: Rc<str>, line: usize, input: &mut Parser) {
        let mut descriptors = HashMap::new();
        while !input.is_exhausted() {
            let descriptor = |input: &mut Parser| {
                Parsed::Ok((word(input)?, input.expect_colon().map(|()| Rc::<str>::from(rest(input)))?))
            };
            descriptors.extend(input.parse_until_after(Delimiter::Semicolon, descriptor));
        }
        let is_inherited = descriptors.get("inherits").is_some_and(|inherits| inherits.eq_ignore_ascii_case("true"));
        let value = descriptors.remove("initial-value").unwrap_or_else(|| "initial".into());
        let declaration =
            Declaration { target: Target::Variable(name), value, form: Form::Css, is_important: false, line };
        let selectors = whole(if is_inherited { ":root" } else { "*" }, |input| selector::parse(input, None));
        Block {
            selectors,
            layer: vec![0],
            declarations: vec![declaration],
            ..Block::new(self.sheets, line, self.warnings)
        }
        .end_rule();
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

impl<'i> DeclarationParser<'i> for Block<'_, '_> {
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
        let line = self.line(start);
        let declare = |target| Declaration { target, value: value.clone(), form, is_important, line };
        self.declarations.extend(targets.into_iter().map(declare));
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for Block<'_, '_> {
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
    Property(Rc<str>),
    Skipped,
    Import,
}

impl<'i> AtRuleParser<'i> for Block<'_, '_> {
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
            "property" => AtRule::Property(Rc::from(&**input.expect_ident()?)),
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
            self.warnings.add(self.line(start), OTHER_SHEET);
        }
        Ok(())
    }

    fn parse_block(&mut self, rule: AtRule, start: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        match rule {
            AtRule::Group(layer) => self.read_inner(input, self.selectors.clone(), layer),
            AtRule::Property(name) => self.register(name, self.line(start), input),
            AtRule::Skipped | AtRule::Import => _ = rest(input),
        }
        Ok(())
    }
}

impl RuleBodyItemParser<'_, (), ()> for Block<'_, '_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        !self.is_inline
    }
}
