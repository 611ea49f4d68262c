//! One budget for all that the parent holds: sources, drafts and outputs.
//!
//! A document's needs show only as it is read, so documents that each hold some memory could wait
//! for each other for ever. Therefore small documents share one part of the budget, and the rest
//! is for one large document at a time. That one never waits for memory, so it always ends.
//! Those that wait keep what they hold, so the end of the shared part is only for the smallest.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex};

use quire_document::{Cause, Error, Hint};

use crate::Control;
use crate::waiting::{lock, wait_for};

/// Small documents share one part in this many: dozens of usual files, even in a small container.
const SHARED_PARTS: u64 = 8;
/// The reserve is one part in this many of what small documents share.
const RESERVE_PARTS: u64 = 4;
/// A document may use the reserve only while this many times its own memory stays free.
const RESERVE_HEADROOM: u64 = 7;
const MEGABYTE: u64 = 1_000_000;

#[derive(Debug)]
pub(crate) struct MemoryBudget {
    shared_bytes: u64,
    large_bytes: u64,
    ledger: Mutex<Ledger>,
    changed: Condvar,
}

type AccountId = u64;

#[derive(Debug, Default)]
struct Ledger {
    next_id: AccountId,
    /// The bytes of each document that holds any.
    held: HashMap<AccountId, u64>,
    large: Option<AccountId>,
    /// In the order in which they may become the large document.
    waiting: VecDeque<AccountId>,
}

impl Ledger {
    fn held_by(&self, id: AccountId) -> u64 {
        self.held.get(&id).copied().unwrap_or(0)
    }

    fn held_by_small(&self) -> u64 {
        self.held.iter().filter(|(id, _)| Some(**id) != self.large).map(|(_, bytes)| bytes).sum()
    }
}

impl MemoryBudget {
    pub fn new(megabytes: u64) -> Arc<Self> {
        let bytes = megabytes.saturating_mul(MEGABYTE);
        let shared_bytes = bytes / SHARED_PARTS;
        Arc::new(Self {
            shared_bytes,
            large_bytes: bytes - shared_bytes,
            ledger: Mutex::default(),
            changed: Condvar::new(),
        })
    }

    pub fn open_account(self: &Arc<Self>) -> Account {
        let mut ledger = lock(&self.ledger);
        ledger.next_id += 1;
        Account { budget: Arc::clone(self), id: ledger.next_id }
    }

    /// Whether a document of `own` bytes may be among small ones that hold `all` with it.
    fn is_small(&self, own: u64, all: u64) -> bool {
        let reserve = self.shared_bytes / RESERVE_PARTS;
        let to_leave = own.saturating_mul(RESERVE_HEADROOM).min(reserve);
        all.saturating_add(to_leave) <= self.shared_bytes
    }

    /// Books the bytes if there is memory now.
    fn grant(&self, ledger: &mut Ledger, id: AccountId, bytes: u64) -> bool {
        let own = ledger.held_by(id).saturating_add(bytes);
        let all = ledger.held_by_small().saturating_add(bytes);
        let fits_shared = bytes == 0 || self.is_small(own, all);
        if ledger.large != Some(id) && !fits_shared {
            let is_next = ledger.waiting.front().is_none_or(|first| *first == id);
            if ledger.large.is_some() || !is_next {
                return false;
            }
            ledger.large = Some(id);
        }
        *ledger.held.entry(id).or_default() += bytes;
        true
    }

    fn release(&self, id: AccountId, bytes: u64) {
        let mut ledger = lock(&self.ledger);
        let left = ledger.held_by(id) - bytes;
        if left == 0 {
            ledger.held.remove(&id);
        } else {
            ledger.held.insert(id, left);
        }
        let is_small_again = left == 0 || self.is_small(left, ledger.held_by_small() + left);
        if ledger.large == Some(id) && is_small_again {
            ledger.large = None;
        }
        self.changed.notify_all();
    }
}

/// One document's standing with the budget.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    budget: Arc<MemoryBudget>,
    id: AccountId,
}

impl Account {
    /// The most that the document could still be given.
    pub fn bytes_left(&self) -> u64 {
        self.budget.large_bytes.saturating_sub(lock(&self.budget.ledger).held_by(self.id))
    }

    /// `None` if there is no memory now. Fails if there never can be.
    pub fn try_charge(&self, bytes: u64) -> Result<Option<Charge>, Error> {
        self.check_fit(bytes)?;
        let granted = self.budget.grant(&mut lock(&self.budget.ledger), self.id, bytes);
        Ok(granted.then(|| Charge { account: self.clone(), bytes }))
    }

