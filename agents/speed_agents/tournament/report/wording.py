"""The figures and sentences that the terminal and the page share."""

import dataclasses
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from speed_agents.tournament.notes import Change, Note
from speed_agents.tournament.results import Report
from speed_env.support.formats import Document
from speed_env.user_text import set_apart

MISSING = "–"
RATING_COLUMNS = ("Elo", "95% interval", "won–lost–drawn")
AHEAD_COUNTS = ("landed_ahead", "missed_ahead")
STYLE_NOTE = "Reaction runs from choosing a card to its landing. The counts are per round."
THINKING_COLUMNS = ("a move", "slowest move", "a game")
THINKING_NOTE = "Thinking time, as measured on the machine that played the games."
TIES_NOTE = "= marks a tie: the games cannot tell that player from the others in those places."


@dataclass(frozen=True)
class HeadToHead:
    """One player's result against another."""

    rate: float
    interval: tuple[float, float]
    wins: int
    losses: int
    draws: int
    is_rated: bool


def played(results: Document) -> list[Document]:
    """The pairings but for those that a withdrawal called off."""
    return [row for row in results["pairings"] if row["games"]]


def cross_table(results: Document) -> dict[tuple[str, str], HeadToHead]:
    cells = {}
    for row in played(results):
        (low, high), wins, losses = row["interval"], row["a_wins"], row["b_wins"]
        rest = (row["draws"], row["rated"])
        cells[row["a"], row["b"]] = HeadToHead(row["win_rate"], (low, high), wins, losses, *rest)
        cells[row["b"], row["a"]] = HeadToHead(1 - row["win_rate"], (1 - high, 1 - low), losses, wins, *rest)
    return cells


def game_unit(rounds_to_win: int) -> str:
    return "rounds" if rounds_to_win == 1 else f"matches (first to {rounds_to_win})"


def has_play_ahead(results: Document) -> bool:
    return bool(results["rules"].get("play_ahead"))


def rules_of(results: Document) -> str:
    return f"{results['preset']} rules{' with playing ahead' if has_play_ahead(results) else ''}"


def summary(results: Document, with_seed: bool = True) -> str:
    seed = f", seed {results['seed']}" if with_seed else ""
    return (
        f"{results['schedule'].capitalize()} of {len(results['players'])} players: "
        f"{results['games_per_pairing']:,} {game_unit(results['rules']['rounds_to_win'])} in each pairing, "
        f"{rules_of(results)}{seed}"
    )


def sentence(note: Note, names: dict[str, str]) -> str:
    """With the short name of the player that it is about."""
    return str(dataclasses.replace(note, about=set_apart(names.get(note.about, note.about))))


def changes_by_run(changes: Sequence[Change]) -> list[tuple[str, list[Change]]]:
    """The latest first."""
    return [(at, list(own)) for at, own in itertools.groupby(changes, lambda change: change.at)][::-1]


def run_time(at: str) -> str:
    return f"in the run of {at[:16]}{at[19:]}" if at else "in earlier runs"


def percent(rate: float) -> str:
    """Only a clean sweep is shown as one."""
    if 0 < rate < 0.0005:
        return "<0.1"
    return ">99.9" if 0.9995 <= rate < 1 else f"{100 * rate:.1f}"


def percent_range(interval: tuple[float, float]) -> str:
    return "–".join(f"{100 * end:.1f}" for end in interval)


def rank_text(player: Document) -> str:
    if player["ranks"] is None:
        return MISSING
    best, worst = player["ranks"]
    return str(best) if best == worst else f"={best}–{worst}"


def has_ties(results: Document) -> bool:
    return any(rank_text(player).startswith("=") for player in results["players"])


def thinking_rows(report: Report) -> list[tuple[Document, list[str]]]:
    """Each player that was timed, with a figure for each of `THINKING_COLUMNS`."""
    rows = []
    for player in report.results["players"]:
        if thinking := report.details[player["name"]].thinking:
            times = (thinking[key] for key in ("move_ms", "slowest_ms", "game_ms"))
            rows.append((player, [f"{ms:,.{0 if ms >= 100 else 1 if ms >= 1 else 3}f} ms" for ms in times]))
    return rows


def short_names(results: Document) -> dict[str, str]:
    return {player["name"]: player["short_name"] for player in results["players"]}


def rating_of(player: Document) -> list[str]:
    """A figure for each of `RATING_COLUMNS`."""
    record = f"{player['wins']:,}–{player['losses']:,}–{player['draws']:,}"
    if player["elo"] is None:
        return [MISSING, "withdrawn" if player["withdrawn"] else "no games", record]
    elo, low, high = (f"{round(each):+d}" for each in (player["elo"], *player["elo_interval"]))
    return [elo, f"{low} to {high}", record]


def style_columns(results: Document) -> list[str]:
    ahead = ["landed ahead", "missed ahead"] if has_play_ahead(results) else []
    return ["reaction", "in a chain", "chain length", "races lost", "forced plays", *ahead]


def style_rows(report: Report) -> list[tuple[Document, list[str]]]:
    """Each player, with a figure for each of `style_columns`."""
    return [(player, _style_of(player)) for player in report.results["players"]]


def _style_of(player: Document) -> list[str]:
    times = [
        MISSING if player[key] is None else f"{player[key]:.0f} ms" for key in ("reaction_ms", "chain_ms")
    ]
    length = MISSING if player["chain_length"] is None else f"{player['chain_length']:.2f}"
    counted = ("races_lost", "forced_plays", *AHEAD_COUNTS)
    rates = [_per_round(player[key], player["rounds"]) for key in counted if key in player]
    return [*times, length, *rates]


def _per_round(count: int, rounds: int) -> str:
    if not rounds:
        return MISSING
    return "<0.01" if 0 < count / rounds < 0.005 else f"{count / rounds:.2f}"


def distinct_failures(results: Document) -> list[tuple[Document, list[Document]]]:
    """The first failure of each player for each reason, with all that are like it."""
    groups: dict[tuple[str, str], list[Document]] = {}
    for failure in results["failures"]:
        groups.setdefault((failure["player"], failure["reason"]), []).append(failure)
    return [(alike[0], alike) for alike in groups.values()]


def failure_heading(alike: list[Document], results: Document) -> str:
    first, players = alike[0], {player["name"]: player for player in results["players"]}
    name, other = (set_apart(players[first[key]]["short_name"]) for key in ("player", "opponent"))
    if first["game"] is None:
        return f"{name} did not load"
    listed = sum(failure["player"] == first["player"] for failure in results["failures"])
    count = f"{'at least ' if players[first['player']]['failures'] > listed else ''}{len(alike)}"
    games = f"{count} games this way, starting with " if alike[1:] else ""
    return f"{name} forfeited {games}game {first['game']:,} against {other}"
