//! Leaves a function with at most one return, outside every construct.
//!
//! A return becomes a jump to a *landing*: a new merge block for the construct that it leaves, which
//! takes a flag and the value. In a loop or a switch the jump is a break, and the landing breaks on or
//! guards what follows. Where only one path reaches the merge of an if, what follows simply joins that path:
//!
//! ```text
//! if c { return x }     if c { r = x } else { rest; r = y }
//! rest; return y        return r
//! ```
//!
//! Each guard nests the rest one deeper. Where that would go too deep, a switch with only a default is
//! put around the body, so that every return is a break. No loop is added, and invocations that have
//! not returned meet where they met before. Linear, apart from the repair of dominance.

use super::{repair, structurize};
use crate::error::Result;
use crate::graph::Block;
use crate::ir::{Edge, Function, Globals, List, Node, Type, Value};
use crate::mem::{Region, Table, Vec};
use crate::op::Op;

const MOST_GUARDS: usize = 32;

pub(super) fn run(globals: &mut Globals, function: &mut Function, scratch: Region) -> Result<bool> {
    let structurized = structurize::run(globals, function, scratch)?;
    let is_early =
        |&block: &Block| function.terminator(block) == Op::Return && function[block].construct != Block::NONE;
    if !function.layout.iter().any(is_early) {
        return Ok(structurized);
    }
    let mut routes = find_constructs(function, scratch)?;
    if routes.iter().filter(|route| route.is_left && !route.is_in_breakable).count() > MOST_GUARDS {
        drop(routes);
        wrap_in_switch(globals, function, scratch)?;
        routes = find_constructs(function, scratch)?;
    }
    let result = Some(globals[function.global].ty).filter(|&ty| !globals.is_void(ty));
    let mut lowering = Lowering { globals, function, routes, result, values: Vec::new(scratch), needs_repair: false };
    lowering.lower()?;
    let needs_repair = lowering.needs_repair;
    drop(lowering);
    function.relayout_structured(globals, scratch)?;
    if needs_repair {
        repair::run(globals, function, scratch)?;
    }
    Ok(true)
}

/// What is known of one of the function's own blocks.
#[derive(Clone, Copy)]
struct Route {
    /// It heads a construct that a return leaves, and that needs a landing.
    is_left: bool,
    /// It lies in a loop or a switch other than its own.
    is_in_breakable: bool,
    /// The header of the innermost loop or switch, which may be the block itself.
    breakable: Block,
    /// Where a return from here goes.
    exit: Block,
    /// For the merge of a loop or a switch, the landing that takes its place. For that of an if, the merge
    /// itself: each edge to it goes to the exit of its source.
    diversion: Block,
}

fn find_constructs<'s>(function: &Function, scratch: Region<'s>) -> Result<Table<'s, Block, Route>> {
    let none = Block::NONE;
    let blank = Route { is_left: false, is_in_breakable: false, breakable: none, exit: none, diversion: none };
    let mut routes = Table::filled(scratch, function.blocks.len(), blank)?;
    for &block in function.layout.iter() {
        let outer = routes.get(function[block].construct).map_or(none, |route| route.breakable);
        let is_breakable = function[block].is_loop_header() || function.terminator(block) == Op::Switch;
        routes[block].is_in_breakable = outer != none;
        routes[block].breakable = if is_breakable { block } else { outer };
        let mut inner = if function.terminator(block) == Op::Return { block } else { continue };
        while let Some(construct) = function[inner].construct.some() {
            inner = routes[construct].breakable.some().unwrap_or(construct);
            if core::mem::replace(&mut routes[inner].is_left, true) {
                break;
            }
        }
    }
    Ok(routes)
}

fn wrap_in_switch(globals: &mut Globals, function: &mut Function, scratch: Region) -> Result {
    let (body, merge) = (function.add_block()?, function.add_block()?);
    function.move_tail(Function::ENTRY, function[Function::ENTRY].last, body);
    function.move_merge(Function::ENTRY, body);
    let ty = globals.unsigned_type(32)?;
    function.terminate(Function::ENTRY, Op::Switch, &[globals.constant(ty, 0)?])?;
    function.add_edge(Function::ENTRY, body, List::EMPTY)?;
    function[Function::ENTRY].merge = merge;
    function.relayout_structured(globals, scratch)
}

/// A landing's parameters are those of the merge that it stands for, the flag, and the value if there is one.
/// Where all who arrive have returned, it has only the value.
struct Lowering<'l, 'g, 'f, 's> {
    globals: &'l mut Globals<'g>,
    function: &'l mut Function<'f>,
    routes: Table<'s, Block, Route>,
    result: Option<Type>,
    /// The arguments of the edge at hand.
    values: Vec<'s, Value>,
    needs_repair: bool,
}

impl Lowering<'_, '_, '_, '_> {
    fn lower(&mut self) -> Result {
        let end = self.function.add_block()?;
        let value = self.result.map(|ty| self.add_param(end, ty)).transpose()?;
        self.function.terminate(end, Op::Return, value.as_slice())?;
        self.routes[Function::ENTRY].exit = end;
        for position in 0..self.function.layout.len() {
            let block = self.function.layout[position];
            if self.function[block].is_reachable {
                self.lower_block(block)?;
            }
        }
        Ok(())
    }

