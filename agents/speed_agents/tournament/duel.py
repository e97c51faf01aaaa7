"""Games between two players, outside any tournament."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from speed_agents.hosting.forfeits import Traces
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.entering.entrants import Entrant, rule_warnings
from speed_agents.tournament.entering.field import enter_alone
from speed_agents.tournament.jobs import DEFAULT_MAX_FAILURES, Conditions, Job, JobResult
from speed_agents.tournament.lone_copies import complete_copy
from speed_agents.tournament.scratch import scratch_space
from speed_env.errors import InputError
from speed_env.user_text import printable


@contextlib.contextmanager
def duellists(names: Iterable[str], conditions: Conditions, *, are_sent: bool) -> Iterator[list[Entrant]]:
    with scratch_space() as scratch:
        entrants = [enter_alone(name, scratch) for name in names]
        yield [
            complete_copy(each, conditions, scratch) if are_sent and each.is_lone else each
            for each in entrants
        ]


class Duel:
    """A failure loses its game, and too many are an error: they would be taken for weak play."""

    def __init__(
        self, dispatcher: Dispatcher, show_progress: Callable[[int], None] = lambda games: None
    ) -> None:
        self.games = 0
        self._failures: tuple[list[str], list[str]] = ([], [])
        self._traces = [Traces(), Traces()]
        self._dispatcher, self._show_progress = dispatcher, show_progress

    def play(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, JobResult]]:
        """In the order given, so that nothing depends on the workers."""
        due, early = deque[range](), dict[int, tuple[Job, JobResult]]()

        def noted(job: Job) -> Job:
            due.append(job.deals)
            return job

        for job, result in self._dispatcher.play(map(noted, jobs)):
            early[job.deals.start] = (job, result)
            while due and (first := early.pop(due[0].start, None)):
                if rest := due.popleft()[len(first[0].deals) :]:
                    due.appendleft(rest)
                yield self._counted(*first)

    def _counted(self, job: Job, result: JobResult) -> tuple[Job, JobResult]:
        for failure in result.failures:
            name, reasons = job.sides[failure.side].name, self._failures[failure.side]
            reasons.append(failure.reason)
            if failure.game is None:
                raise InputError(printable(f"{name} did not load: {failure.reason}"))
            if len(reasons) >= DEFAULT_MAX_FAILURES:
                raise InputError(printable(f"{name} failed in {len(reasons)} games: {reasons[0]}"))
        for own, more in zip(self._traces, result.traces, strict=True):
            own.add(more)
        self.games += 2 * len(job.deals)
        self._show_progress(self.games)
        return job, result

    def warnings(self, conditions: Conditions, *sides: Entrant) -> list[str]:
        return [
            f"{side.name} failed in {len(reasons)} of its games and lost them: {min(reasons)}"
            for side, reasons in zip(sides, self._failures, strict=True)
            if reasons
        ] + rule_warnings(conditions.rules, sides, self._traces)
