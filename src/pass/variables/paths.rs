//! The tree of access paths into the variables, and the decision which of them leave memory.

use crate::cause::Result;
use crate::graph::Block;
use crate::ir::{GlobalFlags, Globals, Type};
use crate::mem::{Map, Region, Table, Vec, handle};

/// A load of a whole aggregate is built from its parts up to this length. A longer one stays in memory.
const LONGEST_SPLIT: u64 = 256;
/// Up to this length, a child is found by walking the list.
const LONGEST_WALK: u64 = 8;
/// Each access to a variable may cost this many instructions on average, beyond `ALLOWANCE` for them all.
const COST_PER_ACCESS: u64 = 64;
const ALLOWANCE: u64 = 16_384;

handle! {
    /// A variable, or a part of one.
    pub(super) struct Path
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Marks: u16 {
        /// Loaded as a whole, or as a part of what is.
        const LOADED = 1;
        const STORED = 1 << 1;
        /// Reached through an index that is not constant.
        const INDIRECT = 1 << 2;
        /// Reached through an index that is out of range.
        const OUTSIDE = 1 << 3;
        /// One component of a vector, which is promoted whole or not at all.
        const COMPONENT = 1 << 4;
        /// It stays in memory, with all its parts.
        const PINNED = 1 << 5;
        /// Some of it stays in memory.
        const MIXED = 1 << 6;
        /// On a variable: something may read it.
        const READ = 1 << 7;
        /// On a variable: its address is used in ways that are not followed, so even an index out of range stays.
        const ADDRESSED = 1 << 8;
        /// It is one SSA value.
        const SLOT = 1 << 9;
    }
}

/// The index of the child that stands for every indirect index, and of that for all out of range.
pub(super) const ANY: u32 = u32::MAX;
pub(super) const NOWHERE: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
pub(super) struct PathData {
    pub ty: Type,
    pub root: Path,
    pub parent: Path,
    pub index: u32,
    pub first_child: Path,
    pub next_sibling: Path,
    pub marks: Marks,
    /// The slots at and below it are `first_slot..end_slot`.
    pub first_slot: u32,
    pub end_slot: u32,
    /// On a variable: how often it is accessed.
    pub accesses: u32,
    /// On a variable that no parameter may carry: the one block that stores to it.
    pub home: Block,
}

pub(super) struct Tree<'s> {
    pub paths: Table<'s, Path, PathData>,
    long_children: Map<'s, 2, Path>,
    pub slots: Vec<'s, Path>,
    /// Each access to a whole aggregate.
    pub copies: Vec<'s, Path>,
}

impl<'s> Tree<'s> {
    pub fn new(scratch: Region<'s>, capacity: usize) -> Result<Self> {
        let paths = Table::with_capacity(scratch, capacity)?;
        Ok(Self { paths, long_children: Map::new(scratch), slots: Vec::new(scratch), copies: Vec::new(scratch) })
    }

    pub fn add_variable(&mut self, ty: Type) -> Result<Path> {
        let (root, none) = (Path(self.paths.len() as u32), Path::NONE);
        self.paths.add(PathData {
            ty,
            root,
            parent: none,
            index: 0,
            first_child: none,
            next_sibling: none,
            marks: Marks::empty(),
            first_slot: 0,
            end_slot: 0,
            accesses: 0,
            home: Block::NONE,
        })
    }

    pub fn children(&self, parent: Path) -> impl Iterator<Item = Path> {
        core::iter::successors(self.paths[parent].first_child.some(), |&child| self.paths[child].next_sibling.some())
    }

    fn is_long(&self, globals: &Globals, parent: Path) -> bool {
        globals.length(self.paths[parent].ty).is_none_or(|length| length > LONGEST_WALK)
    }

    fn find(&self, globals: &Globals, parent: Path, index: u32) -> Option<Path> {
        self.paths[parent].first_child.some()?;
        if self.is_long(globals, parent) {
            return self.long_children.get([parent.0, index]);
        }
        self.children(parent).find(|&child| self.paths[child].index == index)
    }

    /// The path to a part of type `ty`, which is added if it is new.
    pub fn child(&mut self, globals: &Globals, parent: Path, index: u32, ty: Type) -> Result<Path> {
        if let Some(child) = self.find(globals, parent, index) {
            return Ok(child);
        }
        let above = self.paths[parent];
        let mut marks = above.marks & (Marks::INDIRECT | Marks::OUTSIDE);
        marks.set(Marks::COMPONENT, globals.shape(above.ty).is_some());
        match index {
            ANY => marks |= Marks::INDIRECT,
            NOWHERE => marks |= Marks::OUTSIDE,
            _ => {}
        }
        let child =
            PathData { ty, parent, index, first_child: Path::NONE, next_sibling: above.first_child, marks, ..above };
        let child = self.paths.add(child)?;
        self.paths[parent].first_child = child;
        if self.is_long(globals, parent) {
            self.long_children.insert([parent.0, index], child)?;
        }
        Ok(child)
    }

