//! Decisions, taken from the fuzzer's input or from a seed.

pub trait Choices {
    /// A number below `bound`, which is not zero.
    fn below(&mut self, bound: usize) -> usize;

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// It is false once the input is used up.
    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    /// Bits that are often a small number, or near a power of two.
    fn number(&mut self) -> u64 {
        match self.below(8) {
            0..4 => self.below(20) as u64,
            4 => !(self.below(20) as u64),
            5 | 6 => (1u64 << self.below(64)).wrapping_add(self.pick(&[0, 1, u64::MAX])),
            _ => (0..8).fold(0, |bits, _| bits << 8 | self.below(256) as u64),
        }
    }
}

/// A byte for each decision, so that changing one leaves the others alone.
impl Choices for &[u8] {
    fn below(&mut self, bound: usize) -> usize {
        self.split_off_first().map_or(0, |&byte| usize::from(byte) % bound)
    }
}

/// A linear congruential generator.
pub struct Seeded(pub u64);

impl Choices for Seeded {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            (self.0 ^ self.0 >> 29).wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}
