//! The bounds that a driver gives for a value that it calls unknown.

use super::description::*;
use crate::analysis::{FloatRange, IntRange, Range};
use crate::error::{Error, Result, require};
use crate::op::Format;

const EMPTY: &str = "no value of its width is within its bounds";

pub(super) fn bounds_of(said: &tepui_host_value) -> Result<Option<Range>> {
    let (has, bits) = (|flag: u32| said.flags & flag != 0, said.bits as u8);
    let has_integer_bounds = has(TEPUI_HOST_UNSIGNED_BOUNDS | TEPUI_HOST_SIGNED_BOUNDS);
    if has(TEPUI_HOST_FLOAT_BOUNDS) {
        require(!has_integer_bounds, "it has bounds both as a float and as an integer")?;
        let range = FloatRange::from_doubles(Format::new(bits), said.float_min, said.float_max);
        let (may_be_nan, may_have_fraction) = (has(TEPUI_HOST_MAY_BE_NAN), !has(TEPUI_HOST_WHOLE));
        let mut range = range.ok_or(Error::invalid(EMPTY))?;
        (range.may_be_nan, range.may_have_fraction) = (may_be_nan, may_have_fraction);
        return Ok(Some(Range::Float(range)));
    } else if !has_integer_bounds && said.known_zeros | said.known_ones == 0 {
        return Ok(None);
    }
    let any = IntRange::any(bits);
    let mut stated = IntRange { zeros: said.known_zeros, ones: said.known_ones, ..any };
    if has(TEPUI_HOST_UNSIGNED_BOUNDS) {
        (stated.unsigned_min, stated.unsigned_max) = (said.min, said.max);
    }
    if has(TEPUI_HOST_SIGNED_BOUNDS) {
        (stated.signed_min, stated.signed_max) = (said.min as i64, said.max as i64);
    }
    any.meet(&stated).map(|range| Some(Range::Int(range))).ok_or(Error::invalid(EMPTY))
}
