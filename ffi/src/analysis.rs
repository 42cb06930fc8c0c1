//! Analyses: the loops, dynamic indices and value ranges of one function.

use core::ffi::c_char;

use tepui::internal::{Region, Vec};
use tepui::{Facts, IndexFacts, LoopFacts, Module, Trips, Use, ValueRange};

use crate::context::{State, call, tepui_context};
use crate::module::tepui_module;
use crate::pointers::{self, Growable, Out, c_name};
use crate::status::*;

/// What can be proved of one function. It goes stale when its module changes. Its fields mean nothing to the caller.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tepui_analysis {
    pub index: u32,
    pub generation: u32,
}

/// The lists are made when they are first asked for.
pub(crate) struct Analysis {
    pub module: tepui_module,
    facts: Facts<'static>,
    loops: Option<Vec<'static, LoopFacts<'static>>>,
    indices: Option<Vec<'static, IndexFacts<'static>>>,
    operands: Option<Vec<'static, Use>>,
    region: Region<'static>,
}

fn listed<'l, T>(
    list: &'l mut Option<Vec<'static, T>>,
    region: Region<'static>,
    items: impl Iterator<Item = tepui::Result<T>>,
) -> Result<&'l [T]> {
    if list.is_none() {
        let mut found = Vec::new(region);
        for item in items {
            found.push(item?)?;
        }
        *list = Some(found);
    }
    Ok(list.as_deref().unwrap_or_default())
}

impl Analysis {
    fn loops(&mut self) -> Result<&[LoopFacts<'static>]> {
        listed(&mut self.loops, self.region, self.facts.loops())
    }

    fn indices(&mut self) -> Result<&[IndexFacts<'static>]> {
        listed(&mut self.indices, self.region, self.facts.indices())
    }

    fn operands(&mut self) -> Result<&[Use]> {
        listed(&mut self.operands, self.region, self.facts.arithmetic_operands().map(Ok))
    }
}

pub(crate) fn item<T: Copy>(list: &[T], number: u32) -> Result<T> {
    list.get(number as usize).copied().ok_or(Failure::argument("the number is not below the count"))
}

/// Does the work of a call on an analysis.
///
/// # Safety
/// `context` is null or live.
unsafe fn query(
    context: *mut tepui_context,
    handle: tepui_analysis,
    work: impl FnOnce(&mut Analysis) -> Result,
) -> tepui_status {
    let query = |state: &mut State| {
        let analysis = state.analyses.get_mut((handle.index, handle.generation))?;
        state.subject = analysis.module;
        work(analysis)
    };
    // SAFETY: the caller answers for it.
    unsafe { call(context, query) }
}

/// Starts to analyze a function, by a number below `tepui_module_count_functions`. Run "prepare" first.
///
/// Each answer is worked out when it is first asked for, so a query can run out of memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_create(
    context: *mut tepui_context,
    module: tepui_module,
    function: u32,
    analysis: *mut tepui_analysis,
) -> tepui_status {
    // SAFETY: the pointers are as the header says. A module keeps its address, and its analyses are dropped
    // before it is changed or destroyed.
    unsafe {
        call(context, |state| {
            let (out, region) = (Out::new(analysis)?, state.arena.scratch());
            let borrowed: &'static Module = &*core::ptr::from_ref(state.module(module)?);
            let function = borrowed.defined_functions().nth(function as usize);
            let function = function.ok_or(Failure::argument("the number is not below the count of functions"))?;
            let (index, generation) = state.analyses.insert(|| {
                Ok(Analysis {
                    module,
                    facts: borrowed.facts(function)?,
                    loops: None,
                    indices: None,
                    operands: None,
                    region,
                })
            })?;
            out.set(tepui_analysis { index, generation });
            Ok(())
        })
    }
}

/// Frees an analysis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_destroy(context: *mut tepui_context, analysis: tepui_analysis) -> tepui_status {
    // SAFETY: the context is null or live.
    unsafe { call(context, |state| state.analyses.remove((analysis.index, analysis.generation))) }
}

/// Gives the function's name as an entry point, in the source or for linking, or null if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_get_name(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    name: *mut *const c_char,
) -> tepui_status {
    // SAFETY: the pointers are as the header says.
    unsafe { query(context, analysis, |analysis| Out::new(name).map(|out| out.set(c_name(analysis.facts.name())))) }
}

