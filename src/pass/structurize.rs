//! Replays the structure plan on a function.

use crate::error::{Error, Result};
use crate::ir::{Function, Globals, Structure};
use crate::mem::Region;

pub(super) fn run(_: &mut Globals, function: &mut Function, _: Region) -> Result<bool> {
    if function.structure == Structure::Structured {
        Ok(false)
    } else {
        Err(Error::unsupported("unstructured control flow"))
    }
}