    #[inline]
    pub fn has(&self, path: Path, marks: Marks) -> bool {
        self.paths[path].marks.intersects(marks)
    }

    #[inline]
    pub fn mark(&mut self, path: Path, marks: Marks) {
        self.paths[path].marks |= marks;
    }

    /// Whether accesses to the path have no effect.
    #[inline]
    pub fn is_void(&self, path: Path) -> bool {
        let root = self.paths[path].root;
        self.has(path, Marks::OUTSIDE) && !self.has(root, Marks::ADDRESSED) || !self.has(root, Marks::READ)
    }

    /// The path that is loaded and stored for an access: for a component, its vector.
    #[inline]
    pub fn whole(&self, path: Path) -> Path {
        if self.has(path, Marks::COMPONENT) { self.paths[path].parent } else { path }
    }

    /// Enters and leaves each path at or below `top` that has slots, children in the order of their list.
    pub fn walk(&self, top: Path) -> impl Iterator<Item = (Path, bool)> {
        let with_slots = |first: Path| {
            let mut siblings = core::iter::successors(first.some(), |&path| self.paths[path].next_sibling.some());
            siblings.find(|&path| self.paths[path].first_slot < self.paths[path].end_slot)
        };
        let start = with_slots(top).filter(|&found| found == top).map(|top| (top, true));
        core::iter::successors(start, move |&(path, is_entering)| match &self.paths[path] {
            data if is_entering => Some(with_slots(data.first_child).map_or((path, false), |child| (child, true))),
            _ if path == top => None,
            data => Some(with_slots(data.next_sibling).map_or((data.parent, false), |sibling| (sibling, true))),
        })
    }

    /// Marks what stays in memory, and numbers the slots. A child always comes after its parent in `paths`.
    pub fn decide(&mut self, globals: &Globals, scratch: Region) -> Result {
        self.mark_aliases(globals, scratch)?;
        // This also finds what is mixed, which needs no splitting.
        self.count_slots();
        let mut index = 0;
        while index < self.paths.len() {
            self.split(globals, Path(index as u32), scratch)?;
            index += 1;
        }
        self.count_slots();
        if self.pin_costly_variables(scratch)? {
            self.count_slots();
        }
        self.number_slots()
    }

