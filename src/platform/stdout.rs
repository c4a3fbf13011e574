//! Whether the program was started with its stdout closed.
//!
//! Before `main`, Rust's runtime opens `/dev/null` in its place, and every write then seems to succeed.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering;

static WAS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Known on Linux alone.
pub fn stdout_was_closed() -> bool {
    WAS_CLOSED.load(Ordering::Relaxed)
}

// The functions in this section run before the runtime does. This one makes one system call, and needs nothing set up.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static LOOK: extern "C" fn() = {
    extern "C" fn look() {
        WAS_CLOSED.store(rustix::io::fcntl_getfd(rustix::stdio::stdout()).is_err(), Ordering::Relaxed);
    }
    look
};
