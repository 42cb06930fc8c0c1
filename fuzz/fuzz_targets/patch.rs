//! Reading, patching and writing, as firmware does.

#![no_main]

tepui_fuzz::spirv_target!(tepui_fuzz::modules::patch);
