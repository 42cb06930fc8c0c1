//! Loop and range analysis, on any SSA form.
