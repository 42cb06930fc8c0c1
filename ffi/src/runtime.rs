//! What a library without `std` must bring itself: a panic handler and a global allocator.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_char;
use core::panic::PanicInfo;

unsafe extern "C" {
    /// Not defined by Tepui: the host may define it. It is called on a fault in Tepui that no status can report,
    /// with the place in Tepui's source (`file` has `file_length` bytes and no zero). If the host has none, or it
    /// returns, the process aborts. On bare metal it spins.
    fn tepui_fault_report(file: *const c_char, file_length: usize, line: u32);
}

// Stable Rust has no weak linkage. The unwinder's hook is named by the prebuilt `core`, and never called.
core::arch::global_asm!(
    ".weak tepui_fault_report",
    ".weak rust_eh_personality",
    ".hidden rust_eh_personality",
    "rust_eh_personality:"
);

#[cfg(not(target_os = "none"))]
#[link(name = "c")]
unsafe extern "C" {
    safe fn abort() -> !;
    #[cfg(feature = "heap")]
    fn posix_memalign(memory: *mut *mut u8, alignment: usize, size: usize) -> core::ffi::c_int;
    #[cfg(feature = "heap")]
    fn free(memory: *mut u8);
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    static REPORT: Option<unsafe extern "C" fn(*const c_char, usize, u32)> = Some(tepui_fault_report);
    let (file, line) = info.location().map_or(("", 0), |place| (place.file(), place.line()));
    // SAFETY: the linker leaves null or the host's function there. The read is volatile so that null is believed.
    unsafe {
        if let Some(report) = (&raw const REPORT).read_volatile() {
            report(file.as_ptr().cast(), file.len(), line);
        }
    }
    #[cfg(not(target_os = "none"))]
    abort();
    #[cfg(target_os = "none")]
    loop {
        core::hint::spin_loop();
    }
}

/// C's heap, or without the `heap` feature an allocator that nothing calls.
struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: `posix_memalign` honours the layout, and null says that it failed.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, _layout: Layout) -> *mut u8 {
        #[cfg(feature = "heap")]
        {
            let mut memory = core::ptr::null_mut();
            // SAFETY: the alignment is a power of two and at least that of a pointer.
            if unsafe { posix_memalign(&mut memory, _layout.align().max(size_of::<usize>()), _layout.size()) } == 0 {
                return memory;
            }
        }
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, _memory: *mut u8, _: Layout) {
        // SAFETY: the memory came from `alloc`.
        #[cfg(feature = "heap")]
        unsafe {
            free(_memory);
        }
    }
}
