"""A lone file that is stored or sent plays from a copy, which must be as good as the original."""

import dataclasses
import time
from pathlib import Path

from speed_agents.policies.entry_files import hashes_of, lone_files
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament import worker_bots
from speed_agents.tournament.entering.entrants import Entrant, differing, enter_file, listed
from speed_agents.tournament.jobs import Conditions, Failure, Job, play_job
from speed_env.errors import InputError

TRIAL_DEALS, TRIAL_S = 10, 3.0
MAKE_A_FOLDER = 'put it in a folder with all that it needs, and a bot.toml that says bot = "{}"'


def complete_copy(original: Entrant, conditions: Conditions, scratch: Path) -> Entrant:
    copy, bot = original.copied(scratch), original.bot_file
    if bot and copy.files:
        advice = MAKE_A_FOLDER.format(copy.files.main)
        if not play_alike(original, copy, conditions):
            raise _incomplete(original)
        if changed := differing(copy.files.hashes, hashes_of(bot.path.parent, lone_files(bot.path))):
            raise InputError(f"{original.name} changes {changed[0]}, which counts as part of it: {advice}")
    return copy


def check_lack(original: Entrant, job: Job, failure: Failure) -> None:
    """Refuse a copy that failed for want of something, unless the original fails in that deal too."""
    if failure.cause in ("file", "library"):
        sides = (job.sides[0], original) if failure.side else (original, job.sides[1])
        result = play_job(Job(sides, job.deals[-1:], job.conditions))
        if result and failure.side not in (each.side for each in result.failures):
            raise _incomplete(original)


def _incomplete(original: Entrant) -> InputError:
    assert original.files
    return InputError(
        f"{original.name} plays otherwise from a copy of {listed(list(original.files.hashes))}. It needs "
        f"more files, or does not repeat its choices: {MAKE_A_FOLDER.format(original.files.main)}"
    )


def play_alike(original: Entrant, copy: Entrant, conditions: Conditions) -> bool:
    """Over the first deals against `hard`, or as many as they get through in `TRIAL_S`."""
    hard, conditions = enter_file(Spelling.parse("hard")), dataclasses.replace(conditions, charge_thinking=0)

    def outcome(entrant: Entrant, deal: int) -> object:
        result = play_job(Job((entrant, hard.at(entrant.reflexes)), range(deal, deal + 1), conditions))
        return result and (result.pairs, result.counts, [failure.game for failure in result.failures])

    started = time.monotonic()
    try:
        for deal in range(TRIAL_DEALS):
            if outcome(original, deal) != outcome(copy, deal):
                return False
            started = started if deal else time.monotonic()  # Loading may have taken long.
            if time.monotonic() > started + TRIAL_S:
                break
    finally:
        worker_bots.dismiss()
    return True
