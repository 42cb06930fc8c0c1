//! Finds every use of the variables, in one walk in dominator order.

use super::paths::{ANY, Marks, NOWHERE, Path, Tree};
use crate::cause::Result;
use crate::graph::{Block, Dominators};
use crate::ir::{Builder, Flags, Function, GlobalFlags, Globals, Note, Type, Value};
use crate::mem::{Region, Table, Vec};
use crate::op::Op;
use crate::op::spv::{decoration, memory_access};
use crate::pass::privates::Privates;

pub(super) struct Uses<'s> {
    pub tree: Tree<'s>,
    /// Each load, store, pointer and hint with its path, in dominator order.
    pub accesses: Vec<'s, (Value, Path)>,
    /// The variables that start with a value.
    pub initializers: Vec<'s, (Path, Value)>,
    /// Whether the scan has turned a memory copy into a load and a store.
    pub has_split_copies: bool,
}

pub(super) fn scan<'s>(
    globals: &mut Globals,
    function: &mut Function,
    privates: Option<&Privates>,
    (order, dominators): (&[Block], &Dominators),
    obstacles: &mut Vec<(Value, u32)>,
    scratch: Region<'s>,
) -> Result<Uses<'s>> {
    let variables = function.instructions(Function::ENTRY).filter(|&value| function[value].op == Op::Variable).count();
    let accesses = function.nodes.iter().filter(|node| node.op.is_memory()).count();
    let mut scanner = Scanner {
        local_paths: Table::filled(scratch, function.nodes.len(), Path::NONE)?,
        private_paths: Vec::filled(scratch, privates.map_or(0, Privates::bound), Path::NONE)?,
        uses: Uses {
            accesses: Vec::with_capacity(scratch, accesses)?,
            initializers: Vec::new(scratch),
            has_split_copies: false,
            tree: Tree::new(scratch, 2 * variables + 8)?,
        },
        globals,
        function,
        dominators,
        obstacles,
    };
    for private in privates.iter().flat_map(|privates| privates.iter()) {
        let (global, initializer) = (scanner.globals[private], scanner.globals.operands(private).get(1).copied());
        scanner.private_paths[private.payload()] = scanner.add_variable(global.ty, global.notes, initializer)?;
    }
    order.iter().try_for_each(|&block| scanner.scan_block(block))?;
    Ok(scanner.uses)
}

struct Scanner<'c, 'g, 'f, 'o, 's> {
    globals: &'c mut Globals<'g>,
    function: &'c mut Function<'f>,
    dominators: &'c Dominators<'c>,
    obstacles: &'c mut Vec<'o, (Value, u32)>,
    /// What each pointer points to, if that is in one of the variables.
    local_paths: Table<'s, Value, Path>,
    private_paths: Vec<'s, Path>,
    uses: Uses<'s>,
}

