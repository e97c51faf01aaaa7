"""The tables of the records file, as each version made or changed them."""

import contextlib
import json
import sqlite3
from typing import Any

from speed_env.rules import PRESETS, Rules
from speed_env.support.formats import Format
from speed_play.storage.deals import daily_seed

_LONGEST_TYPED_SEED = 2**32
TABLES_OF_VERSION_1 = {
    "settings": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "games": """
        id INTEGER PRIMARY KEY,
        played_at TEXT NOT NULL,
        rules TEXT NOT NULL,
        opponent TEXT NOT NULL,
        result TEXT NOT NULL CHECK (result IN ('won', 'lost', 'draw')),
        time_ms INTEGER NOT NULL CHECK (typeof(time_ms) = 'integer'),
        fastest_round_ms INTEGER CHECK (typeof(fastest_round_ms) IN ('integer', 'null')),
        is_standard INTEGER NOT NULL,
        rounds_won INTEGER NOT NULL DEFAULT 0 CHECK (typeof(rounds_won) = 'integer'),
        rounds_lost INTEGER NOT NULL DEFAULT 0 CHECK (typeof(rounds_lost) = 'integer'),
        opponent_ms INTEGER CHECK (typeof(opponent_ms) IN ('integer', 'null')),
        reaction_ms INTEGER CHECK (typeof(reaction_ms) IN ('integer', 'null'))
    """,
    "replays": """
        id INTEGER PRIMARY KEY,
        played_at TEXT NOT NULL,
        rules TEXT NOT NULL,
        opponent TEXT,
        result TEXT NOT NULL CHECK (result IN ('won', 'lost', 'draw', 'unfinished')),
        reaction_ms INTEGER CHECK (typeof(reaction_ms) IN ('integer', 'null')),
        replay TEXT NOT NULL,
        aided_ms TEXT NOT NULL,
        chances TEXT
    """,
}

_VERSION_1_TO_2 = (
    "ALTER TABLE games ADD key TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE games ADD practice TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE games ADD presses INTEGER CHECK (typeof(presses) IN ('integer', 'null'))",
    "ALTER TABLE games ADD wrong_presses INTEGER CHECK (typeof(wrong_presses) IN ('integer', 'null'))",
    "ALTER TABLE games ADD margin INTEGER CHECK (typeof(margin) IN ('integer', 'null'))",
    "ALTER TABLE games ADD daily TEXT",
    "ALTER TABLE replays ADD key TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE replays ADD practice TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE replays ADD presses TEXT",
    "CREATE INDEX games_by_time ON games (played_at)",
    "INSERT OR REPLACE INTO settings SELECT 'knows_the_game', 'true' FROM games LIMIT 1",
    "UPDATE games SET key = 'game-' || id",
    # A game's record was stamped first, and its replay once the coach had timed it.
    """UPDATE replays SET key = coalesce((
        SELECT key FROM games
        WHERE replays.chances IS NOT NULL
            AND (games.opponent, games.result) = (replays.opponent, replays.result)
            AND games.played_at <= replays.played_at
            AND games.played_at >= strftime('%Y-%m-%dT%H:%M:%S', replays.played_at, '-1 minute')
        ORDER BY games.played_at DESC LIMIT 1
    ), 'replay-' || id)""",
)


_VERSION_2_TO_3 = (
    "ALTER TABLE games ADD same_rank INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE games ADD listed_as TEXT",
    "ALTER TABLE replays ADD names TEXT",
    "CREATE TABLE seen (seed TEXT PRIMARY KEY)",
    # That is how the menu spelled the champion at a person's own speed. Round numbers were typed.
    "UPDATE games SET listed_as = 'champion-2@me' WHERE opponent GLOB 'champion-2@*ms,chain=*,jitter=*'"
    " AND opponent NOT GLOB '*lag*' "
    " AND (opponent NOT GLOB '*0ms,chain=*0,*' OR opponent GLOB '*jitter=0.[0-9][0-9][0-9]*')",
)


def _to_version_2(connection: sqlite3.Connection) -> None:
    for statement in _VERSION_1_TO_2:
        connection.execute(statement)


def _to_version_3(connection: sqlite3.Connection) -> None:
    for statement in _VERSION_2_TO_3:
        connection.execute(statement)
    days = """SELECT daily FROM games WHERE daily IS NOT NULL
        UNION SELECT trim(value, '"') FROM settings WHERE name = 'daily_begun'"""
    seeds = {daily_seed(day) for (day,) in connection.execute(days)}
    for key, text in connection.execute("SELECT key, replay FROM replays ORDER BY id").fetchall():
        with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):  # It is damaged.
            replay = json.loads(text)
            is_new_deal = (seed := replay["deal"]["seed"]) not in seeds
            seeds.add(seed)
            _file_by_its_rules(connection, key, replay["rules"], is_new_deal and seed > _LONGEST_TYPED_SEED)
    connection.executemany("INSERT OR IGNORE INTO seen VALUES (?)", [[str(seed)] for seed in seeds])


def _file_by_its_rules(
    connection: sqlite3.Connection, key: str, rules: dict[str, Any], is_drawn: bool
) -> None:
    """Same rank and a hold limit blocked best times. Version 1 noted no practice, so its games still do."""
    connection.execute("UPDATE games SET same_rank = ? WHERE key = ?", [bool(rules["same_rank"]), key])
    for name, preset in PRESETS.items():
        blocked: dict[str, Any] = {"same_rank": preset.same_rank, "hold_limit_ms": preset.hold_limit_ms}
        if is_drawn and Rules(**rules) != preset == Rules(**rules | blocked):
            counts = "key = ? AND rules = ? AND practice = '' AND presses IS NOT NULL"
            connection.execute(f"UPDATE games SET is_standard = 1 WHERE {counts}", [key, name])


FORMAT = Format("speed-records", "records file", 3, {1: _to_version_2, 2: _to_version_3})
