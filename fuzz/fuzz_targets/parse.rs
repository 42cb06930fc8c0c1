//! The text parser, and all that can be done with a module that it accepts.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| tepui_fuzz::modules::parse(bytes));
fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    tepui_fuzz::mutate::text(bytes, size, most, seed)
});
