//! The bounds that a caller gives for the inputs of a module's function.

use tepui::internal::{Region, Vec};
use tepui::{Bound, Input, Number};

use crate::status::{Failure, Result};

/// `number` is a load, a call, an opaque instruction or a parameter of the function.
pub const TEPUI_INPUT_VALUE: u32 = 1;
/// `number` counts the parameters of a kernel from zero.
pub const TEPUI_INPUT_ARGUMENT: u32 = 2;
/// `number` is the location of input variables that are no blocks.
pub const TEPUI_INPUT_LOCATION: u32 = 3;
/// `number` is a built-in, as SPIR-V numbers them.
pub const TEPUI_INPUT_BUILT_IN: u32 = 4;
/// `number` is the byte offset of a member of the push constants.
pub const TEPUI_INPUT_PUSH_CONSTANT: u32 = 5;
/// `number` is the byte offset of a member of the buffer at `set` and `binding`.
pub const TEPUI_INPUT_BUFFER: u32 = 6;

/// The input lies from `min` to `max`.
pub const TEPUI_BOUND_UNSIGNED: u32 = 1;
/// It lies from `(int64_t)min` to `(int64_t)max`.
pub const TEPUI_BOUND_SIGNED: u32 = 2;
/// It is a float from `float_min` to `float_max`, and no NaN.
pub const TEPUI_BOUND_FLOAT: u32 = 3;

/// As a bound's component: all of them.
pub const TEPUI_ALL_COMPONENTS: u32 = 0xFFFF_FFFF;

/// A promise that whatever is read from an input lies between two numbers. If it is broken, answers are wrong.
///
/// For an array it holds for every element. It comes in arrays, so it never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tepui_bound {
    /// One of the `TEPUI_INPUT_` constants, which says what the next three mean.
    pub input: u32,
    pub number: u32,
    pub set: u32,
    pub binding: u32,
    /// One component of a vector, or `TEPUI_ALL_COMPONENTS`.
    pub component: u32,
    /// One of the `TEPUI_BOUND_` constants, which says which of the rest count.
    pub kind: u32,
    pub min: u64,
    pub max: u64,
    pub float_min: f64,
    pub float_max: f64,
}

pub(crate) fn convert<'a>(given: &[tepui_bound], region: Region<'a>) -> Result<Vec<'a, Bound>> {
    let mut bounds = Vec::with_capacity(region, given.len())?;
    for it in given {
        let input = match it.input {
            TEPUI_INPUT_VALUE => Input::Value(it.number),
            TEPUI_INPUT_ARGUMENT => Input::Argument(it.number),
            TEPUI_INPUT_LOCATION => Input::Location(it.number),
            TEPUI_INPUT_BUILT_IN => Input::BuiltIn(it.number),
            TEPUI_INPUT_PUSH_CONSTANT => Input::PushConstant(it.number),
            TEPUI_INPUT_BUFFER => Input::Buffer { set: it.set, binding: it.binding, offset: it.number },
            _ => return Err(Failure::argument("the input of a bound is unknown")),
        };
        let [least, most] = match it.kind {
            TEPUI_BOUND_UNSIGNED => [it.min, it.max].map(|end| Number::Integer(end.into())),
            TEPUI_BOUND_SIGNED => [it.min, it.max].map(|end| Number::Integer((end as i64).into())),
            TEPUI_BOUND_FLOAT => [it.float_min, it.float_max].map(Number::Float),
            _ => return Err(Failure::argument("the kind of a bound is unknown")),
        };
        let mut bound = Bound::new(input, least, most);
        bound.component = (it.component != TEPUI_ALL_COMPONENTS).then_some(it.component);
        bounds.push(bound)?;
    }
    Ok(bounds)
}
