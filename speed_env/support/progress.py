"""The progress bar, or plain lines where standard error is no terminal."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


@contextlib.contextmanager
def progress_bar(done: float) -> Iterator[Callable[[float, str, bool], None]]:
    """Gives a function of the share that is done, a status, and whether that is worth a line in a log."""
    console = Console(stderr=True)
    columns = BarColumn(20), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=2) as bar:
        task = bar.add_task("starting", total=1)
        bar.reset(task, completed=done)  # type: ignore[arg-type]

        def show(done: float, status: str, is_news: bool) -> None:
            bar.update(task, completed=done, description=status)
            if is_news and not console.is_terminal:
                console.out(f"{done:4.0%} {status}", highlight=False)

        yield show
