//! Spreads a document's pages over the workers that no other document needs.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use quire_document::{Cause, Failure};
use quire_worker::protocol::{Effort, Job, PageOutcome, Reply};

use crate::pool::{Lease, Pool, out_of_turn};

/// How long a long document keeps its last worker while others wait. Coming back costs it a reopening.
const TURN: Duration = Duration::from_secs(2);

/// Reads every page, starting on `lease`, whose worker has answered `open`. Gives a lease back.
pub(crate) fn read_pages<'p>(
    pool: &'p Pool,
    lease: Lease<'p>,
    open: &Job,
    count: u32,
) -> Result<(Lease<'p>, Vec<PageOutcome>), Failure> {
    let pages =
        Pages { next: AtomicU32::new(0), outcomes: (0..count).map(|_| OnceLock::new()).collect() };
    let efforts: &[Effort] = match pool.uses_models() {
        true => &[Effort::Full, Effort::WithoutModels, Effort::Plain],
        false => &[Effort::Full, Effort::Plain],
    };
    let mut lane = Lane { lease, open, efforts, is_open: true };
    std::thread::scope(|scope| {
        let mut turn_start = Instant::now();
        while let Some(index) = pages.take() {
            while let Some(lease) = pages.any_left().then(|| pool.spare()).flatten() {
                let (mut helper, pages) = (Lane { lease, open, efforts, is_open: false }, &pages);
                let first = pages.take();
                scope.spawn(move || {
                    let more =
                        std::iter::from_fn(|| if pool.has_waiters() { None } else { pages.take() });
                    first.into_iter().chain(more).for_each(|index| pages.read(index, &mut helper));
                });
            }
            pages.read(index, &mut lane);
            if pages.any_left() && turn_start.elapsed() > TURN && pool.has_waiters() {
                lane.lease.wait_again();
                (lane.is_open, turn_start) = (false, Instant::now());
            }
        }
    });
    let outcomes: Result<_, _> =
        pages.outcomes.into_iter().filter_map(OnceLock::into_inner).collect();
    Ok((lane.lease, outcomes?))
}

struct Pages {
    next: AtomicU32,
    outcomes: Vec<OnceLock<Result<PageOutcome, Failure>>>,
}

impl Pages {
    fn take(&self) -> Option<u32> {
        Some(self.next.fetch_add(1, Ordering::Relaxed))
            .filter(|index| (*index as usize) < self.outcomes.len())
    }

    fn any_left(&self) -> bool {
        (self.next.load(Ordering::Relaxed) as usize) < self.outcomes.len()
    }

    fn read(&self, index: u32, lane: &mut Lane) {
        if self.outcomes[index as usize].get_or_init(|| lane.read_page(index)).is_err() {
            self.next.store(self.outcomes.len() as u32, Ordering::Relaxed);
        }
    }
}

/// One worker's share of the pages.
struct Lane<'p, 'j> {
    lease: Lease<'p>,
    open: &'j Job,
    efforts: &'j [Effort],
    is_open: bool,
}

impl Lane<'_, '_> {
    /// A page that fails is read again with less effort, and in the end left out with its reason.
    /// `Err` means that the whole document cannot go on.
    fn read_page(&mut self, index: u32) -> Result<PageOutcome, Failure> {
        let mut trouble = None;
        for &effort in self.efforts {
            match self.attempt(index, effort)? {
                Ok(draft) => return Ok(PageOutcome { draft: Some((draft, effort)), trouble }),
                Err(failure) => trouble = trouble.or(Some(failure.into())),
            }
        }
        Ok(PageOutcome { draft: None, trouble })
    }

    fn attempt(&mut self, index: u32, effort: Effort) -> Result<Result<Bytes, Failure>, Failure> {
        let reply = self.lease.insist(|lease| {
            if !std::mem::replace(&mut self.is_open, false) {
                lease.ask(self.open)?;
            }
            lease.ask(&Job::Page { index, effort })
        });
        self.is_open = self.lease.has_worker();
        match reply {
            Ok(Reply::Page(draft)) => Ok(Ok(draft)),
            Ok(_) => Err(out_of_turn()),
            Err(failure) if failure.cause == Cause::Unavailable => Err(failure),
            Err(failure) => Ok(Err(failure)),
        }
    }
}
