//! The cursor, and what is kept of each function that it enters.

use super::Builder;
use crate::error::{Error, Result};
use crate::graph::Block;
use crate::ir::{BlockData, Function, FunctionId, Location, Node, Structure, Value};
use crate::mem::{BitSet, Region, Table, Vec};
use crate::op::Op;

/// Each function numbers its values and blocks from zero. Up to these counts, one skips the numbers that others have
/// used, so that a mix-up is caught. A skipped number takes a table entry, hence the bounds.
const DISTINCT_VALUES: usize = 256;
const DISTINCT_BLOCKS: usize = 64;

/// A place in a function, where new instructions go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cursor {
    /// Before an instruction.
    Before(u32),
    /// After an instruction. After a phi or a parameter is the start of its block.
    After(u32),
    /// At the start of a block, after its phis. A function's first block is 0.
    Start(u32),
    /// At the end of a block, but before its terminator if it has one.
    End(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub function: FunctionId,
    pub draft: usize,
    pub block: Block,
    /// New instructions go before this one, or at the end of the block if it is `NONE`.
    pub next: Value,
    pub location: Location,
}

/// The innermost loop around a block.
#[derive(Clone, Copy)]
pub(super) struct Nest {
    pub header: Block,
    pub is_continuing: bool,
}

const OUTSIDE: Nest = Nest { header: Block::NONE, is_continuing: false };

/// The value that a phi has on coming from a block.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub phi: Value,
    pub value: Value,
    pub block: Block,
    /// The block's terminator, if it had one. That takes the source along if the block is split.
    pub terminator: Value,
}

pub(super) struct Draft<'a> {
    pub function: FunctionId,
    /// `None` for a number that is no block.
    pub nests: Table<'a, Block, Option<Nest>>,
    /// The new ones. They join their blocks' parameters at the end, so that each edge's arguments move only once.
    pub phis: Vec<'a, Value>,
    pub sources: Vec<'a, Source>,
}

impl<'a> Draft<'a> {
    /// Also marks as removed the values that passes have left outside the layout, so that none can be used.
    fn new(id: FunctionId, function: &mut Function, scratch: Region<'a>) -> Result<Self> {
        let mut nests = Table::filled(scratch, function.blocks.len(), None)?;
        let mut placed = BitSet::new(scratch, function.nodes.len())?;
        for &block in function.blocks_in_use() {
            let data = &function[block];
            let outer = nests.get(data.construct).copied().flatten().unwrap_or(OUTSIDE);
            nests[block] = Some(match function.blocks.get(outer.header) {
                _ if data.is_loop_header() && function.structure != Structure::Unstructured => {
                    Nest { header: block, is_continuing: false }
                }
                Some(header) if header.continue_target != outer.header => {
                    Nest { is_continuing: data.position >= function[header.continue_target].position, ..outer }
                }
                _ => outer,
            });
            for value in function.params(block).iter().copied().chain(function.instructions(block)) {
                placed.insert(value);
            }
        }
        for value in function.nodes.keys().filter(|&value| !placed.contains(value)) {
            function[value] = Node::removed(Value::NONE);
        }
        Ok(Self { function: id, nests, phis: Vec::new(scratch), sources: Vec::new(scratch) })
    }
}

impl<'a> Builder<'a> {
    /// Moves the cursor. A function gets its body, with an empty block 0, when the cursor first enters it.
    ///
    /// New instructions take the source line of the one that they go before.
    pub fn set_cursor(&mut self, function: u32, cursor: Cursor) {
        self.act(|builder| builder.move_to(builder.function_id(function)?, cursor));
    }

    /// The block that the cursor is in. After a jump, that is still the block that the jump ends.
    pub fn current_block(&mut self) -> u32 {
        self.step(|builder| Ok(builder.position()?.block.0))
    }

    /// A new, empty block for jumps to lead to, in the loop that the cursor is in. The cursor stays where it is.
    pub fn block(&mut self) -> u32 {
        self.step(|builder| Ok(builder.add_block(builder.nest()?)?.0))
    }

