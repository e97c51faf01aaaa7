"""The results as one JSON document, which `--json` prints and every other output is drawn from."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

from speed_agents.evaluation import Score, thinking_note
from speed_agents.tournament.entering.entrants import file_name_for, rule_warnings
from speed_agents.tournament.jobs import Pairing
from speed_agents.tournament.ratings import Rating, fit_ratings
from speed_agents.tournament.totals import Totals
from speed_env.errors import InputError
from speed_env.replay import Replay
from speed_env.support.formats import Document, Format

FORMAT = Format("speed-tournament-results", "tournament's results", 1, has_env_version=False)


@dataclass(frozen=True)
class ShownGame:
    caption: str
    file: str
    replay: Replay


@dataclass(frozen=True)
class Details:
    """What a report has on a player besides the results. It can differ between runs of the same games."""

    thinking: Document | None
    output: str
    games: list[ShownGame]


@dataclass(frozen=True)
class Report:
    results: Document
    details: dict[str, Details]
    """By name."""

    @classmethod
    def of(cls, totals: Totals, more_warnings: Sequence[str] = ()) -> "Report":
        results, entrants = results_of(totals, more_warnings), totals.schedule.entrants
        standing = {player["name"]: place for place, player in enumerate(results["players"])}
        order = [standing[entrant.name] for entrant in entrants]
        details = {
            entrant.name: Details(
                _thinking(totals, place), totals.traces[place].output, _shown_games(totals, place, order)
            )
            for place, entrant in enumerate(entrants)
        }
        if totals.schedule.conditions.game_timeout_s:  # These results depend on timing anyway.
            for player in results["players"]:
                player["thinking"] = details[player["name"]].thinking
        return cls(results, details)


def _thinking(totals: Totals, place: int) -> Document | None:
    thinking = totals.traces[place].thinking
    if not thinking.moves:
        return None
    return {
        "move_ms": round(1_000 * thinking.seconds / thinking.moves, 3),
        "slowest_ms": round(1_000 * thinking.slowest_s, 3),
        "game_ms": round(1_000 * thinking.seconds / max(1, thinking.games), 3),
    }


def _shown_games(totals: Totals, place: int, order: list[int]) -> list[ShownGame]:
    """A win against the strongest that it beat, a loss to the weakest that beat it, and a failure."""
    entrants, shown = totals.schedule.entrants, []
    strongest_first = sorted(range(len(entrants)), key=order.__getitem__)
    for caption, keys in (
        ("A win against", [(place, other, False) for other in strongest_first]),
        ("A loss to", [(other, place, False) for other in reversed(strongest_first)]),
        ("A forfeit to", [(other, place, True) for other in strongest_first]),
    ):
        if key := next((key for key in keys if key in totals.samples), None):
            sample, pair = totals.samples[key], [entrants[each] for each in sorted(key[:2])]
            other = entrants[key[0] + key[1] - place].short_name
            file = "-".join(f"{each.number}-{file_name_for(each.short_name)}" for each in pair)
            title, file = f"{caption} {other}, game {sample.game:,}", f"{file}-game-{sample.game}.json"
            with contextlib.suppress(InputError):
                shown.append(ShownGame(title, file, Replay.from_json(sample.replay)))
    return shown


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
    warnings += rule_warnings(conditions.rules, schedule.entrants)
    warnings += [f"{names[place]} was withdrawn: {why}" for place, why in sorted(totals.withdrawn.items())]
    return {
        **FORMAT.header,
        "speed_version": version("speed-card-game"),
        "env_version": conditions.env_version,
        "schedule": "gauntlet" if schedule.is_gauntlet else "round robin",
        **conditions.document,
        "games_per_pairing": schedule.games,
        "move_timeout_s": conditions.move_timeout_s,
        "max_failures": schedule.max_failures,
        **({"game_timeout_s": conditions.game_timeout_s} if conditions.game_timeout_s else {}),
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
        "interval": [round(end, 9) for end in score.interval] if score.games else None,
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
        "short_name": entrant.short_name,
        **({"is_challenger": entrant.is_challenger} if totals.schedule.is_gauntlet else {}),
        "reflexes": str(entrant.reflexes),
        "ranks": rating and list(rating.ranks),
        "elo": rating and round(rating.elo, 2) + 0.0,  # Adding 0.0 turns -0.0 into 0.0.
        "elo_interval": rating and [round(end, 2) + 0.0 for end in rating.interval],
        **{name: total[name] for name in ("games", "wins", "losses", "draws")},
        "reaction_ms": _ratio(total["reaction_ms"], total["reactions"]),
        "chain_ms": _ratio(total["chain_ms"], total["chains"]),
        "chain_length": _ratio(total["landed"], total["landed"] - total["landed_chains"]),
        **{name: total[name] for name in ("rounds", "races_lost", "misplays", "forfeits")},
        "forced_plays": total["forced"],
        **(_throws_ahead(total) if totals.schedule.conditions.rules.play_ahead else {}),
        "failures": totals.failures[place],
        "withdrawn": totals.withdrawn.get(place),
        "fingerprint": entrant.fingerprint or None,
    }


def _throws_ahead(total: Counter[str]) -> Document:
    return {
        "landed_ahead": total["landed_ahead"],
        "missed_ahead": total["thrown_ahead"] - total["landed_ahead"],
    }


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
