//! Shows the library's log to the person who runs a program.

/// Prints vecmorph's warnings and notices on standard error, unless the program has set a logger of
/// its own. `RUST_LOG` chooses what is shown. Every [`App`](super::App) calls this.
#[cfg(not(on_page))]
pub fn log_to_stderr() {
    use std::io::Write;
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("vecmorph=info"));
    logger.format(|out, record| match record.level() {
        log::Level::Warn => writeln!(out, "warning: {}", record.args()),
        _ => writeln!(out, "{}", record.args()),
    });
    let _ = logger.try_init();
}

/// Shows vecmorph's warnings, and any panic, in the browser's console. Every [`App`](super::App) calls this.
#[cfg(on_page)]
pub fn log_to_stderr() {
    struct Console;
    impl log::Log for Console {
        fn enabled(&self, metadata: &log::Metadata) -> bool {
            metadata.level() == log::Level::Error || metadata.target().starts_with("vecmorph")
        }

        fn log(&self, record: &log::Record) {
            if self.enabled(record.metadata()) {
                crate::page::log(record.level() == log::Level::Error, &record.args().to_string());
            }
        }

        fn flush(&self) {}
    }
    if log::set_logger(&Console).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
        std::panic::set_hook(Box::new(|panic| crate::page::ended(Some(&panic.to_string()))));
    }
}
