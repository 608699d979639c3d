//! The progress bar, which draws on a terminal only.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use rayon::ThreadPool;
use sindex_lab::Control;

/// Work that ends sooner than this shows no bar.
const REDRAW_EVERY: Duration = Duration::from_millis(250);
/// Positions of the bar: more than a terminal has columns.
const POSITIONS: u64 = 1000;
const TEMPLATE: &str = "{wide_bar} {percent:>3}% {elapsed_precise} {msg:24}";

/// Does `work` in `pool`, while this thread draws how far it has come.
pub(super) fn with_progress_bar<T: Send>(pool: &ThreadPool, work: impl FnOnce(&Control) -> T + Send) -> T {
    let control = &Control::new();
    let mut result = None;
    pool.in_place_scope(|scope| {
        // Nothing is sent: the channel closes when the work ends, even by a panic.
        let (working, ended) = channel();
        let result = &mut result;
        scope.spawn(move |_| {
            let _working = working;
            *result = Some(work(control));
        });
        draw_until(&ended, control);
    });
    result.expect("a scope ends with its work done, or passes on its panic")
}

fn draw_until(ended: &Receiver<()>, control: &Control) {
    let start = Instant::now();
    let bar = ProgressBar::new(POSITIONS);
    if let Ok(style) = ProgressStyle::with_template(TEMPLATE) {
        bar.set_style(style);
    }

    while ended.recv_timeout(REDRAW_EVERY) == Err(RecvTimeoutError::Timeout) {
        let done = control.fraction();
        if let Some(left) = time_left(start.elapsed(), done) {
            bar.set_message(format!("about {} left", HumanDuration(left)));
        }
        bar.set_position((POSITIONS as f64 * done) as u64);
    }
    bar.finish_and_clear();
}

/// At the pace so far; `None` while nothing is done.
fn time_left(elapsed: Duration, done: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / done).ok()
}
