//! Finds the declarations that win for an element, and computes its style.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use usvg::roxmltree::{Node, NodeId};

use super::budget::Budget;
use super::matching::{self, Matcher, Places};
use super::property::{self, Kind, PROPERTIES, Property, PropertyId};
use super::selector::Name;
use super::sheet::{self, Declaration, Form, Rule, Target};
use super::syntax::excerpt;
use super::value::{self, Context};
use super::variables::{Variables, mentions_variable};
use crate::shape::svg::warnings::Warnings;
use crate::shape::svg::xml::Xml;

/// What it costs to weigh one declaration, besides its text.
const DECLARATION_STEPS: usize = 4;

#[derive(Clone)]
pub struct Value {
    pub property: &'static Property,
    /// As written, but with no variables.
    specified: Rc<str>,
    pub computed: String,
}

/// What is set on one element. usvg does the inheriting of ordinary properties.
pub struct Style<'a> {
    pub values: Vec<Value>,
    pub context: Context,
    variables: Rc<Variables>,
    parent: Option<&'a Style<'a>>,
}

impl Style<'_> {
    /// The style that the outermost element inherits from.
    pub fn new(context: Context) -> Self {
        Self { values: Vec::new(), context, variables: Rc::default(), parent: None }
    }

    fn own(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|value| value.property.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.own(name)?.computed)
    }

    /// The value that is set here or further out.
    fn nearest(&self, name: &str) -> Option<&Value> {
        std::iter::successors(Some(self), |style| style.parent).find_map(|style| style.own(name))
    }

    /// All that a child would inherit.
    pub fn inheritance(&self) -> impl Iterator<Item = &Value> {
        PROPERTIES.iter().filter(|property| property.is_inherited).filter_map(|property| self.nearest(property.name))
    }

    /// Whether `text` is a valid value. If so, it is now in force.
    fn set(&mut self, property: &'static Property, text: Rc<str>, form: Form) -> bool {
        let is = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        let (specified, computed) = if is(&["inherit"]) || is(&["unset", "revert"]) && property.is_inherited {
            let inherited = self.parent.and_then(|parent| parent.own(property.name));
            self.values.extend(inherited.filter(|_| !property.is_inherited).cloned());
            return true;
        } else if is(&["revert"]) {
            return true;
        } else if is(&["initial", "unset"]) {
            (property.initial.into(), self.context.compute(property, property.initial))
        } else {
            let computed = match form {
                Form::Attribute if property.kind == Kind::Path && value::is_plain(property, &text) => {
                    Some(text.to_string())
                }
                Form::Attribute => {
                    value::attribute_as_css(property, &text).and_then(|css| self.context.compute(property, &css))
                }
                Form::Font => font_part(property, &text).and_then(|part| self.context.compute(property, part)),
                Form::Css => self.context.compute(property, &text),
            };
            (text, computed)
        };
        let Some(computed) = computed.filter(|_| !specified.is_empty()) else { return false };
        self.context.adopt(property, &computed);
        self.values.push(Value { property, specified, computed });
        true
    }

    /// A paint that mixes `currentColor` is inherited as it was written, and follows a new `color`.
    fn follow_color(&mut self, budget: &Budget) {
        for name in ["fill", "stroke"] {
            if self.own(name).is_none()
                && let Some(Value { property, specified, .. }) = self.nearest(name)
                && budget.spend(specified.len())
                && specified.to_ascii_lowercase().contains("currentcolor")
            {
                self.set(property, specified.clone(), Form::Css);
            }
        }
    }
}

fn font_part<'a>(property: &Property, shorthand: &'a str) -> Option<&'a str> {
    let font = svgtypes::FontShorthand::from_str(shorthand).ok()?;
    let part = match property.name {
        "font-size" => Some(font.font_size),
        "font-family" => Some(font.font_family),
        "font-style" => font.font_style,
        "font-variant" => font.font_variant,
        "font-weight" => font.font_weight,
        _ => font.font_stretch,
    };
    Some(part.unwrap_or(property.initial))
}

/// Where a declaration comes from, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Attribute,
    /// The rank of its layer, and then of its rule.
    Sheet(isize, usize),
    Inline,
}

pub struct Cascade<'a> {
    xml: &'a Xml<'a>,
    /// The weakest first, each with the rank of its layer.
    rules: Vec<(&'a Rule, isize)>,
    /// The rules that need each name, or none.
    by_name: HashMap<Option<Name<&'a str>>, Vec<usize>>,
    places: Places,
    pub budget: &'a Budget,
}

