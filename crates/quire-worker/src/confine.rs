//! What a worker gives up before it reads anything.

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// The calls that open a socket, or reach into another process.
const DENIED_CALLS: [i64; 6] = [
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
];
/// The highest score: when memory runs out, the kernel ends a worker before its parent.
const FIRST_TO_GO: &str = "1000";

/// Says what could not be done. A kernel or container that allows none of it still gets its documents read.
pub(crate) fn confine() -> Option<String> {
    let ranking = std::fs::write("/proc/self/oom_score_adj", FIRST_TO_GO);
    if let Err(error) = deny_calls() {
        return Some(format!("workers run without their seccomp filter: {error}"));
    }
    ranking
        .err()
        .map(|error| format!("workers are not the first to go when memory runs out: {error}"))
}

fn deny_calls() -> Result<(), seccompiler::Error> {
    let rules = DENIED_CALLS.map(|call| (call, Vec::new())).into();
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        refuse,
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)
}
