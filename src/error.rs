//! Errors as plain data. Nothing is formatted until somebody asks, so passes need no `core::fmt`.

use core::fmt;

/// The result of anything that can fail.
pub type Result<T = (), E = Error> = core::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The arena is full.
    OutOfMemory,
    /// The input breaks a rule.
    Invalid,
    /// The input may be valid, but uses something that Tepui does not know.
    Unsupported,
    /// The input or the result passes a stated limit.
    Limit,
    /// The call itself is wrong, as with a name that the module lacks.
    Argument,
    /// A fault in Tepui.
    Internal,
}

/// Where in the input something went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// No place in particular.
    None,
    /// An offset in words from the start of a SPIR-V module.
    Word(u32),
    /// A position in text IR.
    Text {
        /// The line, from 1.
        line: u32,
        /// The column in bytes, from 1.
        column: u32,
    },
    /// A function, by its number in the module. `Module::explain` gives its name.
    Function(u32),
    /// A call of a builder, counted from 1.
    Call(u32),
    /// An instruction or a phi that a builder made.
    Value {
        /// The number of its function in the module: how many were declared before it.
        function: u32,
        /// The number that the builder gave it.
        value: u32,
    },
}

/// A kind, a place and a static message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    /// A `{}` in it stands for `number`.
    message: &'static str,
    number: u32,
    place: Place,
}

impl Error {
    pub(crate) const OUT_OF_MEMORY: Self = Self::out_of_memory("out of memory: the arena is too small");

    const fn new(kind: ErrorKind, message: &'static str) -> Self {
        Self { kind, message, number: 0, place: Place::None }
    }

    pub(crate) const fn out_of_memory(message: &'static str) -> Self {
        Self::new(ErrorKind::OutOfMemory, message)
    }

    pub(crate) const fn invalid(message: &'static str) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) const fn unsupported(message: &'static str) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) const fn limit(message: &'static str) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) const fn argument(message: &'static str) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub(crate) const fn internal(message: &'static str) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// Gives the number that `{}` stands for in the message.
    pub(crate) const fn with(self, number: u32) -> Self {
        Self { number, ..self }
    }

    /// Gives the place, unless a more exact one is known already.
    pub(crate) fn at(self, place: Place) -> Self {
        if self.place == Place::None { Self { place, ..self } } else { self }
    }

    /// The same error with no place.
    pub(crate) fn unplaced(self) -> Self {
        Self { place: Place::None, ..self }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Where it went wrong.
    pub fn place(&self) -> Place {
        self.place
    }
}

/// Fails with `message` as invalid input unless `holds`.
#[inline(always)]
pub(crate) fn require(holds: bool, message: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::invalid(message)) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::None => {}
            Place::Word(offset) => write!(f, "word {offset}: ")?,
            Place::Text { line, column } => write!(f, "line {line}, column {column}: ")?,
            Place::Function(number) => write!(f, "function {number}: ")?,
            Place::Call(number) => write!(f, "call {number}: ")?,
            Place::Value { function, value } => write!(f, "function {function}, value {value}: ")?,
        }
        match self.message.split_once("{}") {
            Some((before, after)) => write!(f, "{before}{}{after}", self.number),
            None => f.write_str(self.message),
        }
    }
}

impl core::error::Error for Error {}
