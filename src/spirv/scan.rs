//! A first look at a module: checks its framing, gives every id its handle, and sizes the tables.

use super::{HEADER_WORDS, LARGEST_BOUND, MAGIC, TOO_FEW};
use crate::error::{Error, Place, Result, require};
use crate::graph::Block;
use crate::ir::{Flags, Note, Value, mistaken_input};
use crate::mem::{Region, Vec};
use crate::op::Grammar;
use crate::op::spv::opcode;

/// A gigabyte. It keeps every count below the 2^29 that a handle can hold.
const MOST_WORDS: usize = 1 << 28;

/// Who may use an id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope(u32);

impl Scope {
    pub const UNDEFINED: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    /// The id of a function.
    pub const FUNCTION: Self = Self(2);

    pub fn values_of(function: usize) -> Self {
        Self(4 + 2 * function as u32)
    }

    pub fn labels_of(function: usize) -> Self {
        Self(5 + 2 * function as u32)
    }

    pub fn is_label(self) -> bool {
        self.0 > 4 && self.0 % 2 == 1
    }
}

/// What an id stands for.
#[derive(Clone, Copy)]
pub(super) struct Id {
    /// For a label, the number of its block.
    pub value: Value,
    /// Those of a local value or a label wait here until its function is read.
    pub notes: Note,
    /// The scope, above eight bits of flags.
    packed: u32,
}

const UNDEFINED: Id = Id::new(Value::NONE, Scope::UNDEFINED);

impl Id {
    #[inline(always)]
    const fn new(value: Value, scope: Scope) -> Self {
        Self { value, notes: Note::NONE, packed: scope.0 << 8 }
    }

    #[inline(always)]
    pub fn scope(&self) -> Scope {
        Scope(self.packed >> 8)
    }

    #[inline(always)]
    pub fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.packed as u8)
    }

    pub fn add_flags(&mut self, flags: Flags) {
        self.packed |= u32::from(flags.bits());
    }

    pub fn block(&self) -> Block {
        Block(self.value.0)
    }
}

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

pub(super) struct Outline<'s> {
    bound: usize,
    pub ids: Vec<'s, Id>,
    pub functions: Vec<'s, Extent>,
    pub globals: usize,
    pub directives: usize,
    pub notes: usize,
    pub lines: usize,
    pub operands: usize,
    pub string_bytes: usize,
}

/// Checks the header, whose byte order is the host's by now, and returns the id bound.
fn check_header(words: &[u32]) -> Result<usize> {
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
    Ok(words[3] as usize)
}

pub(super) fn scan<'s>(words: &[u32], scratch: Region<'s>) -> Result<Outline<'s>> {
    // A bound may be far above the ids that are used.
    let bound = check_header(words)?;
    let ids = Vec::filled(scratch, bound.min(words.len()), UNDEFINED)?;
    let functions = Vec::new(scratch);
    let mut outline =
        Outline { bound, ids, functions, globals: 0, directives: 0, notes: 0, lines: 0, operands: 0, string_bytes: 0 };
    let mut at = HEADER_WORDS;
    while at < words.len() {
        outline.scan_global(words, &mut at).map_err(|error| error.at(Place::Word(at as u32)))?;
    }
    Ok(outline)
}

/// The opcode, the grammar and the words of the instruction at `at`.
#[inline(always)]
fn frame(words: &[u32], at: usize) -> Result<(u16, Grammar, &[u32])> {
    let first = *words.get(at).ok_or(Error::invalid("the module is cut short within a function"))?;
    let (opcode, count) = (first as u16, (first >> 16) as usize);
    require(count > 0, "an instruction has a length of zero")?;
    let instruction =
        words.get(at..at + count).ok_or(Error::invalid("the module is cut short within an instruction"))?;
    Ok((opcode, Grammar::of(opcode)?, instruction))
}

/// The other instructions of a function take the next local handle, whether they have a result or not.
#[inline(always)]
pub(super) fn makes_no_node(opcode: u16) -> bool {
    matches!(opcode, opcode::NOP | opcode::LINE | opcode::NO_LINE | opcode::LOOP_MERGE..=opcode::LABEL)
}

