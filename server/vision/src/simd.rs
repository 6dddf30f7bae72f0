//! Vector instructions, chosen when the program runs.

/// Runs `work` with the widest vector instructions that this CPU has. Only what is inlined gains, so mark the closure
/// and what it calls `#[inline(always)]`. A closure given straight to `pulp` is called through a shim that is not.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
