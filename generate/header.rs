//! Writes `include/tepui.h` from `ffi/`.

pub fn generate() {
    println!("cargo::rerun-if-changed=ffi\ncargo::rerun-if-changed=include/tepui.h");
    let config = cbindgen::Config::from_file("ffi/cbindgen.toml").expect("ffi/cbindgen.toml");
    let bindings = cbindgen::Builder::new().with_config(config).with_src("ffi/src/lib.rs").generate();
    bindings.expect("ffi/ parses").write_to_file("include/tepui.h");
}
