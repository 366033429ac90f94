//! Counting memory, and asking for it before relying on it.

/// The unit of every budget and report: 2²⁰ bytes.
pub(crate) const MEGABYTE: u64 = 1 << 20;

/// Whether this much could be allocated now. A cap on the address space shows in no other way.
pub(crate) fn can_allocate(bytes: u64) -> bool {
    let mut trial = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // Otherwise the compiler may leave the allocation out.
    std::hint::black_box(trial);
    granted
}
