"""From a game at the table to what the records keep of it, and back."""

import datetime
import json
from collections.abc import Iterable
from typing import NamedTuple, get_args

from speed_env.errors import InputError, flag, one_of, whole_number
from speed_play.coach.analysis import Chance, Cue, analyse
from speed_play.storage.records import GameRecord, SavedGame
from speed_play.window.table.game import WindowGame

_LONGEST_MS = 2**31


class Keepsakes(NamedTuple):
    record: GameRecord | None
    kept: SavedGame


def keepsakes(game: WindowGame) -> Keepsakes:
    """Only a game with a record is timed for the statistics: with two people, nobody knows who sat where."""
    record, replay = game.record(), game.match.replay()
    aided_ms = sorted({*game.pauses_ms, *game.hints_ms})
    chances = None
    if record:
        analysis = analyse(replay.timeline(), 0, aided_ms)
        record = record._replace(reaction_ms=analysis.median_ms())
        chances = json.dumps(analysis.chances, separators=(",", ":"))
    ending = {"won": "lost" if replay.winner else "won", "drawn": "draw"}.get(replay.ending, "unfinished")
    kept = SavedGame(
        played_at=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        rules=game.options.rule_set,
        opponent=game.opponent.spelling(game.options.rule_set) if game.opponent else None,
        result=ending,
        reaction_ms=record and record.reaction_ms,
        replay=replay.to_json(),
        aided_ms=json.dumps(aided_ms),
        chances=chances,
    )
    return Keepsakes(record, kept)


def aided_times(game: SavedGame) -> list[int]:
    try:
        return [whole_number("a time", ms, 0, _LONGEST_MS) for ms in json.loads(game.aided_ms)]
    except (ValueError, TypeError, RecursionError):
        raise InputError("its list of pauses and hints is damaged") from None


def chances_of(games: Iterable[SavedGame]) -> list[list[Chance]]:
    """Each timed game's chances. A damaged game is left out, so that it does not stop the coach for good."""
    found = []
    for game in games:
        try:
            if game.chances is not None:
                found.append([_chance(*row) for row in json.loads(game.chances)])
        except (ValueError, TypeError, RecursionError):
            continue
    return found


def _chance(ms: int, was_taken: bool, cue: Cue, pile: int | None, is_king_ace: bool, is_lone: bool) -> Chance:
    one_of("cue", cue, get_args(Cue))
    return Chance(
        whole_number("ms", ms, 1, _LONGEST_MS),
        flag("was_taken", was_taken),
        cue,
        None if pile is None else whole_number("pile", pile, 0, 1),
        flag("is_king_ace", is_king_ace),
        flag("has_one_card", is_lone),
    )