    /// Pairs each indirect path with the constant ones that it may be.
    fn mark_aliases(&mut self, globals: &Globals, scratch: Region) -> Result {
        let mut pairs: Vec<(Path, Path)> = Vec::new(scratch);
        let mut budget = COST_PER_ACCESS * self.paths.len() as u64;
        for path in self.paths.keys() {
            let PathData { parent, index, root, .. } = self.paths[path];
            if index != ANY || self.has(parent, Marks::INDIRECT | Marks::OUTSIDE) {
                continue;
            }
            pairs.push((path, parent))?;
            // Each pair is an indirect path, and a constant one that its parent may be.
            while let Some((indirect, above)) = pairs.pop() {
                let index = self.paths[indirect].index;
                self.mark(above, if self.has(indirect, Marks::COMPONENT) { Marks::PINNED } else { Marks::MIXED });
                let mut next =
                    if index == ANY { self.paths[above].first_child.some() } else { self.find(globals, above, index) };
                while let Some(constant) = next {
                    next = self.paths[constant].next_sibling.some().filter(|_| index == ANY);
                    budget = budget.saturating_sub(1);
                    if self.has(constant, Marks::INDIRECT | Marks::OUTSIDE) {
                        continue;
                    }
                    if self.has(indirect, Marks::LOADED | Marks::STORED | Marks::PINNED) || budget == 0 {
                        self.mark(if budget == 0 { root } else { constant }, Marks::PINNED);
                    } else {
                        pairs.extend(self.children(indirect).map(|child| (child, constant)))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Inherits marks. An aggregate that is loaded whole needs a child for each part, in order, or else memory.
    #[inline]
    fn split(&mut self, globals: &Globals, path: Path, scratch: Region) -> Result {
        if let Some(&above) = self.paths.get(self.paths[path].parent) {
            self.mark(path, above.marks & (Marks::LOADED | Marks::PINNED));
        }
        let PathData { ty, marks, first_child, .. } = self.paths[path];
        let is_split = first_child != Path::NONE && globals.shape(ty).is_none();
        if !is_split || marks.intersects(Marks::PINNED | Marks::INDIRECT | Marks::OUTSIDE) {
            return Ok(());
        }
        match globals.length(ty) {
            // Specialization could leave an index of an extract or an insert out of range.
            None if self.is_accessed_whole(path) => self.mark(path, Marks::PINNED),
            _ if !marks.contains(Marks::LOADED) || marks.contains(Marks::MIXED) => {}
            Some(length @ ..=LONGEST_SPLIT) => {
                let mut parts = Vec::with_capacity(scratch, length as usize)?;
                for index in 0..length {
                    parts.push(self.child(globals, path, index as u32, globals.member(ty, index).unwrap_or(ty))?)?;
                }
                let link = |next, &part: &Path| (self.paths[part].next_sibling = next, part).1;
                self.paths[path].first_child = parts.iter().rev().fold(Path::NONE, link);
            }
            _ => self.mark(path, Marks::MIXED),
        }
        Ok(())
    }

    fn is_accessed_whole(&self, path: Path) -> bool {
        let mut ancestors = core::iter::successors(Some(path), |&path| self.paths[path].parent.some());
        ancestors.any(|path| self.has(path, Marks::LOADED | Marks::STORED))
    }

    /// Leaves the number of slots at and below each path in `end_slot`.
    fn count_slots(&mut self) {
        for path in self.paths.keys() {
            let PathData { root, marks, .. } = self.paths[path];
            let is_pinned = self.has(root, Marks::PINNED);
            self.paths[path].marks = (marks - Marks::SLOT) | if is_pinned { Marks::PINNED } else { Marks::empty() };
            self.paths[path].end_slot = 0;
        }
        for path in self.paths.keys().rev() {
            let PathData { parent, marks, .. } = self.paths[path];
            let is_leaf = self.children(path).all(|child| self.has(child, Marks::COMPONENT | Marks::OUTSIDE));
            let is_apart = Marks::PINNED | Marks::MIXED | Marks::INDIRECT | Marks::OUTSIDE | Marks::COMPONENT;
            if is_leaf && !marks.intersects(is_apart) && !self.is_void(path) {
                self.mark(path, Marks::SLOT);
                self.paths[path].end_slot = 1;
            }
            let count = self.paths[path].end_slot;
            if let Some(above) = self.paths.get_mut(parent) {
                above.end_slot += count;
                above.marks.set(
                    Marks::MIXED,
                    above.marks.contains(Marks::MIXED) || marks.intersects(Marks::PINNED | Marks::MIXED),
                );
            }
        }
    }

    /// Many copies of an aggregate with many parts would make the output quadratic.
    fn pin_costly_variables(&mut self, scratch: Region) -> Result<bool> {
        if self.copies.len() as u64 * self.paths.len() as u64 <= ALLOWANCE {
            return Ok(false);
        }
        let mut sizes: Table<Path, u64> = Table::filled(scratch, self.paths.len(), 1)?;
        let mut costs: Table<Path, u64> = Table::filled(scratch, self.paths.len(), 0)?;
        for path in self.paths.keys().rev() {
            if let Some(parent) = self.paths[path].parent.some() {
                sizes[parent] += sizes[path];
            }
        }
        for index in 0..self.copies.len() {
            let (copy, root) = (self.copies[index], self.paths[self.copies[index]].root);
            costs[root] += sizes[copy];
            if costs[root] > ALLOWANCE + COST_PER_ACCESS * u64::from(self.paths[root].accesses) {
                self.mark(root, Marks::PINNED);
            }
        }
        Ok(true)
    }

    fn number_slots(&mut self) -> Result {
        let total = self.paths.iter().filter(|path| path.marks.contains(Marks::SLOT)).count();
        self.slots.reserve_exact(total)?;
        self.slots.resize(total, Path::NONE)?;
        let mut given = 0;
        // A path's `end_slot` starts at its first slot, and moves up as its children take theirs.
        for path in self.paths.keys() {
            let PathData { parent, end_slot: count, marks, .. } = self.paths[path];
            let cursor = self.paths.get_mut(parent).map_or(&mut given, |above| &mut above.end_slot);
            let first = core::mem::replace(cursor, *cursor + count);
            let is_slot = marks.contains(Marks::SLOT);
            (self.paths[path].first_slot, self.paths[path].end_slot) = (first, first + u32::from(is_slot));
            if is_slot {
                self.slots[first as usize] = path;
            }
        }
        Ok(())
    }

    /// Whether no block parameter can carry the variable.
    pub fn is_unmergeable(&self, globals: &Globals, root: Path) -> bool {
        globals.has(self.paths[root].ty, GlobalFlags::UNMERGEABLE)
    }
}
