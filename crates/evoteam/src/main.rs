//! The `evoteam` command.

use std::process::ExitCode;

use evoteam::Interrupt;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let interrupt = Interrupt::default();
    let switch = interrupt.clone();
    // Without the handler, or if it comes twice, Ctrl-C ends the process at once, and its last checkpoint still stands.
    _ = ctrlc::set_handler(move || match switch.check() {
        Ok(()) => switch.trigger(),
        Err(_) => std::process::exit(130),
    });
    ExitCode::from(evoteam::cli::main(std::env::args_os(), interrupt))
}
