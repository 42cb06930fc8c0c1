//! A first look at a module: checks its framing, gives every id its handle, and sizes the tables.

use super::ids::{Ids, Stamp};
use super::{HEADER_WORDS, LARGEST_BOUND, MAGIC, TOO_FEW};
use crate::error::{Error, Place, Result, require};
use crate::ir::{Value, mistaken_input};
use crate::mem::{Region, Vec};
use crate::op::Grammar;
use crate::op::spv::opcode;

/// A gigabyte. It keeps every count below the 2^29 that a handle can hold.
const MOST_WORDS: usize = 1 << 28;

/// Where a function is, and how large its tables must be.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub start: u32,
    /// Just past its `OpFunctionEnd`.
    pub end: u32,
    pub global: u32,
    pub nodes: u32,
    pub operands: u32,
    pub blocks: u32,
    pub edges: u32,
}

/// How large the tables of the module must be.
#[derive(Default)]
pub(super) struct Counts {
    pub globals: usize,
    pub directives: usize,
    pub notes: usize,
    pub lines: usize,
    pub operands: usize,
    pub string_words: usize,
}

pub(super) struct Outline<'s> {
    pub ids: Ids<'s>,
    pub functions: Vec<'s, Extent>,
    pub counts: Counts,
}

#[inline(never)]
pub(super) fn scan<'s>(words: &[u32], scratch: Region<'s>) -> Result<Outline<'s>> {
    check_header(words)?;
    let ids = Ids::new(words[3], words.len(), scratch)?;
    let mut outline = Outline { ids, functions: Vec::new(scratch), counts: Counts::default() };
    let mut at = HEADER_WORDS;
    outline.scan_globals(words, &mut at).map_err(|error| error.at(Place::Word(at as u32)))?;
    Ok(outline)
}

/// The header's byte order is the host's by now.
fn check_header(words: &[u32]) -> Result {
    let at = |word| move |error: Error| error.at(Place::Word(word));
    if words.first() != Some(&MAGIC) {
        let start: heapless::Vec<u8, 256> = words.iter().flat_map(|word| word.to_ne_bytes()).take(256).collect();
        let error = Error::invalid("the input is not SPIR-V: it does not start with the magic number");
        return Err(mistaken_input(&start).unwrap_or(error)).map_err(at(0));
    }
    require(words.len() >= HEADER_WORDS, "the module is cut short within its header")
        .map_err(at(words.len() as u32))?;
    if words.len() > MOST_WORDS {
        return Err(Error::limit("the module is larger than 1 GiB"));
    }
    super::check_version(words[1]).map_err(at(1))?;
    if words[3] > LARGEST_BOUND {
        return Err(Error::limit("the id bound, {}, is above SPIR-V's limit of 4194303").with(words[3])).map_err(at(3));
    }
    Ok(())
}

/// The words of the instruction that `words` start with, whose first is `first`.
#[cfg_attr(not(for_size), inline(always))]
fn frame(first: u32, words: &[u32]) -> Result<&[u32]> {
    require(first >> 16 > 0, "an instruction has a length of zero")?;
    words.get(..(first >> 16) as usize).ok_or(Error::invalid("the module is cut short within an instruction"))
}

/// The other instructions of a function take the next local handle, whether they have a result or not.
#[cfg_attr(not(for_size), inline(always))]
pub(super) fn makes_no_node(opcode: u16) -> bool {
    matches!(opcode, opcode::NOP | opcode::LINE | opcode::NO_LINE | opcode::LOOP_MERGE..=opcode::LABEL)
}

