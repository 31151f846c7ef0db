//! The system calls that would reach past the sandbox's mounts and namespaces.

use seccompiler::SeccompCmpOp::{self, MaskedEq, Ne};
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule};

/// On x86-64, a call's number with this bit set is the same call in the x32 ABI. Other ABIs kill the process.
const X32: i64 = 0x4000_0000;
const SOCKET_TYPE: u64 = 0xf;

/// Compiled BPF programs, in the form that bubblewrap reads.
pub fn filters() -> anyhow::Result<Vec<Vec<u8>>> {
    let new_user = || rule(&[(0, MaskedEq(libc::CLONE_NEWUSER as u64), libc::CLONE_NEWUSER)]);
    let pair_of = |kind| rule(&[(1, MaskedEq(SOCKET_TYPE), kind)]);
    let denied = vec![
        // A read-only mount does not stop a connection to a Unix socket in it, and abstract ones come with the
        // network. Nor does a network namespace hold in a vsock.
        (libc::SYS_socket, vec![rule(&[(0, Ne, libc::AF_INET), (0, Ne, libc::AF_INET6), (0, Ne, libc::AF_NETLINK)])?]),
        // A connected stream pair is only a pipe, but a datagram socket can send to any address.
        (libc::SYS_socketpair, vec![pair_of(libc::SOCK_DGRAM)?, pair_of(libc::SOCK_RAW)?]),
        // From a namespace of its own, a process could rename a file that is a mount point in ours.
        (libc::SYS_unshare, vec![new_user()?]),
        (libc::SYS_clone, vec![new_user()?]),
        // The session's keyring is inherited.
        (libc::SYS_keyctl, vec![]),
        (libc::SYS_add_key, vec![]),
        (libc::SYS_request_key, vec![]),
    ];
    // A filter cannot see what these two are asked to do. Told that they do not exist, libraries use the older calls.
    let absent = vec![(libc::SYS_clone3, vec![]), (libc::SYS_io_uring_setup, vec![])];
    Ok(vec![compile(denied, libc::EPERM)?, compile(absent, libc::ENOSYS)?])
}

/// Matches when every argument, by its position, compares so with its value.
fn rule(conditions: &[(u8, SeccompCmpOp, i32)]) -> anyhow::Result<SeccompRule> {
    let conditions = conditions.iter().cloned().map(|(argument, comparison, value)| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64)
    });
    Ok(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?)
}

/// A call with no rules always fails.
fn compile(calls: Vec<(i64, Vec<SeccompRule>)>, errno: i32) -> anyhow::Result<Vec<u8>> {
    let calls = calls.into_iter().flat_map(|(call, rules)| [(call | X32, rules.clone()), (call, rules)]).collect();
    let processor = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(errno as u32), processor)?;
    let steps = BpfProgram::try_from(filter)?.into_iter();
    Ok(steps
        .flat_map(|step| [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat())
        .collect())
}
