//! Removes the slots' parameters that nothing reads. A value stays in its slot after its jump has landed, so
//! the edges that pass a guard carry some for nothing.

use crate::cause::Result;
use crate::ir::{Function, Value};
use crate::mem::{BitSet, Handle, Region, Stack};
use crate::op::Op;

/// Only the values numbered from `first_new` are candidates.
pub(super) fn remove_unread_params(function: &mut Function, first_new: usize, scratch: Region) -> Result {
    let is_candidate =
        |function: &Function, value: Value| value.index() >= first_new && function.op(value) == Op::Param;
    let mut read = BitSet::new(scratch, function.nodes.len())?;
    let mut work = Stack::new(scratch, function.nodes.len() - first_new)?;
    let mut mark = |work: &mut Stack<Value>, value| match is_candidate(function, value) && read.insert(value) {
        true => work.push(value),
        false => Ok(()),
    };
    // A new parameter is read by a test, which is new too, or is passed to a parameter of the input.
    for value in (first_new..function.nodes.len()).map(Value::new) {
        function.operands(value).iter().try_for_each(|&operand| mark(&mut work, operand))?;
    }
    for &block in function.layout.iter() {
        if function.params(block).first().is_some_and(|&param| !is_candidate(function, param)) {
            function.incoming(block).flat_map(|edge| function.args(edge)).try_for_each(|&arg| mark(&mut work, arg))?;
        }
    }
    while let Some(param) = work.pop() {
        let node = &function[param];
        function.incoming(node.block).try_for_each(|edge| mark(&mut work, function.args(edge)[node.param_index()]))?;
    }
    for value in (first_new..function.nodes.len()).map(Value::new) {
        if is_candidate(function, value) && !read.contains(value) {
            function.remove(value);
        }
    }
    for position in 0..function.layout.len() {
        function.drop_removed_params(function.layout[position]);
    }
    Ok(())
}
