//! What a worker gives up before it reads anything.

use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, RestrictSelfAttr, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, RulesetStatus, Scope, path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::pipe::Message;
use crate::system_files::system_files;

/// The calls that open a socket, or reach into another process.
const REACHING_CALLS: &[i64] = &[
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
];
/// These are newer than the `libc` crate's list. Their numbers are the same on every architecture.
const SYS_SETXATTRAT: i64 = 463;
const SYS_REMOVEXATTRAT: i64 = 466;
const SYS_FILE_SETATTR: i64 = 469;
/// The calls that change a file's mode, owner, times or attributes, which Landlock lets pass.
/// Before Linux 6.2 it also lets `truncate` pass.
const CHANGING_CALLS: &[i64] = &[
    libc::SYS_truncate,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchmodat2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SYS_SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    SYS_REMOVEXATTRAT,
    SYS_FILE_SETATTR,
];
/// Older forms of the calls that change a file, which only x86-64 has.
#[cfg(target_arch = "x86_64")]
const OLD_CHANGING_CALLS: &[i64] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_CHANGING_CALLS: &[i64] = &[];
/// The highest score: when memory runs out, the kernel ends a worker before its parent.
const FIRST_TO_GO: &str = "1000";

/// What follows the greetings: the files that the worker may read, besides the system's.
impl Message for Vec<PathBuf> {}

/// Says what could not be done. A kernel or container that allows none of it still gets its documents read.
pub(crate) fn confine(files: Vec<PathBuf>) -> Option<String> {
    let mut faults = Vec::new();
    let ranking = std::fs::write("/proc/self/oom_score_adj", FIRST_TO_GO);
    if let Err(error) = deny_calls() {
        faults.push(format!("workers run without their seccomp filter: {error}"));
    }
    let unconfined =
        |why: &str| format!("workers can read and write all that their user can: {why}");
    match allow_only_reading(files) {
        Ok(RulesetStatus::FullyEnforced | RulesetStatus::PartiallyEnforced) => {}
        Ok(RulesetStatus::NotEnforced) => {
            faults.push(unconfined("this kernel or container does not offer Landlock"));
        }
        Err(error) => faults.push(unconfined(&format!("Landlock failed: {error}"))),
    }
    if let Err(error) = ranking {
        faults.push(format!("workers are not the first to go when memory runs out: {error}"));
    }
    (!faults.is_empty()).then(|| faults.join("; "))
}

/// An older kernel enforces the rights that it knows. Reading and writing are in the first version.
fn allow_only_reading(files: Vec<PathBuf>) -> Result<RulesetStatus, RulesetError> {
    let readable = files.into_iter().chain(system_files());
    let restriction = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V6))?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::ReadFile | AccessFs::ReadDir))?
        .all_threads(true)?
        .restrict_self()?;
    Ok(restriction.ruleset)
}

fn deny_calls() -> Result<(), seccompiler::Error> {
    let calls = [REACHING_CALLS, CHANGING_CALLS, OLD_CHANGING_CALLS].concat();
    let rules = calls.into_iter().map(|call| (call, Vec::new())).collect();
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        refuse,
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)
}
