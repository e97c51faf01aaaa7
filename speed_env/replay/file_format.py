"""The JSON form of a replay."""

import json
from dataclasses import asdict, fields
from typing import Any

from speed_env.encodings import ENV_VERSION
from speed_env.engine.log import MAX_PLAYS
from speed_env.engine.setup import MAX_SEED, check_deck
from speed_env.engine.state import HAND, LAST_MS
from speed_env.errors import InputError, one_of, shown, whole_number
from speed_env.reflexes import Reflexes
from speed_env.replay.record import MAX_FILE_BYTES, MAX_NAME_LENGTH, Contestant, Deal, Replay, Throw
from speed_env.rules import Rules, check_tick

FORMAT = "speed-replay"
VERSION = 1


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
    content = _parse(text)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'not a replay: it does not say "format": "{FORMAT}"')
    for key, newest in (("version", VERSION), ("env_version", ENV_VERSION)):
        if _whole(key, _field(content, key), 2**31) > newest:
            raise InputError(
                f"{key} {content[key]} is newer than this release reads ({newest}): upgrade Speed"
            )
    _whole("version", content["version"], VERSION, low=1)
    rules, deal = _field(content, "rules"), _field(content, "deal")
    players, throws, winner = _field(content, "players"), _field(content, "throws"), _field(content, "winner")
    if not isinstance(players, list) or len(players) != 2:
        raise InputError(f"players must be a list of two, not {shown(players)}")
    if not isinstance(throws, list) or len(throws) > MAX_PLAYS:
        raise InputError(f"throws must be a list of at most {MAX_PLAYS:,}")
    known_rules = {rule.name: _plain(_field(rules, rule.name, "rules")) for rule in fields(Rules)}
    deck = _field(deal, "deck", "deal")
    return Replay(
        rules=Rules.preset("classic", **{**rules, **known_rules}),
        tick_ms=check_tick(_plain(_field(content, "tick_ms"))),
        deal=Deal(
            seed=whole_number("deal.seed", _field(deal, "seed", "deal"), 0, MAX_SEED),
            game=_whole("deal.game", _field(deal, "game", "deal"), 2**62),
            episode=_whole("deal.episode", _field(deal, "episode", "deal"), 2**62),
            deck=tuple(check_deck(deck).tolist()) or None,
        ),
        players=(_contestant(players[0], "players[0]"), _contestant(players[1], "players[1]")),
        throws=tuple(_throw(row, f"throws[{index}]") for index, row in enumerate(throws)),
        end_ms=_whole("end_ms", _field(content, "end_ms"), LAST_MS),
        ending=one_of("ending", _field(content, "ending"), ("won", "drawn", "forfeit", "unfinished")),  # type: ignore[arg-type]
        winner=None if winner is None else _whole("winner", winner, 1),
    )


def _parse(text: str) -> Any:
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"too large for a replay: the limit is {MAX_FILE_BYTES:,} bytes")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"damaged at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError("not a replay: it holds endless nesting or an endless number") from None


def _field(content: object, key: str, where: str = "the replay") -> Any:
    if not isinstance(content, dict):
        raise InputError(f"{where} must be an object, not {shown(content)}")
    if key not in content:
        raise InputError(f'{where} has no "{key}"')
    return content[key]


def _plain(value: Any) -> Any:
    """JSON does not tell 10.0 from 10, and some tools write the first."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _whole(name: str, value: object, high: int, low: int = 0) -> int:
    return whole_number(name, _plain(value), low, high)


def _contestant(content: object, where: str) -> Contestant:
    name, reflexes = _field(content, "name", where), _field(content, "reflexes", where)
    if not isinstance(name, str) or len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"{where}.name must be text of at most {MAX_NAME_LENGTH} characters, not {shown(name)}"
        )
    try:
        return Contestant(name, None if reflexes is None else Reflexes.parse(reflexes))
    except InputError as error:
        raise InputError(f"{where}.reflexes: {error}") from None


def _throw(row: object, where: str) -> Throw:
    if not isinstance(row, list) or len(row) != len(Throw._fields):
        raise InputError(f"{where} must be [{', '.join(Throw._fields)}], not {shown(row)}")
    limits = (LAST_MS, 1, HAND - 1, 1, LAST_MS)
    return Throw(
        *(
            _whole(f"{where}.{name}", value, high)
            for name, value, high in zip(Throw._fields, row, limits, strict=True)
        )
    )
