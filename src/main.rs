//! The `ctxroute` program.

fn main() -> std::process::ExitCode {
    ctxroute::main()
}
