//! What `tepui analyze --json` says of each loop.

use serde_json::{Value, json};
use tepui::{Facts, LoopExit, LoopFacts, Stepping, Trips};

use super::source_json;
use super::values::range_json;

pub fn loop_json(facts: &mut Facts, found: &LoopFacts) -> tepui::Result<Value> {
    let exits: Value = facts.exits(found.header)?.map(exit_json).collect();
    let variables = facts.induction_variables(found.header)?.map(|each| {
        each.map(|(value, component, variable)| {
            json!({
                "value": value,
                "component": component,
                "start": range_json(&variable.start),
                "stepping": name_of(variable.stepping),
                "step": range_json(&variable.step),
                "step_is_invariant": variable.is_step_invariant,
            })
        })
    });
    let variables = variables.collect::<tepui::Result<Value>>()?;
    Ok(json!({
        "header": found.header,
        "parent": found.parent,
        "source": source_json(found.source),
        "trips": trips_json(found.trips),
        "proved_to_end": facts.loop_ends(found.header)?,
        "uniform": facts.is_loop_uniform(found.header)?,
        "cost": facts.loop_cost(found.header)?,
        "exits": exits,
        "limiting_exit": found.limiting_exit,
        "left_from_inner_loop": found.is_left_from_inner_loop,
        "induction_variables": variables,
    }))
}

fn exit_json(exit: LoopExit) -> Value {
    json!({
        "block": exit.block,
        "successor": exit.successor,
        "tested_every_iteration": exit.is_tested_every_iteration,
        "trips": exit.trips.map_or(json!({ "kind": "never" }), trips_json),
    })
}

fn trips_json(trips: Trips) -> Value {
    match trips {
        Trips::Exact(count) => json!({ "kind": "exact", "count": count }),
        Trips::Max(count) => json!({ "kind": "max", "count": count }),
        Trips::Unknown => json!({ "kind": "unknown" }),
    }
}

fn name_of(stepping: Stepping) -> &'static str {
    match stepping {
        Stepping::Add => "add",
        Stepping::Multiply => "multiply",
        Stepping::Divide => "divide",
        Stepping::DivideUnsigned => "divide_unsigned",
        Stepping::ShiftLeft => "shift_left",
        Stepping::ShiftRight => "shift_right",
        Stepping::ShiftRightUnsigned => "shift_right_unsigned",
        _ => "other",
    }
}
