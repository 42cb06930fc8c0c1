//! A driver's function: its graph, its callbacks, and what they have said. It checks each operand before its use.
//!
//! The analyses cannot be given an error. So the first one is kept for the end of the query, the driver is asked
//! nothing more, and whatever is wrong or missing stands as undefined.

use core::cell::{Cell, RefCell};

use super::description::*;
use super::values::{Item, Number, Operand, Standing, Values};
use super::{Blocks, FlatCfg};
use crate::analysis::{Analysis, FloatMode};
use crate::error::{Error, Result, require};
use crate::graph::{Block, Cfg};
use crate::mem::{Region, Table};
use crate::op::{Rounding, Shape};

/// The callbacks of `tepui_host`, which says what each does. The defaults are those of a driver that lacks one.
pub trait Host {
    fn describe(&self, value: u64, component: u32, description: &mut tepui_host_value);

    fn phi_source(&self, _phi: u64, _component: u32, _block: u32, _successor: u32) -> Option<tepui_host_source> {
        None
    }

    fn condition(&self, _block: u32) -> Option<tepui_host_source> {
        None
    }

    fn has_cases(&self) -> bool {
        false
    }

    fn case_value(&self, _block: u32, _successor: u32) -> u64 {
        0
    }

    fn next_use(&self, _value: u64, _cursor: &mut u64) -> NextUse {
        NextUse::Other
    }

    fn block_cost(&self, _block: u32) -> u32 {
        1
    }
}

pub enum NextUse {
    End,
    Value(u64),
    Other,
}

#[derive(Clone, Copy)]
enum Condition {
    NotAsked,
    None,
    /// Its place in `Values::operands`.
    Operand(u32),
}

pub(crate) struct HostFunction<'a, H> {
    pub(super) host: H,
    pub(super) cfg: FlatCfg<'a>,
    pub(super) blocks: Blocks<'a>,
    pub(super) values: RefCell<Values<'a>>,
    conditions: RefCell<Table<'a, Block, Condition>>,
    pub(super) modes: [FloatMode; 3],
    pub(super) value_count: usize,
    /// The first error, and the id of the value that it concerns.
    failure: Cell<Option<(Error, Option<u64>)>>,
}

/// An operand that has been looked up.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Undefined,
    Constant(u8, u64),
    Item(Number, Item),
}

impl Source {
    pub fn bits(&self) -> Option<u8> {
        match *self {
            Self::Undefined => None,
            Self::Constant(bits, _) | Self::Item(_, Item { bits, .. }) => Some(bits),
        }
    }
}

impl<'a, H: Host> HostFunction<'a, H> {
    pub fn new(
        host: H,
        cfg: FlatCfg<'a>,
        value_count: u32,
        modes: [u32; 3],
        region: Region<'a>,
    ) -> Result<(Self, Analysis<'a>)> {
        let mut function = Self {
            host,
            cfg,
            blocks: Blocks::empty(region),
            values: RefCell::new(Values::new(region)),
            conditions: RefCell::new(Table::new(region)),
            modes: [float_mode(modes[0])?, float_mode(modes[1])?, float_mode(modes[2])?],
            value_count: value_count as usize,
            failure: Cell::new(None),
        };
        let analysis = Analysis::new(&function, region)?;
        function.blocks.fill(&function.cfg, analysis.control())?;
        Ok((function, analysis))
    }

    pub fn clear(&mut self) {
        self.values.get_mut().clear();
        self.conditions.get_mut().clear();
        self.failure.set(None);
    }

    /// Starts a query or an edit. Edits add values, so the limit that stops a driver who invents them is a wide one.
    #[inline]
    pub fn begin(&mut self) -> Result<&Self> {
        self.values.get_mut().allowance =
            self.value_count.saturating_add(16).saturating_mul(4 * Shape::MOST_COMPONENTS);
        self.end(Ok::<_, Error>(self))
    }

    /// An error in what the driver said comes first, since it may be the cause of the other.
    #[inline]
    pub fn end<T>(&self, result: Result<T, impl Into<Error>>) -> Result<T> {
        self.failure.get().map_or(result.map_err(Into::into), |(error, _)| Err(error))
    }

    /// The value that the failure concerns.
    pub fn culprit(&self) -> Option<u64> {
        self.failure.get()?.1
    }

