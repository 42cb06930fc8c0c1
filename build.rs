//! Regenerates the two committed files that are derived from others. A default build does nothing here.

#[cfg(feature = "generate-grammar")]
#[path = "generate/grammar.rs"]
mod grammar;
#[cfg(feature = "generate-header")]
#[path = "generate/header.rs"]
mod header;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "generate-grammar")]
    grammar::generate();
    #[cfg(feature = "generate-header")]
    header::generate();
}
