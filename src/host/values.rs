//! What a driver has said of its values so far, one component at a time.
//!
//! A component gets a number when it is first mentioned, and is described when it is first needed. The description is
//! checked and copied, so the driver is asked once, and never about an id that it has withdrawn. Numbers follow the
//! order of mention, and the ids are only compared, so no answer depends on what they are.

use super::bounds::bounds_of;
use super::description::*;
use super::operations::Form;
use super::{Blocks, Host};
use crate::analysis::{Lane, Range};
use crate::error::{Error, Result, require};
use crate::graph::Block;
use crate::mem::{Map, Region, Table, Vec, handle};
use crate::op::{Kind, Op, Scalar, Shape, Signature};

handle! {
    /// One component of a value. To the analyses it is a value of its own.
    pub(super) struct Number
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Item(Number),
    /// The width, and the bits.
    Constant(u8, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Live,
    /// Another instruction has taken over its description.
    Renamed,
    /// Its id is no longer its own. What was known of it still holds for the values that were described with it.
    Withdrawn,
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub id: u64,
    pub component: u8,
    pub standing: Standing,
    /// The next component of the same value that has a number.
    sibling: Number,
    /// Zero until it is described.
    pub bits: u8,
    pub components: u8,
    pub form: Form,
    pub flags: u32,
    pub block: Block,
    /// A run of `Values::operands`. A phi has one for each edge into its block.
    pub start: u32,
    pub count: u32,
    /// Its place in `Values::bounds`, or the component that replaced it before it was described.
    pub extra: Option<u32>,
    /// The count of edits at which none of its operands had been touched by one.
    pub current_at: u32,
}

pub(crate) struct Values<'a> {
    /// The first number of each id. It counts only while that item still has the id.
    numbers: Map<'a, 2, Number>,
    pub(super) items: Table<'a, Number, Item>,
    pub(super) operands: Vec<'a, Operand>,
    pub bounds: Vec<'a, Range>,
    pub edits: u32,
    /// How many more components the query at hand may number.
    pub allowance: usize,
}

fn key(id: u64) -> [u32; 2] {
    [id as u32, (id >> 32) as u32]
}

impl<'a> Values<'a> {
    pub fn new(region: Region<'a>) -> Self {
        let (items, operands, bounds) = (Table::new(region), Vec::new(region), Vec::new(region));
        Self { numbers: Map::new(region), items, operands, bounds, edits: 0, allowance: 0 }
    }

    pub fn clear(&mut self) {
        self.numbers.clear();
        self.items.clear();
        self.operands.clear();
        self.bounds.clear();
        self.edits = 0;
    }

    #[inline]
    fn first(&self, id: u64) -> Option<Number> {
        self.numbers
            .get(key(id))
            .filter(|&it| self.items[it].id == id && self.items[it].standing != Standing::Withdrawn)
    }

    fn siblings(&self, first: Option<Number>) -> impl Iterator<Item = Number> {
        core::iter::successors(first, |&it| self.items[it].sibling.some())
    }

    pub(super) fn mention(&mut self, id: u64, component: u32) -> Result<Number> {
        require((component as usize) < Shape::MOST_COMPONENTS, NO_SUCH_COMPONENT)?;
        let (first, component) = (self.first(id), component as u8);
        if let Some(known) = self.siblings(first).find(|&it| self.items[it].component == component) {
            return Ok(known);
        }
        self.allowance = self.allowance.checked_sub(1).ok_or(Error::invalid(TOO_MANY))?;
        if self.items.len() >= Lane::MOST_VALUES {
            return Err(Error::limit("more than 2^25 components have been described since the last invalidation"));
        }
        let number = self.items.add(Item {
            id,
            component,
            standing: Standing::Live,
            sibling: first.map_or(Number::NONE, |first| self.items[first].sibling),
            bits: 0,
            components: 0,
            form: Form::Undefined,
            flags: 0,
            block: Block::NONE,
            start: 0,
            count: 0,
            extra: None,
            current_at: 0,
        })?;
        match first {
            Some(first) => self.items[first].sibling = number,
            None => self.numbers.insert(key(id), number)?,
        }
        Ok(number)
    }

