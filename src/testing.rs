//! What the unit tests of several folders share.

/// A seeded generator (SplitMix64), so that a failing test fails the same way again.
pub(crate) struct Rng(pub u64);

impl Rng {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// How many seeds a property test tries: `quick`, times `TEPUI_EFFORT` if that is set.
pub(crate) fn seeds(quick: u64) -> core::ops::Range<u64> {
    0..quick * std::env::var("TEPUI_EFFORT").map_or(1, |effort| effort.parse().expect("TEPUI_EFFORT is a number"))
}
