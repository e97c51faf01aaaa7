"""The JSON form of a replay."""

import json
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from speed_env.engine.games import check_deck
from speed_env.engine.log import MAX_THROWS
from speed_env.engine.state import LAST_MS
from speed_env.errors import InputError
from speed_env.replay.contents import (
    MAX_FILE_BYTES,
    MAX_NAME_LENGTH,
    Contestant,
    Deal,
    Ending,
    ReplayContents,
    Throw,
)
from speed_env.rules import MAX_TICK_MS, stored_form
from speed_env.stored import Seed, StoredReflexes, StoredRules
from speed_env.support.formats import Format, parse_json
from speed_env.support.schemas import Schema, max_characters, parsed
from speed_env.table import HAND

FORMAT = Format("speed-replay", "replay", 3)

_Time = Annotated[int, Field(ge=0, le=LAST_MS)]
_Side = Annotated[int, Field(ge=0, le=1)]
_Slot = Annotated[int, Field(ge=0, le=HAND - 1)]
_Number = Annotated[int, Field(ge=0, le=2**62)]
_Throw = Annotated[tuple[_Time, _Side, _Slot, _Side, _Time], Field(strict=False)]


class _Deal(Schema):
    seed: Seed
    game: _Number
    episode: _Number
    deck: Annotated[Any, AfterValidator(lambda cards: tuple(check_deck(cards).tolist()) or None)]


class _Contestant(Schema):
    name: Annotated[str, max_characters(MAX_NAME_LENGTH)]
    reflexes: StoredReflexes | None
    observation_delay_ms: _Time = 0
    plays_ahead: bool = False


class _Replay(Schema):
    rules: StoredRules
    tick_ms: int = Field(ge=1, le=MAX_TICK_MS)
    deal: _Deal
    players: list[_Contestant] = Field(min_length=2, max_length=2, fail_fast=True)
    throws: list[_Throw] = Field(max_length=MAX_THROWS, fail_fast=True)
    end_ms: _Time
    ending: Ending
    winner: _Side | None


def json_of(replay: ReplayContents) -> str:
    content = {
        **FORMAT.header,
        "version": _lowest_version(replay),
        "rules": stored_form(replay.rules),
        "tick_ms": replay.tick_ms,
        "deal": asdict(replay.deal),
        "players": [
            {"name": player.name, "reflexes": player.reflexes and str(player.reflexes)}
            | ({"observation_delay_ms": player.observation_delay_ms} if player.observation_delay_ms else {})
            | ({"plays_ahead": player.plays_ahead} if replay.rules.play_ahead else {})
            for player in replay.players
        ],
        "end_ms": replay.end_ms,
        "ending": replay.ending,
        "winner": replay.winner,
        "throws": replay.throws,
    }
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in content.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _lowest_version(replay: ReplayContents) -> int:
    """So that as many releases as possible can read it."""
    if replay.rules.play_ahead:
        return 3
    return 2 if any(map(_sees_late, replay.players)) else 1


def _sees_late(player: Contestant) -> bool:
    return bool(player.observation_delay_ms or (player.reflexes and player.reflexes.lag_ms))


def contents_of(text: str) -> ReplayContents:
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"too large for a replay: the limit is {MAX_FILE_BYTES:,} bytes")
    stored = parsed(_Replay, FORMAT.read(parse_json(text)))
    if any(each.plays_ahead and not (stored.rules.play_ahead and each.reflexes) for each in stored.players):
        raise InputError("plays_ahead is only for a player with reflexes, under the rule play_ahead")
    first, second = (Contestant(**dict(player)) for player in stored.players)
    return ReplayContents(
        rules=stored.rules,
        tick_ms=stored.tick_ms,
        deal=Deal(**dict(stored.deal)),
        players=(first, second),
        throws=tuple(map(Throw._make, stored.throws)),
        end_ms=stored.end_ms,
        ending=stored.ending,
        winner=stored.winner,
    )
