//! Writes `include/tepui.h` from `ffi/`, and from the two files of the core that a driver's descriptions follow.

pub fn generate() {
    println!("cargo::rerun-if-changed=ffi\ncargo::rerun-if-changed=src/host\ncargo::rerun-if-changed=include/tepui.h");
    let config = cbindgen::Config::from_file("ffi/cbindgen.toml").expect("ffi/cbindgen.toml");
    let builder = cbindgen::Builder::new().with_config(config).with_src("ffi/src/lib.rs");
    let bindings = builder.with_src("src/host/description.rs").with_src("src/host/operations.rs").generate();
    bindings.expect("ffi/ parses").write_to_file("include/tepui.h");
}