impl Scanner<'_, '_, '_, '_, '_> {
    #[inline(always)]
    fn path_of(&self, pointer: Value) -> Option<Path> {
        self.local_paths.get(pointer).or_else(|| self.private_paths.get(pointer.global_index()))?.some()
    }

    fn add_variable(&mut self, pointer: Type, notes: Note, initializer: Option<Value>) -> Result<Path> {
        let ty = self.globals.pointee(pointer).unwrap_or(pointer);
        let path = self.uses.tree.add_variable(ty)?;
        let is_volatile =
            self.globals.traits.has_volatile && self.globals.decoration(notes, decoration::VOLATILE).is_some();
        if is_volatile || self.globals.has(ty, GlobalFlags::STORAGE_ONLY) {
            self.uses.tree.mark(path, Marks::PINNED | Marks::READ);
        }
        if let Some(value) = initializer {
            self.uses.initializers.push((path, value))?;
            self.note_access(path, Marks::STORED, Function::ENTRY)?;
        }
        Ok(path)
    }

    fn scan_block(&mut self, block: Block) -> Result {
        let mut value = self.function[block].first;
        while let Some(node) = self.function.nodes.get(value) {
            let (op, next) = (node.op, node.next());
            // The verifier lets no pointer into arithmetic, but for these two.
            if !op.is_arithmetic() || matches!(op, Op::Select | Op::Bitcast) {
                self.scan_instruction(value, op, block)?;
            }
            value = next;
        }
        for edge in self.function.outgoing(block) {
            for at in self.function[edge].args.range() {
                if let Some(path) = self.path_of(self.function.pool[at]) {
                    self.escape(
                        path,
                        self.function.params(self.function[edge].to)[at - self.function[edge].args.start as usize],
                        0,
                    )?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn scan_instruction(&mut self, value: Value, op: Op, block: Block) -> Result {
        let operands = self.function.operands(value);
        let is_plain =
            |rest: &[Value]| rest.first().is_none_or(|&mask| self.globals.word(mask) & memory_access::VOLATILE == 0);
        let (pointer, mark) = match (op, operands) {
            (Op::Load, &[pointer, ref rest @ ..]) if is_plain(rest) => (pointer, Marks::LOADED),
            (Op::Store, &[pointer, stored, ref rest @ ..]) if is_plain(rest) => {
                self.path_of(stored).map_or(Ok(()), |path| self.escape(path, value, 1))?;
                (pointer, Marks::STORED)
            }
            _ => return self.scan_other(value, op, block),
        };
        let Some(path) = self.path_of(pointer) else { return Ok(()) };
        self.uses.accesses.push((value, path))?;
        self.note_access(path, mark, block)
    }

    fn scan_other(&mut self, value: Value, op: Op, block: Block) -> Result {
        let (node, operands) = (self.function[value], self.function.operands(value));
        let path = match (op, operands) {
            (Op::Variable, _) => self.add_variable(node.ty, node.notes, operands.get(1).copied())?,
            (Op::Access | Op::InBoundsAccess | Op::Copy, &[base, ..]) => match self.path_of(base) {
                Some(path) => self.descend(path, value, 1)?,
                None => return Ok(()),
            },
            (Op::PtrAccess | Op::InBoundsPtrAccess, &[base, element, ..]) if self.globals.bits(element) == Some(0) => {
                let Some(path) = self.path_of(base) else { return Ok(()) };
                self.descend(path, value, 2)?
            }
            (Op::CopyMemory, &[target, source, ref rest @ ..]) if self.is_simple_copy(target, source, rest) => {
                return self.split_copy(value, block);
            }
            _ => return self.scan_operands(value),
        };
        self.local_paths[value] = path;
        self.uses.accesses.push((value, path))
    }

    fn scan_operands(&mut self, user: Value) -> Result {
        for place in 0..self.function[user].operands().len {
            match self.path_of(self.function.operands(user)[place as usize]) {
                Some(path) if self.function[user].flags.contains(Flags::HINT) => {
                    self.uses.accesses.push((user, path))?
                }
                Some(path) => self.escape(path, user, place)?,
                None => {}
            }
        }
        Ok(())
    }

    /// Follows the indices of an access chain, from operand `first` on.
    fn descend(&mut self, mut path: Path, chain: Value, first: u32) -> Result<Path> {
        for place in first..self.function[chain].operands().len {
            let (operand, ty) = (self.function.operands(chain)[place as usize], self.uses.tree.paths[path].ty);
            let shape = self.globals.shape(operand);
            let index = self.globals.bits(operand).zip(shape).map(|(bits, shape)| shape.scalar.signed(bits) as u64);
            // A negative index is far past any length.
            let step = match (index, self.globals.length(ty)) {
                (Some(index), length) if index >= length.unwrap_or(1 << 63) => NOWHERE,
                (Some(index), _) if index < NOWHERE.into() => index as u32,
                (Some(_), _) => ANY,
                (None, _) => self.obstacles.push((chain, place)).map(|()| ANY)?,
            };
            // Where pointers are addresses, LLVM lets an inner index run on into the neighbours.
            let root = self.uses.tree.paths[path].root;
            if self.globals.traits.is_physical && step >= NOWHERE && path != root {
                self.uses.tree.mark(root, Marks::PINNED | Marks::ADDRESSED);
            }
            if self.globals.has(ty, GlobalFlags::EXOTIC) {
                self.uses.tree.mark(path, Marks::PINNED);
            }
            let part = self.globals.member(ty, self.globals.bits(operand).unwrap_or(0)).unwrap_or(ty);
            path = self.uses.tree.child(self.globals, path, step, part)?;
        }
        Ok(path)
    }

    /// Whether a copy touches a variable, and means the same as a load and a store.
    fn is_simple_copy(&self, target: Value, source: Value, memory_operands: &[Value]) -> bool {
        let is_aligned =
            memory_operands.len() == 2 && memory_operands[0] == Value::short(memory_access::ALIGNED as u16);
        (memory_operands.is_empty() || is_aligned) && self.path_of(target).or(self.path_of(source)).is_some()
    }

    fn split_copy(&mut self, copy: Value, block: Block) -> Result {
        let mut operands: heapless::Vec<Value, 4> = self.function.operands(copy).iter().copied().collect();
        let path = self.path_of(operands[0]).or(self.path_of(operands[1]));
        let ty = path.map_or(Type::NONE, |path| self.uses.tree.paths[path].ty);
        operands[1] = Builder::before(self.globals, self.function, copy).add(Op::Load, ty, &operands[1..])?;
        self.function[copy].op = Op::Store;
        self.uses.has_split_copies = true;
        self.function.set_operands(copy, &operands)?;
        for (value, mark) in [(operands[1], Marks::LOADED), (copy, Marks::STORED)] {
            if let Some(path) = self.path_of(self.function.operands(value)[0]) {
                self.uses.accesses.push((value, path))?;
                self.note_access(path, mark, block)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn note_access(&mut self, path: Path, mark: Marks, block: Block) -> Result {
        let tree = &mut self.uses.tree;
        let (root, ty) = (tree.paths[path].root, tree.paths[path].ty);
        tree.mark(path, mark);
        tree.mark(root, if mark == Marks::LOADED { Marks::READ } else { Marks::empty() });
        tree.paths[root].accesses += 1;
        if self.globals.shape(ty).is_none() {
            tree.copies.push(path)?;
        }
        // Such a variable can go only if it needs no parameter: one block fills it, and dominates its uses.
        if tree.is_unmergeable(self.globals, root) {
            let home = &mut tree.paths[root].home;
            if *home == Block::NONE && mark == Marks::STORED && path == root {
                *home = block;
            }
            if *home != block
                && (*home == Block::NONE || mark == Marks::STORED || !self.dominators.dominates(*home, block))
            {
                tree.mark(root, Marks::PINNED);
            }
        }
        Ok(())
    }

    /// A pointer that is an address may reach all of its variable.
    fn escape(&mut self, path: Path, user: Value, place: u32) -> Result {
        let tree = &mut self.uses.tree;
        let is_confined = !self.globals.traits.is_physical
            && !tree.has(path, Marks::OUTSIDE)
            && !matches!(self.function[user].op, Op::PtrAccess | Op::InBoundsPtrAccess | Op::Bitcast);
        let root = tree.paths[path].root;
        tree.mark(if is_confined { tree.whole(path) } else { root }, Marks::PINNED);
        tree.mark(root, if is_confined { Marks::READ } else { Marks::READ | Marks::ADDRESSED });
        self.obstacles.push((user, place))
    }
}
