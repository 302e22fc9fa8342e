//! The order in which groups are drawn, and the rules that their links must keep.

use super::channel::Property;
use super::group::Group;
use crate::limits;

/// What is wrong with one group's links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkFault {
    /// The group's index.
    pub group: usize,
    /// The key that is at fault, such as `"parent"`.
    pub key: &'static str,
    /// In words that follow the key.
    pub cause: String,
}

/// Groups whose links have been checked.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The groups' indices in painter's order: each before its children.
    pub order: Vec<usize>,
    /// Each group's place in that order.
    pub places: Vec<usize>,
    /// For each group, the place after that of its last descendant.
    pub ends: Vec<usize>,
}

/// What it takes to draw a group: its depth of layers and of links, and how many groups are visited.
#[derive(Clone, Copy, Default)]
struct Cost {
    depth: usize,
    layers: usize,
    visits: usize,
}

#[derive(Clone, Copy)]
enum Visit {
    Never,
    Open,
    Done(Cost),
}

fn fault(groups: &[Group], group: usize, key: &'static str, cause: &str) -> LinkFault {
    let name = groups[group].id.as_ref().map_or_else(|| format!("group {}", group + 1), |id| format!("{id:?}"));
    LinkFault { group, key, cause: format!("of {name} {cause}") }
}

fn too_deep(groups: &[Group], group: usize, key: &'static str) -> LinkFault {
    fault(groups, group, key, &format!("is past the limit of {} groups within each other", limits::GROUP_DEPTH))
}

impl Tree {
    /// Refuses cycles, links to nothing, and trees that are past the limits.
    pub fn new(groups: &[Group], parameters: usize) -> Result<Self, LinkFault> {
        if groups.len() > limits::GROUPS {
            return Err(fault(
                groups,
                limits::GROUPS,
                "group",
                &format!("is past the limit of {} groups", limits::GROUPS),
            ));
        }
        for (index, group) in groups.iter().enumerate() {
            let links = [
                ("parent", group.parent, groups.len()),
                ("attach", group.attach, groups.len()),
                ("clip", group.clip.map(|clip| clip.group), groups.len()),
                ("mask", group.mask.map(|mask| mask.group), groups.len()),
                ("parameter", Some(group.parameter).max(group.second_parameter), parameters),
            ];
            if let Some((key, ..)) = links.into_iter().find(|(_, link, count)| *link >= Some(*count)) {
                return Err(fault(groups, index, key, "names nothing"));
            }
        }
        check_chains(groups, |group| Some(("parent", group.parent?)))?;
        check_chains(groups, |group| {
            Some((if group.attach.is_some() { "attach" } else { "parent" }, group.carrier()?))
        })?;
        let tree = Self::ordered(groups);
        let (mut visits, mut total) = (vec![Visit::Never; groups.len()], 0);
        for group in tree.order.iter().copied().filter(|group| groups[*group].parent.is_none()) {
            total += tree.cost(groups, group, 0, &mut visits)?.visits;
            if total > limits::DRAWN_GROUPS {
                let cause =
                    format!("is past the limit of {} groups drawn, counting clips and shadows", limits::DRAWN_GROUPS);
                return Err(fault(groups, group, "group", &cause));
            }
        }
        Ok(tree)
    }

    fn ordered(groups: &[Group]) -> Self {
        let mut children = vec![Vec::new(); groups.len() + 1];
        for (index, group) in groups.iter().enumerate().rev() {
            children[group.parent.unwrap_or(groups.len())].push(index);
        }
        let (mut order, mut places, mut waiting) = (Vec::new(), vec![0; groups.len()], children[groups.len()].clone());
        while let Some(group) = waiting.pop() {
            places[group] = order.len();
            order.push(group);
            waiting.extend(&children[group]);
        }
        let mut ends = vec![0; groups.len()];
        for group in order.iter().copied().rev() {
            ends[group] = children[group].first().map_or(places[group] + 1, |last| ends[*last]);
        }
        Self { order, places, ends }
    }

    /// Whether `inner` is `outer` or one of its descendants.
    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        (self.places[outer]..self.ends[outer]).contains(&self.places[inner])
    }

    /// The children of `parent`, or the groups that have none, in order.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        let (start, end) = parent.map_or((0, self.order.len()), |parent| (self.places[parent] + 1, self.ends[parent]));
        let at = move |place: usize| (place < end).then(|| self.order[place]);
        std::iter::successors(at(start), move |child| at(self.ends[*child]))
    }

    fn cost(&self, groups: &[Group], index: usize, depth: usize, visits: &mut [Visit]) -> Result<Cost, LinkFault> {
        if let Visit::Done(cost) = visits[index] {
            return Ok(cost);
        }
        visits[index] = Visit::Open;
        let group = &groups[index];
        let mattes = [("clip", group.clip), ("mask", group.mask)]
            .into_iter()
            .filter_map(|(key, matte)| Some((key, matte?.group)));
        let mut cost = Cost { visits: 1, ..Cost::default() };
        for (key, other) in self.children(Some(index)).map(|child| ("parent", child)).chain(mattes) {
            let culprit = if key == "parent" { other } else { index };
            // Of an ancestor, only its own parts count.
            let own = match visits[other] {
                _ if other != index && self.holds(other, index) => Cost { visits: 1, ..Cost::default() },
                Visit::Open => return Err(fault(groups, culprit, key, "leads back to itself")),
                _ if depth >= limits::GROUP_DEPTH => return Err(too_deep(groups, culprit, key)),
                _ => self.cost(groups, other, depth + 1, visits)?,
            };
            let visits = (cost.visits + own.visits).min(limits::DRAWN_GROUPS + 1);
            cost = Cost { depth: cost.depth.max(own.depth + 1), layers: cost.layers.max(own.layers), visits };
            if cost.depth > limits::GROUP_DEPTH {
                return Err(too_deep(groups, culprit, key));
            }
        }
        // A shadow draws all of it again.
        if group.channel(Property::Shadow).or(group.channel(Property::ShadowColor)).is_some() {
            cost.visits *= 2;
        }
        cost.layers += usize::from(group.clip.is_some()) + usize::from(group.may_be_layer());
        if cost.layers > limits::LAYER_DEPTH {
            let cause = format!("is past the limit of {} clips and layers within each other", limits::LAYER_DEPTH);
            return Err(fault(groups, index, "group", &cause));
        }
        visits[index] = Visit::Done(cost);
        Ok(cost)
    }
}

/// Checks that following `next` from any group soon comes to an end.
fn check_chains(groups: &[Group], next: impl Fn(&Group) -> Option<(&'static str, usize)>) -> Result<(), LinkFault> {
    let mut lengths = vec![None; groups.len()];
    for start in 0..groups.len() {
        let (mut chain, mut at) = (Vec::new(), Some(start));
        while let Some(group) = at.filter(|group| lengths[*group].is_none()) {
            lengths[group] = Some(usize::MAX);
            chain.push(group);
            at = next(&groups[group]).map(|(_, other)| other);
        }
        let mut length = at.and_then(|end| lengths[end]).unwrap_or(0);
        for group in chain.into_iter().rev() {
            let key = next(&groups[group]).map_or("parent", |(key, _)| key);
            if length == usize::MAX {
                return Err(fault(groups, group, key, "leads back to itself"));
            }
            length += 1;
            if length > limits::GROUP_DEPTH {
                return Err(too_deep(groups, group, key));
            }
            lengths[group] = Some(length);
        }
    }
    Ok(())
}
