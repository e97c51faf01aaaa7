"""A game against people, as data: its replay, and a row for each person."""

import dataclasses
import datetime
import secrets
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from speed_env.errors import errors_from
from speed_env.replay import Replay
from speed_env.rules import departures_from
from speed_env.support.clock_text import clock_text
from speed_env.support.files import json_bytes, read_text
from speed_env.support.formats import Format, parse_json
from speed_env.support.schemas import Schema, parsed
from speed_env.user_text import printable
from speed_play.coach.analysis import whole_median
from speed_play.web.people import RoomSettings, Visitor
from speed_play.web.race import Race

FORMAT = Format("speed-game", "game of a study", 2, has_env_version=False)
MAX_FILE_BYTES = 2**20


class Row(NamedTuple):
    """The columns of `games.csv`."""

    version: int
    game: Annotated[str, Field(pattern=r"^[0-9A-Za-z][0-9A-Za-z_-]{0,63}$")]
    ended_at: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$")]
    mode: str
    rules: str
    strict: int
    player: str
    seat: int
    opponent: str
    reflexes: str
    result: str
    time_ms: int
    rounds_won: int
    rounds_lost: int
    cards_left: int
    opponent_cards_left: int
    reaction_ms: int | None
    reactions: int
    chain_ms: int | None
    chains: int
    accuracy: float | None
    presses: int
    races_lost: int
    round_trip_ms: int | None
    delay_ms: int | None
    uneven: int
    late_cards: int
    pauses: int
    opponent_forced: int


class PlayedGame(NamedTuple):
    name: str
    replay: Replay
    rows: list[Row]
    summary: str
    """For the terminal."""


class _StoredGame(Schema):
    rows: list[Row] = Field(min_length=1)


def bytes_of(rows: list[Row]) -> bytes:
    return json_bytes(FORMAT.header | {"rows": [row._asdict() for row in rows]})


def load_rows(path: Path) -> list[Row]:
    text = read_text(path, FORMAT.kind, MAX_FILE_BYTES)
    with errors_from(path):
        return parsed(_StoredGame, FORMAT.read(parse_json(text))).rows


def new_name() -> str:
    return f"{datetime.datetime.now(datetime.UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"


def played_game(
    name: str, race: Race, settings: RoomSettings, visitors: list[Visitor], leavers: Collection[Visitor]
) -> PlayedGame:
    """As it would stand if it ended now."""
    now = datetime.datetime.now(datetime.UTC)
    replay, table, bot = race.match.replay(), race.table, settings.opponent
    typed = {
        seat: name
        for each in visitors
        for seat, name in zip(each.seats, (each.name, each.second_name), strict=False)
    }
    people = (typed[0] or "Player 1", bot.name if bot else typed[1] or "Player 2")
    players = [
        dataclasses.replace(each, name=name) for each, name in zip(replay.players, people, strict=True)
    ]
    house_rules = departures_from(settings.rule_set, settings.rules)
    rules = " ".join([settings.rule_set, *(f"{rule}={value}".lower() for rule, value in house_rules.items())])
    rows = []
    for seat, tally in race.tallies.items():
        own, other, presses = table.seats[seat], table.seats[1 - seat], race.judge.presses[seat]
        visitor = next(each for each in visitors if seat in each.seats)
        unfinished = "left" if visitor in leavers else "unfinished" if visitor.connection else "away"
        results = {
            "won": "won" if replay.winner == seat else "lost",
            "drawn": "draw",
            "forfeit": "bot failed",
        }
        reactions_ms = [play.ms for play in tally.analyst.found.plays if play.cue != "chain"]
        chains_ms = [play.ms for play in tally.analyst.found.plays if play.cue == "chain"]
        rows.append(
            Row(
                version=FORMAT.version,
                game=name,
                ended_at=now.isoformat(timespec="seconds"),
                mode=settings.mode,
                rules=rules,
                strict=int(settings.is_strict),
                player=typed[seat],
                seat=seat,
                opponent=bot.name if bot else typed[1 - seat],
                reflexes=str(bot.reflexes) if bot else "",
                result=results.get(replay.ending, unfinished),
                time_ms=replay.end_ms,
                rounds_won=own.rounds_won,
                rounds_lost=other.rounds_won,
                cards_left=own.cards_left,
                opponent_cards_left=other.cards_left,
                reaction_ms=whole_median(reactions_ms),
                reactions=len(reactions_ms),
                chain_ms=whole_median(chains_ms),
                chains=len(chains_ms),
                accuracy=round(presses.right / sum(presses), 3) if sum(presses) else None,
                presses=sum(presses),
                races_lost=tally.races_lost,
                round_trip_ms=whole_median(tally.round_trips_ms),
                delay_ms=whole_median(tally.delays_ms),
                uneven=int(race.was_uneven),
                late_cards=tally.late_cards,
                pauses=race.pauses,
                opponent_forced=race.forced_cards,
            )
        )
    summary = f"{people[0]} against {people[1]}: {rows[0].result}, {clock_text(replay.end_ms)}"
    if race.match.failure:
        summary += f". {race.match.failure}"
    return PlayedGame(
        name, dataclasses.replace(replay, players=(players[0], players[1])), rows, printable(summary)
    )
