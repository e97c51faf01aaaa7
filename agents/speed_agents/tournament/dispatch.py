"""Hands jobs to workers, with the bots' files for those that ask."""

import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Self

from speed_agents.hosting.bundle import Bundle
from speed_agents.policies.bot_file import BotFile
from speed_agents.tournament import worker_bots
from speed_agents.tournament.jobs import Job, JobResult, play_job
from speed_agents.workers.executors import Workers

HOSTS_KEPT = 64
"""Idle hosts over all workers. Each holds up to 45 MB, and spares the next job its start."""
MIN_HOSTS_KEPT = 4


class Dispatcher:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._bundles: dict[BotFile, Bundle] = {}
        self._jobs: Iterator[Job] = iter(())
        self._sent_back: deque[Job] = deque()

    def play(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, JobResult]]:
        """Each job with its result, as they finish."""
        self._jobs = iter(jobs)
        for job, result in self._workers.run(play_job, self):
            if result is None:
                self._sent_back.append(job)
            else:
                yield job, result

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Job:
        if self._sent_back:
            job = self._sent_back.popleft()
            return dataclasses.replace(job, bundles=self._bundles_of(job))
        job = next(self._jobs)
        return dataclasses.replace(
            job,
            hosts_kept=max(MIN_HOSTS_KEPT, HOSTS_KEPT // self._workers.count),
            bundles=tuple(bundle and bundle.digest for bundle in self._bundles_of(job)),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()
        worker_bots.dismiss()  # With one worker, the hosts are this process's own.

    def _bundles_of(self, job: Job) -> tuple[Bundle | None, ...]:
        return tuple(self._bundle(side.bot_file) for side in job.sides)

    def _bundle(self, bot: BotFile | None) -> Bundle | None:
        if bot is None or not self._workers.is_remote:
            return None
        if bot not in self._bundles:
            self._bundles[bot] = Bundle.of(bot.path, bot.whole_folder)
        return self._bundles[bot]