    /// Waits for memory. The caller must hold no worker, since the large document may need it.
    pub fn charge(&self, bytes: u64, control: &Control) -> Result<Charge, Error> {
        self.check_fit(bytes)?;
        let budget = &*self.budget;
        lock(&budget.ledger).waiting.push_back(self.id);
        let granted = wait_for(&budget.ledger, &budget.changed, control, |ledger| {
            budget.grant(ledger, self.id, bytes).then_some(())
        });
        let mut ledger = lock(&budget.ledger);
        if let Some(place) = ledger.waiting.iter().position(|id| *id == self.id) {
            ledger.waiting.remove(place);
        }
        budget.changed.notify_all();
        granted.map(|()| Charge { account: self.clone(), bytes })
    }

    fn check_fit(&self, bytes: u64) -> Result<(), Error> {
        if bytes <= self.bytes_left() {
            return Ok(());
        }
        Err(self.too_large())
    }

    pub fn too_large(&self) -> Error {
        let megabytes = self.budget.large_bytes / MEGABYTE;
        let message = format!(
            "it needs more than the {megabytes} MB of memory that one document and its outputs may take"
        );
        Error::new(Cause::Limit, message).with_hint(Hint::RaiseMemoryBudget)
    }
}

/// Memory that is taken until this is dropped.
#[derive(Debug)]
pub(crate) struct Charge {
    account: Account,
    bytes: u64,
}

impl Charge {
    /// Moves some of the bytes to a charge of its own, if there is so much.
    pub fn split_off(&mut self, bytes: u64) -> Option<Self> {
        self.bytes = self.bytes.checked_sub(bytes)?;
        Some(Self { account: self.account.clone(), bytes })
    }

    /// Puts an estimate right. Nothing waits, since the memory is already in use.
    pub fn correct(&mut self, bytes: u64) {
        let Account { budget, id } = &self.account;
        *lock(&budget.ledger).held.entry(*id).or_default() += bytes;
        budget.release(*id, self.bytes);
        self.bytes = bytes;
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.account.budget.release(self.account.id, self.bytes);
    }
}

/// Memory for a source, from [`Engine::reserve`](crate::Engine::reserve). It is free again when all
/// clones, and the conversions made with them, are dropped.
#[derive(Clone, Debug)]
pub struct Reservation(Arc<Charge>);

impl Reservation {
    pub(crate) fn new(charge: Charge) -> Self {
        Self(Arc::new(charge))
    }

    pub(crate) fn account(&self) -> &Account {
        &self.0.account
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn try_megabytes(account: &Account, megabytes: u64) -> Option<Charge> {
        account.try_charge(megabytes * MEGABYTE).unwrap()
    }

    #[test]
    fn small_documents_pass_a_large_one_and_a_second_large_one_waits() {
        let budget = MemoryBudget::new(80);
        let [large, small, second] = [(); 3].map(|()| budget.open_account());
        let source = try_megabytes(&large, 30).unwrap();
        let _note = try_megabytes(&small, 7).unwrap();
        assert!(try_megabytes(&second, 30).is_none() && try_megabytes(&small, 1).is_none());

        let outputs = try_megabytes(&large, 40).unwrap();
        assert_eq!(large.try_charge(1).unwrap_err().hint, Some(Hint::RaiseMemoryBudget));
        drop((source, outputs));
        assert!(try_megabytes(&second, 70).is_some());
    }

    #[test]
    fn long_documents_that_wait_for_memory_leave_some_for_a_short_one() {
        let budget = MemoryBudget::new(1200);
        let _large = try_megabytes(&budget.open_account(), 200);
        let mut drafts = Vec::new();
        for _ in 0..10 {
            let long = budget.open_account();
            drafts.extend(std::iter::from_fn(|| long.try_charge(50_000).unwrap()));
        }
        assert!(try_megabytes(&budget.open_account(), 1).is_some());
    }

    #[test]
    fn a_cancelled_document_leaves_the_queue() {
        let budget = MemoryBudget::new(80);
        let first = try_megabytes(&budget.open_account(), 30);
        let control = Control::default();
        control.cancel();
        let error = budget.open_account().charge(30 * MEGABYTE, &control).unwrap_err();
        assert!(error.is_cancelled());
        drop(first);
        assert!(try_megabytes(&budget.open_account(), 30).is_some());
    }

    #[test]
    fn documents_that_grow_all_end_and_never_pass_the_budget() {
        let budget = MemoryBudget::new(80);
        std::thread::scope(|scope| {
            for size in [1, 3, 5, 9, 14, 23] {
                let budget = &budget;
                scope.spawn(move || {
                    for _ in 0..50 {
                        let account = budget.open_account();
                        let charge = |()| account.charge(size * MEGABYTE, &Control::default());
                        let _charges = [(); 3].map(charge).map(Result::unwrap);
                        assert!(lock(&budget.ledger).held.values().sum::<u64>() <= 80 * MEGABYTE);
                    }
                });
            }
        });
        assert!(lock(&budget.ledger).held.is_empty());
    }
}
