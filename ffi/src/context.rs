//! The context: an arena, and everything that lives in it.

use core::ffi::{c_char, c_void};
use core::fmt::{self, Write};
use core::mem::MaybeUninit;

use tepui::{Arena, Module};

use crate::analysis::Analysis;
use crate::handles::Handles;
use crate::module::tepui_module;
use crate::pointers::{self, Growable, Out};
use crate::status::*;

/// Owns modules and analyses, and the memory that they use.
pub struct tepui_context {
    /// It borrows the arena, so it is declared and dropped first. A reference is never made to the two together.
    state: State,
    arena: Arena<'static>,
    is_on_heap: bool,
}

pub(crate) struct State {
    /// Each borrows a module.
    pub analyses: Handles<Analysis>,
    pub modules: Handles<Module<'static>>,
    pub arena: &'static Arena<'static>,
    /// The module that the call at hand works on.
    pub subject: tepui_module,
    /// The last failure, with its subject, which can name the function that it concerns.
    failure: (Failure, tepui_module),
    pub message: Message,
}

/// How a context gets its memory.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tepui_context_options {
    /// `sizeof(tepui_context_options)`.
    pub size: usize,
    /// If not null, the context lives here and uses no other memory. Any alignment will do.
    pub buffer: *mut c_void,
    /// The size of `buffer` in bytes. About 1 KiB of it goes to the context itself.
    pub buffer_size: usize,
    /// Without a buffer the context grows on the heap, until this many bytes are in use. Zero means no limit.
    /// It asks `malloc` for up to four times as much, and touches only what it uses.
    pub memory_limit: usize,
}

// SAFETY: it holds only numbers and raw pointers.
unsafe impl Growable for tepui_context_options {}

/// Makes a context. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_context_create(
    options: *const tepui_context_options,
    context: *mut *mut tepui_context,
) -> tepui_status {
    // SAFETY: the pointers are as the header says, and the place is fresh and fits a context.
    let create = || unsafe {
        let (options, out) = (pointers::options(options)?, Out::new(context)?);
        let is_on_heap = options.buffer.is_null();
        let (place, arena) = if is_on_heap { on_heap(&options)? } else { in_buffer(&options)? };
        (&raw mut (*place).is_on_heap).write(is_on_heap);
        (&raw mut (*place).arena).write(arena);
        (&raw mut (*place).state).write(State::new(&(*place).arena));
        out.set(place);
        Ok(())
    };
    create().map_or_else(Failure::status, |()| TEPUI_OK)
}

const TOO_SMALL: Failure = Failure::Call(TEPUI_ERROR_OUT_OF_MEMORY, "");

/// # Safety
/// The buffer is the context's alone until that is destroyed.
unsafe fn in_buffer(options: &tepui_context_options) -> Result<(*mut tepui_context, Arena<'static>)> {
    // SAFETY: the caller answers for it.
    let buffer = unsafe { pointers::array_mut(options.buffer.cast::<MaybeUninit<u8>>(), options.buffer_size)? };
    let padding = buffer.as_ptr().addr().wrapping_neg() % align_of::<tepui_context>();
    let (head, rest) = buffer.split_at_mut_checked(padding + size_of::<tepui_context>()).ok_or(TOO_SMALL)?;
    Ok((head[padding..].as_mut_ptr().cast(), Arena::in_buffer(rest)))
}

fn on_heap(options: &tepui_context_options) -> Result<(*mut tepui_context, Arena<'static>)> {
    if options.buffer_size != 0 {
        return Err(Failure::argument("a buffer has a size but no address"));
    }
    #[cfg(feature = "heap")]
    {
        // SAFETY: a context is not of size zero.
        let place = unsafe { heap::alloc(heap::LAYOUT) };
        let limit = if options.memory_limit == 0 { usize::MAX } else { options.memory_limit };
        if place.is_null() { Err(TOO_SMALL) } else { Ok((place.cast(), Arena::on_heap_up_to(limit))) }
    }
    #[cfg(not(feature = "heap"))]
    Err(Failure::Call(TEPUI_ERROR_UNSUPPORTED, "this build has no heap"))
}

#[cfg(feature = "heap")]
mod heap {
    extern crate alloc;

    pub(super) use alloc::alloc::{Layout, alloc, dealloc};

