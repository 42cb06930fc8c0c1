//! `tepui opt`: a module in, passes, a module out.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use tepui::{Entry, Module, Pass};

use crate::input::{Input, Options, explained, pass_parser};

/// Run passes on a module and write the result
#[derive(Args)]
pub struct Opt {
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write: text IR if the name ends in .tir, and otherwise SPIR-V
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Pipelines or passes, comma-separated
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = pass_parser(), default_value = "prepare")]
    passes: Vec<Pass>,
}

impl Opt {
    pub fn run(&self, options: &Options) -> Result<()> {
        let bytes = self.compile(options).with_context(|| self.input.display().to_string())?;
        save(&self.output, &bytes).with_context(|| format!("cannot write {}", self.output.display()))
    }

    fn compile(&self, options: &Options) -> Result<Vec<u8>> {
        let input = Input::load(&self.input)?;
        options.with_arena(|arena| {
            let mut module = options.read(arena, &input, Entry::All)?;
            options.run_passes(&mut module, &self.passes)?;
            explained(&module, module.verify().and_then(|()| self.encode(&module)))
        })
    }

    fn encode(&self, module: &Module) -> tepui::Result<Vec<u8>> {
        if self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tir")) {
            let mut text = String::new();
            return module.print(&mut text).map(|()| text.into_bytes());
        }
        let mut words = vec![0; module.write_spirv(&mut [])?];
        module.write_spirv(&mut words)?;
        Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect())
    }
}

/// Writes a file whole or not at all. A device or a pipe, such as `/dev/stdout`, is written directly.
fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Ok(std::fs::write(path, bytes)?);
    }
    // A link is written through, not replaced.
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().context("it has no folder")?;
    let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    file.write_all(bytes)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}
