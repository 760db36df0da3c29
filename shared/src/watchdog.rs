//! Holds a hook to its deadline. Starting a thread is a tenth of what an idle hook costs, so it is
//! started only when the hook is about to do something that can take long: wait for input, a
//! process or a lock, or read something large.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// Input of this size is dealt with in milliseconds, whatever it holds.
pub const SMALL_BYTES: u64 = 64 << 10;

type Timer = Box<dyn FnOnce() + Send>;

static ASLEEP: Mutex<Option<Timer>> = Mutex::new(None);

/// `watch` gets a thread of its own at the first `wake`.
pub fn post(watch: Timer) {
    *ASLEEP.lock().unwrap_or_else(PoisonError::into_inner) = Some(watch);
}

pub fn wake() {
    if let Some(watch) = ASLEEP.lock().unwrap_or_else(PoisonError::into_inner).take() {
        // With no thread to be had, the host's own timeout is what is left.
        let _ = thread::Builder::new().stack_size(256 << 10).spawn(watch);
    }
}
