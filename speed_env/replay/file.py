"""The JSON form of a replay."""

import json
from dataclasses import asdict
from typing import Any, cast, get_args

from speed_env.engine.games import check_deck
from speed_env.engine.log import MAX_THROWS
from speed_env.engine.state import LAST_MS
from speed_env.errors import MAX_SEED, InputError, errors_from, one_of, shown, whole_number
from speed_env.reflexes import Reflexes, without_me
from speed_env.replay.contents import (
    MAX_FILE_BYTES,
    MAX_NAME_LENGTH,
    Contestant,
    Deal,
    Ending,
    ReplayContents,
    Throw,
)
from speed_env.rules import check_tick, stored_rules
from speed_env.support import formats
from speed_env.table import HAND

FORMAT = formats.Format("speed-replay", "replay", 2)

_MAX_GAME_NUMBER = 2**62
_THROW_LIMITS = (LAST_MS, 1, HAND - 1, 1, LAST_MS)


def json_of(replay: ReplayContents) -> str:
    content = {
        **FORMAT.header,
        "version": FORMAT.version if any(map(_sees_late, replay.players)) else 1,  # So that more can read it.
        "rules": asdict(replay.rules),
        "tick_ms": replay.tick_ms,
        "deal": asdict(replay.deal),
        "players": [
            {"name": player.name, "reflexes": player.reflexes and str(player.reflexes)}
            | ({"observation_delay_ms": player.observation_delay_ms} if player.observation_delay_ms else {})
            for player in replay.players
        ],
        "end_ms": replay.end_ms,
        "ending": replay.ending,
        "winner": replay.winner,
        "throws": replay.throws,
    }
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in content.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _sees_late(player: Contestant) -> bool:
    return bool(player.observation_delay_ms or (player.reflexes and player.reflexes.lag_ms))


def contents_of(text: str) -> ReplayContents:
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"too large for a replay: the limit is {MAX_FILE_BYTES:,} bytes")
    content = FORMAT.read(formats.parse_json(text))
    players, throws = formats.field_of(content, "players"), formats.field_of(content, "throws")
    if not isinstance(players, list) or len(players) != 2:
        raise InputError(f"players must be a list of two, not {shown(players)}")
    if not isinstance(throws, list):
        raise InputError(f"throws must be a list, not {shown(throws)}")
    if len(throws) > MAX_THROWS:
        raise InputError(f"it has {len(throws):,} throws, and the limit is {MAX_THROWS:,}")
    return ReplayContents(
        rules=stored_rules(content),
        tick_ms=check_tick(formats.field_of(content, "tick_ms")),
        deal=_deal(formats.field_of(content, "deal")),
        players=(_contestant(players[0], "players[0]"), _contestant(players[1], "players[1]")),
        throws=tuple(_throw(row, index) for index, row in enumerate(throws)),
        end_ms=formats.whole_field(content, "end_ms", 0, LAST_MS),
        ending=cast(Ending, one_of("ending", formats.field_of(content, "ending"), get_args(Ending))),
        winner=None
        if formats.field_of(content, "winner") is None
        else formats.whole_field(content, "winner", 0, 1),
    )


def _deal(content: object) -> Deal:
    cards = formats.field_of(content, "deck", "deal")
    with errors_from("deal.deck"):
        deck = check_deck(cards)
    return Deal(
        seed=formats.whole_field(content, "seed", 0, MAX_SEED, "deal"),
        game=formats.whole_field(content, "game", 0, _MAX_GAME_NUMBER, "deal"),
        episode=formats.whole_field(content, "episode", 0, _MAX_GAME_NUMBER, "deal"),
        deck=tuple(deck.tolist()) or None,
    )


def _contestant(content: Any, where: str) -> Contestant:
    name = formats.text_field(content, "name", MAX_NAME_LENGTH, where)
    if formats.field_of(content, "reflexes", where) is None:
        return Contestant(name, None)
    reflexes = formats.text_field(content, "reflexes", MAX_NAME_LENGTH, where)
    delay_ms = formats.whole_field(
        {"observation_delay_ms": 0} | content, "observation_delay_ms", 0, LAST_MS, where
    )
    with errors_from(f"{where}.reflexes"):
        return Contestant(name, Reflexes.parse(without_me(reflexes)), delay_ms)


def _throw(row: object, index: int) -> Throw:
    if not isinstance(row, list) or len(row) != len(Throw._fields):
        raise InputError(f"throws[{index}] must be [{', '.join(Throw._fields)}], not {shown(row)}")
    return Throw(
        *(
            whole_number(f"throws[{index}].{name}", value, 0, high)
            for name, value, high in zip(Throw._fields, row, _THROW_LIMITS, strict=True)
        )
    )
