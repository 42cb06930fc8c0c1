//! The SPIR-V reader, and all that can be done with a module that it accepts.

#![no_main]

tepui_fuzz::spirv_target!(tepui_fuzz::modules::read);
