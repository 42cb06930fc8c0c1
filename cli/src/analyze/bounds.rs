//! `--bound INPUT=MIN..MAX`.

use anyhow::{Context, Result, anyhow, bail};
use tepui::{Bound, Input};

use crate::options::parse_number;

/// A bound, and how the user wrote it.
#[derive(Clone)]
pub struct Spelled {
    pub text: String,
    pub bound: Bound,
}

pub fn parse_bound(text: &str) -> Result<Spelled> {
    let (name, limits) = text.split_once('=').context("expected INPUT=MIN..MAX")?;
    let (least, most) = limits.split_once("..").context("expected MIN..MAX after the =")?;
    let (name, component) = name.split_once('.').map_or((name, None), |(name, component)| (name, Some(component)));
    let mut bound = Bound::new(parse_input(name)?, parse_number(least)?, parse_number(most)?);
    bound.component = component.map(parse_component).transpose()?;
    Ok(Spelled { text: text.into(), bound })
}

fn parse_input(name: &str) -> Result<Input> {
    let number = |text: &str| text.parse().map_err(|_| anyhow!("{text:?} is no number"));
    Ok(match name.split(':').collect::<Vec<_>>()[..] {
        ["location", location] => Input::Location(number(location)?),
        ["push", offset] => Input::PushConstant(number(offset)?),
        ["buffer", set, binding, offset] => {
            Input::Buffer { set: number(set)?, binding: number(binding)?, offset: number(offset)? }
        }
        ["argument", index] => Input::Argument(number(index)?),
        ["value", value] => Input::Value(number(value)?),
        ["builtin", name] => {
            let known = name.parse().ok().or(name.parse().ok().map(|built_in: spirv::BuiltIn| built_in as u32));
            Input::BuiltIn(known.with_context(|| format!("SPIR-V has no built-in {name:?}; one is NumWorkgroups"))?)
        }
        _ => bail!("expected location:N, builtin:NAME, push:OFFSET, buffer:SET:BINDING:OFFSET, argument:N or value:N"),
    })
}

fn parse_component(text: &str) -> Result<u32> {
    let lettered = (0..).zip(["x", "y", "z", "w"]).find(|it| it.1 == text).map(|it| it.0);
    lettered.or(text.parse().ok()).context("a component is x, y, z, w or a number")
}
