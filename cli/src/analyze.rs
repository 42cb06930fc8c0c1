//! `tepui analyze`: the trip counts, the index bounds and the values of a module, for people or as JSON.

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use tepui::{AnalysisOptions, Arena, Bound, Entry, IndexFacts, LoopFacts, Module, Pass, SourceLine, Trips};

use crate::bounds::{Spelled, parse_bound};
use crate::input::{Input, Options, explained};
use crate::loops::loop_json;
use crate::output::printable;
use crate::values::values_json;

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
    /// Print the listing instead, with each value's range and divergence beside it, or add those to the JSON
    #[arg(long)]
    values: bool,
    /// Assume that an input lies between two numbers, as in push:16=0..255 or builtin:NumWorkgroups.x=1..64
    ///
    /// INPUT is location:N, builtin:NAME, push:OFFSET, buffer:SET:BINDING:OFFSET, argument:N of a kernel, or value:N
    /// of the JSON. An offset is that of a member, in bytes. A component such as .x or .2 may follow.
    #[arg(long = "bound", value_name = "INPUT=MIN..MAX", value_parser = parse_bound)]
    bounds: Vec<Spelled>,
    /// Believe NoSignedWrap and NoUnsignedWrap; if the shader breaks one, answers may be wrong
    #[arg(long)]
    trust_wrap_flags: bool,
}

struct Report<'m> {
    name: String,
    /// Each with all that is known of it.
    loops: Vec<(LoopFacts<'m>, Value)>,
    indices: Vec<IndexFacts<'m>>,
    values: Option<Value>,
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
        let (bounds, mut assumed) = (self.checked_bounds(&module)?, AnalysisOptions::default());
        (assumed.bounds, assumed.trusts_wrap_flags) = (&bounds, self.trust_wrap_flags);
        let mut out = BufWriter::new(std::io::stdout().lock());
        if self.values && !self.json {
            let mut listing = String::new();
            explained(&module, module.print_facts(&mut listing, &assumed))?;
            return Ok(out.write_all(listing.as_bytes()).and_then(|()| out.flush())?);
        }
        let reports = module.defined_functions().map(|function| Report::new(&module, function, &assumed, self.values));
        let reports: Vec<Report> = explained(&module, reports.collect())?;
        if self.json {
            writeln!(out, "{:#}", json!({ "functions": reports.iter().map(Report::to_json).collect::<Value>() }))?;
        } else {
            reports.iter().try_for_each(|report| report.write(&mut out))?;
        }
        Ok(out.flush()?)
    }

    /// A bound that names nothing is a slip that would otherwise go unseen.
    fn checked_bounds(&self, module: &Module) -> Result<Vec<Bound>> {
        let check = |Spelled { text, bound }: &Spelled| {
            let is_plain = !matches!(bound.input, tepui::Input::Value(_)) || module.defined_functions().count() == 1;
            ensure!(is_plain, "--bound {text}: there are several functions; choose one with --entry");
            let is_read = explained(module, module.reads(bound)).with_context(|| format!("--bound {text}"))?;
            ensure!(is_read, "--bound {text}: the module reads nothing there");
            Ok(*bound)
        };
        self.bounds.iter().map(check).collect()
    }
}

impl<'m> Report<'m> {
    fn new(module: &'m Module, function: u32, assumed: &AnalysisOptions, has_values: bool) -> tepui::Result<Self> {
        let mut facts = module.facts_with(function, assumed)?;
        let name = facts.name().map_or_else(|| format!("#{function}"), |name| text(name).into_owned());
        let loops: Vec<LoopFacts> = facts.loops().collect::<tepui::Result<_>>()?;
        let loops = loops.into_iter().map(|found| Ok((found, loop_json(&mut facts, &found)?)));
        let loops = loops.collect::<tepui::Result<_>>()?;
        let values = has_values.then(|| values_json(&mut facts)).transpose()?;
        Ok(Self { name, loops, indices: facts.indices().collect::<tepui::Result<_>>()?, values })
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
        for (found, facts) in &self.loops {
            let trips = describe_trips(found.trips);
            let spread = if facts["uniform"] == true { "uniform" } else { "divergent" };
            writeln!(out, "  {}: {spread} loop: {trips}", place(found.source, found.header))?;
        }
        for found in self.indices.iter().filter(|index| !index.is_in_bounds) {
            let name = found.name.map_or_else(String::new, |name| format!(" into {}", printable(&text(name))));
            let (place, length, range) = (place(found.source, found.index.block), found.length, found.range);
            writeln!(out, "  {place}: index{name} may be out of bounds: length {length}, index {range}")?;
        }
        let bounded = self.loops.iter().filter(|(found, _)| found.trips != Trips::Unknown).count();
        let (loops, proved, indices) = (self.loops.len(), self.in_bounds(), self.indices.len());
        writeln!(out, "  loops bounded: {bounded} of {loops}; dynamic indices in bounds: {proved} of {indices}")
    }

    fn to_json(&self) -> Value {
        let each = self.indices.iter().map(|found| {
            json!({
                "in_bounds": found.is_in_bounds,
                "length": found.length,
                "range": found.range.signed().map(|range| json!({ "min": range.start(), "max": range.end() })),
                "name": found.name.map(text),
                "source": source_json(found.source),
            })
        });
        let mut report = json!({
            "name": self.name,
            "loops": self.loops.iter().map(|(_, facts)| facts).collect::<Vec<_>>(),
            "indices": { "dynamic": self.indices.len(), "in_bounds": self.in_bounds(), "each": each.collect::<Value>() },
        });
        if let Some(values) = &self.values {
            report["values"] = values.clone();
        }
        report
    }
}

pub fn source_json(source: Option<SourceLine>) -> Value {
    source.map(|it| json!({ "file": text(it.file), "line": it.line })).into()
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
