//! The users of each value, which the IR does not keep.

use crate::analysis::{User, Users};
use crate::cause::Result;
use crate::ir::{Flags, Function, Globals, Value};
use crate::mem::{Handle, Region, Vec};
use crate::op::Op;

pub(crate) struct UseLists<'m> {
    globals: &'m Globals<'m>,
    function: &'m Function<'m>,
    /// Where each value's users start, and one more entry for the end.
    starts: Vec<'m, u32>,
    /// `NONE` stands for any that takes every bit.
    users: Vec<'m, Value>,
}

impl<'m> UseLists<'m> {
    pub fn new(globals: &'m Globals<'m>, function: &'m Function<'m>, region: Region<'m>) -> Result<Self> {
        let mut starts = Vec::filled(region, function.nodes.len() + 1, 0)?;
        each_use(globals, function, |value, _| starts[value.index()] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        let mut users = Vec::filled(region, total as usize, Value::NONE)?;
        each_use(globals, function, |value, user| {
            starts[value.index()] -= 1;
            users[starts[value.index()] as usize] = user;
        });
        Ok(Self { globals, function, starts, users })
    }
}

/// Visits each local operand with its user. Debug information observes nothing.
fn each_use(globals: &Globals, function: &Function, mut visit: impl FnMut(Value, Value)) {
    let mut add = |value: Value, user: Value| {
        let node = &function[user];
        // High bits decide whether an operation keeps its promise not to wrap.
        let is_described = (node.op.is_pure() || node.op == Op::Param)
            && globals.shape(node.ty).is_some()
            && !node.flags.intersects(Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP);
        if value.is_local() && !node.flags.contains(Flags::HINT) {
            visit(value, if is_described { user } else { Value::NONE });
        }
    };
    for &block in function.layout.iter() {
        for user in function.instructions(block) {
            function.operands(user).iter().for_each(|&value| add(value, user));
        }
        for edge in function.outgoing(block) {
            function.args(edge).iter().zip(function.params(function[edge].to)).for_each(|(&arg, &phi)| add(arg, phi));
        }
    }
}

impl Users for UseLists<'_> {
    fn users(&self, value: u32, mut visit: impl FnMut(User) -> Result) -> Result {
        let users = &self.users[self.starts[value as usize] as usize..self.starts[value as usize + 1] as usize];
        users.iter().try_for_each(|user| visit(user.some().map_or(User::Other, |user| User::Value(user.0))))
    }

    fn component_count(&self, value: u32) -> usize {
        self.globals.shape(self.function[Value(value)].ty).map_or(1, |shape| shape.components.into())
    }
}
