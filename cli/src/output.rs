//! Wording results, and writing them: to a file, whole or not at all, or to standard output.

use std::borrow::Cow;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use tepui::{Module, Trips};

use crate::options::explained;

/// Where a module goes, and in which form.
#[derive(Args)]
pub struct Output {
    /// Where to write, or - for standard output: text IR for a name that ends in .tir or a terminal, otherwise SPIR-V
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write text IR, whatever the name
    #[arg(long)]
    text: bool,
}

impl Output {
    pub fn encode(&self, module: &Module) -> Result<Vec<u8>> {
        let is_text = self.text
            || has_extension(&self.output, "tir")
            || self.output == Path::new("-") && std::io::stdout().is_terminal();
        let encode = |()| if is_text { text_of(module).map(String::into_bytes) } else { spirv_of(module) };
        explained(module, module.verify().and_then(encode))
    }

    pub fn save(&self, bytes: &[u8]) -> Result<()> {
        save(&self.output, bytes)
    }

    /// Whether it is standard output, or a device or a pipe, which may be that by another name.
    pub fn is_stream(&self) -> bool {
        self.output == Path::new("-") || self.output.metadata().is_ok_and(|metadata| !metadata.is_file())
    }
}

pub fn text_of(module: &Module) -> tepui::Result<String> {
    let mut text = String::new();
    module.print(&mut text).map(|()| text)
}

fn spirv_of(module: &Module) -> tepui::Result<Vec<u8>> {
    let mut words = vec![0; module.write_spirv(&mut [])?];
    module.write_spirv(&mut words)?;
    Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect())
}

/// Names come from the input, and must not steer the terminal.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// `-` is standard output.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout();
    match path == Path::new("-") {
        true => Ok(out.write_all(bytes).and_then(|()| out.flush())?),
        false => replace(path, bytes).with_context(|| format!("cannot write {}", path.display())),
    }
}

/// Writes a file whole or not at all. A device or a pipe, such as `/dev/stdout`, is written directly.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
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

pub fn describe_trips(trips: Trips) -> String {
    let plural = |count| if count == 1 { "" } else { "s" };
    match trips {
        Trips::Exact(count) => format!("exactly {count} trip{}", plural(count)),
        Trips::Max(count) => format!("at most {count} trip{}", plural(count)),
        Trips::Unknown => "no bound, so it may never end".into(),
    }
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
