"""One bot's sandbox. A keeper process holds it open, and all in it ends with that, which ends with us."""

import contextlib
import glob
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from speed_agents.policies.confinement import Confinement
from speed_env.errors import InputError

_MIB = 2**20
_FILES_IN_A_MIB = 100
_MEMORY_KIB = re.compile(r"^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s*(\d+)", re.MULTILINE)


class SandboxError(InputError):
    """No fault of the bot's."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"the entries of a class cannot be confined here: {self.cause}. "
            "If you trust them with all your files, --trusted runs them unconfined"
        )


class Sandbox:
    """Fill `entry_from_outside`, and `seal` it before any process starts."""

    thread_count = 0
    """When its limits were last checked."""

    def __init__(self, confinement: Confinement) -> None:
        if sys.platform != "linux":
            raise SandboxError("that takes Linux, such as WSL 2 or a virtual machine")
        from speed_agents.hosting.sandbox import confining, readable

        self.limits, self.entry = confinement.limits, confining.ENTRY
        self.search_path = readable.search_path(confinement.readable)
        self.python_settings = readable.python_settings()
        self._env = {"PATH": self.search_path, "HOME": str(confining.HOME)}
        paths = readable.readable_paths(confinement.readable)
        for secret in (*confinement.secret, tempfile.gettempdir()):
            for path in (path for path in paths if Path(secret).resolve().is_relative_to(path.resolve())):
                raise SandboxError(f"they could read {secret}, which lies in {path}, so move it")
        self._start(_mounts(paths, confining.HOME))
        self._root = f"/proc/{self._keeper}/root"
        self._home = f"{self._root}{confining.HOME}"
        self.entry_from_outside = Path(f"{self._root}{self.entry}")

    def _start(self, mounts: list[str]) -> None:
        if not (bwrap := shutil.which("bwrap")):
            raise SandboxError("that takes bubblewrap: install it, as with `sudo apt install bubblewrap`")
        info, its_info = os.pipe()
        command = [bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "speed"]
        command += ["--info-fd", str(its_info), *mounts, "--as-pid-1", "/bin/cat"]
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with open(info, "rb") as told:
            with open(its_info, "wb"):
                self._bwrap = subprocess.Popen(
                    command, bufsize=0, env={}, pass_fds=[its_info], start_new_session=True, **pipes
                )
            assert self._bwrap.stdin
            assert self._bwrap.stdout
            with contextlib.suppress(BrokenPipeError):
                self._bwrap.stdin.write(b"\n")
            if not self._bwrap.stdout.read(1):  # The keeper's echo.
                complaint = self._bwrap.communicate()[1].decode(errors="replace").strip()
                raise SandboxError(f"that takes user namespaces, and this system refuses them ({complaint})")
            self._keeper = json.load(told)["child-pid"]

    def seal(self) -> None:
        """From here on we touch none of its files, which are the bot's to make traps of."""
        self._handed_in = self._disk_used()
        disk, files = self._handed_in
        # Room for a little more, so that the limit is seen to be passed.
        room = {"disk_bytes": disk + (self.limits.disk + 1) * _MIB, "files": files + self._max_files + 1}
        self.order = {
            "sandbox": {"pid": self._keeper, **room},
            "processes": self.limits.processes,
            "env": self._env,
        }
        """For the forker."""

    @property
    def _max_files(self) -> int:
        return _FILES_IN_A_MIB * self.limits.disk

    def passed_limit(self) -> str | None:
        """The name of one in `Limits`."""
        self.thread_count = len(threads := self._threads())
        if self.thread_count > self.limits.processes:
            return "processes"
        if self._memory_used(threads) > self.limits.memory * _MIB:
            return "memory"
        disk, files = (now - before for now, before in zip(self._disk_used(), self._handed_in, strict=True))
        return "disk" if disk > self.limits.disk * _MIB or files > self._max_files else None

    def bytes_held(self) -> int:
        """Its disk is in memory too."""
        return self._memory_used(self._threads()) + self._disk_used()[0]

    def _threads(self) -> list[str]:
        return glob.glob(f"{self._root}/proc/*[0-9]/task/*")[1:]  # The first is the keeper.

    def _memory_used(self, threads: list[str]) -> int:
        total = 0
        # A process's last thread speaks for it, since its first may have ended.
        for thread in {os.path.dirname(thread): thread for thread in threads}.values():
            with contextlib.suppress(OSError):
                total += sum(map(int, _MEMORY_KIB.findall(Path(thread, "status").read_text("latin-1"))))
        return 1_024 * total

    def _disk_used(self) -> tuple[int, int]:
        """Bytes and files."""
        with contextlib.suppress(OSError):  # It has just been closed.
            disk = os.statvfs(self._home)
            return (disk.f_blocks - disk.f_bfree) * disk.f_frsize, disk.f_files - disk.f_ffree
        return 0, 0

    def close(self) -> None:
        with self._bwrap:
            if self._bwrap.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self._keeper, signal.SIGKILL)


def _mounts(readable: list[Path], home: Path) -> list[str]:
    """Only `home` can be written, and it is a file system of its own, in memory."""
    words = ["--tmpfs", home, "--proc", "/proc", "--remount-ro", "/proc", "--tmpfs", "/dev"]
    for name in ("null", "zero", "random", "urandom"):
        words += ["--dev-bind", f"/dev/{name}", f"/dev/{name}"]
    streams = {name: f"/proc/self/fd/{number}" for number, name in enumerate(("stdin", "stdout", "stderr"))}
    for name, target in (streams | {"fd": "/proc/self/fd", "shm": str(home)}).items():
        words += ["--symlink", target, f"/dev/{name}"]
    for path in readable:
        words += ["--ro-bind", path, path]
    return [*map(str, words), "--remount-ro", "/"]
