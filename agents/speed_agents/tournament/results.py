"""The results as one JSON document, which `--json` prints and every other output is drawn from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version

from speed_agents.evaluation import pair_interval, thinking_note
from speed_agents.tournament.ratings import Rating, fit_ratings
from speed_agents.tournament.schedule import Pairing
from speed_agents.tournament.totals import Score, Totals
from speed_env.rules import PRESETS, Rules
from speed_env.support.formats import Document, Format

FORMAT = Format("speed-tournament-results", "tournament's results", 1, has_env_version=False)


def results_of(totals: Totals, more_warnings: Sequence[str] = ()) -> Document:
    """It holds no timing, so the same games give the same document."""
    schedule, conditions = totals.schedule, totals.schedule.conditions
    names = [entrant.name for entrant in schedule.entrants]
    scores = dict(sorted(totals.scores.items()))
    counted = {pairing: score for pairing, score in scores.items() if not totals.withdrawn.keys() & pairing}
    ratings = fit_ratings({pairing: score.pair_scores for pairing, score in counted.items()})
    players = [
        _player(totals, place, scores if place in totals.withdrawn else counted, ratings.get(place))
        for place in range(len(names))
    ]
    players.sort(key=lambda player: (bool(player["withdrawn"]), player["elo"] is None, -(player["elo"] or 0)))
    equal_reflexes = len({entrant.reflexes for entrant in schedule.entrants}) == 1
    warnings = [] if equal_reflexes else [UNEQUAL_REFLEXES]
    warnings += [thinking_note(conditions.charge_thinking)] if conditions.charge_thinking else []
    warnings += [f"{names[place]} was withdrawn: {why}" for place, why in sorted(totals.withdrawn.items())]
    return {
        **FORMAT.header,
        "speed_version": version("speed-card-game"),
        "env_version": conditions.env_version,
        "schedule": "gauntlet" if schedule.challengers else "round robin",
        "preset": preset_of(conditions.rules),
        "rules": asdict(conditions.rules),
        "seed": conditions.seed,
        "games_per_pairing": schedule.games,
        "move_timeout_s": conditions.move_timeout_s,
        "max_failures": conditions.max_failures,
        **({"charge_thinking": conditions.charge_thinking} if conditions.charge_thinking else {}),
        "equal_reflexes": equal_reflexes,
        "warnings": [*warnings, *schedule.notes, *more_warnings],
        "players": players,
        "pairings": [
            _pairing(totals, pairing, scores.get(pairing) or Score(), pairing in counted)
            for pairing in sorted(schedule.pairings)
        ],
        "failures": [
            asdict(incident) | {"player": names[incident.player], "opponent": names[incident.opponent]}
            for incident in totals.incidents
        ],
    }


UNEQUAL_REFLEXES = (
    "the players' reflexes differ, so these results measure speed as well as skill; "
    "--reflexes hard gives everyone the same"
)


def preset_of(rules: Rules) -> str:
    """The preset that these rules are, apart from their length."""
    for name in PRESETS:
        if Rules.preset(name, rounds_to_win=rules.rounds_to_win) == rules:
            return name
    return "house"


def _pairing(totals: Totals, pairing: Pairing, score: Score, is_counted: bool) -> Document:
    first, second = (totals.schedule.entrants[place] for place in pairing)
    losses, draws, wins = score.losses_draws_wins
    return {
        "a": first.name,
        "b": second.name,
        "games": score.games,
        "a_wins": wins,
        "b_wins": losses,
        "draws": draws,
        "win_rate": score.win_rate if score.games else None,
        "interval": [round(end, 9) for end in pair_interval(score.pair_scores)] if score.games else None,
        "pair_scores": score.pair_scores.tolist(),
        "a_reflexes": str(first.reflexes),
        "b_reflexes": str(second.reflexes),
        "a_forfeits": score.forfeits[0],
        "b_forfeits": score.forfeits[1],
        "rated": is_counted,
    }


def _player(totals: Totals, place: int, scores: dict[Pairing, Score], rating: Rating | None) -> Document:
    entrant = totals.schedule.entrants[place]
    total: Counter[str] = Counter()
    for pairing, score in scores.items():
        if place in pairing:
            side = pairing.index(place)
            losses, draws, wins = score.losses_draws_wins[:: 1 - 2 * side]
            total.update(score.counts[side], wins=wins, draws=draws, losses=losses, rounds=score.rounds)
            total.update(games=score.games, forfeits=score.forfeits[side])
    return {
        "name": entrant.name,
        "reflexes": str(entrant.reflexes),
        "elo": rating and round(rating.elo, 2) + 0.0,  # Adding 0.0 turns -0.0 into 0.0.
        "elo_interval": rating and [round(end, 2) + 0.0 for end in rating.interval],
        **{name: total[name] for name in ("games", "wins", "losses", "draws")},
        "reaction_ms": _ratio(total["reaction_ms"], total["reactions"]),
        "chain_ms": _ratio(total["chain_ms"], total["chains"]),
        "chain_length": _ratio(total["landed"], total["landed"] - total["landed_chains"]),
        **{name: total[name] for name in ("rounds", "races_lost", "misplays", "forfeits")},
        "forced_plays": total["forced"],
        "failures": totals.failures[place],
        "withdrawn": totals.withdrawn.get(place),
        "fingerprint": entrant.fingerprint or None,
    }


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
