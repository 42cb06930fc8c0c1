//! `tepui analyze`: the trip counts and the index bounds of a module, for people or as JSON.

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};
use tepui::{Arena, Entry, IndexFacts, LoopFacts, Module, Pass, SourceLine, Trips};

use crate::input::{Input, Options, explained};

/// Run prepare, then show each loop's trip count and each index that may be out of bounds
///
/// A trip count is how often the loop goes back to its start: a do-while loop runs its body once more than that.
#[derive(Args)]
pub struct Analyze {
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Print JSON, which lists the proved indices too
    #[arg(long)]
    json: bool,
}

struct Report<'m> {
    name: String,
    loops: Vec<LoopFacts<'m>>,
    indices: Vec<IndexFacts<'m>>,
}

impl Analyze {
    pub fn run(&self, options: &Options) -> Result<()> {
        let analyzed =
            Input::load(&self.input).and_then(|input| options.with_arena(|arena| self.analyze(arena, &input, options)));
        analyzed.with_context(|| self.input.display().to_string())
    }

    fn analyze(&self, arena: &Arena, input: &Input, options: &Options) -> Result<()> {
        let mut module = options.read(arena, input, Entry::All)?;
        options.run_passes(&mut module, &[Pass::Prepare])?;
        let reports = module.defined_functions().map(|function| Report::new(&module, function));
        let reports: Vec<Report> = explained(&module, reports.collect())?;
        let mut out = BufWriter::new(std::io::stdout().lock());
        if self.json {
            writeln!(out, "{:#}", json!({ "functions": reports.iter().map(Report::to_json).collect::<Value>() }))?;
        } else {
            reports.iter().try_for_each(|report| report.write(&mut out))?;
        }
        Ok(out.flush()?)
    }
}

impl<'m> Report<'m> {
    fn new(module: &'m Module, function: u32) -> tepui::Result<Self> {
        let mut facts = module.facts(function)?;
        let name = facts.name().map_or_else(|| format!("#{function}"), |name| text(name).into_owned());
        let loops = facts.loops().collect::<tepui::Result<_>>()?;
        Ok(Self { name, loops, indices: facts.indices().collect::<tepui::Result<_>>()? })
    }

    fn in_bounds(&self) -> usize {
        self.indices.iter().filter(|index| index.is_in_bounds).count()
    }

    fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        let place = |source: Option<SourceLine>, block: u32| match source {
            Some(source) => format!("{}:{}", printable(&text(source.file)), source.line),
            None => format!("block {block}"),
        };
        writeln!(out, "function {}", printable(&self.name))?;
        for found in &self.loops {
            let plural = |count| if count == 1 { "" } else { "s" };
            let trips = match found.trips {
                Trips::Exact(count) => format!("exactly {count} trip{}", plural(count)),
                Trips::Max(count) => format!("at most {count} trip{}", plural(count)),
                Trips::Unknown => "no bound, so it may never end".into(),
            };
            writeln!(out, "  {}: loop: {trips}", place(found.source, found.header))?;
        }
        for found in self.indices.iter().filter(|index| !index.is_in_bounds) {
            let name = found.name.map_or_else(String::new, |name| format!(" into {}", printable(&text(name))));
            let (place, length, range) = (place(found.source, found.index.block), found.length, found.range);
            writeln!(out, "  {place}: index{name} may be out of bounds: length {length}, index {range}")?;
        }
        let bounded = self.loops.iter().filter(|found| found.trips != Trips::Unknown).count();
        let (loops, proved, indices) = (self.loops.len(), self.in_bounds(), self.indices.len());
        writeln!(out, "  loops bounded: {bounded} of {loops}; dynamic indices in bounds: {proved} of {indices}")
    }

    fn to_json(&self) -> Value {
        let source = |source: Option<SourceLine>| source.map(|it| json!({ "file": text(it.file), "line": it.line }));
        let loops = self.loops.iter().map(|found| {
            let trips = match found.trips {
                Trips::Exact(count) => json!({ "kind": "exact", "count": count }),
                Trips::Max(count) => json!({ "kind": "max", "count": count }),
                Trips::Unknown => json!({ "kind": "unknown" }),
            };
            json!({ "trips": trips, "header": found.header, "limiting_exit": found.limiting_exit, "source": source(found.source) })
        });
        let each = self.indices.iter().map(|found| {
            json!({
                "in_bounds": found.is_in_bounds,
                "length": found.length,
                "range": found.range.signed().map(|range| json!({ "min": range.start(), "max": range.end() })),
                "name": found.name.map(text),
                "source": source(found.source),
            })
        });
        json!({
            "name": self.name,
            "loops": loops.collect::<Value>(),
            "indices": { "dynamic": self.indices.len(), "in_bounds": self.in_bounds(), "each": each.collect::<Value>() },
        })
    }
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// Names come from the input, and must not steer the terminal.
fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}
