"""The results as one JSON document, which `--json` prints and every other output is drawn from."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

from speed_agents.evaluation import Score, thinking_note
from speed_agents.tournament.entering.entrants import file_name_for, rule_warnings
from speed_agents.tournament.jobs import Pairing, Sample
from speed_agents.tournament.notes import Change, Note
from speed_agents.tournament.ratings import Rating, fit_ratings
from speed_agents.tournament.totals import Totals
from speed_env.errors import InputError
from speed_env.replay import Replay
from speed_env.support.formats import Document, Format

FORMAT = Format("speed-tournament-results", "tournament's results", 1, has_env_version=False)


@dataclass(frozen=True)
class ShownGame:
    winner: str
    loser: str
    sample: Sample
    file: str

    @property
    def number(self) -> int:
        return self.sample.game

    @functools.cached_property
    def replay(self) -> Replay | None:
        """Read on demand, since a large field has thousands."""
        try:
            return Replay.from_json(self.sample.replay)
        except InputError:
            return None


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
    wins: dict[tuple[str, str], ShownGame]
    """An early one of each pairing, by the names of its winner and loser."""
    notes: list[Note]
    """The results' warnings."""
    changes: Sequence[Change]
    has_class: bool

    @classmethod
    def of(cls, totals: Totals, more_notes: Sequence[Note], changes: Sequence[Change]) -> "Report":
        notes, entrants = [*_notes_of(totals), *more_notes], totals.schedule.entrants
        results, places = results_of(totals, notes), {each.name: n for n, each in enumerate(entrants)}
        strongest_first = [places[player["name"]] for player in results["players"]]
        games = {key: _shown_game(totals, key) for key in totals.samples}
        details = {}
        for place, entrant in enumerate(entrants):
            own = [games[key] for key in _own_samples(totals, place, strongest_first) if games[key].replay]
            details[entrant.name] = Details(_thinking(totals, place), totals.traces[place].output, own)
        if totals.schedule.conditions.game_timeout_s:  # These results depend on timing anyway.
            for player in results["players"]:
                player["thinking"] = details[player["name"]].thinking
        wins = {(game.winner, game.loser): game for game in games.values() if not game.sample.is_forfeit}
        return cls(results, details, wins, notes, changes, any(each.is_confined for each in entrants))


def _thinking(totals: Totals, place: int) -> Document | None:
    thinking = totals.traces[place].thinking
    if not thinking.moves:
        return None
    return {
        "move_ms": round(1_000 * thinking.seconds / thinking.moves, 3),
        "slowest_ms": round(1_000 * thinking.slowest_s, 3),
        "game_ms": round(1_000 * thinking.seconds / max(1, thinking.games), 3),
    }


def _shown_game(totals: Totals, key: tuple[int, int, bool]) -> ShownGame:
    entrants, sample = totals.schedule.entrants, totals.samples[key]
    pair = "-".join(f"{entrants[n].number}-{file_name_for(entrants[n].short_name)}" for n in sorted(key[:2]))
    return ShownGame(entrants[key[0]].name, entrants[key[1]].name, sample, f"{pair}-game-{sample.game}.json")


def _own_samples(totals: Totals, place: int, strongest_first: list[int]) -> list[tuple[int, int, bool]]:
    """A win against the strongest rated player that it beat, a loss to the weakest, and a failure."""
    rated = [other for other in strongest_first if other not in totals.withdrawn]
    choices = (
        [(place, other, False) for other in rated],
        [(other, place, False) for other in reversed(rated)],
        [(other, place, True) for other in strongest_first],
    )
    return [found[0] for keys in choices if (found := [key for key in keys if key in totals.samples])]


def _notes_of(totals: Totals) -> list[Note]:
    entrants, conditions = totals.schedule.entrants, totals.schedule.conditions
    texts = [UNEQUAL_REFLEXES] if len({entrant.reflexes for entrant in entrants}) > 1 else []
    texts += [thinking_note(conditions.charge_thinking)] if conditions.charge_thinking else []
    notes = list(map(Note, texts + rule_warnings(conditions.rules, entrants, totals.traces)))
    notes += [Note(why, entrants[place].name, "withdrawn") for place, why in sorted(totals.withdrawn.items())]
    unsteady = (each for each, traces in zip(entrants, totals.traces, strict=True) if traces.is_unsteady)
    return notes + [Note(UNSTEADY, entrant.name) for entrant in unsteady]


def results_of(totals: Totals, notes: Sequence[Note] = ()) -> Document:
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
        "equal_reflexes": len({entrant.reflexes for entrant in schedule.entrants}) == 1,
        "warnings": list(map(str, notes)),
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
UNSTEADY = "shown a game again, it chose otherwise, so its results do not repeat exactly"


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
