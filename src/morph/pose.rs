//! One instance's parameters, and the springs that move them.

use smallvec::SmallVec;

use super::shared::Morph;
use super::skeleton::Skeleton;
use super::spring::Spring;
use crate::color::Color;
use crate::error::{Error, Result, nearest_word};
use crate::geom::{Affine2, Vec2};
use crate::shape::{Figure, Follow, State};

/// A parameter's name, in either letter case, or its index in [`Shape::parameters`](crate::shape::Shape::parameters).
pub trait ParameterName: Copy {
    /// Its index in `morph`.
    fn index_in(self, morph: &Morph) -> Result<usize>;
}

impl ParameterName for &str {
    fn index_in(self, morph: &Morph) -> Result<usize> {
        find("parameter", self, morph.shape().parameters.iter().map(|parameter| Some(&*parameter.name)))
    }
}

impl ParameterName for usize {
    #[inline]
    fn index_in(self, morph: &Morph) -> Result<usize> {
        let count = morph.shape().parameters.len();
        if self < count { Ok(self) } else { Err(Error::Refused(format!("there is no parameter {self} among {count}"))) }
    }
}

fn find<'a>(kind: &str, name: &str, mut names: impl Iterator<Item = Option<&'a str>> + Clone) -> Result<usize> {
    let exact = names.clone().position(|own| own == Some(name));
    let known = names.clone().flatten();
    exact.or_else(|| names.position(|own| own.is_some_and(|own| own.eq_ignore_ascii_case(name)))).ok_or_else(|| {
        let hint = match (nearest_word(name, known.clone()), known.take(12).collect::<Vec<_>>()) {
            (Some(nearest), _) => format!("did you mean {nearest:?}?"),
            (None, some) if some.is_empty() => "it has none".into(),
            (None, some) => format!("it has {}", some.join(", ")),
        };
        Error::Refused(format!("the shape has no {kind} {name:?}; {hint}"))
    })
}

impl Morph {
    /// The state called `name`, in either letter case.
    pub fn state(&self, name: &str) -> Result<&State> {
        let states = &self.shape().states;
        Ok(&states[find("state", name, states.iter().map(|state| Some(&*state.name)))?])
    }
}

/// The present values of one instance's parameters. Draw it as you would its [`Morph`].
///
/// With up to a dozen parameters it allocates nothing, so a crowd can have one each.
///
/// ```
/// use vecmorph::prelude::*;
///
/// let mut pose = Pose::new(&Morph::new(vecmorph::builtin::shape("star")?));
/// pose.set("t", 0.5)?;
/// pose.advance(1.0 / 60.0);
/// Scene::new().draw(&pose).at([40.0, 40.0]);
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pose {
    morph: Morph,
    /// Those of the parameters, and then the turns that it and its groups have spun by.
    pub(crate) slots: SmallVec<[f32; 14]>,
    springs: SmallVec<[Spring; 12]>,
    /// Each with its node.
    pub(crate) colors: SmallVec<[(usize, Color); 2]>,
    /// Where the pointer last was, as a share of the view.
    pointer: Option<Vec2>,
    was_down: bool,
    is_pressed: bool,
}

impl Pose {
    /// With every parameter at its default.
    pub fn new(morph: &Morph) -> Self {
        Self {
            morph: morph.clone(),
            slots: morph.rig().defaults[..].into(),
            springs: morph.shape().parameters.iter().map(|parameter| Spring::at(parameter.default)).collect(),
            colors: SmallVec::new(),
            pointer: None,
            was_down: false,
            is_pressed: false,
        }
    }

    /// The shape that it is of.
    #[inline]
    pub fn morph(&self) -> &Morph {
        &self.morph
    }

