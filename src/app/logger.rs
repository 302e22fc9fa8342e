//! Shows the library's log to the person who runs a program.

use std::io::Write;

/// Prints vecmorph's warnings and notices on standard error, unless the program has set a logger of
/// its own. `RUST_LOG` chooses what is shown. Every [`App`](super::App) calls this.
pub fn log_to_stderr() {
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("vecmorph=info"));
    logger.format(|out, record| match record.level() {
        log::Level::Warn => writeln!(out, "warning: {}", record.args()),
        _ => writeln!(out, "{}", record.args()),
    });
    let _ = logger.try_init();
}
