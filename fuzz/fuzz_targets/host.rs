//! A driver's own IR: its graph, its plan, its values and its edits.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tepui_fuzz::host::run(bytes));
