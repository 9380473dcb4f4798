//! Ctrl-C, SIGTERM and SIGHUP.

use std::sync::OnceLock;

use crate::experiment::Control;

/// As shells report Ctrl-C.
pub(super) const STATUS: u8 = 130;

/// The experiment that a signal cancels.
static EXPERIMENT: OnceLock<Control> = OnceLock::new();

/// From now on a signal cancels the experiment, whose finished runs are then reported. With no experiment, or the
/// second time, it ends the process.
pub(super) fn listen() {
    let on_signal = || match EXPERIMENT.get() {
        Some(control) if !control.is_cancelled() => control.cancel(),
        _ => std::process::exit(STATUS.into()),
    };
    // Without a handler a signal still ends the process, only with no report.
    respecting_nohup(|| drop(ctrlc::set_handler(on_signal)));
}

/// The control of this command's experiment, which a signal cancels.
pub(super) fn control(threads: Option<u16>) -> &'static Control {
    EXPERIMENT.get_or_init(|| threads.map_or_else(Control::default, |threads| Control::new(threads.into())))
}

/// Whether a signal has cancelled the experiment.
pub(super) fn was_interrupted() -> bool {
    EXPERIMENT.get().is_some_and(Control::is_cancelled)
}

/// `nohup` has SIGHUP ignored, so that a long job outlives its terminal. Setting a handler would undo that.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library cannot tell whether a signal is ignored")]
fn respecting_nohup(set_handler: impl FnOnce()) {
    const SIGHUP: std::ffi::c_int = 1;
    const SIG_IGN: usize = 1;
    unsafe extern "C" {
        fn signal(number: std::ffi::c_int, handler: usize) -> usize;
    }
    // SAFETY: ignoring a signal runs no code of ours, and both constants are the same on every Unix.
    let ignore_hangups = || unsafe { signal(SIGHUP, SIG_IGN) };
    let was_ignored = ignore_hangups() == SIG_IGN;
    set_handler();
    if was_ignored {
        ignore_hangups();
    }
}

#[cfg(not(unix))]
fn respecting_nohup(set_handler: impl FnOnce()) {
    set_handler();
}