    /// Each parameter's present value. A spring that bounces can take one outside 0 to 1.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.slots[..self.springs.len()]
    }

    /// One parameter's present value.
    pub fn get(&self, parameter: impl ParameterName) -> Result<f32> {
        Ok(self.slots[parameter.index_in(&self.morph)?])
    }

    /// The value of the parameter that the shape's sound follows, and whether the pointer holds it on.
    pub fn heard(&self) -> (f32, bool) {
        let shape = self.morph.shape();
        let Some(parameter) = shape.parameters.get(shape.sound_parameter) else { return (0.0, false) };
        let value = self.slots[shape.sound_parameter].clamp(0.0, 1.0);
        (value, matches!(parameter.follow, Some(Follow::Press | Follow::Hover)) && value > 0.0)
    }

    /// Sends a parameter to `value`: by its spring if it has one, and otherwise at once. One that plays by
    /// itself goes on from there.
    #[inline]
    pub fn set(&mut self, parameter: impl ParameterName, value: f32) -> Result<()> {
        self.aim(parameter.index_in(&self.morph)?, value);
        Ok(())
    }

    /// Puts a parameter at `value` at once, and at rest.
    #[inline]
    pub fn jump(&mut self, parameter: impl ParameterName, value: f32) -> Result<()> {
        let index = parameter.index_in(&self.morph)?;
        self.aim(index, value);
        (self.slots[index], self.springs[index].velocity) = (self.springs[index].target, 0.0);
        Ok(())
    }

    #[inline]
    fn aim(&mut self, index: usize, value: f32) {
        let (parameter, value) =
            (&self.morph.shape().parameters[index], if value > 0.0 { value.min(1.0) } else { 0.0 });
        self.springs[index].target = value;
        if parameter.spring <= 0.0 || parameter.play.is_some() {
            self.slots[index] = value;
        }
    }

    /// [Sets](Self::set) each parameter that a state names.
    pub fn go_to(&mut self, state: &str) -> Result<()> {
        let morph = self.morph.clone();
        morph.state(state)?.values.iter().try_for_each(|(parameter, value)| self.set(*parameter, *value))
    }

    /// Brings every spring to its end at once.
    pub fn settle(&mut self) {
        for ((value, spring), parameter) in
            self.slots.iter_mut().zip(&mut self.springs).zip(&self.morph.shape().parameters)
        {
            if parameter.play.is_none() {
                (*value, spring.velocity) = (spring.target, 0.0);
            }
        }
    }

    /// Moves springs, the parameters that play by themselves, and whatever spins.
    pub fn advance(&mut self, seconds: f32) {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return;
        }
        for ((value, spring), parameter) in
            self.slots.iter_mut().zip(&mut self.springs).zip(&self.morph.shape().parameters)
        {
            *value = spring.advance(*value, parameter, seconds);
        }
        let (first, speeds) = (self.morph.rig().spin, self.spins());
        self.slots[first..]
            .iter_mut()
            .zip(speeds)
            .for_each(|(turns, speed)| *turns = (*turns + speed * seconds).fract());
    }

    /// In turns a second: of the whole shape, and then of each group that spins.
    fn spins(&self) -> SmallVec<[f32; 4]> {
        let (rig, mut speeds) = (self.morph.rig(), smallvec::smallvec![self.morph.spin(self.slots[0])]);
        if !rig.spinners.is_empty() {
            let skeleton = self.skeleton();
            speeds.extend(rig.spinners.iter().map(|(node, channel)| {
                let (node, at) = (&rig.nodes[*node], skeleton.at(rig.nodes[*node].slots));
                let of_figures = || node.leaf.as_ref().map_or(0.0, |leaf| leaf.mix(at).spin());
                channel.as_ref().map_or_else(of_figures, |channel| channel.at(at).x)
            }));
        }
        speeds
    }

    /// Whether [`advance`](Self::advance) would change nothing, so that it need not be drawn again.
    pub fn is_at_rest(&self) -> bool {
        let mut all = self.slots.iter().zip(&self.springs).zip(&self.morph.shape().parameters);
        all.all(|((value, spring), parameter)| spring.is_at_rest(*value, parameter))
            && self.spins().iter().all(|speed| *speed == 0.0)
    }

    /// Sets the parameters that follow the pointer. `at` is in the shape's coordinates, or `None` while there
    /// is no pointer, which sends them to their defaults. The pointer is over a shape within its view.
    /// Each is set only when what it follows changes, so a state that names one holds until then.
    pub fn follow_pointer(&mut self, at: Option<Vec2>, is_down: bool) {
        let view = self.morph.view(true);
        let share = at.map(|at| (at - view.min) / view.size());
        let (before, was_pressed) = (std::mem::replace(&mut self.pointer, share), self.is_pressed);
        let [is_over, was_over] = [share, before].map(|at| at.is_some_and(|at| at == at.clamp(Vec2::ZERO, Vec2::ONE)));
        let is_click = is_over && is_down && !self.was_down;
        (self.was_down, self.is_pressed) = (is_down, is_click || (was_pressed && is_down));
        for index in 0..self.springs.len() {
            let parameter = &self.morph.shape().parameters[index];
            let value = match parameter.follow {
                Some(Follow::PointerX) if share != before => share.map_or(parameter.default, |share| share.x),
                Some(Follow::PointerY) if share != before => share.map_or(parameter.default, |share| share.y),
                Some(Follow::Hover) if is_over != was_over => f32::from(is_over),
                Some(Follow::Press) if self.is_pressed != was_pressed => f32::from(self.is_pressed),
                Some(Follow::Toggle) if is_click => 1.0 - self.springs[index].target.round(),
                _ => continue,
            };
            self.aim(index, value);
        }
    }

    fn node(&self, group: &str) -> Result<usize> {
        find("group", group, self.morph.rig().ids.iter().map(Option::as_deref))
    }

    /// Paints a group's parts `color`, and those of children that have no id of their own. A solid fill is
    /// replaced, and a gradient is multiplied. A part with no fill has its border changed instead.
    pub fn recolor(&mut self, group: &str, color: Color) -> Result<()> {
        let node = self.node(group)?;
        self.colors.retain(|(own, _)| *own != node);
        self.colors.push((node, color));
        Ok(())
    }

    /// Gives every group its own colours back.
    pub fn clear_colors(&mut self) {
        self.colors.clear();
    }

    pub(crate) fn skeleton(&self) -> Skeleton {
        let mut skeleton = Skeleton::default();
        skeleton.start(self.morph.rig(), self.slots[0], Some(&self.slots));
        skeleton
    }

    /// From a group's coordinates to the shape's, to attach things to it.
    pub fn transform_of(&self, group: &str) -> Result<Affine2> {
        let (rig, mut skeleton) = (self.morph.rig(), self.skeleton());
        Ok(skeleton.root * skeleton.transform(rig, &rig.nodes[self.node(group)?].frame))
    }

    /// As [`Morph::figure`].
    pub fn figure(&self) -> Figure {
        self.skeleton().figure(self.morph.rig(), &self.slots[0].into())
    }

    /// Changes to another shape, such as one that was just reloaded. Whatever has the same name carries over.
    pub fn reload(&mut self, morph: &Morph) {
        if morph.id() == self.morph.id() {
            return;
        }
        let old = std::mem::replace(self, Self::new(morph));
        (self.pointer, self.was_down, self.is_pressed) = (old.pointer, old.was_down, old.is_pressed);
        self.slots[morph.rig().spin] = old.slots[old.morph.rig().spin];
        for (from, parameter) in old.morph.shape().parameters.iter().enumerate() {
            // One that was never moved takes its new default.
            let to =
                parameter.name.as_str().index_in(morph).ok().filter(|_| old.springs[from].target != parameter.default);
            if let Some(to) = to {
                (self.slots[to], self.springs[to]) = (old.slots[from], old.springs[from]);
                if morph.shape().parameters[to].play != parameter.play {
                    self.aim(to, old.slots[from]);
                }
            }
        }
        for (node, color) in old.colors {
            _ = old.morph.rig().ids[node].as_ref().map(|id| self.recolor(id, color));
        }
    }
}
