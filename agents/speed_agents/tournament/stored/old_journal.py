"""`jobs.jsonl`, of versions 1 and 2, whose lines only have a job's number in one frozen plan."""

import bisect
import itertools
import json
from pathlib import Path
from typing import Any

from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.stored.journal import Journal, Outcome, Played, verify
from speed_agents.tournament.stored.schedule_file import Setup
from speed_env.errors import whole_number
from speed_env.support import formats
from speed_env.support.schemas import parsed

_KEYS = (
    *("format", "version", "env_version", "rules", "seed", "games"),
    *("challengers", "move_timeout_s", "max_failures", "charge_thinking"),
)
_FLOATS = {"move_timeout_s", "charge_thinking"}


class OldJournal(Journal):
    def __init__(self, path: Path, setup: Setup, stored: formats.Document) -> None:
        super().__init__(path, setup)
        players, challengers, self._pairs = stored["players"], stored["challengers"], stored["games"] // 2
        every = itertools.combinations(range(len(players)), 2)
        met = (pair for pair in every if not challengers or pair[0] < challengers <= pair[1])
        self._pairings = sorted(met, key=lambda pair: int(f"{pair[0]:b}", 4) + 2 * int(f"{pair[1]:b}", 4))
        sizes = [_deals_in_a_job(player["source"]) for player in players]
        self._sizes = [min(sizes[first], sizes[second]) for first, second in self._pairings]
        self._first_jobs = list(
            itertools.accumulate((-(-self._pairs // size) for size in self._sizes), initial=0)
        )
        settings = {key: stored[key] for key in _KEYS if key in stored}
        settings |= {key: getattr(setup, key) for key in settings.keys() & _FLOATS}
        settings["players"] = [[each["name"], each["reflexes"], each["fingerprint"]] for each in players]
        self._identity = json.dumps(settings | {"notes": None}, sort_keys=True).encode()

    def _played(self, content: Any) -> Played:
        outcome = parsed(Outcome, content)
        verify(content, self._identity)
        job = whole_number("job", content.get("job"), 0, self._first_jobs[-1] - 1)
        place = bisect.bisect_right(self._first_jobs, job) - 1
        start = (job - self._first_jobs[place]) * self._sizes[place]
        pairs = range(start, min(start + self._sizes[place], self._pairs))
        return Played(self._pairings[place], pairs, outcome.result(pairs))


def _deals_in_a_job(source: str) -> int:
    if source in SCRIPTED:
        return 8_192
    return 50 if source == "search" or Spelling.parse(source).is_code else 1_024