    pub(super) fn move_to(&mut self, id: FunctionId, cursor: Cursor) -> Result {
        let draft = match self.draft_of.get([id.0]) {
            Some(draft) => draft,
            None => {
                self.drafts.push(Draft::new(id, &mut self.module.functions[id], self.module.arena.scratch())?)?;
                self.draft_of.insert([id.0], self.drafts.len() - 1).map(|()| self.drafts.len() - 1)?
            }
        };
        let start =
            Position { function: id, draft, block: Function::ENTRY, next: Value::NONE, location: Location::NONE };
        self.position = Some(start);
        let function = &self.module.functions[id];
        let (block, next) = match cursor {
            Cursor::Before(value) | Cursor::After(value) => match (function[self.local(value)?], cursor) {
                (node, Cursor::After(_)) if node.op == Op::Param => (node.block, function[node.block].first),
                (node, Cursor::After(_)) => (node.block, node.next()),
                (node, _) if node.op != Op::Param => (node.block, Value(value)),
                _ => return Err(Error::argument("no instruction can go before a phi or a parameter")),
            },
            Cursor::Start(block) => (Block(block), function[self.label(block)?].first),
            Cursor::End(block) => (Block(block), self.terminator(self.label(block)?)?),
        };
        let location = function.nodes.get(next).map_or(Location::NONE, |node| node.location);
        self.position = Some(Position { block, next, location, ..start });
        Ok(())
    }

    pub(super) fn position(&self) -> Result<Position> {
        self.position.ok_or(Error::argument("the cursor is in no function"))
    }

    /// The position, if an instruction may go there.
    pub(super) fn open_position(&self) -> Result<Position> {
        let position = self.position()?;
        if position.next == Value::NONE && self.terminator(position.block)? != Value::NONE {
            return Err(Error::invalid("code follows the jump that ends block {}").with(position.block.0));
        }
        Ok(position)
    }

    /// Moves the cursor to the start of a block of its function.
    pub(super) fn enter(&mut self, block: Block) -> Result {
        self.position = Some(Position { block, next: self.function()?[block].first, ..self.position()? });
        Ok(())
    }

    pub(super) fn function(&self) -> Result<&Function<'a>> {
        Ok(&self.module.functions[self.position()?.function])
    }

    pub(super) fn function_mut(&mut self) -> Result<&mut Function<'a>> {
        self.position().map(|position| &mut self.module.functions[position.function])
    }

    pub(super) fn draft_mut(&mut self) -> Result<&mut Draft<'a>> {
        self.position().map(|position| &mut self.drafts[position.draft])
    }

    /// `NONE` while the block is open.
    pub(super) fn terminator(&self, block: Block) -> Result<Value> {
        let function = self.function()?;
        Ok(if function.terminator(block).is_terminator() { function[block].last } else { Value::NONE })
    }

    pub(super) fn nest(&self) -> Result<Nest> {
        let position = self.position()?;
        Ok(self.drafts[position.draft].nests[position.block].unwrap_or(OUTSIDE))
    }

    pub(super) fn add_block(&mut self, nest: Nest) -> Result<Block> {
        let block = self.function_mut()?.add_block()?;
        self.adopt_blocks(nest).map(|()| block)
    }

    /// Lets the caller name the blocks that have just been added.
    pub(super) fn adopt_blocks(&mut self, nest: Nest) -> Result {
        let count = self.function()?.blocks.len();
        Ok(self.draft_mut()?.nests.resize(count, Some(nest))?)
    }

    /// Checks a caller's number for a block.
    pub(super) fn label(&self, number: u32) -> Result<Block> {
        let nest = self.drafts[self.position()?.draft].nests.get(Block(number)).copied().flatten();
        let missing = Error::argument("the function has no block {}: it is another function's, or was removed");
        nest.map(|_| Block(number)).ok_or(missing.with(number))
    }

    /// Checks a caller's number for an instruction, a phi or a parameter.
    pub(super) fn local(&self, number: u32) -> Result<Value> {
        if self.function()?.op(Value(number)) != Op::Removed {
            return Ok(Value(number));
        }
        Err(Error::argument("the function has no value {}: it is another function's, or was removed").with(number))
    }

    /// Ends a call, with the cursor's function ready to give out fresh numbers.
    pub(super) fn settle(&mut self) -> Result {
        let Some(position) = self.position else { return Ok(()) };
        self.skip_used_numbers(position.function)?;
        Ok(self.drafts[position.draft].nests.resize(self.module.functions[position.function].blocks.len(), None)?)
    }

    pub(super) fn skip_used_numbers(&mut self, id: FunctionId) -> Result {
        let function = &mut self.module.functions[id];
        let (values, blocks) = (self.numbered.0.max(function.nodes.len()), self.numbered.1.max(function.blocks.len()));
        self.numbered = (values, blocks);
        if values < DISTINCT_VALUES {
            function.nodes.resize(values, Node::removed(Value::NONE))?;
        }
        if blocks < DISTINCT_BLOCKS { Ok(function.blocks.resize(blocks, BlockData::EMPTY)?) } else { Ok(()) }
    }
}
