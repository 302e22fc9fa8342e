//! `--set`, `--state` and `--parameter`.

use clap::Args;
use vecmorph::morph::ParameterName;
use vecmorph::prelude::*;

#[derive(Args, Clone, Default)]
pub struct Posing {
    /// Hold a parameter at a value from 0 to 1; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    values: Vec<(String, f32)>,
    /// Hold the parameters that a state names, before any --set; may be repeated
    #[arg(long = "state", value_name = "NAME")]
    states: Vec<String>,
    /// The parameter that moves [default: t]
    #[arg(long, value_name = "NAME")]
    pub parameter: Option<String>,
}

fn setting(text: &str) -> Result<(String, f32), &'static str> {
    let (name, value) = text.rsplit_once('=').unwrap_or_default();
    let value = value.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value));
    Ok((name.trim().into(), value.ok_or("expected a name and a value from 0 to 1, such as smile=0.5")?))
}

impl Posing {
    /// The index of the parameter that moves.
    pub fn moved(&self, morph: &Morph) -> Result<usize> {
        self.parameter.as_deref().map_or(Ok(0), |name| name.index_in(morph))
    }

    /// The index and value of each parameter that is held. A later one wins.
    pub fn held(&self, morph: &Morph) -> Result<Vec<(usize, f32)>> {
        let mut held = Vec::new();
        for name in &self.states {
            held.extend(&morph.state(name)?.values);
        }
        for (name, value) in &self.values {
            held.push((name.as_str().index_in(morph)?, *value));
        }
        Ok(held)
    }

    /// `morph` with the held values as its defaults. Those parameters no longer play by themselves.
    pub fn apply(&self, morph: &Morph) -> Result<Morph> {
        let held = self.moved(morph).and(self.held(morph))?;
        if held.is_empty() {
            return Ok(morph.clone());
        }
        let mut shape = morph.shape().clone();
        for (index, value) in held {
            (shape.parameters[index].default, shape.parameters[index].play) = (value, None);
        }
        Ok(Morph::new(shape))
    }

    /// Succeeds if it suits any of `morphs`. The others are then shown as they are.
    pub fn check(&self, morphs: impl Iterator<Item = Morph>) -> Result<()> {
        morphs
            .map(|morph| self.apply(&morph).map(drop))
            .reduce(|first, next| first.or_else(|error| next.or(Err(error))))
            .unwrap_or(Ok(()))
    }
}