    fn lower_block(&mut self, block: Block) -> Result {
        let mut exit = self.routes[block].exit;
        if self.routes[block].is_left {
            exit = self.add_landing(block)?;
        } else if let Some(merge) = self.routes.get_mut(self.function[block].merge) {
            merge.exit = exit;
        }
        if let Some(target) = self.routes.get_mut(self.function[block].continue_target) {
            target.exit = exit;
        }
        if self.function.terminator(block) == Op::Return {
            let value = self.function.operands(self.function[block].last).first().copied();
            let args = self.returning_args(exit, value)?;
            return self.function.jump(block, exit, args).map(|_| ());
        }
        for edge in self.function.outgoing(block) {
            if self.function.is_back_edge(edge) {
                continue;
            }
            let target = self.function[edge].to;
            let route = &mut self.routes[target];
            match route.diversion.some() {
                Some(landing) => self.divert(edge, if landing == target { exit } else { landing })?,
                None => route.exit = route.exit.some().unwrap_or(exit),
            }
        }
        Ok(())
    }

    /// Gives a header a landing as its merge, and returns that.
    fn add_landing(&mut self, header: Block) -> Result<Block> {
        let (route, merge) = (self.routes[header], self.function[header].merge);
        let is_if = route.breakable != header;
        let is_plain = |edge: Edge| {
            let from = self.function[edge].from;
            from == header || self.function.terminator(from) == Op::Jump
        };
        let mut incoming = self.function.incoming(merge).filter(|&edge| !self.function.is_back_edge(edge));
        let is_no_join = incoming.next().is_none_or(is_plain) && incoming.next().is_none();
        drop(incoming);
        let landing = if is_if && is_no_join {
            self.add_passage(route.exit)?
        } else if !self.function[merge].is_reachable {
            let landing = self.function.add_block()?;
            let value = self.result.map(|ty| self.add_param(landing, ty)).transpose()?;
            let args = self.returning_args(route.exit, value)?;
            self.function.jump(landing, route.exit, args)?;
            landing
        } else {
            let landing = self.add_test(merge, route)?;
            self.routes[merge].diversion = if is_if { merge } else { landing };
            landing
        };
        self.function[header].merge = landing;
        Ok(landing)
    }

    /// A block that hands its parameters on to `exit`.
    fn add_passage(&mut self, exit: Block) -> Result<Block> {
        let passage = self.function.add_block()?;
        let args = self.copy_params(exit, passage)?;
        self.function.jump(passage, exit, args).map(|_| passage)
    }

    /// Gives a new block parameters like those of `target`, and returns them as arguments.
    fn copy_params(&mut self, target: Block, block: Block) -> Result<List> {
        for at in self.function[target].params.range() {
            self.add_param(block, self.function[self.function.pool[at]].ty)?;
        }
        self.function.lengthened(self.function[block].params, 0)
    }

    /// A block that goes to `merge` unless the flag is set. It takes over its parameters, unless a back edge needs them.
    fn add_test(&mut self, merge: Block, route: Route) -> Result<Block> {
        let (landing, bool_type) = (self.function.add_block()?, self.globals.bool_type()?);
        let onward = if self.function[merge].is_loop_header() {
            self.copy_params(merge, landing)?
        } else {
            let params = core::mem::take(&mut self.function[merge].params);
            self.function.set_params(landing, params);
            List::EMPTY
        };
        let flag = self.add_param(landing, bool_type)?;
        let value = self.result.map(|ty| self.add_param(landing, ty)).transpose()?;
        let mut exit = route.exit;
        if !route.is_in_breakable {
            exit = self.add_passage(exit)?;
            self.function[landing].merge = exit;
        }
        let args = self.returning_args(exit, value)?;
        self.function.terminate(landing, Op::Branch, &[flag])?;
        self.function.add_edge(landing, exit, args)?;
        self.function.add_edge(landing, merge, onward)?;
        self.routes[merge].exit = exit;
        self.needs_repair = true;
        Ok(landing)
    }

    fn add_param(&mut self, block: Block, ty: Type) -> Result<Value> {
        self.function.push_param(block, Node::new(Op::Param, ty))
    }

    fn returning_args(&mut self, landing: Block, value: Option<Value>) -> Result<List> {
        self.values.clear();
        let params = self.function.params(landing);
        if let Some((_flag, carried)) = params[..params.len() - usize::from(value.is_some())].split_last() {
            carried.iter().try_for_each(|&param| self.values.push(self.globals.undef(self.function[param].ty)?))?;
            self.values.push(self.globals.boolean(true)?)?;
        }
        self.values.extend(value)?;
        List::new(&mut self.function.pool, &self.values)
    }

    /// Sends an edge that does not return to a landing.
    fn divert(&mut self, edge: Edge, landing: Block) -> Result {
        self.values.clear();
        self.values.extend_from_slice(self.function.args(edge))?;
        self.values.push(self.globals.boolean(false)?)?;
        self.values.extend(self.result.map(|ty| self.globals.undef(ty)).transpose()?)?;
        self.function[edge].args = List::new(&mut self.function.pool, &self.values)?;
        self.function[edge].to = landing;
        Ok(())
    }
}