impl Outline<'_> {
    /// Leaves `at` at a fault.
    #[cfg_attr(not(for_size), inline(always))]
    fn scan_globals(&mut self, words: &[u32], at: &mut usize) -> Result {
        while let Some(rest @ &[first, ..]) = words.get(*at..) {
            let (opcode, instruction) = (first as u16, frame(first, rest)?);
            self.scan_global(opcode, instruction)?;
            let end = *at + instruction.len();
            *at = if opcode == opcode::FUNCTION { self.scan_function(words, *at, end)? } else { end };
        }
        Ok(())
    }

    #[cfg_attr(not(for_size), inline(always))]
    fn scan_global(&mut self, opcode: u16, instruction: &[u32]) -> Result {
        let (counts, mut operands) = (&mut self.counts, instruction.len() - 1);
        if let opcode::DECORATE | opcode::MEMBER_DECORATE = opcode {
            counts.notes += 1;
            operands = operands.saturating_sub(1);
        } else if let opcode::NAME | opcode::MEMBER_NAME = opcode {
            counts.notes += 1;
            counts.string_words += operands.saturating_sub(1);
            operands = 1 + usize::from(opcode == opcode::MEMBER_NAME);
        } else if let grammar = Grammar::of(opcode)?
            && grammar.has_result()
        {
            let place = 1 + usize::from(grammar.has_type());
            let stamp = if opcode == opcode::FUNCTION { Stamp::FUNCTION } else { Stamp::GLOBAL };
            self.ids.define(*instruction.get(place).ok_or(TOO_FEW)?, Value::global(counts.globals), stamp)?;
            counts.globals += 1;
            operands -= place;
            if let opcode::STRING | opcode::EXT_INST_IMPORT = opcode {
                counts.string_words += core::mem::replace(&mut operands, 1);
            }
        } else if opcode == opcode::LINE {
            counts.lines += 1;
        } else if let opcode::SOURCE_CONTINUED..=opcode::CAPABILITY = opcode {
            counts.directives += 1;
            counts.string_words += if opcode <= opcode::ENTRY_POINT { operands } else { 0 };
            operands = if opcode <= opcode::EXTENSION { operands.min(4) } else { operands };
        }
        counts.operands += operands;
        Ok(())
    }

    /// Returns where the function ends.
    #[inline(never)]
    fn scan_function(&mut self, words: &[u32], start: usize, body: usize) -> Result<usize> {
        let mut extent = Extent { start: start as u32, global: self.counts.globals as u32 - 1, ..Extent::default() };
        let mut rest = &words[body..];
        let scanned = self.scan_body(&mut rest, &mut extent);
        extent.end = (words.len() - rest.len()) as u32;
        scanned.map_err(|error| error.at(Place::Word(extent.end)))?;
        self.functions.push(extent)?;
        Ok(extent.end as usize)
    }

    /// Leaves `rest` past the function's end, or at a fault.
    #[cfg_attr(not(for_size), inline(always))]
    fn scan_body(&mut self, rest: &mut &[u32], extent: &mut Extent) -> Result {
        let (stamp, words) = (Stamp::unread(self.functions.len()), rest.len());
        // The words that are no operands, but for three of each node.
        let mut overhead = 0_isize;
        loop {
            let first = *rest.first().ok_or(Error::invalid("the module is cut short within a function"))?;
            let (opcode, instruction) = (first as u16, frame(first, rest)?);
            let (grammar, word) = (Grammar::of(opcode)?, |place| instruction.get(place).ok_or(TOO_FEW));
            if grammar.has_type() {
                require(opcode != opcode::FUNCTION, "a function starts within another")?;
                self.ids.define(*word(2)?, Value(extent.nodes), stamp)?;
                extent.nodes += 1;
            } else if opcode == opcode::LABEL {
                self.ids.define(*word(1)?, Value(extent.blocks), stamp.labels())?;
                extent.blocks += 1;
                overhead += 1;
            } else if opcode == opcode::FUNCTION_END {
                *rest = &rest[instruction.len()..];
                extent.operands = ((words - rest.len()) as isize - overhead - 3 * extent.nodes as isize) as u32;
                return Ok(());
            } else if makes_no_node(opcode) {
                self.counts.lines += usize::from(opcode == opcode::LINE);
                overhead += if opcode == opcode::LINE { instruction.len() as isize } else { 1 };
            } else {
                if let opcode::BRANCH..=opcode::SWITCH = opcode {
                    extent.edges += instruction.len() as u32 / 2;
                } else if grammar.has_result() {
                    self.ids.define(*word(1)?, Value(extent.nodes), stamp)?;
                }
                extent.nodes += 1;
                overhead -= 2;
            }
            *rest = &rest[instruction.len()..];
        }
    }
}
