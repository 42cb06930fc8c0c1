//! The order of a module and of a function, with constructs as flat enter and leave events. Linear, and with no stack,
//! since each block knows the construct around it.

use super::{DIRECTIVE, EDGE, LABEL, MERGE, View, item_number};
use crate::error::Result;
use crate::graph::{Block, Cfg};
use crate::ir::{Directive, Function, Section, Structure};
use crate::op::Op;

/// What a walk has come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A capability, an extension, the memory model, an entry point, an execution mode or source text.
    Directive,
    /// A type, a constant, a variable, a string or an imported set.
    Declaration,
    /// A function, which has a walk of its own.
    Function,
    /// A parameter of the function.
    Parameter,
    /// The start of a block. The item's operands are the blocks that lead to it.
    Block,
    /// A phi of that block.
    Phi,
    /// An instruction. The last of a block is its terminator.
    Instruction,
    /// The `OpSelectionMerge` or `OpLoopMerge` before a terminator.
    Merge,
    /// One target of that terminator, in order. The item's operands are the target, then pairs of one of its phis and
    /// the value that this edge gives it.
    Edge,
    /// The arms of an if follow. It comes after the edges of the header.
    If,
    /// The blocks of the false arm follow. An arm that is only an edge has none, and no such event. A loop has one
    /// too if its header branches two ways into its body.
    Else,
    /// A loop follows, from its header on.
    Loop,
    /// The loop's continue construct follows. A header that is its own continue block has no such event.
    Continue,
    /// The cases of a switch follow. It comes after the edges of the header.
    Switch,
    /// The blocks of one case follow, or of several that share them.
    Case,
    /// The innermost if, loop or switch ends. Its merge block follows.
    Leave,
}

/// A step of a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What it is.
    pub kind: EventKind,
    /// What it is about. From [`EventKind::If`] on, that is the construct's merge instruction.
    pub item: u32,
    /// The block that the item is in, if it is in a function.
    pub block: Option<u32>,
}

impl View<'_> {
    /// Visits the function's parameters and blocks, each block after those that dominate it. Only a structured
    /// function has events for its constructs.
    ///
    /// A view of no function visits the module instead: the capabilities, extensions and memory model, then the
    /// declarations, the functions and the other directives. Only forward pointers, function pointers and debug
    /// information name what comes later.
    pub fn walk(&self, mut visit: impl FnMut(Event) -> Result) -> Result {
        let Some(function) = self.function else { return self.walk_module(visit) };
        let mut visit = |kind, item, block: Block| visit(Event { kind, item, block: Some(block.0) });
        for param in function.params(Function::ENTRY) {
            visit(EventKind::Parameter, param.0, Function::ENTRY)?;
        }
        let mut open = Block::NONE;
        for &block in function.layout.iter() {
            let (data, is_structured) = (&function[block], function.structure == Structure::Structured);
            let mut mark = |kind, header: Block| visit(kind, item_number(MERGE, header.0), header);
            if let Some(header) = function.blocks.get(open).filter(|header| header.merge == block) {
                mark(EventKind::Leave, core::mem::replace(&mut open, header.construct))?;
            } else if let Some(kind) = part_starting_at(function, open, block) {
                mark(kind, open)?;
            }
            if is_structured && data.is_loop_header() {
                mark(EventKind::Loop, block)?;
            }
            walk_block(function, block, &mut visit)?;
            if is_structured && data.is_header() {
                open = block;
                if !data.is_loop_header() {
                    let kind = if function.is_switch(block) { EventKind::Switch } else { EventKind::If };
                    visit(kind, item_number(MERGE, block.0), block)?;
                }
            }
        }
        Ok(())
    }

    fn walk_module(&self, mut visit: impl FnMut(Event) -> Result) -> Result {
        let module = self.module;
        let directives = |are_first: bool| {
            let is_first = |directive: &Directive| {
                let section = Directive::section(directive.opcode);
                matches!(section, Some(Section::Capabilities | Section::Extensions | Section::MemoryModel))
            };
            let chosen = (0..).zip(module.directives.iter()).filter(move |(_, it)| is_first(it) == are_first);
            chosen.map(|(index, _)| (EventKind::Directive, item_number(DIRECTIVE, index)))
        };
        let declarations = module.declarations(module.arena.scratch())?;
        let declarations = declarations.iter().filter(|&&value| module.globals.function(value).is_none());
        directives(true)
            .chain(declarations.map(|value| (EventKind::Declaration, value.0)))
            .chain(module.function_ids().map(|id| (EventKind::Function, module.functions[id].global.0)))
            .chain(directives(false))
            .try_for_each(|(kind, item)| visit(Event { kind, item, block: None }))
    }
}

/// Whether a later part of the construct of `header`, which may be `NONE`, starts at a block within it.
fn part_starting_at(function: &Function, header: Block, block: Block) -> Option<EventKind> {
    let data = function.blocks.get(header)?;
    let has_first_arm = || ![data.merge, data.continue_target, header].contains(&function.successor(header, 0));
    match function.terminator(header) {
        _ if block == data.continue_target => Some(EventKind::Continue),
        Op::Jump => None,
        _ if data.is_loop_header() && !has_first_arm() => None,
        Op::Switch => function.incoming(block).any(|edge| function[edge].from == header).then_some(EventKind::Case),
        _ => (block == function.successor(header, 1) && block != function.successor(header, 0))
            .then_some(EventKind::Else),
    }
}

fn walk_block(function: &Function, block: Block, visit: &mut impl FnMut(EventKind, u32, Block) -> Result) -> Result {
    visit(EventKind::Block, item_number(LABEL, block.0), block)?;
    if block != Function::ENTRY {
        function.params(block).iter().try_for_each(|phi| visit(EventKind::Phi, phi.0, block))?;
    }
    for value in function.instructions(block) {
        if function[value].op.is_terminator() && function[block].is_header() {
            visit(EventKind::Merge, item_number(MERGE, block.0), block)?;
        }
        visit(EventKind::Instruction, value.0, block)?;
    }
    function.outgoing(block).try_for_each(|edge| visit(EventKind::Edge, item_number(EDGE, edge.0), block))
}
