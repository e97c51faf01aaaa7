"""Games between two players, outside any tournament."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.jobs import DEFAULT_MAX_FAILURES, Job, JobResult
from speed_env.errors import InputError, printable


class Duel:
    """A failure loses its game, and too many are an error: they would be taken for weak play."""

    def __init__(
        self, dispatcher: Dispatcher, show_progress: Callable[[int], None] = lambda games: None
    ) -> None:
        self.games = 0
        self.failures: tuple[list[str], list[str]] = ([], [])
        self._dispatcher, self._show_progress = dispatcher, show_progress

    def play(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, JobResult]]:
        """In the order given, so that nothing depends on the workers."""
        sent, early = deque[range](), dict[range, tuple[Job, JobResult]]()

        def noted(job: Job) -> Job:
            sent.append(job.deals)
            return job

        for job, result in self._dispatcher.play(map(noted, jobs)):
            early[job.deals] = (job, result)
            while sent and sent[0] in early:
                yield self._counted(*early.pop(sent.popleft()))

    def _counted(self, job: Job, result: JobResult) -> tuple[Job, JobResult]:
        for failure in result.failures:
            name, reasons = job.sides[failure.side].name, self.failures[failure.side]
            reasons.append(failure.reason)
            if failure.game is None:
                raise InputError(
                    printable(failure.reason if name in failure.reason else f"{name}: {failure.reason}")
                )
            if len(reasons) >= DEFAULT_MAX_FAILURES:
                raise InputError(printable(f"{name} failed in {len(reasons)} games: {reasons[0]}"))
        self.games += 2 * len(job.deals)
        self._show_progress(self.games)
        return job, result

    def warnings(self, *sides: Entrant) -> list[str]:
        return [
            f"{side.name} failed in {len(reasons)} of its games and lost them: {min(reasons)}"
            for side, reasons in zip(sides, self.failures, strict=True)
            if reasons
        ]
