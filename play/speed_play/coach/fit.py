"""Reflexes fitted to a person's chances: the numbers behind `@me`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from speed_env.reflexes import Reflexes
from speed_env.rules import PRESETS
from speed_env.support.saved_reflexes import USUAL_GAMES_NEEDED
from speed_play.coach.delays import fit_delays
from speed_play.storage.saved_games import Chance

GAMES_FITTED = 100
PLAYS_NEEDED = 50
"""Of reactions, and as many chains."""
_EVIDENCE_FOR_UNIFORM = 4
"""In log likelihood. People have a long tail, which a few games can hide."""
_LONGEST_MS = min(rules.hold_limit_ms for rules in PRESETS.values())


class Fit(NamedTuple):
    reflexes: Reflexes | None
    games: int
    games_needed: int


def fit_me(games: Sequence[Sequence[Chance]]) -> Fit:
    """From each game's chances, oldest first."""
    games = games[-GAMES_FITTED:]
    chances = [chance for game in games for chance in game]
    chains = sum(chance.was_taken and chance.cue == "chain" for chance in chances)
    fewest = min(chains, sum(chance.was_taken for chance in chances) - chains)
    if fewest >= PLAYS_NEEDED:
        return Fit(fit_reflexes(chances), len(games), 0)
    # The usual rate counts as one more game, so that a first game with no play gives no endless estimate.
    per_game = (fewest + PLAYS_NEEDED / USUAL_GAMES_NEEDED) / (len(games) + 1)
    return Fit(None, len(games), math.ceil((PLAYS_NEEDED - fewest) / per_game))


def fit_reflexes(chances: Sequence[Chance]) -> Reflexes:
    """Needs a chance that was taken."""
    lognormal, uniform = fit_delays(chances, "lognormal"), fit_delays(chances, "uniform")
    best = uniform if uniform.log_likelihood > lognormal.log_likelihood + _EVIDENCE_FOR_UNIFORM else lognormal
    reaction_ms, chain_ms = (min(round(ms), _LONGEST_MS) for ms in (best.reaction_ms, best.chain_ms))
    return _within_hold_limit(Reflexes(reaction_ms, chain_ms, round(best.jitter, 3), best.spread))


def _within_hold_limit(reflexes: Reflexes) -> Reflexes:
    """A slow person keeps their means and loses the long tail, which the presets' hold limit would refuse."""
    if reflexes.longest_ms <= _LONGEST_MS:
        return reflexes
    same_deviation = reflexes.jitter * (math.sqrt(3) if reflexes.spread == "lognormal" else 1)
    room = _LONGEST_MS / max(reflexes.reaction_ms, reflexes.chain_ms or 0) - 1
    jitter = math.floor(min(same_deviation, room, 1) * 1_000) / 1_000
    return Reflexes(reflexes.reaction_ms, reflexes.chain_ms, jitter, "uniform")
