"""The results as CSV files that open safely in a spreadsheet."""

from speed_agents.tournament.report.wording import AHEAD_COUNTS, has_play_ahead
from speed_agents.tournament.results import Report
from speed_env.support.formats import Document
from speed_env.support.spreadsheets import csv_bytes

_PAIRING_COLUMNS = (
    *("a", "b", "a_reflexes", "b_reflexes", "games", "a_wins", "b_wins", "draws"),
    *("win_rate", "win_rate_low", "win_rate_high", "a_forfeits", "b_forfeits", "rated"),
)
_PLAYER_COLUMNS = (
    *("name", "reflexes", "elo", "elo_low", "elo_high", "games", "wins", "losses", "draws", "rounds"),
    *("reaction_ms", "chain_ms", "chain_length", "races_lost", "forced_plays", "misplays"),
    *("forfeits", "failures", "withdrawn"),
    *("short_name", "rank_best", "rank_worst", "thinking_move_ms", "thinking_slowest_ms", "thinking_game_ms"),
)


def pairings_csv(results: Document) -> bytes:
    return _csv(_PAIRING_COLUMNS, [row | _ends("win_rate", row["interval"]) for row in results["pairings"]])


def players_csv(report: Report) -> bytes:
    rows = []
    for player in report.results["players"]:
        ranks = dict(zip(("rank_best", "rank_worst"), player["ranks"] or (), strict=False))
        thinking = {
            f"thinking_{key}": ms for key, ms in (report.details[player["name"]].thinking or {}).items()
        }
        rows.append(player | _ends("elo", player["elo_interval"]) | ranks | thinking)
    ahead = AHEAD_COUNTS if has_play_ahead(report.results) else ()
    return _csv((*_PLAYER_COLUMNS, *ahead), rows)


def _ends(name: str, interval: list[float] | None) -> Document:
    return dict(zip((f"{name}_low", f"{name}_high"), interval or (None, None), strict=True))


def _csv(columns: tuple[str, ...], rows: list[Document]) -> bytes:
    return csv_bytes(columns, ([row.get(column) for column in columns] for row in rows))
