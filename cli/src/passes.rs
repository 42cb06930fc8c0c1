//! `tepui passes`: what `--passes` can name.

use std::io::Write;

use anyhow::Result;
use tepui::Pass;

pub fn list() -> Result<()> {
    let width = Pass::ALL.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
    let lines = Pass::ALL.iter().map(|pass| format!("{:width$}  {}\n", pass.name(), pass.summary()));
    Ok(std::io::stdout().write_all(lines.collect::<String>().as_bytes())?)
}
