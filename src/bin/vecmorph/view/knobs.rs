//! A slider for each number in the uniforms of the materials and effects that are shown.

use std::ops::RangeInclusive;

use vecmorph::assets::Live;
use vecmorph::geom::Vec4;
use vecmorph::prelude::*;
use vecmorph::shape::{Shader, UniformKind, UniformValue};

use super::gallery::Exhibit;

/// One number of one uniform.
pub struct Knob {
    pub label: String,
    pub value: f32,
    pub is_whole: bool,
    range: RangeInclusive<f32>,
    uniform: Setting,
    lane: usize,
}

#[derive(Clone)]
struct Setting {
    /// As [`Scene::set_uniform`] takes it.
    key: String,
    /// What its file says.
    given: Vec4,
    value: Vec4,
}

impl Knob {
    /// Where its slider is, from 0 to 1.
    pub fn share(&self) -> f32 {
        ((self.value - self.range.start()) / (self.range.end() - self.range.start())).clamp(0.0, 1.0)
    }
}

#[derive(Default)]
pub struct Knobs {
    pub effects: Vec<Live<Effect>>,
    pub all: Vec<Knob>,
    /// The uniforms whose sliders have been moved.
    moved: Vec<Setting>,
}

impl Knobs {
    /// Lists the uniforms as their files now have them. A value that is changed there wins over its slider.
    pub fn refresh(&mut self, shown: &[Exhibit]) {
        self.all.clear();
        for exhibit in shown {
            let (shape, laid) = (exhibit.pose.morph().shape(), exhibit.material.as_ref().map(Live::get));
            let of_groups = shape.groups.iter().flat_map(|group| &group.material);
            let is_parameter = |name: &str| shape.parameters[1..].iter().any(|parameter| parameter.name == name);
            laid.as_ref()
                .or(shape.material.as_ref())
                .into_iter()
                .chain(of_groups)
                .for_each(|material| self.add(material, is_parameter));
        }
        for index in 0..self.effects.len() {
            self.add(&self.effects[index].get(), |_| false);
        }
    }

    fn add(&mut self, shader: &Shader, is_parameter: impl Fn(&str) -> bool) {
        for uniform in shader.uniforms().iter().filter(|uniform| !is_parameter(&uniform.name)) {
            let (key, UniformValue::Numbers(given)) = (format!("{}.{}", shader.name(), uniform.name), &uniform.value)
            else {
                continue;
            };
            if self.all.iter().any(|knob| knob.uniform.key == key) {
                continue;
            }
            self.moved.retain(|own| own.key != key || own.given == *given);
            let value = self.moved.iter().find(|own| own.key == key).map_or(*given, |own| own.value);
            let lanes: &[&str] = match uniform.kind.numbers() {
                1 => &[""],
                2 => &[".x", ".y"],
                count => &[".r", ".g", ".b", ".a"][..count],
            };
            self.all.extend(lanes.iter().enumerate().map(|(lane, suffix)| Knob {
                label: format!("{key}{suffix}"),
                value: value[lane],
                is_whole: matches!(uniform.kind, UniformKind::Integer | UniformKind::Switch),
                range: uniform.range.clone(),
                uniform: Setting { key: key.clone(), given: *given, value },
                lane,
            }));
        }
    }

    /// Moves the slider at `index` to `share` of its way.
    pub fn slide(&mut self, index: usize, share: f32) {
        let Some(knob) = self.all.get_mut(index) else { return };
        let value = vecmorph::keyframes::mix(*knob.range.start(), *knob.range.end(), share);
        knob.value = if knob.is_whole { value.round() } else { value };
        knob.uniform.value[knob.lane] = knob.value;
        self.moved.retain(|own| own.key != knob.uniform.key);
        self.moved.push(knob.uniform.clone());
    }

    pub fn apply(&self, scene: &mut Scene) {
        scene.clear_uniforms();
        self.moved.iter().for_each(|own| scene.set_uniform(&own.key, own.value.to_array()));
    }
}
