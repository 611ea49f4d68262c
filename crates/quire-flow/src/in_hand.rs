//! The deliveries that a flow is working on. Work that is dropped from here is cancelled.

use std::collections::HashMap;

use tokio::task::{Id, JoinSet};

use crate::bus::Receipt;

#[derive(Default)]
pub(crate) struct InHand {
    tasks: JoinSet<()>,
    receipts: HashMap<Id, Receipt>,
}

impl InHand {
    pub fn len(&self) -> usize {
        self.tasks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Starts a delivery's work, unless it is under way: one acknowledgement settles both copies.
    pub fn start(&mut self, receipt: Receipt, work: impl Future<Output = ()> + Send + 'static) {
        if self.receipts.values().any(|known| *known == receipt) {
            tracing::info!("a message in hand was delivered again, and its work goes on");
            return;
        }
        let task = self.tasks.spawn(work);
        self.receipts.insert(task.id(), receipt);
    }

    /// The next delivery whose work is done, or `None` once nothing is in hand. Safe to cancel.
    pub async fn next_settled(&mut self) -> Option<Receipt> {
        loop {
            match self.tasks.join_next_with_id().await? {
                Ok((task, ())) => return self.receipts.remove(&task),
                Err(panic) => {
                    self.receipts.remove(&panic.id());
                    tracing::error!("a delivery stays unacknowledged: {panic}");
                }
            }
        }
    }
}
