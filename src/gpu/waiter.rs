//! Native drivers can only be waited on by blocking. One thread does that, so that readback is an ordinary future.

use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

type Wait = Box<dyn FnOnce() + Send>;

pub(super) struct Waiter(Option<(Sender<Wait>, JoinHandle<()>)>);

impl Waiter {
    pub fn new() -> Self {
        let (sender, waits) = channel::<Wait>();
        Self(Some((sender, std::thread::spawn(move || waits.into_iter().for_each(|wait| wait())))))
    }

    pub fn push(&self, wait: impl FnOnce() + Send + 'static) {
        if let Some((sender, _)) = &self.0 {
            // If the thread has died, the wait is dropped and its future reports that.
            sender.send(Box::new(wait)).ok();
        }
    }
}

impl Drop for Waiter {
    /// A thread that is still inside the driver when the process exits can crash it.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            thread.join().ok();
        }
    }
}
