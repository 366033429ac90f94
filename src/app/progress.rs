//! A progress bar on standard error, shown only on a terminal and only once a job has proved long.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::ProgressStyle;

use super::console::notice;
use crate::formats::Progress;

const SHOW_AFTER: Duration = Duration::from_millis(400);
const STEPS: u64 = 1000;

/// Clears itself when dropped.
pub struct ProgressBar(indicatif::ProgressBar);

impl ProgressBar {
    pub fn new(job: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(indicatif::ProgressBar::new(STEPS).with_style(style).with_message(job))
    }

    pub fn clear(&self) {
        if self.0.position() > 0 {
            self.0.finish_and_clear();
        }
    }

    pub fn listener(&self) -> Progress {
        if self.0.is_hidden() {
            return Progress::default();
        }
        let bar = self.0.clone();
        let start = Instant::now();
        Progress::new(move |share| {
            if start.elapsed() > SHOW_AFTER {
                bar.set_position((share * STEPS as f64) as u64);
            }
        })
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Does some work whose length cannot be told, and gives a notice if it proves long.
pub fn noticing_delay<T>(text: &str, work: impl FnOnce() -> T) -> T {
    const DELAY: Duration = Duration::from_secs(5);
    let (done, until_done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let watch = move || {
            (until_done.recv_timeout(DELAY) == Err(mpsc::RecvTimeoutError::Timeout)).then(|| notice(text))
        };
        // Without a thread there is no notice, and the work goes on.
        let _watcher = thread::Builder::new().spawn_scoped(scope, watch);
        let _done = done;
        work()
    })
}
