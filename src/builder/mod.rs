//! The public builder: makes a module, or adds to one, an instruction at a time.
//!
//! It owns the module until `finish`, so nothing half built is ever seen. A call checks its own operands and types.
//! What needs a whole function (dominance, phis, the layout) waits for `finish`, which runs the verifier.

mod control;
mod declare;
mod draft;
mod finish;
mod infer;
mod instruction;
mod jumps;

use control::Construct;
pub use draft::Cursor;
use draft::{Draft, Position};

use crate::error::{Error, Place, Result};
use crate::ir::{Module, Value};
use crate::mem::{Arena, HashIndex, Map, Vec};

/// Makes a module, or adds to one, at a cursor.
///
/// Operations, enumerants and the order of operands are SPIR-V's. Values, types, functions and blocks are numbers:
/// those that a view of the module shows. [`Facts`](crate::Facts) takes the same for values and blocks, but a function
/// by [`Module::defined_functions`]. Those of instructions and blocks mean something only in their function.
///
/// Errors are sticky. After the first, every call does nothing and gives `u32::MAX`, and [`Self::finish`] reports it.
///
/// ```
/// use spirv::{ExecutionModel, Op, StorageClass};
///
/// # let mut buffer = [core::mem::MaybeUninit::uninit(); 32 << 10];
/// # let arena = tepui::Arena::in_buffer(&mut buffer);
/// let mut b = tepui::Builder::new(&arena, 0x1_0300);
/// b.entry_point(ExecutionModel::Vertex as u32, "main");
/// let int = b.instruction(Op::TypeInt as u32, None, &[32, 0]);
/// let (variable, seven) = (b.variable(int, StorageClass::Private as u32), b.constant(int, 7));
/// let old = b.instruction(Op::Load as u32, None, &[variable]);
/// let is_less = b.instruction(Op::ULessThan as u32, None, &[old, seven]);
/// b.push_if(is_less);
/// b.instruction(Op::Store as u32, None, &[variable, seven]);
/// b.pop_if();
/// b.instruction(Op::Return as u32, None, &[]);
/// b.finish()?.verify()?;
/// # Ok::<(), tepui::Error>(())
/// ```
pub struct Builder<'a> {
    module: Module<'a>,
    error: Option<Error>,
    calls: u32,
    position: Option<Position>,
    /// One for each function that the cursor has been in.
    drafts: Vec<'a, Draft<'a>>,
    draft_of: Map<'a, 1, usize>,
    /// Those that have been pushed and not popped.
    constructs: Vec<'a, Construct>,
    /// The declarations that are made only once.
    shared: HashIndex<'a, Value>,
    last_import: Value,
    /// The most values, and the most blocks, that a function has had numbers for.
    numbered: (usize, usize),
    /// Those of the instruction at hand.
    operands: Vec<'a, Value>,
}

impl<'a> Builder<'a> {
    /// Starts an empty module. `version` is as in SPIR-V's header: `0x1_0300` is 1.3.
    pub fn new(arena: &'a Arena<'a>, version: u32) -> Self {
        Self { error: crate::spirv::check_version(version).err(), ..Self::edit(Module::new(arena, version, 0)) }
    }

    /// Starts to add to a module. What it has keeps its numbers. If building fails, the module is lost.
    pub fn edit(module: Module<'a>) -> Self {
        let scratch = module.arena.scratch();
        let mut builder = Self {
            module,
            error: None,
            calls: 0,
            position: None,
            drafts: Vec::new(scratch),
            draft_of: Map::new(scratch),
            constructs: Vec::new(scratch),
            shared: HashIndex::new(scratch),
            last_import: Value::NONE,
            numbered: (0, 0),
            operands: Vec::new(scratch),
        };
        builder.error = builder.module.check_usable().and_then(|()| builder.index_declarations()).err();
        builder
    }

    /// The first error so far. [`Self::finish`] may find more.
    pub fn status(&self) -> Result {
        self.error.map_or(Ok(()), Err)
    }

    /// Checks what was built, and gives the module. Code that cannot be reached is dropped.
    pub fn finish(mut self) -> Result<Module<'a>> {
        self.status()?;
        self.complete()?;
        Ok(self.module)
    }

    /// The type of a value, or the type that a function returns.
    pub fn type_of(&mut self, value: u32) -> u32 {
        self.step(|builder| {
            let ty = builder.type_of_operand(builder.id(value)?);
            ty.some().map(|ty| ty.0).ok_or(Error::argument("{} is no value, so it has no type").with(value))
        })
    }

    /// Does the work of one public call, unless an earlier one has failed.
    fn step(&mut self, work: impl FnOnce(&mut Self) -> Result<u32>) -> u32 {
        if self.error.is_some() {
            return Value::NONE.0;
        }
        self.calls = self.calls.saturating_add(1);
        let done = work(self).and_then(|number| self.settle().map(|()| number));
        self.error = done.err().map(|error| error.at(Place::Call(self.calls)));
        done.unwrap_or(Value::NONE.0)
    }

    /// As `step`, for a call that gives no number.
    fn act(&mut self, work: impl FnOnce(&mut Self) -> Result) {
        self.step(|builder| work(builder).map(|()| 0));
    }
}
