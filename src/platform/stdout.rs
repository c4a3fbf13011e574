//! The standard output, for a reply that must be known to have gone out.
//!
//! Before `main`, Rust's runtime opens `/dev/null` in the place of a closed one, and every write then seems to succeed.

use std::io;
use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering;

static WAS_CLOSED: AtomicBool = AtomicBool::new(false);

/// The standard output. Writing to it fails if it was closed at the start, which is known on Linux alone.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if WAS_CLOSED.load(Ordering::Relaxed) {
            Err(io::Error::other("stdout is closed"))
        } else {
            io::stdout().write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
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
