"""A game against people, as data: its replay, and a row for each person."""

import dataclasses
import datetime
import secrets
from collections.abc import Collection
from typing import NamedTuple

from speed_env.replay import Replay
from speed_env.rules import departures_from
from speed_env.support.clock_text import clock_text
from speed_env.user_text import printable
from speed_play.coach.analysis import whole_median
from speed_play.web.people import RoomSettings, Visitor
from speed_play.web.race import Race

VERSION = 1


class Row(NamedTuple):
    """The columns of `games.csv`."""

    version: int
    game: str
    ended_at: str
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


def played_game(
    race: Race, settings: RoomSettings, visitors: list[Visitor], leavers: Collection[Visitor]
) -> PlayedGame:
    now = datetime.datetime.now(datetime.UTC)
    replay, table, bot = race.match.replay(), race.table, settings.opponent
    name = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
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
        has_left = any(seat in visitor.seats for visitor in leavers)
        results = {
            "won": "won" if replay.winner == seat else "lost",
            "drawn": "draw",
            "forfeit": "bot failed",
        }
        reactions_ms = [play.ms for play in tally.analyst.found.plays if play.cue != "chain"]
        chains_ms = [play.ms for play in tally.analyst.found.plays if play.cue == "chain"]
        rows.append(
            Row(
                version=VERSION,
                game=name,
                ended_at=now.isoformat(timespec="seconds"),
                mode=settings.mode,
                rules=rules,
                strict=int(settings.is_strict),
                player=typed[seat],
                seat=seat,
                opponent=bot.name if bot else typed[1 - seat],
                reflexes=str(bot.reflexes) if bot else "",
                result=results.get(replay.ending, "left" if has_left else "unfinished"),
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
