//! The memory that a container allows, and how workers share it. The standard library already knows its CPUs.

use std::num::NonZeroUsize;
use std::path::Path;

/// The parent holds the documents in hand, and their outputs.
const PARENT_PERCENT: u64 = 20;
/// What OCR of a large page takes, with a margin.
const LEAST_WORKER_MEGABYTES: u64 = 500;

/// `u64::MAX` if there is no limit.
pub(crate) fn memory_megabytes() -> u64 {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    limit_in(Path::new("/sys/fs/cgroup"), &groups).map_or(u64::MAX, |bytes| bytes / 1_000_000)
}

/// The least limit of a process's control group and those above it, in either version of the interface.
fn limit_in(root: &Path, groups: &str) -> Option<u64> {
    let files =
        groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => Some((root.to_owned(), group, "memory.max")),
            ("memory", group) => Some((root.join("memory"), group, "memory.limit_in_bytes")),
            _ => None,
        });
    let files = files.flat_map(|(top, group, file)| {
        Path::new(group).ancestors().map(move |group| top.join(group).join(file))
    });
    files.filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

pub(crate) fn share(limit: u64, workers: NonZeroUsize) -> u64 {
    (limit - limit / 100 * PARENT_PERCENT) / workers.get() as u64
}

/// What the workers leave, and no less than the share that is set aside for the parent.
pub(crate) fn parent_share(limit: u64, of_workers: u64) -> u64 {
    limit.saturating_sub(of_workers).max(limit / 100 * PARENT_PERCENT)
}

pub(crate) fn workers_within(limit: u64, cpus: NonZeroUsize) -> NonZeroUsize {
    let count = share(limit, NonZeroUsize::MIN) / LEAST_WORKER_MEGABYTES;
    NonZeroUsize::new(count.try_into().unwrap_or(usize::MAX)).unwrap_or(NonZeroUsize::MIN).min(cpus)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_limit_on_the_way_up_holds() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("pod/memory.max", "1400"),
            ("pod/app/memory.max", "max"),
            ("memory/memory.limit_in_bytes", "900"),
        ] {
            let file = root.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, format!("{limit}\n")).unwrap();
        }
        assert_eq!(limit_in(root.path(), "0::/pod/app\n"), Some(1400));
        assert_eq!(limit_in(root.path(), "3:cpu:/a\n4:memory:/docker/unmounted\n"), Some(900));
        assert_eq!(limit_in(root.path(), "0::/elsewhere\n"), None);
    }

    #[test]
    fn a_small_container_on_a_large_host_gets_few_workers() {
        let cpus = NonZeroUsize::new(64).unwrap();
        let workers = workers_within(1400, cpus);
        assert_eq!((workers.get(), share(1400, workers)), (2, 560));
        assert_eq!([2 * 560, 300, 5000].map(|taken| parent_share(1400, taken)), [280, 1100, 280]);
        assert_eq!(workers_within(300, cpus).get(), 1);
        assert_eq!(workers_within(u64::MAX, cpus), cpus);
    }
}
