//! Running the command in a folder of its own.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

pub const BLUR: &[u8] = include_bytes!("../../../examples/blur.spv");

/// Runs the command in `folder`, and gives its status, its output and its messages.
pub fn tepui(folder: &Path, line: &str) -> (i32, String, String) {
    let done = Command::new(env!("CARGO_BIN_EXE_tepui")).args(line.split(' ')).current_dir(folder).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

pub fn folder_with(input: &[u8]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    folder
}
