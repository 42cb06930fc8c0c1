//! Another Rust library in the same program, with `std`, its allocator and its unwinder.

#[unsafe(no_mangle)]
pub extern "C" fn neighbour_unwinds() -> bool {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(vec![1, 2, 3]))).is_err()
}
