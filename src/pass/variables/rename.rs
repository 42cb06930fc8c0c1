//! Replaces the loads and stores of slots by the values that reach them, in one walk in dominator order.

use super::paths::{Marks, Path, PathData, Tree};
use super::phis::Phis;
use super::scan::Uses;
use crate::cause::{Cause, Result};
use crate::graph::{Block, Dominators};
use crate::ir::{Builder, Flags, Function, Globals, Value};
use crate::mem::{Handle, Region, Vec};
use crate::op::Op;

/// A value that a slot has in the blocks that `block` dominates.
#[derive(Clone, Copy)]
struct Definition {
    value: Value,
    block: Block,
    /// The definition that this one hides.
    earlier: u32,
}

/// Returns whether anything changed.
pub(super) fn rename(
    globals: &mut Globals,
    function: &mut Function,
    uses: &Uses,
    phis: &Phis,
    (order, dominators): (&[Block], &Dominators),
    scratch: Region,
) -> Result<bool> {
    let tree = &uses.tree;
    let mut renamer = Renamer {
        newest: Vec::filled(scratch, tree.slots.len(), u32::MAX)?,
        definitions: Vec::with_capacity(scratch, 2 * tree.slots.len() + phis.params.len())?,
        values: Vec::new(scratch),
        block: Function::ENTRY,
        has_changed: uses.has_split_copies,
        globals,
        function,
        tree,
        dominators,
    };
    for &(path, value) in uses.initializers.iter() {
        renamer.store(path, value, renamer.function[Function::ENTRY].first)?;
    }
    let slot_of = |param: Value| phis.slots.get(param.index().wrapping_sub(phis.params.first()?.index())).copied();
    let mut accesses = uses.accesses.iter().peekable();
    for &block in order {
        renamer.block = block;
        for at in renamer.function[block].params.range() {
            let param = renamer.function.pool[at];
            slot_of(param).map_or(Ok(()), |slot| renamer.define(slot, param))?;
        }
        while let Some(&(value, path)) = accesses.next_if(|access| renamer.function[access.0].block == block) {
            renamer.rewrite(value, path)?;
        }
        renamer.pass_arguments(slot_of)?;
    }
    // No definition dominates an unreachable block, so all that it passes is undefined.
    renamer.newest.fill(u32::MAX);
    for position in 0..renamer.function.layout.len() {
        renamer.block = renamer.function.layout[position];
        if !renamer.function[renamer.block].is_reachable {
            renamer.pass_arguments(slot_of)?;
        }
    }
    Ok(renamer.has_changed)
}

struct Renamer<'r, 'g, 'f, 's> {
    globals: &'r mut Globals<'g>,
    function: &'r mut Function<'f>,
    tree: &'r Tree<'r>,
    dominators: &'r Dominators<'r>,
    block: Block,
    /// For each slot, the top of its stack in `definitions`. Stale ones are popped when it is read.
    newest: Vec<'s, u32>,
    definitions: Vec<'s, Definition>,
    /// The aggregates that are being built or taken apart.
    values: Vec<'s, Value>,
    has_changed: bool,
}

