//! Threads that all work on one job, along with the caller's.
//!
//! A general pool would allocate to queue each job, and would leave the calling thread idle.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// Threads start when first needed, and end when this is dropped.
pub struct Workers<Job>(Vec<(SyncSender<Arc<Job>>, Receiver<()>)>);

impl<Job> Default for Workers<Job> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Job: Send + Sync + 'static> Workers<Job> {
    pub fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// Has `own` and up to `helpers` other threads work on `job`, and returns once all have let go of
    /// it. `worker` makes what a new thread does with each job.
    pub fn run<Work: FnMut(&Job) + Send + 'static>(
        &mut self,
        job: &Arc<Job>,
        helpers: usize,
        worker: impl Fn() -> Work,
        own: impl FnOnce(&Job),
    ) {
        while self.0.len() < helpers {
            let ((start, jobs), (finish, finished), mut work) =
                (sync_channel::<Arc<Job>>(1), sync_channel(1), worker());
            let serve = move || {
                for job in jobs {
                    work(&job);
                    drop(job);
                    let _ = finish.send(());
                }
            };
            // With no more threads to be had, those that there are do all the work.
            let Ok(_) = std::thread::Builder::new().name("vecmorph raster".into()).spawn(serve) else { break };
            self.0.push((start, finished));
        }
        let helpers = &self.0[..helpers.min(self.0.len())];
        helpers.iter().for_each(|(start, _)| _ = start.send(job.clone()));
        own(job);
        helpers.iter().for_each(|(_, finished)| finished.recv().expect("a rasterising thread has panicked"));
    }
}
