//! Runs an experiment under a progress bar and Ctrl-C.

use std::io::IsTerminal;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::experiment::Control;

/// Quick experiments never show a bar.
const REDRAW: Duration = Duration::from_millis(250);

/// The bar for a known number of runs.
pub(super) const COUNTDOWN: &str = "{wide_bar} {human_pos}/{human_len} runs, {eta} left";
/// The line for runs that go on until they are precise enough.
pub(super) const OPEN_ENDED: &str = "{spinner} {human_pos} runs in {elapsed}, not yet precise enough";

/// Does some work, and tells whether Ctrl-C cut it short.
pub(super) fn watched<T>(threads: Option<u16>, style: &str, work: impl FnOnce(&Control) -> T) -> (T, bool) {
    let control = Arc::new(threads.map_or_else(Control::default, |threads| Control::new(threads.into())));
    let handler = Arc::clone(&control);
    // Without a handler Ctrl-C still ends the process, only with no report. A second one does so too.
    ctrlc::set_handler(move || {
        if handler.is_cancelled() {
            std::process::exit(130)
        } else {
            handler.cancel()
        }
    })
    .ok();
    let (finished, ticks) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        if std::io::stderr().is_terminal() {
            scope.spawn(|| draw(&control, style, ticks));
        }
        let result = work(&control);
        drop(finished);
        result
    });
    (result, control.is_cancelled())
}

fn draw(control: &Control, style: &str, ticks: mpsc::Receiver<()>) {
    let style = ProgressStyle::with_template(style);
    let bar = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    while ticks.recv_timeout(REDRAW) == Err(mpsc::RecvTimeoutError::Timeout) {
        let (done, planned) = control.progress();
        bar.set_length(planned);
        bar.set_position(done);
    }
    bar.finish_and_clear();
}
