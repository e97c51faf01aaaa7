"""The one sentence of advice: a weakness is named only when a test of recent games bears it out."""

import math
from collections.abc import Callable, Hashable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from speed_env.support.saved_reflexes import more_games
from speed_play.coach.delays import fit_delays
from speed_play.storage.saved_games import Chance

GAMES_POOLED = 25
PLAYS_NEEDED = 60
FEWEST_CHANCES = 8
"""On each side of a comparison."""
FALSE_ALARM_RATE = 0.001
"""For one review and all weaknesses together. It is low because a person reads many reviews."""
LEAST_SLOWDOWN = 1.15
"""A smaller difference may be real, and is still not worth a person's attention."""
_USUAL_PLAYS_A_GAME = 15


class Weakness(NamedTuple):
    name: str
    is_suspect: Callable[[Chance], bool]
    is_compared: Callable[[Chance], bool]
    """The chances that take part, suspect or not."""
    is_about_cue: bool
    sentence: str


WEAKNESSES = (
    Weakness(
        "left pile",
        lambda chance: chance.pile == 0,
        lambda chance: chance.pile is not None,
        False,
        "You take {} on the left pile as on the right, so look at both piles after every card.",
    ),
    Weakness(
        "right pile",
        lambda chance: chance.pile == 1,
        lambda chance: chance.pile is not None,
        False,
        "You take {} on the right pile as on the left, so look at both piles after every card.",
    ),
    Weakness(
        "king-ace",
        lambda chance: chance.is_king_ace,
        lambda chance: True,
        False,
        "King–ace plays take you {} as others, so remember that the two are neighbours.",
    ),
    Weakness(
        "flips",
        lambda chance: chance.cue == "flip",
        lambda chance: chance.cue != "chain",
        True,
        "You take {} after a flip as after your opponent’s card, so study your hand during the pause.",
    ),
    Weakness(
        "chains",
        lambda chance: chance.cue == "chain",
        lambda chance: chance.cue != "flip",
        True,
        "You take {} after your own card as after your opponent’s, so line up the next one as you play.",
    ),
)
_LEAST_Z = NormalDist().inv_cdf(1 - FALSE_ALARM_RATE / len(WEAKNESSES))


class Advice(NamedTuple):
    weakness: str | None
    sentence: str
    games: int
    plays: int


def advise(games: Sequence[Sequence[Chance]], adds_up: bool = True) -> Advice:
    """From each game's chances, oldest first. `adds_up` says that the next games will be pooled with them."""
    games = games[-GAMES_POOLED:]
    chances = [chance for game in games for chance in game]
    plays = sum(chance.was_taken for chance in chances)
    if plays < PLAYS_NEEDED and not adds_up:
        sentence = "This game has too few plays to advise on, and only games against the computer add up."
        return Advice(None, sentence, len(games), plays)
    if plays < PLAYS_NEEDED:
        per_game = (plays + _USUAL_PLAYS_A_GAME) / (len(games) + 1)
        needed = more_games(math.ceil((PLAYS_NEEDED - plays) / per_game))
        return Advice(
            None, f"There are too few plays to advise on yet: it takes {needed}.", len(games), plays
        )
    evidence = {weakness: _evidence(weakness, chances) for weakness in WEAKNESSES}
    for weakness in sorted(WEAKNESSES, key=lambda weakness: -evidence[weakness]):
        if evidence[weakness] >= _LEAST_Z and (slowdown := _slowdown(weakness, chances)) >= LEAST_SLOWDOWN:
            return Advice(weakness.name, weakness.sentence.format(_times(slowdown)), len(games), plays)
    return Advice(None, "No weak spot stands out so far, so work on all-round speed.", len(games), plays)


def _evidence(weakness: Weakness, chances: Sequence[Chance]) -> float:
    """The z of a stratified log-rank test that the suspect chances are taken later than their like."""
    compared = [chance for chance in chances if weakness.is_compared(chance)]
    suspects = sum(map(weakness.is_suspect, compared))
    if min(suspects, len(compared) - suspects) < FEWEST_CHANCES:
        return 0
    strata: dict[Hashable, list[Chance]] = {}
    for chance in compared:  # One of several cards is found sooner than a lone one, by anybody.
        strata.setdefault((chance.has_one_card, weakness.is_about_cue or chance.cue), []).append(chance)
    shortfall, variance = np.sum([_log_rank(each, weakness.is_suspect) for each in strata.values()], axis=0)
    return float(shortfall / math.sqrt(variance)) if variance else 0


def _log_rank(chances: Sequence[Chance], is_suspect: Callable[[Chance], bool]) -> tuple[float, float]:
    """How many fewer suspect chances were taken than their share, and the variance. SciPy's has no strata."""
    ms = np.array([chance.ms for chance in chances])
    is_taken = np.array([chance.was_taken for chance in chances])
    suspected = np.array([is_suspect(chance) for chance in chances])
    times, taken = np.unique(ms[is_taken], return_counts=True)
    still_open = ms >= times[:, None]
    count = still_open.sum(axis=1)
    share = (still_open & suspected).sum(axis=1) / count
    variance = taken * share * (1 - share) * (count - taken) / np.maximum(count - 1, 1)
    return float(taken @ share - (is_taken & suspected).sum()), float(variance.sum())


def _slowdown(weakness: Weakness, chances: Sequence[Chance]) -> float:
    compared = [chance for chance in chances if weakness.is_compared(chance)]
    if not weakness.is_about_cue:
        return fit_delays(compared, "lognormal", weakness.is_suspect).slowdown
    # The cue is what is being compared, so it gets no mean of its own.
    relabelled = [each._replace(cue="flip" if weakness.is_suspect(each) else "reply") for each in compared]
    return fit_delays(relabelled, "lognormal", lambda chance: chance.cue == "flip").slowdown


def _times(slowdown: float) -> str:
    return "over twice as long" if slowdown > 2.05 else f"{slowdown:.1f} times as long"
