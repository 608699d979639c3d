//! The progress bar, which draws on a terminal only.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use sindex_lab::Control;

pub(super) fn with_progress<T>(work: impl FnOnce(&Control) -> T) -> T {
    let (control, (running, ended)) = (&Control::new(), channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (bar, start) = (ProgressBar::new(1000), Instant::now());
            if let Ok(style) = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed_precise} {msg:24}") {
                bar.set_style(style);
            }
            while ended.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                let done = control.fraction();
                if let Ok(left) = Duration::try_from_secs_f64(start.elapsed().as_secs_f64() * (1.0 - done) / done) {
                    bar.set_message(format!("about {} left", HumanDuration(left)));
                }
                bar.set_position((1000.0 * done) as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(control)
    })
}