impl Outline<'_> {
    #[inline(always)]
    fn define(&mut self, grammar: Grammar, instruction: &[u32], value: Value, scope: Scope) -> Result {
        let id = instruction.get(1 + usize::from(grammar.has_type()));
        let id = *id.ok_or(TOO_FEW)?;
        if (self.ids.len()..self.bound).contains(&(id as usize)) {
            self.ids.resize(id as usize + 1, UNDEFINED)?;
        }
        match self.ids.get_mut(id as usize) {
            Some(slot) if id != 0 && slot.scope() == Scope::UNDEFINED => *slot = Id::new(value, scope),
            Some(_) if id != 0 => return Err(Error::invalid("id {} is defined twice").with(id)),
            _ => return Err(Error::invalid("id {} is zero or not below the id bound").with(id)),
        }
        Ok(())
    }

    #[inline]
    fn scan_global(&mut self, words: &[u32], at: &mut usize) -> Result {
        let (opcode, grammar, instruction) = frame(words, *at)?;
        if grammar.has_result() {
            let scope = if opcode == opcode::FUNCTION { Scope::FUNCTION } else { Scope::GLOBAL };
            self.define(grammar, instruction, Value::global(self.globals), scope)?;
            self.globals += 1;
        }
        let mut operands = instruction.len() - 1 - usize::from(grammar.has_type()) - usize::from(grammar.has_result());
        match opcode {
            opcode::FUNCTION => return self.scan_function(words, at),
            opcode::SOURCE_CONTINUED..=opcode::STRING | opcode::EXTENSION | opcode::EXT_INST_IMPORT => {
                let fixed = usize::from(matches!(opcode, opcode::NAME | opcode::MEMBER_NAME));
                self.string_bytes += 4 * operands.saturating_sub(fixed);
                self.notes += fixed;
                self.directives += 1 - fixed;
                operands = if opcode == opcode::NAME { 1 } else { operands.min(4) };
            }
            opcode::DECORATE | opcode::MEMBER_DECORATE => {
                self.notes += 1;
                operands = operands.saturating_sub(1);
            }
            opcode::MEMORY_MODEL..=opcode::CAPABILITY => {
                self.directives += 1;
                self.string_bytes += if opcode == opcode::ENTRY_POINT { 4 * operands } else { 0 };
            }
            opcode::LINE => self.lines += 1,
            _ => {}
        }
        self.operands += operands;
        *at += instruction.len();
        Ok(())
    }

    fn scan_function(&mut self, words: &[u32], at: &mut usize) -> Result {
        let (values, labels) = (Scope::values_of(self.functions.len()), Scope::labels_of(self.functions.len()));
        let mut extent = Extent { start: *at as u32, global: self.globals as u32 - 1, ..Extent::default() };
        *at += (words[*at] >> 16) as usize;
        // The words that are no operands.
        let mut overhead = 0;
        while extent.end == 0 {
            let (opcode, grammar, instruction) = frame(words, *at)?;
            overhead += 1 + u32::from(grammar.has_type());
            match opcode {
                opcode::FUNCTION => return Err(Error::invalid("a function starts within another")),
                opcode::FUNCTION_END => extent.end = (*at + instruction.len()) as u32,
                opcode::LABEL => {
                    self.define(grammar, instruction, Value(extent.blocks), labels)?;
                    extent.blocks += 1;
                }
                opcode::LINE => {
                    self.lines += 1;
                    overhead += instruction.len() as u32 - 1;
                }
                _ if makes_no_node(opcode) => {}
                _ => {
                    if grammar.has_result() {
                        self.define(grammar, instruction, Value(extent.nodes), values)?;
                        overhead += 1;
                    } else if let opcode::BRANCH..=opcode::SWITCH = opcode {
                        extent.edges += instruction.len() as u32 / 2;
                    }
                    extent.nodes += 1;
                }
            }
            *at += instruction.len();
        }
        extent.operands = (extent.end - extent.start).saturating_sub(overhead);
        self.operands += 1;
        Ok(self.functions.push(extent)?)
    }
}