/// No bound is known, and the loop may never end.
pub const TEPUI_TRIPS_UNKNOWN: u32 = 0;
/// The back edge is always taken `trip_count` times.
pub const TEPUI_TRIPS_EXACT: u32 = 1;
/// The back edge is taken at most `trip_count` times.
pub const TEPUI_TRIPS_MAX: u32 = 2;

/// A loop whose back edge can be reached.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tepui_loop {
    /// `sizeof(tepui_loop)`.
    pub size: usize,
    /// The source file, or null if the module does not say.
    pub file: *const c_char,
    /// The line in `file`, or zero.
    pub line: u32,
    /// The block that its back edges go to.
    pub header: u32,
    /// How often it takes them each time it is entered. A `do` loop runs its body once more than that.
    pub trip_count: u64,
    /// One of the `TEPUI_TRIPS_` constants.
    pub trip_kind: u32,
    /// Zero.
    pub reserved: u32,
}

/// Counts the function's loops.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_count_loops(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    count: *mut u32,
) -> tepui_status {
    // SAFETY: the pointers are as the header says.
    unsafe { query(context, analysis, |analysis| set_count(count, analysis.loops()?)) }
}

/// # Safety
/// `count` is null or may be written.
unsafe fn set_count<T>(count: *mut u32, list: &[T]) -> Result {
    // SAFETY: the caller answers for it.
    unsafe { Out::new(count) }.map(|out| out.set(list.len() as u32))
}

/// Describes a loop. Each comes before those inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_get_loop(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    number: u32,
    result: *mut tepui_loop,
) -> tepui_status {
    let describe = |found: LoopFacts| {
        let (trip_kind, trip_count) = match found.trips {
            Trips::Exact(count) => (TEPUI_TRIPS_EXACT, count),
            Trips::Max(count) => (TEPUI_TRIPS_MAX, count),
            Trips::Unknown => (TEPUI_TRIPS_UNKNOWN, 0),
        };
        let (file, line) = (c_name(found.source.map(|it| it.file)), found.source.map_or(0, |it| it.line));
        tepui_loop { size: 0, file, line, header: found.header, trip_count, trip_kind, reserved: 0 }
    };
    // SAFETY: the pointers are as the header says.
    unsafe { query(context, analysis, |analysis| pointers::report(result, describe(item(analysis.loops()?, number)?))) }
}

/// An index that is no constant, into an array, a matrix or a vector whose length is known.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tepui_index {
    /// `sizeof(tepui_index)`.
    pub size: usize,
    /// The source file, or null if the module does not say.
    pub file: *const c_char,
    /// The line in `file`, or zero.
    pub line: u32,
    /// 1 if it is proved to be neither negative nor as large as `length`, and otherwise 0.
    pub is_in_bounds: u32,
    /// How many elements there are.
    pub length: u64,
    /// The index, for `tepui_analysis_get_range`.
    pub value: u32,
    /// The block that uses it.
    pub block: u32,
    /// The variable or the struct member that is indexed, or null if the module does not say.
    pub name: *const c_char,
}

/// Counts the function's dynamic indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_count_indices(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    count: *mut u32,
) -> tepui_status {
    // SAFETY: the pointers are as the header says.
    unsafe { query(context, analysis, |analysis| set_count(count, analysis.indices()?)) }
}

/// Describes a dynamic index. They are in the order of the code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_get_index(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    number: u32,
    result: *mut tepui_index,
) -> tepui_status {
    let describe = |found: IndexFacts| tepui_index {
        size: 0,
        file: c_name(found.source.map(|it| it.file)),
        line: found.source.map_or(0, |it| it.line),
        is_in_bounds: found.is_in_bounds.into(),
        length: found.length,
        value: found.index.value,
        block: found.index.block,
        name: c_name(found.name),
    };
    // SAFETY: the pointers are as the header says.
    unsafe {
        query(context, analysis, |analysis| pointers::report(result, describe(item(analysis.indices()?, number)?)))
    }
}

/// A scalar or a vector that an arithmetic instruction uses.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tepui_operand {
    /// `sizeof(tepui_operand)`.
    pub size: usize,
    /// The operand, for `tepui_analysis_get_range`.
    pub value: u32,
    /// The block that uses it.
    pub block: u32,
    /// The instruction that uses it, by the value that it defines.
    pub user: u32,
    /// Zero.
    pub reserved: u32,
}

