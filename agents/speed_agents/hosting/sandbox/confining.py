"""Takes a forked process into a sandbox, and takes away all that bubblewrap would from one that it started.

Starting Python afresh in each sandbox would cost most of a second, and memory that forks share.
"""

import ctypes
import errno
import os
import resource
import sys
from pathlib import Path
from typing import Any

assert sys.platform == "linux"

HOME = Path("/tmp")
ENTRY = HOME / "entry"

_NAMESPACES = ("user", "mnt", "pid", "net", "ipc", "uts")
_CLONE_NEWUSER, _CAPABILITIES_VERSION = 0x10000000, 0x20080522
_REMOUNT_WITHOUT_SETUID_AND_DEVICES = 32 | 2 | 4
_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1
_ALLOW, _ERRNO, _GREATER, _AF_NETLINK = 0x7FFF0000, 0x50000, 6, 16

_IGNORED = (
    *("sched_setaffinity", "setsid", "setpgid"),  # It stays on its core, and in the group that is paused.
    *("setresuid", "setresgid", "fchown", "fchownat"),  # It is nobody, but make and tar ask to be themselves.
)
"""They seem to work."""
_ABSENT = (
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),  # memory that is not counted
    *("add_key", "keyctl", "request_key"),  # the user's keyring
    "timer_create",  # It could end a pause.
    *("bpf", "io_uring_setup", "perf_event_open", "ptrace", "syslog", "userfaultfd"),
)

_libc = ctypes.CDLL(None, use_errno=True)


def enter(pid: int, disk_bytes: int, files: int) -> None:
    """Join that process's namespaces. Only our children are in its namespace of processes."""
    Path("/proc/self/oom_score_adj").write_text("1000")  # If memory runs out, the bot goes first.
    for namespace in [os.open(f"/proc/{pid}/ns/{name}", os.O_RDONLY) for name in _NAMESPACES]:
        _call("setns", namespace, 0)
        os.close(namespace)
    sizes = f"size={disk_bytes},nr_inodes={files}".encode()
    _call("mount", None, bytes(HOME), None, ctypes.c_ulong(_REMOUNT_WITHOUT_SETUID_AND_DEVICES), sizes)
    # Bubblewrap cannot make a device read-only, and root's bot could change the mode of /dev/null.
    attributes, number = (ctypes.c_uint64 * 4)(_READ_ONLY), ctypes.c_long
    place = (number(_AT_FDCWD), b"/dev", number(_AT_RECURSIVE))
    _call("syscall", number(_MOUNT_SETATTR), *place, attributes, number(ctypes.sizeof(attributes)))


def confine(processes: int) -> None:
    """For good, and with all its children."""
    os.setpgid(0, 0)
    # In a user namespace that maps nobody, it can neither make another nor reach into the sandbox's keeper.
    _call("unshare", _CLONE_NEWUSER)
    _call("capset", (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION), (ctypes.c_uint32 * 6)())
    for kind, most in (
        (resource.RLIMIT_NPROC, processes + 8),  # A few more, so that the limit is seen to be passed.
        (resource.RLIMIT_NOFILE, 1_024),
        (resource.RLIMIT_CORE, 1),  # Unlike 0, it also stops a dump to the system's collector.
        (resource.RLIMIT_NICE, 0),
        (resource.RLIMIT_RTPRIO, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)
    _filter_system_calls()


def _filter_system_calls() -> None:
    """Loading a filter also forbids gaining privileges."""
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_ALLOW))

    def refuse(name: str, error: int, condition: Any = None) -> int:
        call = seccomp.seccomp_syscall_resolve_name(name.encode())
        return int(seccomp.seccomp_rule_add_array(rules, _ERRNO | error, call, bool(condition), condition))

    # Later families, such as a virtual machine's sockets to its host, know no namespace.
    is_later_family = (ctypes.c_uint64 * 3)(_GREATER << 32, _AF_NETLINK)
    results = [refuse(name, 0) for name in _IGNORED] + [refuse(name, errno.ENOSYS) for name in _ABSENT]
    results += [refuse("socket", errno.EAFNOSUPPORT, is_later_family), seccomp.seccomp_load(rules)]
    if any(results):
        raise OSError(f"libseccomp could not filter system calls: {os.strerror(-min(results))}")


def _call(function: str, *arguments: object) -> None:
    if getattr(_libc, function)(*arguments):
        raise OSError(f"{function}: {os.strerror(ctypes.get_errno())}")
