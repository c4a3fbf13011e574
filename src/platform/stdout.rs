//! The standard output, for a reply that must be known to have been written.
//!
//! If stdout is closed, Rust's runtime opens `/dev/null` in its place before `main`, and every write seems to succeed.

use std::io;
use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering;

static WAS_CLOSED: AtomicBool = AtomicBool::new(false);

/// The standard output. Writing to it fails if it was closed at the start, which is detected only on Linux.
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

// Functions in `.init_array` run before Rust's runtime starts. This one is a single system call, and needs no setup.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static CHECK_STDOUT: extern "C" fn() = {
    extern "C" fn check_stdout() {
        WAS_CLOSED.store(rustix::io::fcntl_getfd(rustix::stdio::stdout()).is_err(), Ordering::Relaxed);
    }
    check_stdout
};
