//! Making do with little address space: 3 GB at most on a 32-bit system, or what `ulimit -v` allows.
//!
//! Only Linux is asked. Elsewhere there is taken to be enough.

use crate::memory::MEGABYTE;

/// What the GL driver and a frame take, besides the map. llvmpipe takes about this much, mostly for its libraries.
pub(crate) const DRAWING_BYTES: u64 = 350 * MEGABYTE;

/// Whether there is a limit, which the programs that this one starts inherit.
fn is_capped() -> bool {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current.is_some();
    #[cfg(not(target_os = "linux"))]
    false
}

/// Whether this many addresses in a row are free. It takes no memory and no lock, so a signal handler may ask.
#[cfg(target_os = "linux")]
pub(crate) fn has_room(bytes: u64) -> bool {
    let Ok(length) = usize::try_from(bytes) else { return false };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the kernel picks addresses that nothing uses, and only those are given back.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), length, libc::PROT_NONE, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, length) == 0
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn has_room(_bytes: u64) -> bool {
    true
}

/// As much of a GPU budget as there is room for. Drivers map the GPU's memory into the process, and what is
/// uploaded is built there first, so each byte counts twice.
pub(super) fn affordable_budget(mut budget: u64) -> u64 {
    const STEP: u64 = 16 * MEGABYTE;
    while budget > STEP && !has_room(2 * budget) {
        budget -= STEP;
    }
    budget
}

/// A driver that cannot be loaded for want of addresses looks like one that is not installed.
pub(super) fn explain_failed_start(error: anyhow::Error) -> anyhow::Error {
    const LIBRARY_BYTES: u64 = 256 * MEGABYTE;
    if has_room(LIBRARY_BYTES) {
        return error;
    }
    let megabytes = LIBRARY_BYTES / MEGABYTE;
    error.context(format!("under {megabytes} MB of memory is left for the GL driver (see ulimit -v)"))
}

/// Under a limit, ffmpeg has no room for several threads a core, each with its stack and its frames.
pub(crate) fn ffmpeg_options() -> &'static [&'static str] {
    if is_capped() { &["-threads", "1", "-filter_threads", "1"] } else { &[] }
}

/// Makes another program share one arena, as [`economise`] makes this one.
pub(crate) fn child_environment() -> Option<(&'static str, &'static str)> {
    is_capped().then_some(("MALLOC_ARENA_MAX", "1"))
}

/// Prepares the program for little address space, if that is what it has. It must come before any thread starts.
#[cfg(target_os = "linux")]
pub(crate) fn economise() {
    // glibc reserves an arena of 64 MB for each thread, the driver's too. Sharing one makes threads wait for
    // each other, so it is done only under a limit. On 32 bits an arena starts at 1 MB.
    #[cfg(target_env = "gnu")]
    if is_capped() {
        // SAFETY: this only sets a number.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
    if is_capped() || cfg!(target_pointer_width = "32") {
        for signal in [libc::SIGABRT, libc::SIGSEGV] {
            // SAFETY: the handler makes only system calls.
            unsafe { libc::signal(signal, explain_crash as *const () as libc::sighandler_t) };
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn economise() {}

/// When an allocation fails, Rust and LLVM abort, and Mesa follows a null pointer. This makes an error of that,
/// and lets any other crash take its course.
#[cfg(target_os = "linux")]
extern "C" fn explain_crash(signal: libc::c_int) {
    const MESSAGE: &str = "drumlin: out of memory: the address space is full; \
                           raise ulimit -v, or give a smaller --window, --gpu-budget or --crop\n";
    let was_refused = std::io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    let is_full = was_refused || !has_room(64 * MEGABYTE);
    // SAFETY: each of these may be called in a signal handler, and `write` reads only the message.
    unsafe {
        if is_full {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(1);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