/// Counts the operands of the function's arithmetic instructions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_count_operands(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    count: *mut u32,
) -> tepui_status {
    // SAFETY: the pointers are as the header says.
    unsafe { query(context, analysis, |analysis| set_count(count, analysis.operands()?)) }
}

/// Describes an operand. They are in the order of the code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_get_operand(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    number: u32,
    result: *mut tepui_operand,
) -> tepui_status {
    let describe =
        |found: Use| tepui_operand { size: 0, value: found.value, block: found.block, user: found.user, reserved: 0 };
    // SAFETY: the pointers are as the header says.
    unsafe {
        query(context, analysis, |analysis| pointers::report(result, describe(item(analysis.operands()?, number)?)))
    }
}

/// The code never runs, so no value occurs.
pub const TEPUI_RANGE_EMPTY: u32 = 0;
/// An integer, or a boolean as an integer of one bit.
pub const TEPUI_RANGE_INTEGER: u32 = 1;
/// A float.
pub const TEPUI_RANGE_FLOAT: u32 = 2;

/// The values that a scalar may have. The fields of the other kind are zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tepui_range {
    /// `sizeof(tepui_range)`.
    pub size: usize,
    /// One of the `TEPUI_RANGE_` constants.
    pub kind: u32,
    /// The width of the type.
    pub bits: u32,
    /// The bounds of an integer that is read as unsigned.
    pub unsigned_min: u64,
    pub unsigned_max: u64,
    /// The bounds of an integer that is read as signed.
    pub signed_min: i64,
    pub signed_max: i64,
    /// The bits of an integer that are always clear.
    pub known_zeros: u64,
    /// The bits of an integer that are always set.
    pub known_ones: u64,
    /// The bounds of a float that is no NaN. They may be infinite, and a negative zero counts as less than zero.
    pub float_min: f64,
    pub float_max: f64,
    /// 1 if a float may be a NaN, and otherwise 0.
    pub may_be_nan: u32,
    /// 1 if a float may be finite and yet no whole number, and otherwise 0.
    pub may_have_fraction: u32,
}

// SAFETY: they hold only numbers and raw pointers.
unsafe impl Growable for tepui_loop {}
// SAFETY: as above.
unsafe impl Growable for tepui_index {}
// SAFETY: as above.
unsafe impl Growable for tepui_operand {}
// SAFETY: as above.
unsafe impl Growable for tepui_range {}

/// As a block: wherever the value is defined.
pub const TEPUI_ANY_BLOCK: u32 = 0xFFFF_FFFF;

/// Gives the range of one component of a value in a block that its definition dominates, given the conditions that
/// lead there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_analysis_get_range(
    context: *mut tepui_context,
    analysis: tepui_analysis,
    value: u32,
    component: u32,
    block: u32,
    result: *mut tepui_range,
) -> tepui_status {
    let block = (block != TEPUI_ANY_BLOCK).then_some(block);
    // SAFETY: the pointers are as the header says.
    unsafe {
        query(context, analysis, |it| {
            pointers::report(result, describe_range(it.facts.range(value, component, block)?))
        })
    }
}

fn describe_range(range: ValueRange) -> tepui_range {
    let (unsigned_min, unsigned_max) = range.unsigned().unwrap_or(0..=0).into_inner();
    let (signed_min, signed_max) = range.signed().unwrap_or(0..=0).into_inner();
    let (float_min, float_max) = range.float().unwrap_or(0.0..=0.0).into_inner();
    tepui_range {
        size: 0,
        kind: match range.unsigned() {
            _ if range.is_empty() => TEPUI_RANGE_EMPTY,
            Some(_) => TEPUI_RANGE_INTEGER,
            None => TEPUI_RANGE_FLOAT,
        },
        bits: range.bits(),
        unsigned_min,
        unsigned_max,
        signed_min,
        signed_max,
        known_zeros: range.known_zeros().unwrap_or(0),
        known_ones: range.known_ones().unwrap_or(0),
        float_min,
        float_max,
        may_be_nan: range.may_be_nan().unwrap_or(false).into(),
        may_have_fraction: range.may_have_fraction().unwrap_or(false).into(),
    }
}