impl<'a> Cascade<'a> {
    pub fn new(xml: &'a Xml, rules: &'a [Rule], budget: &'a Budget) -> Self {
        let mut rules: Vec<_> = rules.iter().collect();
        // A layer's own rules come after those of the layers within it.
        rules.sort_by_cached_key(|rule| ([&rule.layer[..], &[usize::MAX]].concat(), rule.selector.specificity));
        let layers = rules.chunk_by(|a, b| a.layer == b.layer).zip(0..);
        let rules: Vec<_> = layers.flat_map(|(rules, rank)| rules.iter().map(move |rule| (*rule, rank))).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, (rule, _)) in rules.iter().enumerate() {
            by_name.entry(rule.selector.name()).or_default().push(index);
        }
        Self { xml, rules, by_name, places: Places::default(), budget }
    }

    /// All that is declared for `node`, by target and then with the strongest first.
    fn declarations(&self, node: Node<'a, '_>, copied: Option<NodeId>, warnings: &mut Warnings) -> Vec<Declaration> {
        let mut found = Vec::new();
        let mut add = |origin, declaration: &Declaration| {
            let is_affordable = self.budget.spend(DECLARATION_STEPS);
            found.extend(is_affordable.then(|| (declaration.clone(), origin)));
            is_affordable
        };
        for attribute in node.attributes().filter(|attribute| attribute.namespace().is_none()) {
            let (value, line) = (attribute.value().trim(), self.xml.line_at(attribute.range().start));
            if attribute.name() == "style" && self.budget.spend(value.len()) {
                sheet::inline(value, line, self.budget, warnings)
                    .iter()
                    .all(|declaration| add(Origin::Inline, declaration));
            } else if let Some(id) = property::of_attribute(attribute.name(), node.tag_name().name())
                && !value.is_empty()
            {
                let (target, form) = (Target::Property(id), Form::Attribute);
                add(Origin::Attribute, &Declaration { target, value: value.into(), form, is_important: false, line });
            }
        }
        let matcher = Matcher::new(&self.places, self.budget, copied);
        let filed = matching::names(node).map(Some).chain([None]).filter_map(|name| self.by_name.get(&name));
        for &index in filed.flatten().take_while(|_| !self.budget.is_spent()) {
            let (rule, layer) = self.rules[index];
            if matcher.matches(&rule.selector, node) {
                // `!important` turns the order of layers round.
                let origin = |is_important| Origin::Sheet(if is_important { -layer } else { layer }, index);
                rule.declarations.iter().all(|declaration| add(origin(declaration.is_important), declaration));
            }
        }
        found.reverse();
        found.sort_by_key(|(found, origin)| (found.target.clone(), Reverse((found.is_important, *origin))));
        found.into_iter().map(|(declaration, _)| declaration).collect()
    }

    /// The style of `node`, which is within the element that a `use` has `copied`, if there is one.
    pub fn style<'s>(
        &self,
        node: Node<'a, '_>,
        parent: &'s Style<'s>,
        copied: Option<NodeId>,
        warnings: &mut Warnings,
    ) -> Style<'s> {
        let (mut variables, mut properties) = (Vec::new(), Vec::<(PropertyId, _)>::new());
        let declarations = self.declarations(node, copied, warnings);
        for rivals in declarations.chunk_by(|a, b| a.target == b.target) {
            match &rivals[0].target {
                Target::Variable(name) if self.budget.spend(rivals[0].value.len()) => {
                    variables.push((name.clone(), rivals[0].value.clone()));
                }
                Target::Property(id) if PROPERTIES[*id].applies_to(node.tag_name().name()) => {
                    properties.push((*id, rivals))
                }
                _ => {}
            }
        }
        let variables = parent.variables.child(variables, self.budget);
        let mut style = Style { values: Vec::new(), context: parent.context, variables, parent: Some(parent) };
        // What is only there to be copied may get its variables from each `use`.
        let is_template = || {
            let is_store = |outer: Node| outer.has_tag_name("symbol") || outer.has_tag_name("defs");
            copied.is_none() && !node.has_tag_name("stop") && node.ancestors().any(is_store)
        };
        for (id, rivals) in properties {
            let property = &PROPERTIES[id];
            for Declaration { value, form, line, .. } in
                rivals.iter().filter(|rival| self.budget.spend(rival.value.len()))
            {
                if value.eq_ignore_ascii_case("revert-layer") {
                    continue;
                }
                let text = style.variables.substitute(value, self.budget);
                if text.is_some_and(|text| style.set(property, text, *form)) {
                    if let Kind::Unsupported(cause) = property.kind
                        && style.get(property.name).is_some_and(|value| value != property.initial && value != "0")
                    {
                        warnings.add(*line, cause);
                    }
                    break;
                }
                let (name, shown) = (property.name, excerpt(value));
                if !mentions_variable(value) {
                    warnings.add(*line, format!("this `{name}` is not understood, and is ignored: {shown:?}"));
                    continue;
                }
                // It has won by now, so the weaker declarations stay out.
                if !is_template() {
                    warnings.add(*line, format!("a variable is missing, or does not suit `{name}`: {shown:?}"));
                }
                break;
            }
        }
        if style.get("color").is_some() {
            style.follow_color(self.budget);
        }
        style
    }
}
