//! What SIGINT, SIGTERM and SIGHUP do to a program.

use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use super::temporary;
use crate::error::Error;

/// How long a program that was asked to stop may take over it.
const GRACE: Duration = Duration::from_secs(10);

static SHUTDOWNS: AtomicUsize = AtomicUsize::new(0);
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, SIGINT, SIGTERM and SIGHUP remove unfinished files, kill the programs that were
/// writing them, and exit with status 1. A [`Shutdown`] puts that off.
///
/// It is for programs to call, any number of times; writing a file never does. If the program has
/// given the `ctrlc` crate a handler of its own, that one stays.
pub fn handle_signals() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let on_signal = || {
            if IS_REQUESTED.swap(true, SeqCst) || SHUTDOWNS.load(SeqCst) == 0 {
                clean_up_and_exit();
            }
            std::thread::spawn(|| {
                std::thread::sleep(GRACE);
                clean_up_and_exit()
            });
        };
        #[cfg(on_page)]
        let _no_signals = on_signal;
        #[cfg(not(on_page))]
        ctrlc::set_handler(on_signal).unwrap_or_else(|error| log::debug!("signals are not handled: {error}"));
    });
}

fn clean_up_and_exit() -> ! {
    // Held to the end, so that no other thread starts or commits a file.
    let mut registry = temporary::registry();
    if registry.clear() {
        log::error!("{}", Error::Interrupted);
    }
    std::process::exit(1)
}

/// A promise to end the program in good order. While one lives, a signal only makes
/// [`is_requested`](Self::is_requested) true, and files can still be written. A second signal, or
/// ten seconds, end the program as [`handle_signals`] describes.
///
/// ```no_run
/// let shutdown = vecmorph::output::Shutdown::listen();
/// while !shutdown.is_requested() {
///     // Play, and record.
/// }
/// vecmorph::output::write("run.json".as_ref(), b"the recording")?;
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a signal ends the program at once when this is dropped"]
pub struct Shutdown(());

impl Shutdown {
    /// Makes the promise, and calls [`handle_signals`].
    pub fn listen() -> Self {
        SHUTDOWNS.fetch_add(1, SeqCst);
        handle_signals();
        Self(())
    }

    /// Whether a signal has come.
    pub fn is_requested(&self) -> bool {
        IS_REQUESTED.load(SeqCst)
    }
}

impl Drop for Shutdown {
    fn drop(&mut self) {
        SHUTDOWNS.fetch_sub(1, SeqCst);
    }
}