    #[inline]
    pub(super) fn note<T>(&self, result: Result<T>, culprit: Option<u64>) -> Option<T> {
        result.inspect_err(|&error| self.failure.set(self.failure.get().or(Some((error, culprit))))).ok()
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Values) -> Result) -> Result {
        self.begin()?;
        let done = edit(self.values.get_mut());
        self.note(done, None);
        done
    }

    /// A component that has been described.
    #[inline]
    pub(super) fn item(&self, number: u32) -> Item {
        self.values.borrow().items[Number(number)]
    }

    /// A component by its id, described.
    pub(super) fn find(&self, id: u64, component: u32) -> Option<(Number, Item)> {
        let number = self.values.borrow_mut().mention(id, component);
        self.described(self.note(number, Some(id))?)
    }

    #[inline]
    fn described(&self, number: Number) -> Option<(Number, Item)> {
        let values = &mut *self.values.borrow_mut();
        let Item { bits, standing, id, .. } = values.items[number];
        if bits == 0 && (standing == Standing::Withdrawn || self.has_failed()) {
            return None;
        } else if bits == 0 {
            self.note(values.describe(number, &self.host, &self.blocks), Some(id))?;
        }
        Some((number, values.items[number]))
    }

    /// What lies at a place in `Values::operands`, for a use in a block. A constant component stays an item.
    ///
    /// A replacement is equal to the old value only at the uses that the driver still has, so only those follow it.
    #[inline]
    pub(super) fn look_up(&self, place: u32, block: Block, user: Standing) -> Result<Source> {
        let operand = self.values.borrow().operands[place as usize];
        let mut number = match operand {
            Operand::Constant(bits, value) => return Ok(Source::Constant(bits, value)),
            Operand::Item(number) => number,
        };
        if user == Standing::Live {
            self.values.borrow_mut().follow_replacements(place, &mut number);
        }
        let Some((number, item)) = self.described(number) else { return Ok(Source::Undefined) };
        let is_in_reach = item.block == Block::NONE || self.blocks.can_use(block, item.block);
        require(is_in_reach, "the definition of a source does not dominate its use")?;
        Ok(Source::Item(number, item))
    }

    /// The same, with a constant in place of its item.
    #[inline]
    pub(super) fn source(&self, place: u32, block: Block, user: Standing) -> Result<Source> {
        Ok(match self.look_up(place, block, user)? {
            Source::Item(number, item) => self.as_source(number, item),
            other => other,
        })
    }

    #[inline]
    pub(super) fn as_source(&self, number: Number, item: Item) -> Source {
        match self.values.borrow().operands(&item) {
            &[Operand::Constant(bits, value)] if item.block == Block::NONE => Source::Constant(bits, value),
            _ => Source::Item(number, item),
        }
    }

    /// What a block with several successors picks one by, if the driver says.
    pub(super) fn condition(&self, block: Block) -> Option<Source> {
        let known = self.conditions.borrow().get(block).copied();
        let condition = match known.unwrap_or(Condition::NotAsked) {
            Condition::NotAsked if !self.has_failed() => self.note(self.ask_condition(block), None)?,
            known => known,
        };
        let Condition::Operand(place) = condition else { return None };
        let source = self.source(place, block, Standing::Live);
        self.note(
            source.map_err(|_| Error::invalid("the condition of block {} does not dominate it").with(block.0)),
            None,
        )
    }

    #[inline(never)]
    fn ask_condition(&self, block: Block) -> Result<Condition> {
        let (conditions, values) = (&mut *self.conditions.borrow_mut(), &mut *self.values.borrow_mut());
        conditions.resize(self.cfg.block_count(), Condition::NotAsked)?;
        conditions[block] = match self.host.condition(block.0) {
            Some(source) => {
                values.add_operand(&source).map(|()| Condition::Operand(values.operands.len() as u32 - 1))?
            }
            None => Condition::None,
        };
        Ok(conditions[block])
    }
}

fn float_mode(flags: u32) -> Result<FloatMode> {
    let (denormals, zeros) = (TEPUI_FLOAT_PRESERVE_DENORMALS, TEPUI_FLOAT_PRESERVE_SIGNED_ZEROS);
    let rounding = match flags & !(denormals | zeros) {
        0 => None,
        TEPUI_FLOAT_ROUND_NEAREST_EVEN => Some(Rounding::NearestEven),
        TEPUI_FLOAT_ROUND_TOWARD_ZERO => Some(Rounding::TowardZero),
        _ => return Err(Error::argument("a float mode has an unknown flag, or two roundings")),
    };
    Ok(FloatMode { rounding, preserves_denormals: flags & denormals != 0, preserves_signed_zeros: flags & zeros != 0 })
}
