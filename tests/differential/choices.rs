//! Seeded choices that stay the same when a part of the program is cut out, which is what makes shrinking work.

use std::collections::BTreeSet;

/// SplitMix64's finalizer.
fn mix(state: u64) -> u64 {
    let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}

pub struct Choices {
    state: u64,
    cut: BTreeSet<u64>,
    /// The parts that were made, each before those inside it.
    pub parts: Vec<u64>,
}

impl Choices {
    pub fn new(seed: u64, cut: &BTreeSet<u64>) -> Self {
        Self { state: mix(seed), cut: cut.clone(), parts: Vec::new() }
    }

    pub fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        mix(self.state)
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        (self.next() % u64::from(bound)) as u32
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize].clone()
    }

    /// Picks by a hash of each item's key, so that taking another item away does not change the pick.
    pub fn among<T>(&mut self, items: impl Iterator<Item = (u64, T)>) -> Option<T> {
        let draw = self.next();
        items.max_by_key(|(key, _)| mix(key ^ draw)).map(|(_, item)| item)
    }

    /// Starts a part with choices of its own, unless it is cut. Give the answer to `swap` at its end.
    pub fn enter(&mut self) -> Option<u64> {
        let part = self.next();
        (!self.cut.contains(&part)).then(|| {
            self.parts.push(part);
            self.swap(part)
        })
    }

    /// Goes on from another state, and returns the present one.
    pub fn swap(&mut self, state: u64) -> u64 {
        std::mem::replace(&mut self.state, state)
    }
}