    pub(super) const LAYOUT: Layout = Layout::new::<super::tepui_context>();
}

/// Frees a context and all that is in it. It must not be used again. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_context_destroy(context: *mut tepui_context) {
    // SAFETY: the context came from `tepui_context_create`. One in a buffer owns nothing outside it.
    unsafe {
        if !context.is_null() && (*context).is_on_heap {
            (&raw mut (*context).state).drop_in_place();
            (&raw mut (*context).arena).drop_in_place();
            #[cfg(feature = "heap")]
            heap::dealloc(context.cast(), heap::LAYOUT);
        }
    }
}

/// Destroys every module and analysis, and keeps their memory for the next ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_context_reset(context: *mut tepui_context) -> tepui_status {
    let reset = |state: &mut State| {
        state.analyses.clear();
        state.modules.clear();
        Ok(())
    };
    // SAFETY: the context is null or live.
    unsafe { call(context, reset) }
}

/// The most bytes that were in use at once since the context was made, without the context itself. Zero for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_context_peak_memory(context: *const tepui_context) -> usize {
    // SAFETY: the context is null or live.
    if context.is_null() { 0 } else { unsafe { (*context).arena.peak() } }
}

/// The bytes that are in use now, without the context itself. Zero for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_context_used_memory(context: *const tepui_context) -> usize {
    // SAFETY: the context is null or live.
    if context.is_null() { 0 } else { unsafe { (*context).arena.used() } }
}

/// The cause and the place of the last failure in this context, in English, or "" if there was none.
///
/// It is never null, and lasts until the next call with the context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tepui_context_message(context: *mut tepui_context) -> *const c_char {
    // SAFETY: the context is null or live.
    let Ok(state) = (unsafe { state_of(context) }) else { return c"the context is null".as_ptr() };
    // Writing fails only where the message is cut short.
    let _ = match (state.failure.0, state.modules.get(state.failure.1.key())) {
        (Failure::Core(error), Ok(module)) => write!(state.message.cleared(), "{}", module.explain(error)),
        (Failure::Core(error), _) => write!(state.message.cleared(), "{error}"),
        (Failure::Call(_, message), _) => state.message.cleared().write_str(message),
        #[cfg(feature = "interp")]
        (Failure::Written(_), _) => Ok(()),
    };
    state.message.bytes[state.message.len] = 0;
    state.message.bytes.as_ptr().cast()
}

impl State {
    fn new(arena: &'static Arena<'static>) -> Self {
        let salt = (core::ptr::from_ref(arena).addr() as u32).wrapping_mul(0x9E37_79B1);
        Self {
            analyses: Handles::new(arena.scratch(), salt),
            modules: Handles::new(arena.ir(), salt),
            arena,
            subject: tepui_module::NONE,
            failure: (Failure::Call(TEPUI_OK, ""), tepui_module::NONE),
            message: Message { bytes: [0; 256], len: 0 },
        }
    }
}

/// # Safety
/// `context` is null or live, and no other call is using it.
unsafe fn state_of<'a>(context: *mut tepui_context) -> Result<&'a mut State> {
    // SAFETY: the caller answers for it.
    if context.is_null() { Err(Failure::argument("")) } else { Ok(unsafe { &mut (*context).state }) }
}

/// Does the work of a call, and notes why it failed.
///
/// # Safety
/// `context` is null or live, and no other call is using it.
pub(crate) unsafe fn call(context: *mut tepui_context, work: impl FnOnce(&mut State) -> Result) -> tepui_status {
    // SAFETY: the caller answers for it.
    let done = unsafe { state_of(context) }.and_then(|state| {
        state.subject = tepui_module::NONE;
        work(state).inspect_err(|&failure| state.failure = (failure, state.subject))
    });
    done.map_or_else(Failure::status, |()| TEPUI_OK)
}

pub(crate) struct Message {
    bytes: [u8; 256],
    /// Leaves room for the zero.
    len: usize,
}

impl Message {
    pub fn cleared(&mut self) -> &mut Self {
        self.len = 0;
        self
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            let room = self.bytes[..255].get_mut(self.len..self.len + character.len_utf8()).ok_or(fmt::Error)?;
            self.len += character.encode_utf8(room).len();
        }
        Ok(())
    }
}
