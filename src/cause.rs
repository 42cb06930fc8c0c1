//! Errors of one word, for the collections, the analyses and the passes.
//!
//! Nearly every function there can run out of memory. An [`Error`] would be returned through memory and copied at each
//! `?`, which takes a tenth of all the code. A [`Cause`] comes back in a register. `?` makes an `Error` of it where a
//! number or a place may be added.

use crate::error::{Error, ErrorKind, Place};

pub(crate) type Result<T = (), E = Cause> = core::result::Result<T, E>;

macro_rules! causes {
    ($($name:ident $kind:ident $message:literal;)*) => {
        /// An error that has no number and no place.
        ///
        /// It is as wide as a handle, so that a result of either is a pair of registers. Zero is left for success.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        pub enum Cause {
            #[doc = "The arena is full."]
            OutOfMemory = 1,
            $(#[doc = $message] $name,)*
        }

        impl From<Cause> for Error {
            #[cold]
            #[inline(never)]
            fn from(cause: Cause) -> Self {
                match cause {
                    Cause::OutOfMemory => Self::new(ErrorKind::OutOfMemory, "out of memory: the arena is too small"),
                    $(Cause::$name => Self::new(ErrorKind::$kind, $message),)*
                }
            }
        }
    };
}

causes! {
    OutOfWork OutOfWork "out of work: the budget is too small";
    TooManyItems Limit "a table has more than 2^29 items";
    TooManyLiterals Limit "the module has too many literals";
    TooManyDeclarations Limit "the module has too many declarations";
    FunctionTooLong Limit "a function has more than 2^32 operands";
    InstructionTooLong Limit "an instruction has over 65,535 operands";
    TooManyLanes Limit "a function has more than 2^25 values, or too many components, to analyze";
    TooManyRanges Limit "the ranges of a function take more than 4 GiB";
    TooManyCopies Limit "too many pointers or images are used across unstructured jumps";
    TooMuchCargo Limit "jumps carry more than 2^32 values";
    UnterminatedString Invalid "a string has no terminating zero";
    NoInstructionSet Invalid "an operand must be an instruction set";
    SetNotImported Invalid "the operation needs an extended instruction set that the module does not import";
    RemovedFunctionNamed Invalid "a mode, decoration or declaration names a function that no entry point or export needs";
    NoSuchLane Invalid "an operand is no lane of the function";
    NoSuchBlock Invalid "a value is in no block of the function";
    CycleOfValues Invalid "a value depends on itself other than through a loop's phi";
    CycleOfAliases Invalid "a value is an alias of itself";
    HostFailed Invalid "the host's description of the function is wrong";
    AmbiguousVariable Invalid "a variable has two descriptor sets, two bindings, or is two built-ins";
    AmbiguousWorkgroup Invalid "an entry point has two workgroup sizes";
    Poison Unsupported "no guard holds under the ArithmeticPoisonKHR mode";
    FuelInKernel Unsupported "the functions of a kernel cannot share fuel; choose an entry point";
    NoMultiply Argument "the value is no integer multiply";
    ContradictoryBound Argument "a bound contradicts another, or what the module says of a built-in";
    AnalysisSpoilt Argument "the analysis cannot be used, since a query failed on it";
    PhysicalPointers Unguarded "an access through an address cannot be guarded; allow physical-pointers to keep it";
    TexelPointers Unguarded "an atomic on an image cannot be guarded; allow texel-pointers to keep it";
    DescriptorArrays Unguarded "an index into an unsized array of descriptors cannot be guarded; allow descriptor-arrays to keep it";
    VariablePointers Unguarded "a variable pointer cannot be guarded; allow variable-pointers to keep it";
    UnknownAccess Unguarded "an access or a call of unknown extent cannot be guarded; allow other to keep it";
    StackOverflow Internal "a fixed stack overflowed";
    Interrupted Internal "a query was interrupted for a trip count, and not taken up again";
    UnbalancedPlan Internal "a plan closes more than it opens";
    UnsetSelector Internal "a plan reads a selector that it has not set";
    AvoidedSwitch Internal "a plan avoids a switch";
    LostArgument Internal "a jump has lost an argument";
    EmptyAggregate Internal "an aggregate has no value";
    BrokenStructure Internal "a pass broke the structure";
    NoComposite Internal "extract from no composite";
    UnstructuredLoop Internal "a loop is not structured";
    NoCounter Internal "a guard has no counter";
}

impl Cause {
    pub(crate) fn at(self, place: Place) -> Error {
        Error::from(self).at(place)
    }

    #[cfg(test)]
    pub(crate) fn kind(self) -> ErrorKind {
        Error::from(self).kind()
    }
}

/// Fails with `cause` unless `holds`.
#[cfg_attr(not(for_size), inline(always))]
pub(crate) fn require(holds: bool, cause: Cause) -> Result {
    if holds { Ok(()) } else { Err(cause) }
}
