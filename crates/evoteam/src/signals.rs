//! The command line as a process, which Ctrl-C and SIGTERM stop in good order.

use std::ffi::OsString;

use crate::{Interrupt, cli};

/// Runs [`cli::main`], and gives its exit status. It takes over the signals of the process for good, and after SIGTERM
/// it does not return.
pub fn run_command(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let interrupt = Interrupt::default();
    let switch = interrupt.clone();
    // Without the handler, or if it comes twice, Ctrl-C ends the process at once, and its last checkpoint still stands.
    _ = ctrlc::set_handler(move || match switch.check() {
        Ok(()) => switch.trigger(),
        Err(_) => std::process::exit(130),
    });
    #[cfg(unix)]
    let _sigterm = unix::Sigterm::catch(interrupt.clone());
    cli::main(arguments, interrupt)
}

#[cfg(unix)]
mod unix {
    use std::sync::{Arc, OnceLock};
    use std::time::{Duration, Instant};
    use std::{io, thread};

    use signal_hook::consts::SIGTERM;
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    use crate::Interrupt;

    /// A SIGTERM that comes this soon after the first is the same request. `timeout`, for one, signals both its
    /// command and that command's process group.
    const SAME_REQUEST: Duration = Duration::from_secs(1);

    /// Holds SIGTERM back. If one has come, dropping this lets it end the process.
    pub struct Sigterm {
        first: Arc<OnceLock<Instant>>,
    }

    impl Sigterm {
        pub fn catch(interrupt: Interrupt) -> io::Result<Self> {
            let mut signals = Signals::new([SIGTERM])?;
            let first = Arc::new(OnceLock::new());
            let caught = Self { first: first.clone() };
            thread::spawn(move || {
                for _ in signals.forever() {
                    if first.get_or_init(Instant::now).elapsed() > SAME_REQUEST {
                        _ = emulate_default_handler(SIGTERM);
                    }
                    interrupt.trigger();
                }
            });
            Ok(caught)
        }
    }

    impl Drop for Sigterm {
        fn drop(&mut self) {
            if self.first.get().is_some() {
                _ = emulate_default_handler(SIGTERM);
            }
        }
    }
}
