//! Reading input: from a file, or from standard input.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};

const MAGIC: u32 = 0x0723_0203;

/// `-` is standard input.
pub fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path == Path::new("-") { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) }
}

/// The contents of an input file.
pub enum Input {
    Spirv(Vec<u32>),
    Text(Vec<u8>),
}

impl Input {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        if ![MAGIC.to_le_bytes(), MAGIC.to_be_bytes()].iter().any(|magic| bytes.starts_with(magic)) {
            return Ok(Self::Text(bytes));
        }
        if bytes.len() % 4 != 0 {
            bail!("word {}: the module is cut short within a word", bytes.len() / 4);
        }
        let mut words = vec![0; bytes.len() / 4];
        bytemuck::cast_slice_mut(&mut words).copy_from_slice(&bytes);
        Ok(Self::Spirv(words))
    }
}
