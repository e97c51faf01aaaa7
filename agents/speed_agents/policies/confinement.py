"""What a stranger's bot is allowed. `hosting/sandbox/` holds it to that."""

from dataclasses import dataclass

from speed_env.errors import whole_number


@dataclass(frozen=True)
class Limits:
    memory: int = 1_024
    """In MiB, over all its processes."""
    disk: int = 256
    """In MiB, on top of what it handed in."""
    processes: int = 64
    """Each thread counts as one."""

    def __post_init__(self) -> None:
        whole_number("the memory limit, in MiB,", self.memory, 128, 2**24)
        whole_number("the disk limit, in MiB,", self.disk, 1, 2**24)
        whole_number("the limit on processes", self.processes, 1, 4_096)

    def described(self, kind: str) -> str:
        return {
            "memory": f"{self.memory:,} MiB of memory",
            "disk": f"{self.disk:,} MiB of disk",
            "processes": f"{self.processes:,} processes and threads",
        }[kind]


@dataclass(frozen=True)
class Confinement:
    limits: Limits = Limits()
    readable: tuple[str, ...] = ()
    """Folders that it may read besides the system, such as a language's."""
    secret: tuple[str, ...] = ()
    """Folders that must not lie in any that it reads."""