impl Renamer<'_, '_, '_, '_> {
    #[inline(always)]
    fn define(&mut self, slot: u32, value: Value) -> Result {
        let newest = &mut self.newest[slot as usize];
        match self.definitions.get_mut(*newest as usize) {
            Some(definition) if definition.block == self.block => definition.value = value,
            _ => {
                let earlier = core::mem::replace(newest, self.definitions.len() as u32);
                self.definitions.push(Definition { value, block: self.block, earlier })?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn current(&mut self, slot: u32) -> Result<Value> {
        let newest = &mut self.newest[slot as usize];
        while let Some(definition) = self.definitions.get(*newest as usize) {
            if definition.block == self.block || self.dominators.dominates(definition.block, self.block) {
                return Ok(definition.value);
            }
            *newest = definition.earlier;
        }
        self.globals.undef(self.tree.paths[self.tree.slots[slot as usize]].ty)
    }

    #[inline]
    fn pass_arguments(&mut self, slot_of: impl Fn(Value) -> Option<u32>) -> Result {
        for edge in self.function.outgoing(self.block) {
            let (params, args) = (self.function[self.function[edge].to].params, self.function[edge].args);
            // The new parameters come last.
            for (param, arg) in params.range().zip(args.range()).rev() {
                let Some(slot) = slot_of(self.function.pool[param]) else { break };
                self.function.pool[arg] = self.current(slot)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn rewrite(&mut self, value: Value, path: Path) -> Result {
        let (tree, node) = (self.tree, self.function[value]);
        let whole = &tree.paths[tree.whole(path)];
        let has_slots = whole.first_slot < whole.end_slot;
        let is_void = tree.is_void(path);
        let leaves_memory = is_void || has_slots && !whole.marks.contains(Marks::MIXED);
        match node.op {
            Op::Load if is_void => self.function.replace(value, self.globals.undef(node.ty)?),
            Op::Load if has_slots => {
                let loaded = self.load(path, value)?;
                self.function.replace(value, loaded);
            }
            Op::Store if is_void => self.function.remove(value),
            Op::Store if has_slots => {
                let stored = self.function.resolve(self.function.operands(value)[1]);
                self.store(path, stored, value)?;
                if leaves_memory {
                    self.function.remove(value);
                }
            }
            // What debug information says of a variable is wrong once any of it has left memory.
            Op::Opaque
                if node.flags.contains(Flags::HINT)
                    && (is_void || tree.paths[whole.root].end_slot > tree.paths[whole.root].first_slot) =>
            {
                self.function.remove(value);
            }
            Op::Load | Op::Store | Op::Opaque | Op::Removed => return Ok(()),
            _ if leaves_memory => self.function.remove(value),
            _ => return Ok(()),
        }
        self.has_changed = true;
        Ok(())
    }

    /// The value at `path`, built before the instruction `load`.
    #[inline(always)]
    fn load(&mut self, path: Path, load: Value) -> Result<Value> {
        let data = &self.tree.paths[path];
        if data.marks.contains(Marks::SLOT) {
            return self.current(data.first_slot);
        }
        if data.marks.contains(Marks::COMPONENT) {
            let vector = self.current(self.tree.paths[data.parent].first_slot)?;
            let vector = self.function.resolve(vector);
            return Builder::before(self.globals, self.function, load).extract(vector, data.index);
        }
        self.load_aggregate(path, load)
    }

    /// What is partly in memory is loaded and then patched. The rest is constructed from its parts.
    fn load_aggregate(&mut self, top: Path, load: Value) -> Result<Value> {
        let tree = self.tree;
        for (path, is_entering) in tree.walk(top) {
            let PathData { ty, parent, index, marks, first_slot, .. } = tree.paths[path];
            let value = match (is_entering, marks.contains(Marks::MIXED)) {
                (true, true) if path == top => self.function.duplicate(load, load)?,
                (true, true) => {
                    let above = self.top()?;
                    Builder::before(self.globals, self.function, load).extract(above, index)?
                }
                (true, false) => continue,
                (false, true) => self.pop()?,
                (false, false) if marks.contains(Marks::SLOT) => self.current(first_slot)?,
                (false, false) => {
                    let first = self.values.len() - tree.children(path).count();
                    let built = Builder::before(self.globals, self.function, load).add(
                        Op::Construct,
                        ty,
                        &self.values[first..],
                    )?;
                    self.values.truncate(first);
                    built
                }
            };
            if !is_entering && path != top && tree.has(parent, Marks::MIXED) {
                let whole = self.pop()?;
                self.values.push(Builder::before(self.globals, self.function, load).insert(whole, index, value)?)?;
            } else {
                self.values.push(value)?;
            }
        }
        self.pop()
    }

    /// Gives the slots at `path` their parts of `value`, which are extracted before the instruction `at`.
    #[inline(always)]
    fn store(&mut self, path: Path, value: Value, at: Value) -> Result {
        let data = &self.tree.paths[path];
        if data.marks.contains(Marks::SLOT) {
            return self.define(data.first_slot, value);
        }
        if data.marks.contains(Marks::COMPONENT) {
            let slot = self.tree.paths[data.parent].first_slot;
            let vector = self.current(slot)?;
            let vector = Builder::before(self.globals, self.function, at).insert(vector, data.index, value)?;
            return self.define(slot, vector);
        }
        self.store_aggregate(path, value, at)
    }

    fn store_aggregate(&mut self, top: Path, whole: Value, at: Value) -> Result {
        let tree = self.tree;
        for (path, is_entering) in tree.walk(top) {
            if !is_entering {
                let value = self.pop()?;
                if tree.has(path, Marks::SLOT) {
                    self.define(tree.paths[path].first_slot, value)?;
                }
            } else if path == top {
                self.values.push(whole)?;
            } else {
                let above = self.top().map(|above| self.function.resolve(above))?;
                self.values
                    .push(Builder::before(self.globals, self.function, at).extract(above, tree.paths[path].index)?)?;
            }
        }
        Ok(())
    }

    fn top(&self) -> Result<Value> {
        self.values.last().copied().ok_or(Cause::EmptyAggregate)
    }

    fn pop(&mut self) -> Result<Value> {
        self.top().inspect(|_| self.values.truncate(self.values.len() - 1))
    }
}
