"""The progress bar, or plain lines where standard error is no terminal."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


@contextlib.contextmanager
def progress_bar(
    total: float | None, done: float = 0, quiet: bool = False
) -> Iterator[Callable[[float, str, bool], None]]:
    """Gives a function of how much is done, a status, and whether that is worth a line in a log."""
    is_terminal = (
        False if "ipykernel" in sys.modules else None
    )  # A notebook claims to be one, but has no cursor.
    console = Console(stderr=True, quiet=quiet, force_jupyter=False, force_terminal=is_terminal)
    columns = BarColumn(20), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=2)
    task = bar.add_task("starting", total=total, completed=done)  # type: ignore[arg-type]

    def show(done: float, status: str, is_news: bool) -> None:
        bar.update(task, completed=done, description=status)
        if is_news and total and not console.is_terminal:
            console.out(f"{100 * done // total:3.0f}% {status}", highlight=False)

    with bar if console.is_terminal else contextlib.nullcontext():
        yield show
