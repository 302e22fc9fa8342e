//! Which elements a selector matches.

use std::cell::RefCell;
use std::collections::HashMap;

use usvg::roxmltree::{Node, NodeId};

use super::budget::Budget;
use super::selector::{Among, Combinator, Name, Selector, Simple};

pub fn names<'a>(node: Node<'a, '_>) -> impl Iterator<Item = Name<&'a str>> {
    let classes = node.attribute("class").unwrap_or_default().split_ascii_whitespace().map(Name::Class);
    classes.chain(node.attribute("id").map(Name::Id)).chain([Name::Tag(node.tag_name().name())])
}

/// Each element's places among its siblings, counted from 1. They are found once for a whole family.
#[derive(Default)]
pub struct Places(RefCell<HashMap<NodeId, [Place; 2]>>);

#[derive(Clone, Copy, Default)]
struct Place {
    among_all: usize,
    among_type: usize,
}

impl Places {
    fn of(&self, node: Node, from_end: bool) -> Place {
        let mut places = self.0.borrow_mut();
        if !places.contains_key(&node.id()) {
            let mut family: Vec<_> = node.parent().iter().flat_map(Node::children).filter(Node::is_element).collect();
            for end in 0..2 {
                let mut counts = HashMap::<_, usize>::new();
                for (among_all, sibling) in (1..).zip(&family) {
                    let count = counts.entry(sibling.tag_name().name()).or_default();
                    *count += 1;
                    places.entry(sibling.id()).or_default()[end] = Place { among_all, among_type: *count };
                }
                family.reverse();
            }
        }
        places[&node.id()][usize::from(from_end)]
    }
}

#[derive(Clone, Copy)]
pub struct Matcher<'a> {
    places: &'a Places,
    budget: &'a Budget,
    /// The element that a `use` has copied. The copy has no parent and no siblings.
    copied: Option<NodeId>,
    anchor: Option<NodeId>,
}

#[derive(PartialEq)]
enum Outcome {
    Match,
    Miss,
    /// No element further up can match either. Knowing so keeps `a b c d` from taking exponential time.
    Hopeless,
}

impl<'a> Matcher<'a> {
    pub fn new(places: &'a Places, budget: &'a Budget, copied: Option<NodeId>) -> Self {
        Self { places, budget, copied, anchor: None }
    }

    /// Nothing matches once the budget is spent.
    pub fn matches(&self, selector: &Selector, node: Node) -> bool {
        self.chain(&selector.compounds, node) == Outcome::Match
    }

    fn any(&self, list: &[Selector], node: Node) -> bool {
        list.iter().any(|selector| self.matches(selector, node))
    }

    /// The elements reached by taking `step` again and again.
    fn walk<'n, 'i>(
        &self,
        node: Node<'n, 'i>,
        step: fn(&Node<'n, 'i>) -> Option<Node<'n, 'i>>,
    ) -> impl Iterator<Item = Node<'n, 'i>> {
        let next =
            move |node: &Node<'n, 'i>| step(node).filter(|_| Some(node.id()) != self.copied && self.budget.spend(1));
        std::iter::successors(next(&node), next).filter(Node::is_element)
    }

    fn chain(&self, compounds: &[(Combinator, Vec<Simple>)], node: Node) -> Outcome {
        let Some(((combinator, compound), before)) = compounds.split_last() else { return Outcome::Match };
        if !compound.iter().all(|simple| self.budget.spend(1) && self.simple(simple, node)) {
            return Outcome::Miss;
        } else if before.is_empty() {
            return Outcome::Match;
        }
        let goes_up = matches!(combinator, Combinator::Descendant | Combinator::Child);
        let others = self.walk(node, if goes_up { Node::parent } else { Node::prev_sibling });
        let mut outcomes = others.map(|other| self.chain(before, other));
        let outcome = match combinator {
            Combinator::Child | Combinator::NextSibling => outcomes.next(),
            Combinator::Descendant | Combinator::LaterSibling => outcomes.find(|outcome| *outcome != Outcome::Miss),
        };
        outcome.unwrap_or(if goes_up { Outcome::Hopeless } else { Outcome::Miss })
    }

    fn simple(&self, simple: &Simple, node: Node) -> bool {
        let read = |text: &str| self.budget.spend(text.len() / 8);
        match simple {
            Simple::Named(Name::Tag(tag)) => node.tag_name().name() == tag,
            Simple::Named(Name::Id(id)) => node.attribute("id") == Some(id),
            Simple::Named(Name::Class(class)) => node
                .attribute("class")
                .is_some_and(|classes| read(classes) && classes.split_ascii_whitespace().any(|own| own == class)),
            Simple::Attribute { name, in_any_namespace, test, value, ignores_case } => node.attributes().any(|own| {
                let is_named = own.name() == name && (*in_any_namespace || own.namespace().is_none());
                let holds =
                    |own: &str| if *ignores_case { test(&own.to_ascii_lowercase(), value) } else { test(own, value) };
                self.budget.spend(1) && is_named && read(own.value()) && holds(own.value())
            }),
            Simple::Nth { step, first, from_end, among } => self.place(node, *from_end, among).is_some_and(|place| {
                let (step, past) = (i64::from(*step), place as i64 - i64::from(*first));
                if step == 0 { past == 0 } else { past % step == 0 && past / step >= 0 }
            }),
            Simple::Is(list) | Simple::Where(list) => self.any(list, node),
            Simple::Not(list) => !self.any(list, node),
            Simple::Has(list) => list.iter().any(|selector| self.has(selector, node)),
            Simple::Anchor => self.anchor == Some(node.id()),
            Simple::Root => node.parent_element().is_none(),
            Simple::Empty => node.children().all(|child| !child.is_element() && !child.is_text()),
            Simple::Link => node.has_tag_name("a") && node.attributes().any(|own| own.name() == "href"),
            Simple::Always(holds) => *holds,
        }
    }

    fn place(&self, node: Node, from_end: bool, among: &Among) -> Option<usize> {
        match among {
            Among::Matching(list) => self.any(list, node).then(|| {
                let passed = self.walk(node, if from_end { Node::next_sibling } else { Node::prev_sibling });
                1 + passed.filter(|sibling| self.any(list, *sibling)).count()
            }),
            _ if self.copied == Some(node.id()) => Some(1),
            Among::All => Some(self.places.of(node, from_end).among_all),
            Among::Type => Some(self.places.of(node, from_end).among_type),
        }
    }

    fn has(&self, selector: &Selector, node: Node) -> bool {
        let anchored = Self { anchor: Some(node.id()), ..*self };
        let holds_within = |top: Node| {
            let all = top.descendants().take_while(|_| self.budget.spend(1));
            all.filter(Node::is_element).any(|other| anchored.matches(selector, other))
        };
        match selector.compounds[1].0 {
            Combinator::Descendant | Combinator::Child => holds_within(node),
            Combinator::NextSibling | Combinator::LaterSibling => self.walk(node, Node::next_sibling).any(holds_within),
        }
    }
}
