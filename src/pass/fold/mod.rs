//! Folds constants, propagates copies, and removes constant branches.
//!
//! One walk in layout order resolves each instruction's operands and simplifies it (`rules`). It skips
//! the blocks that folded branches have cut off, replaces parameters that have one value, and joins
//! straight-line blocks (`branches`). A loop's parameters are known only at the end, so the walk is
//! repeated, a bounded number of times, if one of them goes. Structure is kept.

mod branches;
mod constant;
mod rules;

pub(super) use constant::fold_constants;

use crate::cause::Result;
use crate::graph::Block;
use crate::ir::{Edge, Function, Globals, Structure, Value};
use crate::mem::{Region, Table, Vec};
use crate::op::Op;

const MOST_WALKS: usize = 8;

pub(super) fn run(globals: &mut Globals, function: &mut Function, scratch: Region) -> Result<bool> {
    let mut changed = function.structure == Structure::Loose;
    if changed {
        // Which of its joins SPIR-V allows depends on the very branches that may go.
        function.resolve_all();
        super::structurize::run(globals, function, scratch)?;
    }
    let is_structured = function.structure == Structure::Structured;
    for _ in 0..MOST_WALKS {
        let mut folder = Folder {
            blocks: Table::filled(scratch, function.blocks.len(), State { is_live: false, header: Block::NONE })?,
            loops: Vec::new(scratch),
            values: Vec::new(scratch),
            globals,
            function,
            is_structured,
            has_changed: false,
            has_changed_flow: false,
            must_repeat: false,
        };
        folder.walk()?;
        let Folder { has_changed, has_changed_flow, must_repeat, .. } = folder;
        drop(folder);
        changed |= has_changed | has_changed_flow;
        match (has_changed_flow, is_structured) {
            (true, true) => function.relayout_structured(globals, scratch)?,
            (true, false) => function.relayout(globals, scratch)?,
            _ => {}
        }
        if !must_repeat {
            return Ok(changed);
        }
    }
    function.resolve_all();
    Ok(changed)
}

#[derive(Clone, Copy)]
struct State {
    is_live: bool,
    /// The header that named it as a merge or a continue block.
    header: Block,
}

struct Folder<'w, 'g, 'f, 's> {
    globals: &'w mut Globals<'g>,
    function: &'w mut Function<'f>,
    blocks: Table<'s, Block, State>,
    /// The live blocks that have edges from later ones.
    loops: Vec<'s, Block>,
    /// Operands in the making.
    values: Vec<'s, Value>,
    is_structured: bool,
    has_changed: bool,
    has_changed_flow: bool,
    must_repeat: bool,
}

impl Folder<'_, '_, '_, '_> {
    fn walk(&mut self) -> Result {
        for &block in self.function.layout.iter() {
            let data = &self.function[block];
            for named in [data.merge, data.continue_target].into_iter().filter_map(Block::some) {
                self.blocks[named].header = block;
            }
        }
        for position in 0..self.function.layout.len() {
            let block = self.function.layout[position];
            let first = self.function[block].first;
            if let Some(block) = self.enter(block)? {
                self.fold_instructions(block, first)?;
                self.function.outgoing(block).for_each(|edge| self.function.resolve_list(self.function[edge].args));
                self.fold_branch(block)?;
            }
        }
        for index in 0..self.loops.len() {
            self.must_repeat |= self.fold_params(self.loops[index], u32::MAX)?;
        }
        Ok(())
    }

    /// Whether control may take an edge, when the walk is at `position`. Those from later blocks are not known yet.
    #[inline]
    fn may_take(&self, edge: Edge, position: u32) -> bool {
        let edge = &self.function[edge];
        let source = &self.function[edge.from];
        edge.to != Block::NONE && (self.blocks[edge.from].is_live || source.position >= position && source.is_reachable)
    }

    /// Returns the block that the instructions of `block` belong to from now on, unless it is dead.
    fn enter(&mut self, block: Block) -> Result<Option<Block>> {
        let position = self.function[block].position;
        let (mut earlier, mut later, mut last) = (0, 0, Edge::NONE);
        for edge in self.function.incoming(block).filter(|&edge| self.may_take(edge, position)) {
            if self.function[self.function[edge].from].position < position {
                (earlier, last) = (earlier + 1, edge);
            } else {
                later += 1;
            }
        }
        // A later block may be the only way into an irreducible cycle.
        if block != Function::ENTRY && earlier == 0 && (later == 0 || self.is_structured) {
            return Ok(None);
        }
        self.blocks[block].is_live = true;
        if block != Function::ENTRY {
            self.fold_params(block, position)?;
        }
        if later > 0 {
            self.loops.push(block)?;
        }
        self.leave_construct(block, (earlier == 1 && later == 0).then_some(last)).map(Some)
    }

    /// Replaces the parameters that get one value. Returns whether there were any.
    fn fold_params(&mut self, block: Block, position: u32) -> Result<bool> {
        let mut has_replaced = false;
        for (index, at) in self.function[block].params.range().enumerate() {
            let param = self.function.pool[at];
            if let Some(value) = self.only_argument(block, index, position) {
                let value = value.some().map_or_else(|| self.globals.undef(self.function[param].ty), Ok)?;
                self.function.replace(param, value);
                has_replaced = true;
            }
        }
        if has_replaced {
            self.function.drop_removed_params(block);
            self.has_changed = true;
        }
        Ok(has_replaced)
    }

    /// The one value that a parameter gets, apart from itself, or `NONE` if it gets only undefined ones.
    #[inline]
    fn only_argument(&mut self, block: Block, index: usize, position: u32) -> Option<Value> {
        let param = self.function.params(block)[index];
        let (mut only, mut has_undefined, mut next) = (Value::NONE, false, self.function.first_incoming(block));
        while let Some(edge) = next {
            next = self.function.next_incoming(edge);
            if self.may_take(edge, position) {
                match self.function.resolve(self.function.args(edge)[index]) {
                    arg if arg == param || arg == only => {}
                    arg if self.globals.is_undef(arg) => has_undefined = true,
                    arg if only == Value::NONE => only = arg,
                    _ => return None,
                }
            }
        }
        // An undefined value may be taken to be the other one, but only a constant is sure to dominate.
        (!has_undefined || !only.is_local()).then_some(only)
    }

    fn fold_instructions(&mut self, block: Block, mut value: Value) -> Result {
        while let Some(node) = self.function.nodes.get_mut(value) {
            node.block = block;
            let (op, operands, next) = (node.op, node.operands(), node.next());
            self.function.resolve_list(operands);
            if op.is_pure() || operands.len == 1 && matches!(op, Op::Access | Op::InBoundsAccess) {
                self.simplify(value)?;
            }
            value = next;
        }
        Ok(())
    }
}
