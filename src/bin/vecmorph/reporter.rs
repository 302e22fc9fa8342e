//! An export's progress, as a bar in a terminal or as lines in a log.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use vecmorph::export::Progress;
use vecmorph::output::Shutdown;

/// An export that is done within this needs no report in a log.
const QUIET: Duration = Duration::from_secs(2);

/// Shows how far the export is, and cancels it on a signal.
pub struct Reporter {
    bar: ProgressBar,
    shutdown: Option<Shutdown>,
    started: Instant,
    logged_tenths: usize,
}

impl Reporter {
    pub fn new(shutdown: Option<Shutdown>) -> Self {
        let style =
            ProgressStyle::with_template("{bar:32} frame {pos} of {len}, {eta} left").expect("the template is valid");
        Self { bar: ProgressBar::no_length().with_style(style), shutdown, started: Instant::now(), logged_tenths: 0 }
    }

    pub fn report(&mut self, Progress { frame, frames }: Progress) -> ControlFlow<()> {
        if frames > 1 {
            self.show(frame, frames);
        }
        match &self.shutdown {
            Some(shutdown) if shutdown.is_requested() => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    fn show(&mut self, frame: usize, frames: usize) {
        self.bar.update(|state| {
            state.set_len(frames as u64);
            state.set_pos(frame as u64);
        });
        // A log has no bar, so it gets a line now and then.
        if self.bar.is_hidden() && 10 * frame / frames > self.logged_tenths && self.started.elapsed() >= QUIET {
            self.logged_tenths = 10 * frame / frames;
            log::info!("frame {frame} of {frames}");
        }
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
