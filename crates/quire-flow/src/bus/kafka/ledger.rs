//! Which records of one partition are finished. They finish in any order, but a commit covers all before it.

use std::collections::BTreeMap;
use std::ops::Range;

use tokio::sync::oneshot;

use crate::bus::Receipt;

/// Records that may be read from the oldest unfinished one on. After a crash, all of them come again.
const MOST_AHEAD: usize = 256;

#[derive(Default)]
pub(super) struct Ledger {
    records: BTreeMap<i64, Record>,
    /// The offset after the last record that was read.
    read_to: i64,
}

struct Record {
    /// A topic that is deleted and made again reuses its offsets, and this tells the records apart.
    timestamp: Option<i64>,
    /// `None` once it is finished.
    work: Option<Work>,
}

struct Work {
    receipt: Receipt,
    withdraw: oneshot::Sender<()>,
}

impl Ledger {
    /// Gives the signal of the record's withdrawal, or `None` if it has been read before, as happens
    /// after each rebalance.
    pub fn read(
        &mut self,
        offset: i64,
        timestamp: Option<i64>,
        receipt: Receipt,
    ) -> Option<oneshot::Receiver<()>> {
        if self.records.get(&offset).is_some_and(|known| known.timestamp == timestamp) {
            self.read_to = self.read_to.max(offset + 1);
            return None;
        }
        let (withdraw, withdrawal) = oneshot::channel();
        self.records.insert(offset, Record { timestamp, work: Some(Work { receipt, withdraw }) });
        self.read_to = offset + 1;
        Some(withdrawal)
    }

    pub fn read_to(&self) -> i64 {
        self.read_to
    }

    /// Takes in offsets that the broker has deleted, as one record. It gives the signal of its withdrawal.
    pub fn read_expired(&mut self, offsets: Range<i64>, receipt: Receipt) -> oneshot::Receiver<()> {
        let (withdraw, withdrawal) = oneshot::channel();
        let work = Some(Work { receipt, withdraw });
        self.records.insert(offsets.start, Record { timestamp: None, work });
        self.read_to = offsets.end;
        withdrawal
    }

    /// Passes over offsets that held nothing to read, such as the marker that ends a transaction.
    pub fn skip_to(&mut self, offset: i64) {
        if offset > self.read_to {
            self.records.insert(offset - 1, Record { timestamp: None, work: None });
            self.read_to = offset;
        }
    }

    /// Whether the receipt was one of this partition's.
    pub fn finish(&mut self, receipt: Receipt) -> bool {
        let mut records = self.records.values_mut();
        records.any(|record| record.work.take_if(|work| work.receipt == receipt).is_some())
    }

    /// The offset at which a successor must begin.
    pub fn position(&self) -> i64 {
        let mut read = self.records.range(..self.read_to);
        read.find(|(_, record)| record.work.is_some()).map_or(self.read_to, |(offset, _)| *offset)
    }

    pub fn has_uncommitted(&self) -> bool {
        self.records.range(..self.position()).next().is_some()
    }

    /// For when the broker has taken the position.
    pub fn forget_finished(&mut self) {
        self.records = self.records.split_off(&self.position());
    }

    pub fn is_too_far_ahead(&self) -> bool {
        self.records.range(self.position()..self.read_to).count() >= MOST_AHEAD
    }

    pub fn withdraw(self) {
        for work in self.records.into_values().filter_map(|record| record.work) {
            let _ = work.withdraw.send(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn having_read(offsets: impl IntoIterator<Item = u64>) -> Ledger {
        let mut ledger = Ledger::default();
        for offset in offsets {
            assert!(ledger.read(offset as i64, Some(1), Receipt(offset)).is_some());
        }
        ledger
    }

    #[test]
    fn the_position_never_passes_an_unfinished_record() {
        let mut ledger = having_read([4, 5, 7, 8]);
        let positions = [7, 4, 8, 5].map(|offset| {
            assert!(ledger.finish(Receipt(offset)));
            ledger.forget_finished();
            ledger.position()
        });
        assert_eq!(positions, [4, 5, 5, 9]);
        assert!(ledger.records.is_empty());
    }

    #[test]
    fn records_read_again_are_known_whether_finished_or_not() {
        let mut ledger = having_read(0..3);
        ledger.finish(Receipt(1));
        ledger.finish(Receipt(2));

        assert!(ledger.read(0, Some(1), Receipt(10)).is_none());
        assert!(ledger.read(1, Some(1), Receipt(11)).is_none());
        ledger.finish(Receipt(0));
        assert_eq!(ledger.position(), 3);
    }

    #[test]
    fn a_topic_made_again_loses_nothing_to_its_old_offsets() {
        let mut ledger = having_read(0..3);
        ledger.finish(Receipt(1));
        ledger.finish(Receipt(2));

        assert!(ledger.read(0, Some(2), Receipt(10)).is_some());
        assert!(!ledger.finish(Receipt(0)));
        ledger.finish(Receipt(10));
        assert_eq!(ledger.position(), 1);
        assert!(ledger.read(1, Some(2), Receipt(11)).is_some());
    }

    #[test]
    fn the_position_passes_expired_offsets_only_once_they_are_reported() {
        let mut ledger = having_read([]);
        ledger.read_expired(3..9, Receipt(1));
        ledger.skip_to(10);
        assert_eq!((ledger.position(), ledger.has_uncommitted()), (3, false));
        ledger.finish(Receipt(1));
        assert_eq!((ledger.position(), ledger.has_uncommitted()), (10, true));
    }

    #[test]
    fn reading_stops_far_ahead_of_a_slow_record() {
        let mut ledger = having_read(0..MOST_AHEAD as u64);
        for offset in 1..MOST_AHEAD as u64 {
            ledger.finish(Receipt(offset));
        }
        assert!(ledger.is_too_far_ahead());
        ledger.finish(Receipt(0));
        assert!(!ledger.is_too_far_ahead());
    }
}
