"""Starts a process that ends, with all that it starts, when it is killed or this process ends.

The operating system sees to it, so it holds when we are killed and the bot is stuck inside C code.
"""

import contextlib
import os
import signal
import subprocess
import sys
import weakref
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from speed_agents.hosting.sandbox.box import Sandbox, SandboxError

if sys.platform == "linux":
    from speed_agents.hosting.forked_process import ForkedProcess

PYTHON_HOST = [sys.executable, "-P", "-m", "speed_agents.hosting.child"]
CAN_ASK_FOR_TRACEBACK = sys.platform != "win32"
_PIPES: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | {"bufsize": 0}
# One thread each, since there may be a host on every core; and the same order in every set.
_DEFAULTS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
_ENCODING = {"PYTHONIOENCODING": "utf-8:replace"}


def start_group(command: list[str], folder: Path, sandbox: Sandbox | None) -> "_Group":
    if sys.platform == "linux" and sandbox:
        return _ConfinedGroup(command, _DEFAULTS | _ENCODING | {"LANG": "C.UTF-8"}, folder, sandbox)
    return _TrustedGroup(command, _DEFAULTS | dict(os.environ) | _ENCODING, folder)


class _Group(ABC):
    process: "subprocess.Popen[bytes] | ForkedProcess"

    def pause(self) -> None:  # noqa: B027 (a trusted bot runs on)
        """Until `resume`."""

    def resume(self) -> None:  # noqa: B027
        """If it was paused."""

    def ask_for_traceback(self) -> None:
        if sys.platform != "win32":  # It has no signal for that, so the host sets an alarm of its own.
            self.process.send_signal(signal.SIGUSR1)

    @abstractmethod
    def kill(self) -> None: ...


class _ConfinedGroup(_Group):
    """Nothing can leave the process group, which ends with its sandbox if not before."""

    def __init__(self, command: list[str], env: dict[str, str], folder: Path, sandbox: Sandbox) -> None:
        order = sandbox.order | {
            "command": None if command is PYTHON_HOST else command,
            "folder": str(folder),
        }
        try:
            self.process = ForkedProcess(PYTHON_HOST, env | sandbox.python_settings, order)
        except OSError as error:
            raise SandboxError(f"that takes Linux 5.14 or later, and libseccomp 2.5 ({error})") from None
        self._id = self.process.pid

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._id, number)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self.process.wait()


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION"""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE

    class _TrustedGroup(_Group):
        """A job object, which kills its processes when its last handle is closed."""

        def __init__(self, command: list[str], env: dict[str, str], folder: Path) -> None:
            self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _Limits(flags=_KILL_ON_CLOSE)
            _kernel.SetInformationJobObject(
                self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            self.process = subprocess.Popen(
                command, env=env, cwd=folder, creationflags=subprocess.CREATE_NO_WINDOW, **_PIPES
            )
            handle = wintypes.HANDLE(int(self.process._handle))  # type: ignore[attr-defined]
            _kernel.AssignProcessToJobObject(self._job, handle)

        def kill(self) -> None:
            _kernel.CloseHandle(self._job)
            self.process.kill()
            self.process.wait()

else:
    _groups: "weakref.WeakSet[_TrustedGroup]" = weakref.WeakSet()

    class _TrustedGroup(_Group):
        """A process group, led by a shell that kills it as soon as our end of a pipe closes."""

        def __init__(self, command: list[str], env: dict[str, str], folder: Path) -> None:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            _groups.add(self)
            try:
                self.process = (
                    ForkedProcess(command, env, {"group": self._guard.pid})
                    if command is PYTHON_HOST and sys.platform == "linux"
                    else subprocess.Popen(
                        command, env=env, cwd=folder, process_group=self._guard.pid, **_PIPES
                    )
                )
            except BaseException:
                self._guard.communicate()
                raise

        def kill(self) -> None:
            with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS, for a dead group
                os.killpg(self._guard.pid, signal.SIGKILL)
            self.process.kill()  # It may have left the group.
            self.process.wait()
            self._guard.wait()
            self.let_go()

        def let_go(self) -> None:
            assert self._guard.stdin is not None
            self._guard.stdin.close()

    def _let_go_of_all() -> None:
        for group in _groups:
            group.let_go()

    os.register_at_fork(after_in_child=_let_go_of_all)  # A forked copy of us must not keep hosts alive.
