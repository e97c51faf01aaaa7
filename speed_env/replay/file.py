"""The JSON form of a replay."""

import json
from dataclasses import asdict
from typing import cast, get_args

from speed_env.encodings import ENV_VERSION
from speed_env.engine.log import MAX_PLAYS
from speed_env.engine.setup import MAX_SEED, check_deck
from speed_env.engine.state import HAND, LAST_MS
from speed_env.errors import InputError, one_of, shown, whole_number
from speed_env.reflexes import Reflexes
from speed_env.replay.record import MAX_FILE_BYTES, MAX_NAME_LENGTH, Contestant, Deal, Ending, Replay, Throw
from speed_env.rules import check_tick
from speed_env.support.formats import as_int, field_of, parse_json, rules_of, text_field, whole_field

FORMAT = "speed-replay"
VERSION = 1

_MAX_GAME_NUMBER = 2**62
_THROW_LIMITS = (LAST_MS, 1, HAND - 1, 1, LAST_MS)


def write_json(replay: Replay) -> str:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "env_version": ENV_VERSION,
        "rules": asdict(replay.rules),
        "tick_ms": replay.tick_ms,
        "deal": asdict(replay.deal),
        "players": [
            {"name": player.name, "reflexes": player.reflexes and str(player.reflexes)}
            for player in replay.players
        ],
        "end_ms": replay.end_ms,
        "ending": replay.ending,
        "winner": replay.winner,
        "throws": replay.throws,
    }
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in content.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_json(text: str) -> Replay:
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"too large for a replay: the limit is {MAX_FILE_BYTES:,} bytes")
    content = parse_json(text)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'not a replay: it does not say "format": "{FORMAT}"')
    for key, oldest, newest in (("version", 1, VERSION), ("env_version", 0, ENV_VERSION)):
        if (found := whole_field(content, key, oldest, 2**31)) > newest:
            raise InputError(f"{key} {found} is newer than this release reads ({newest}): upgrade Speed")
    players, throws = field_of(content, "players"), field_of(content, "throws")
    if not isinstance(players, list) or len(players) != 2:
        raise InputError(f"players must be a list of two, not {shown(players)}")
    if not isinstance(throws, list):
        raise InputError(f"throws must be a list, not {shown(throws)}")
    if len(throws) > MAX_PLAYS:
        raise InputError(f"it has {len(throws):,} throws, and the limit is {MAX_PLAYS:,}")
    return Replay(
        rules=rules_of(content),
        tick_ms=check_tick(as_int(field_of(content, "tick_ms"))),
        deal=_deal(field_of(content, "deal")),
        players=(_contestant(players[0], "players[0]"), _contestant(players[1], "players[1]")),
        throws=tuple(_throw(row, index) for index, row in enumerate(throws)),
        end_ms=whole_field(content, "end_ms", 0, LAST_MS),
        ending=cast(Ending, one_of("ending", field_of(content, "ending"), get_args(Ending))),
        winner=None if field_of(content, "winner") is None else whole_field(content, "winner", 0, 1),
    )


def _deal(content: object) -> Deal:
    cards = field_of(content, "deck", "deal")
    try:
        deck = check_deck([as_int(card) for card in cards] if isinstance(cards, list) else cards)
    except InputError as error:
        raise InputError(f"deal.deck: {error}") from None
    return Deal(
        seed=whole_field(content, "seed", 0, MAX_SEED, "deal"),
        game=whole_field(content, "game", 0, _MAX_GAME_NUMBER, "deal"),
        episode=whole_field(content, "episode", 0, _MAX_GAME_NUMBER, "deal"),
        deck=tuple(deck.tolist()) or None,
    )


def _contestant(content: object, where: str) -> Contestant:
    name = text_field(content, "name", MAX_NAME_LENGTH, where)
    if field_of(content, "reflexes", where) is None:
        return Contestant(name, None)
    reflexes = text_field(content, "reflexes", MAX_NAME_LENGTH, where)
    try:
        return Contestant(name, Reflexes.parse(reflexes))
    except InputError as error:
        raise InputError(f"{where}.reflexes: {error}") from None


def _throw(row: object, index: int) -> Throw:
    if not isinstance(row, list) or len(row) != len(Throw._fields):
        raise InputError(f"throws[{index}] must be [{', '.join(Throw._fields)}], not {shown(row)}")
    return Throw(
        *(
            whole_number(f"throws[{index}].{name}", as_int(value), 0, high)
            for name, value, high in zip(Throw._fields, row, _THROW_LIMITS, strict=True)
        )
    )
