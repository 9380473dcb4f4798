//! Lets another thread ask for a frame, since an idle window draws none.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use bevy::prelude::*;

#[derive(Resource, Clone, Default)]
pub(super) struct Waker(Option<Arc<dyn Fn() + Send + Sync>>);

/// What a thread will give when it is done.
pub(super) struct Pending<T>(Mutex<Receiver<T>>);

impl Waker {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(wake)))
    }

    pub fn wake(&self) {
        if let Some(wake) = &self.0 {
            wake();
        }
    }

    /// Does work on a thread of its own, and asks for a frame when it is done.
    pub fn spawn<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
        let (sender, receiver) = channel();
        let waker = self.clone();
        std::thread::spawn(move || {
            if sender.send(work()).is_ok() {
                waker.wake();
            }
        });
        Pending(Mutex::new(receiver))
    }
}

impl<T> Pending<T> {
    pub fn poll(&mut self) -> Option<T> {
        self.0.get_mut().ok()?.try_recv().ok()
    }
}
