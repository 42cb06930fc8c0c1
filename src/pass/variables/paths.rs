//! The tree of access paths into the variables.

use crate::cause::Result;
use crate::ir::{Globals, Type};
use crate::mem::{Map, Region, Table, Vec, handle};

/// Up to this length, a child is found by walking the list.
const LONGEST_WALK: u64 = 8;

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
        /// Something may read it, or a part of it.
        const READ = 1 << 7;
        /// On a variable: its address is used in ways that are not followed, so even an index out of range stays.
        const ADDRESSED = 1 << 8;
        /// It is one SSA value.
        const SLOT = 1 << 9;
        /// Accesses to it have no effect.
        const VOID = 1 << 10;
        /// It has a child that is neither a component nor out of range.
        const SPLIT = 1 << 11;
        /// Its children are found by hashing.
        const LONG = 1 << 12;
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
}

impl PathData {
    #[inline]
    pub fn slots(&self) -> core::ops::Range<usize> {
        self.first_slot as usize..self.end_slot as usize
    }
}

pub(super) struct Tree<'s> {
    /// A child always comes after its parent.
    pub paths: Table<'s, Path, PathData>,
    long_children: Map<'s, 2, Path>,
    pub slots: Vec<'s, Path>,
    /// How many paths are not whole variables.
    pub part_count: usize,
}

impl<'s> Tree<'s> {
    pub fn new(scratch: Region<'s>, capacity: usize) -> Result<Self> {
        let paths = Table::with_capacity(scratch, capacity)?;
        Ok(Self { paths, long_children: Map::new(scratch), slots: Vec::new(scratch), part_count: 0 })
    }

    #[inline]
    pub fn add_variable(&mut self, ty: Type, marks: Marks) -> Result<Path> {
        let (root, none) = (Path(self.paths.len() as u32), Path::NONE);
        self.paths.add(PathData {
            ty,
            root,
            parent: none,
            index: 0,
            first_child: none,
            next_sibling: none,
            marks,
            first_slot: 0,
            end_slot: 0,
        })
    }

    pub fn children(&self, parent: Path) -> impl Iterator<Item = Path> {
        core::iter::successors(self.paths[parent].first_child.some(), |&child| self.paths[child].next_sibling.some())
    }

    #[inline]
    pub fn find(&self, parent: Path, index: u32) -> Option<Path> {
        if self.has(parent, Marks::LONG) {
            return self.long_children.get([parent.0, index]);
        }
        self.children(parent).find(|&child| self.paths[child].index == index)
    }

    /// Adds the path to a part, which `find` does not find.
    #[inline(never)]
    pub fn add_child(&mut self, globals: &Globals, parent: Path, index: u32) -> Result<Path> {
        let above = self.paths[parent];
        let mut marks = above.marks & (Marks::INDIRECT | Marks::OUTSIDE);
        marks.set(Marks::COMPONENT, globals.shape(above.ty).is_some());
        match index {
            ANY => marks |= Marks::INDIRECT,
            NOWHERE => marks |= Marks::OUTSIDE,
            _ => {}
        }
        let ty = globals.member(above.ty, if index < NOWHERE { index.into() } else { 0 }).unwrap_or(above.ty);
        let child =
            PathData { ty, parent, index, first_child: Path::NONE, next_sibling: above.first_child, marks, ..above };
        let child = self.paths.add(child)?;
        self.part_count += 1;
        let data = &mut self.paths[parent];
        data.first_child = child;
        if !marks.intersects(Marks::COMPONENT | Marks::OUTSIDE) {
            data.marks |= Marks::SPLIT;
        }
        if above.first_child == Path::NONE && globals.length(above.ty).is_none_or(|length| length > LONGEST_WALK) {
            data.marks |= Marks::LONG;
        }
        if data.marks.contains(Marks::LONG) {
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
}