    /// Copies a source to the end of `operands`.
    #[inline]
    pub fn add_operand(&mut self, source: &tepui_host_source) -> Result {
        let operand = match source.constant_bits {
            0 => Operand::Item(self.mention(source.value, source.component)?),
            bits @ ..=64 => Operand::Constant(bits as u8, source.value & Scalar::int(bits as u8).mask()),
            bits => return Err(Error::invalid("a constant source has {} bits, and may have 64").with(bits)),
        };
        if self.operands.len() >= 1 << 31 {
            return Err(Error::limit("more than 2^31 sources have been described since the last invalidation"));
        }
        Ok(self.operands.push(operand)?)
    }

    /// Asks the driver about a component that is not withdrawn.
    #[inline(never)]
    pub(super) fn describe(&mut self, number: Number, host: &impl Host, blocks: &Blocks) -> Result {
        let Item { id, component, .. } = self.items[number];
        let mut said = tepui_host_value { size: size_of::<tepui_host_value>(), ..Default::default() };
        host.describe(id, component.into(), &mut said);
        let form = check(&said, component)?;
        let block =
            if matches!(form, Form::Constant | Form::Undefined) { Block::NONE } else { blocks.check(said.block)? };
        let (bits, components, start) = (said.bits as u8, said.components.max(1) as u8, self.operands.len());
        let described = self.siblings(self.first(id)).map(|it| &self.items[it]).find(|it| it.bits != 0);
        let agrees = described.is_none_or(|other| (other.bits, other.components) == (bits, components));
        require(agrees, "its components differ in their width, or in how many of them there are")?;

        let mut extra = None;
        match form {
            Form::Constant => {
                self.add_operand(&tepui_host_source { value: said.constant, component: 0, constant_bits: said.bits })?
            }
            Form::Phi => {
                for edge in blocks.predecessors(block) {
                    let source = host.phi_source(id, component.into(), edge.block.0, edge.index);
                    self.add_operand(&source.ok_or(Error::argument("it is a phi, but the host has no phi_source"))?)?;
                }
            }
            _ => {
                said.sources[..source_count(form, said.source_count)?].iter().try_for_each(|it| self.add_operand(it))?
            }
        }
        if let Some(range) = if form == Form::Unknown { bounds_of(&said)? } else { None } {
            extra = Some(self.bounds.len() as u32);
            self.bounds.push(range)?;
        }
        let (start, count, flags) = (start as u32, (self.operands.len() - start) as u32, said.flags);
        let item = &mut self.items[number];
        *item = Item { bits, components, form, flags, block, start, count, extra, current_at: self.edits, ..*item };
        Ok(())
    }

    /// If an operand was replaced before it was described, puts what stands for it now in its place, for good.
    #[inline]
    pub(super) fn follow_replacements(&mut self, place: u32, number: &mut Number) {
        let next = |item: &Item| item.extra.filter(|_| item.bits == 0).map(Number);
        let mut passed = *number;
        while let Some(after) = next(&self.items[*number]) {
            *number = after;
        }
        while let Some(after) = next(&self.items[passed]) {
            (self.items[passed].extra, passed) = (Some(number.0), after);
            self.operands[place as usize] = Operand::Item(*number);
        }
    }

    /// Takes an id away from its value, and has `by` stand for the components that were not described yet.
    pub fn withdraw(&mut self, id: u64, by: Option<u64>) -> Result {
        let mut next = self.first(id);
        self.edits = self.edits.saturating_add(1);
        while let Some(number) = next {
            let item = self.items[number];
            (self.items[number].standing, next) = (Standing::Withdrawn, item.sibling.some());
            if let Some(by) = by.filter(|_| item.bits == 0) {
                self.items[number].extra = Some(self.mention(by, item.component.into())?.0);
            }
        }
        Ok(())
    }

    /// Gives all that is known of one id to another.
    pub fn rename(&mut self, old: u64, new: u64) -> Result {
        if old != new {
            self.withdraw(new, None)?;
        }
        self.edits = self.edits.saturating_add(1);
        let mut next = self.first(old);
        next.map_or(Ok(()), |first| self.numbers.insert(key(new), first))?;
        while let Some(item) = next.map(|number| &mut self.items[number]) {
            (item.id, item.standing, next) = (new, Standing::Renamed, item.sibling.some());
        }
        Ok(())
    }

