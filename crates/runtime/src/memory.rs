//! The heap limit that suits this machine.

use std::path::Path;
use std::sync::LazyLock;

/// Node's, on a machine with plenty.
const LARGEST_DEFAULT: u64 = 4 << 30;

/// A third of the memory and a quarter of the address space that this process may have. The rest is
/// for garbage, for what growing an array or a table briefly doubles, and for the allocator.
pub fn default_heap_limit() -> usize {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| {
        let memory = physical_memory().into_iter().chain(group_memory()).map(|bytes| bytes / 3);
        memory.chain(address_space().map(|bytes| bytes / 4)).fold(LARGEST_DEFAULT, u64::min)
    });
    *LIMIT as usize
}

/// One system call, since every start pays for it.
#[cfg(target_os = "linux")]
fn physical_memory() -> Option<u64> {
    Some(nix::sys::sysinfo::sysinfo().ok()?.ram_total())
}

#[cfg(all(unix, not(target_os = "linux")))]
fn physical_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory())
}

#[cfg(not(unix))]
fn physical_memory() -> Option<u64> {
    None
}

/// The lowest limit of this process's control groups, of either version, and of those above them.
fn group_memory() -> Option<u64> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group| std::fs::read_to_string(Path::new(root).join(group).join(file)).ok();
        Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).min()
    };
    std::fs::read_to_string("/proc/self/cgroup").ok()?.lines().filter_map(limit_of).min()
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    use nix::sys::resource::{Resource, getrlimit};
    [Resource::RLIMIT_AS, Resource::RLIMIT_DATA]
        .into_iter()
        .filter_map(|it| Some(getrlimit(it).ok()?.0))
        .min()
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}
