//! Runs each file of `tests/passes`, and compares the result with the comment at its end.
//!
//! Comments in a file say what to do with it, in order: `; run: PASS`, `; specialize: ID=INTEGER` and
//! `; freeze`. After `; expect:` comes the printed module without its preamble, or the error.
//! `TEPUI_BLESS=1` rewrites that part.

#![cfg(all(feature = "text", feature = "heap"))]

use std::path::Path;

use tepui::{Arena, Entry, Module, Number, Pass};

const MARKER: &str = "; expect:\n";

#[test]
fn each_file_gives_what_it_expects() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    let passes = |path: &Path| std::panic::catch_unwind(|| check(path)).is_ok();
    let failed: Vec<_> = paths.iter().filter(|path| !passes(path)).filter_map(|path| path.file_name()).collect();
    assert!(failed.is_empty(), "these failed: {failed:?}");
}

fn check(path: &Path) {
    let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (input, expected) = text.split_once(MARKER).expect("the file has a line `; expect:`");
    let comment = |line| format!("; {line}").trim_end().to_owned() + "\n";
    let outcome = outcome(input, path);
    let found: String = outcome.lines().map(comment).collect();
    if std::env::var_os("TEPUI_BLESS").is_some() {
        std::fs::write(path, [input, MARKER, &found].concat()).unwrap();
    } else {
        assert!(found == expected, "{} expects\n{expected}but gives\n{found}", path.display());
    }
}

fn outcome(input: &str, path: &Path) -> String {
    let arena = Arena::on_heap();
    let parsed = Module::parse(&arena, input.as_bytes(), Entry::All);
    let mut module = parsed.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    assert!(input.contains("\n; run: "), "the file runs no pass");
    for line in input.lines() {
        if let Err(error) = obey(&mut module, line) {
            return format!("error: {}", module.explain(error));
        }
        module.verify().unwrap();
    }
    let mut words = vec![0; module.write_spirv(&mut []).unwrap()];
    module.write_spirv(&mut words).unwrap();
    Module::read_spirv(&arena, &words, Entry::All).unwrap();
    let text = printed(&module);
    assert_eq!(printed(&Module::parse(&arena, text.as_bytes(), Entry::All).unwrap()), text);
    let (_, rest) = text.split_once("\nOpMemoryModel").unwrap();
    rest.split_once('\n').unwrap().1.trim_start().to_owned()
}

fn obey(module: &mut Module, line: &str) -> tepui::Result {
    if let Some(name) = line.strip_prefix("; run: ") {
        module.run(Pass::named(name).expect("the pass exists"))?;
    } else if let Some((id, value)) = line.strip_prefix("; specialize: ").and_then(|rest| rest.split_once('=')) {
        assert!(module.specialize(id.parse().unwrap(), Number::Integer(value.parse().unwrap()))?);
    } else if line == "; freeze" {
        module.freeze_specializations()?;
    }
    Ok(())
}

fn printed(module: &Module) -> String {
    let mut text = String::new();
    module.print(&mut text).unwrap();
    text
}