    pub(super) fn operands(&self, item: &Item) -> &[Operand] {
        &self.operands[item.start as usize..][..item.count as usize]
    }

    /// Whether a described component still has just the sources that the driver's instruction has.
    pub(super) fn is_current(&mut self, number: Number) -> bool {
        let item = self.items[number];
        let is_live = |operand: &Operand| !matches!(*operand, Operand::Item(it) if self.items[it].standing == Standing::Withdrawn);
        let was_checked = item.current_at == self.edits && self.edits != u32::MAX;
        let is_current = item.standing == Standing::Live && (was_checked || self.operands(&item).iter().all(is_live));
        if is_current {
            self.items[number].current_at = self.edits;
        }
        is_current
    }
}

const NO_SUCH_COMPONENT: &str = "a component is not below the value's count of components, or that is more than 16";
const TOO_MANY: &str = "one query has met far more values than the host's value_count";

fn check(said: &tepui_host_value, component: u8) -> Result<Form> {
    let form = Form::of(said.op, said.flags, said.bits);
    let form = form.ok_or(Error::argument("its operation, {}, is unknown").with(said.op))?;
    if said.flags & !KNOWN_FLAGS != 0 {
        return Err(Error::argument("one of its flags is unknown"));
    } else if !(1..=64).contains(&said.bits) {
        return Err(Error::invalid("its width, {}, is not from 1 to 64").with(said.bits));
    }
    let has_component = (u32::from(component) + 1..=Shape::MOST_COMPONENTS as u32).contains(&said.components.max(1));
    require(has_component, NO_SUCH_COMPONENT)?;
    require(is_float_width(said.bits as u8) || !gives_float(form, said.flags), NO_FLOAT)?;
    let can_saturate = form == Form::Unknown || gives_float(form, said.flags);
    require(can_saturate || said.flags & TEPUI_HOST_SATURATE == 0, "it is saturated, but is no float operation")?;
    let spread = TEPUI_HOST_UNIFORM | TEPUI_HOST_DIVERGENT;
    require(said.flags & spread != spread, "it is called both uniform and divergent")?;
    if let Form::Operation(op) = form {
        let is_masked = said.flags & TEPUI_HOST_MASKED != 0 && can_be_masked(op);
        require(!is_masked || said.bits.is_power_of_two(), "it is masked, but its width is no power of two")?;
        let is_field = matches!(op.signature(), Signature::BitField(_));
        require(!is_field || said.bits > 1, "it has a bit field, but only one bit")?;
    }
    Ok(form)
}

pub(super) const NO_FLOAT: &str = "it gives or takes a float whose width is not 16, 32 or 64";

pub(super) fn is_float_width(bits: u8) -> bool {
    matches!(bits, 16 | 32 | 64)
}

pub(super) fn can_be_masked(op: Op) -> bool {
    matches!(op.signature(), Signature::Shift | Signature::BitField(1))
}

#[inline]
pub(super) fn gives_float(form: Form, flags: u32) -> bool {
    match form {
        Form::Operation(op) => matches!(
            op.signature(),
            Signature::Same(Kind::Float, _) | Signature::Convert(_, Kind::Float) | Signature::Reduce(Kind::Float, _)
        ),
        Form::Unknown => flags & TEPUI_HOST_FLOAT_BOUNDS != 0,
        _ => form == Form::Saturate,
    }
}

fn source_count(form: Form, stated: u32) -> Result<usize> {
    let within = |least: u32, multiple: u32| match (least..=TEPUI_HOST_MOST_SOURCES as u32).contains(&stated) {
        true if stated.is_multiple_of(multiple) => Ok(stated as usize),
        _ => Err(Error::invalid("its operation cannot have {} sources").with(stated)),
    };
    Ok(match form {
        Form::Unknown => return within(0, 1),
        Form::Undefined | Form::Constant | Form::Phi => 0,
        Form::Copy | Form::Saturate => 1,
        Form::Select => 3,
        Form::Operation(op) => match op.signature() {
            Signature::Same(_, count) | Signature::Test(_, count) => count.into(),
            Signature::BitField(count) => usize::from(count) + 2,
            Signature::Shift => 2,
            Signature::Reduce(_, each) => return within(each.into(), each.into()),
            _ => 1,
        },
    })
}
