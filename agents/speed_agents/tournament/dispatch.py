"""Hands jobs to workers, with the bots' files for those that ask."""

import dataclasses
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Self

from speed_agents.hosting.pool import HOSTS_OF_A_PAIRING
from speed_agents.tournament import worker_bots
from speed_agents.tournament.jobs import Job, JobResult, play_job
from speed_agents.tournament.worker_bots import Bundle
from speed_agents.workers.executors import Workers

HOSTS_KEPT = 64
"""Idle hosts over all workers. Each spares the next job its start."""


class Dispatcher:
    def __init__(self, workers: Workers) -> None:
        self._workers, self._bundle_of = workers, functools.cache(Bundle.of)
        self._jobs: Iterator[Job] = iter(())
        self._sent_back: deque[Job] = deque()

    def play(
        self, jobs: Iterable[Job], is_wanted: Callable[[Job], bool] = lambda job: True
    ) -> Iterator[tuple[Job, JobResult]]:
        """Each job with its result, as they finish.

        One that a failure cut short comes with the deals that were played, and the rest go out if wanted.
        """
        self._jobs = iter(jobs)
        for job, result in self._workers.run(play_job, self):
            if result is None:
                self._sent_back.append(dataclasses.replace(job, bundles=self._bundles_of(job)))
                continue
            played = result.games // 2 or len(job.deals)
            yield dataclasses.replace(job, deals=job.deals[:played]), result
            if job.deals[played:] and is_wanted(job):
                self._sent_back.append(self._to_send(dataclasses.replace(job, deals=job.deals[played:])))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Job:
        return self._sent_back.popleft() if self._sent_back else self._to_send(next(self._jobs))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()
        worker_bots.dismiss()  # With one worker, the hosts are this process's own.

    def _to_send(self, job: Job) -> Job:
        return dataclasses.replace(
            job,
            hosts_kept=max(HOSTS_OF_A_PAIRING, HOSTS_KEPT // self._workers.count),
            bundles=tuple(bundle and bundle.digest for bundle in self._bundles_of(job)),
        )

    def _bundles_of(self, job: Job) -> tuple[Bundle | None, ...]:
        folders = (side.bot_file.whole_folder if side.bot_file else None for side in job.sides)
        return tuple(self._bundle_of(each) if each and self._workers.is_remote else None for each in folders)
