//! Prints the totals of a run, or how two runs differ.

use std::cmp::Ordering;
use std::io::{Result, Write};

use super::Run;
use super::figures::{Better, FIGURES, Figures};
use crate::output::printable;

pub fn write_totals(out: &mut impl Write, run: &Run) -> Result<()> {
    let done = || run.values().flatten();
    writeln!(out, "shaders: {} done, {} failed", done().count(), run.len() - done().count())?;
    let total = |key| done().filter_map(|figures| figures.0.get(key)).sum::<u64>();
    for (key, heading, better) in FIGURES {
        write!(out, "{heading:20}{:>12}", total(key))?;
        match better {
            Better::FewerLeftOf(whole) if total(whole) > 0 => {
                writeln!(out, "  {:.1}%", 100.0 * total(key) as f64 / total(whole) as f64)?
            }
            _ => writeln!(out)?,
        }
    }
    Ok(())
}

/// One figure of one shader, before and after.
struct Change<'r> {
    name: &'r str,
    values: [u64; 2],
    /// Of how many, where it counts the good ones among others.
    wholes: Option<[u64; 2]>,
}

impl<'r> Change<'r> {
    fn new(name: &'r str, [before, after]: [&Figures; 2], key: &str, better: Better) -> Option<Self> {
        let both = |key| Some([*before.0.get(key)?, *after.0.get(key)?]);
        let wholes = if let Better::FewerLeftOf(whole) = better { Some(both(whole)?) } else { None };
        Some(Self { name, values: both(key)?, wholes })
    }

    /// Negative if it has become better.
    fn harm(&self) -> i128 {
        let growth = |[before, after]: [u64; 2]| i128::from(after) - i128::from(before);
        self.wholes.map_or(growth(self.values), |wholes| growth(wholes) - growth(self.values))
    }

    fn write(&self, out: &mut impl Write) -> Result<()> {
        let (name, [before, after]) = (printable(self.name), self.values);
        match self.wholes {
            Some([old, new]) => writeln!(out, "  {name}: {before} of {old} -> {after} of {new}"),
            None => writeln!(out, "  {name}: {before} -> {after} ({})", percent(before.into(), after.into())),
        }
    }
}

/// The totals are over the shaders that both runs have done, and come last, where a terminal shows them.
pub fn write_comparison(out: &mut impl Write, baseline: &Run, run: &Run) -> Result<()> {
    let shared =
        run.iter().filter_map(|(name, now)| Some((name, [baseline.get(name)?.as_ref().ok()?, now.as_ref().ok()?])));
    let mut table = format!("{:20}{:>12}{:>12}{:>10}{:>8}{:>8}\n", "", "before", "after", "change", "helped", "hurt");
    for (key, heading, better) in FIGURES {
        let mut changes: Vec<_> =
            shared.clone().filter_map(|(name, both)| Change::new(name, both, key, better)).collect();
        if changes.is_empty() {
            continue;
        }
        let [before, after] = [0, 1].map(|side| changes.iter().map(|it| u128::from(it.values[side])).sum());
        table += &format!("{heading:20}{before:>12}{after:>12}{:>10}", percent(before, after));
        if better != Better::Unjudged {
            changes.sort_by_key(|change| -change.harm().abs());
            for (verdict, sign) in [("helped", Ordering::Less), ("hurt", Ordering::Greater)] {
                let mut chosen = changes.iter().filter(|change| change.harm().cmp(&0) == sign);
                let count = chosen.clone().count();
                table += &format!("{count:>8}");
                if count > 0 {
                    writeln!(out, "{heading}, {verdict}:")?;
                    chosen.try_for_each(|change| change.write(out))?;
                }
            }
        }
        table.push('\n');
    }
    write_unshared(out, baseline, run)?;
    write!(out, "shaders: {} done in both runs\n{table}", shared.count())
}

fn write_unshared(out: &mut impl Write, baseline: &Run, run: &Run) -> Result<()> {
    let state = |run: &Run, name| run.get(name).map(|outcome| outcome.is_ok());
    let names = || baseline.keys().chain(run.keys().filter(|&name| !baseline.contains_key(name)));
    for (heading, kind) in [
        ("now done", (Some(false), Some(true))),
        ("now failing", (Some(true), Some(false))),
        ("only in the baseline", (Some(true), None)),
        ("not in the baseline", (None, Some(true))),
    ] {
        let mut chosen = names().filter(|&name| (state(baseline, name), state(run, name)) == kind).peekable();
        if chosen.peek().is_some() {
            writeln!(out, "{heading}:")?;
            chosen.try_for_each(|name| writeln!(out, "  {}", printable(name)))?;
        }
    }
    Ok(())
}

fn percent(before: u128, after: u128) -> String {
    match (before, after) {
        (0, 1..) => "from 0".into(),
        _ => format!("{:+.2}%", 100.0 * (after as f64 - before as f64) / before.max(1) as f64),
    }
}
