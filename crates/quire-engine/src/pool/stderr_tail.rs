//! The end of what a worker wrote to its standard error, which may say why it died.

use std::collections::VecDeque;
use std::io::Read;
use std::process::ChildStderr;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::waiting::lock;

/// A failed assertion or a loader's complaint fits.
const KEPT_BYTES: usize = 400;
/// The pipe closes with the worker, unless a process of the worker's own still holds it.
const CLOSING: Duration = Duration::from_millis(500);

pub(super) struct StderrTail {
    tail: Arc<Mutex<VecDeque<u8>>>,
    closed: Receiver<()>,
}

impl StderrTail {
    pub fn listen(mut stderr: ChildStderr) -> Self {
        let tail = Arc::new(Mutex::new(VecDeque::new()));
        let (closing, closed) = mpsc::channel();
        let heard = Arc::clone(&tail);
        std::thread::spawn(move || {
            let mut buffer = [0; KEPT_BYTES];
            while let Ok(length @ 1..) = stderr.read(&mut buffer) {
                let mut tail = lock(&heard);
                tail.extend(&buffer[..length]);
                let excess = tail.len().saturating_sub(KEPT_BYTES);
                tail.drain(..excess);
            }
            drop(closing);
        });
        Self { tail, closed }
    }

    /// What one document made a worker say is no part of the next one's message.
    pub fn forget(&self) {
        lock(&self.tail).clear();
    }

    /// On one line. The worker must have ended.
    pub fn take(&self) -> String {
        let _ = self.closed.recv_timeout(CLOSING);
        let tail = Vec::from(std::mem::take(&mut *lock(&self.tail)));
        let text = String::from_utf8_lossy(&tail);
        let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
