//! `tepui draw`, judged by what Graphviz makes of its output.

mod common;

use std::fs;
use std::process::Command;

use serde_json::Value;

use common::{BLUR, folder_with, tepui};

const IRREDUCIBLE: &str = include_str!("../../examples/irreducible.tir");

/// The graph as dot lays it out.
fn drawn(input: &[u8], flags: &str) -> Value {
    let folder = folder_with(input);
    assert_eq!(tepui(folder.path(), &format!("draw in -o out.dot {flags}")), (0, String::new(), String::new()));
    let done = Command::new("dot").args(["-Tjson", "out.dot"]).current_dir(&folder).output();
    let done = done.expect("Graphviz is needed: `make test` installs it");
    assert_eq!(String::from_utf8_lossy(&done.stderr), "");
    serde_json::from_slice(&done.stdout).unwrap()
}

fn each<'g>(of: &'g Value, key: &str) -> impl Iterator<Item = &'g Value> + use<'g> {
    of[key].as_array().into_iter().flatten()
}

/// The lines that a box, a block or an edge shows.
fn shown(object: &Value) -> Vec<&str> {
    each(object, "_ldraw_").filter_map(|step| step["text"].as_str()).collect()
}

/// Each box as its caption, its blocks, and the captions of the boxes directly in it.
fn boxes(graph: &Value) -> Vec<String> {
    let names = |of, key| {
        let members = each(of, key).map(|id| shown(&graph["objects"][id.as_u64().unwrap() as usize])[0]);
        members.collect::<Vec<_>>().join(" ")
    };
    let boxes = each(graph, "objects").filter(|object| object["nodes"].is_array());
    boxes.map(|it| format!("{} | {} | {}", shown(it)[0], names(it, "nodes"), names(it, "subgraphs"))).collect()
}

#[test]
fn constructs_nest_and_loops_have_counts_and_back_edges() {
    let graph = drawn(BLUR, "--freeze-specs --no-code");
    let (first, second) = ("loop at blur.comp:18: at most 2 trips", "loop at blur.comp:23: exactly 5 trips");
    let boxes = boxes(&graph);
    assert!(boxes[0].starts_with("main | b0 ") && boxes[0].ends_with(&format!("b13 | {first} {second}")), "{boxes:?}");
    let inner = [
        format!("{first} | b1 b2 b3 b4 | "),
        format!("{second} | b6 b7 b8 b9 b10 b11 b12 | if"),
        "if | b8 b9 b10 | ".into(),
    ];
    assert_eq!(boxes[1..], inner);
    let name = |id: &Value| shown(&graph["objects"][id.as_u64().unwrap() as usize])[0];
    let back = each(&graph, "edges").filter(|edge| edge["dir"] == "back" && edge["style"] == "dashed");
    assert_eq!(
        back.map(|edge| [name(&edge["head"]), name(&edge["tail"])]).collect::<Vec<_>>(),
        [["b4", "b1"], ["b12", "b6"]]
    );
}

#[test]
fn ranges_are_shown_on_request() {
    let has = |flags, line: &str| each(&drawn(BLUR, flags), "objects").flat_map(shown).any(|it| it.trim() == line);
    assert!(has("--ranges", "%1: u32 = load %0  ; 0 to 63") && has("--freeze-specs --ranges", "%13  ; -2 to 3"));
    assert!(has("--function main", "%1: u32 = load %0"));
}

#[test]
fn a_graph_is_drawn_before_and_after() {
    let boxes = boxes(&drawn(IRREDUCIBLE.as_bytes(), "--before --no-code"));
    assert!(boxes[0] == "walk, before | b0 b1 b2 b3 | " && boxes[1].starts_with("walk, after | "), "{boxes:?}");
    assert_eq!(boxes.iter().filter(|it| it.starts_with("loop")).count(), 1);
    let (status, _, said) = tepui(folder_with(BLUR).path(), "draw in --function other");
    assert!(status == 1 && said.contains("no function \"other\""), "{said}");
}

#[test]
fn the_cases_of_one_target_share_an_edge() {
    let body = "(%x: i32) -> void !LinkageAttributes \"f\" Export {
        a: !merge c\nswitch %x, default: c, -1: b, 7: b\nb:\njump c\nc:\nreturn\n}";
    let graph = drawn((IRREDUCIBLE.split_once("(%skip").unwrap().0.to_owned() + body).as_bytes(), "--passes none");
    let mut labels: Vec<&str> = each(&graph, "edges").flat_map(shown).collect();
    labels.sort_unstable();
    assert!(labels == ["-1, 7", "default"] && boxes(&graph)[1].starts_with("switch | b0(%0) b1 |"), "{labels:?}");
}

#[test]
fn names_stay_text() {
    let long = "x".repeat(20_000);
    let names = [
        (r#"a\"] } b -> c [label=\"\\N\\l\\"#, r#"a"] } b -> c [label="\N\l\"#),
        ("<b>&amp;</b> {%x: | !line 1} &#0; é", "<b>&amp;</b> {%x: | !line 1} &#0; é"),
        (r"\nfunction \x1b\xff\xef\xbf\xbf", "\u{FFFD}function \u{FFFD}\u{FFFD}\u{FFFD}"),
        (&long, &long),
    ];
    for (spelled, name) in names {
        let text = IRREDUCIBLE.replace("\"walk\"", &format!("\"{spelled}\""));
        let graph = drawn(text.replace("u32(1)", &format!("u32(1) !name \"{spelled}\"")).as_bytes(), "--passes none");
        assert_eq!((shown(&graph["objects"][0]).concat(), each(&graph, "objects").count()), (name.into(), 5));
        assert_eq!(shown(&graph["objects"][1])[0], "b0(%0)");
        assert!(each(&graph, "objects").any(|block| shown(block).concat().contains("\"  jump b")));
    }
}

#[test]
fn svg_comes_from_dot_or_is_refused() {
    let folder = folder_with(BLUR);
    assert!(tepui(folder.path(), "draw in").1.starts_with("digraph {"));
    assert_eq!(tepui(folder.path(), "draw in -o out.svg").0, 0);
    let svg = fs::read_to_string(folder.path().join("out.svg")).unwrap();
    assert!(svg.contains("<svg") && svg.contains("at most 2 trips") && svg == tepui(folder.path(), "draw in --svg").1);
    let mut command = Command::new(env!("CARGO_BIN_EXE_tepui"));
    let done = command
        .args(["draw", "in", "-o", "none.svg"])
        .env("PATH", folder.path())
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(done.status.code() == Some(1) && String::from_utf8_lossy(&done.stderr).contains("install Graphviz"));
    assert!(!folder.path().join("none.svg").exists());
}
