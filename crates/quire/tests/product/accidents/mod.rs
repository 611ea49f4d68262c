//! Seeded histories of edits, renames, damage, changes of settings, kills and rival ingests.
//!
//! At every moment an export must have one version of each file. At the end of a history, the store
//! and an index that was fed by `--changes` must equal fresh ones. `QUIRE_TEST_ROUNDS` and
//! `QUIRE_TEST_SEED` choose the histories, and `QUIRE_TEST_STORE` is a prefix in S3 for their stores.

mod files;
mod history;
mod random;

use std::sync::atomic::{AtomicU64, Ordering};

use history::History;

const ROUNDS_IN_CI: u64 = 20;
const ROUNDS_PER_HISTORY: u64 = 10;
/// A history on S3 spends most of its time waiting for the leases of killed writers.
const HISTORIES_AT_ONCE_ON_S3: usize = 20;

fn number(variable: &str) -> Option<u64> {
    Some(std::env::var(variable).ok()?.parse().unwrap())
}

#[test]
fn a_store_and_its_index_come_through_random_accidents() {
    let first_seed = number("QUIRE_TEST_SEED").unwrap_or(0);
    let histories =
        number("QUIRE_TEST_ROUNDS").unwrap_or(ROUNDS_IN_CI).div_ceil(ROUNDS_PER_HISTORY);
    let prefix = std::env::var("QUIRE_TEST_STORE").ok();
    let next_seed = AtomicU64::new(first_seed);
    let live_histories = || {
        loop {
            let seed = next_seed.fetch_add(1, Ordering::Relaxed);
            if seed >= first_seed + histories {
                return;
            }
            let mut history = History::new(seed, prefix.as_deref());
            for _ in 0..ROUNDS_PER_HISTORY {
                history.round();
            }
            history.finish();
            eprintln!("the history of seed {seed} has ended well");
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..if prefix.is_some() { HISTORIES_AT_ONCE_ON_S3 } else { 2 } {
            scope.spawn(live_histories);
        }
    });
}
