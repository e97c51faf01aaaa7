"""Results and the review's findings in words."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from speed_env.painter.text import PILE_NAMES, card_text
from speed_env.support.clock_text import clock_text
from speed_env.table import Move, Table
from speed_play.coach.advice import Advice
from speed_play.coach.analysis import Slip
from speed_play.storage.opponents import CHAMPION, short_name
from speed_play.storage.records import GameRecord, Standing
from speed_play.storage.saved_games import Presses, SavedGame

SLIP_LABELS = {"missed": "Missed", "lost": "Late", "slow": "Slow"}
CHAMPION_NAME = short_name(CHAMPION)
WHY_PRACTICE = {
    "repeat": "you had seen this deal",
    "level": "the opponent changed on the way",
    "hints": "you took a hint",
    "pauses": "it was paused more than once while you had a card to play",
    "mashing": "more than one press in four did not fit",
}


class Phrases(NamedTuple):
    """What the window and the page both say."""

    tagline: str = "No turns. First to shed every card wins."
    run: str = "Run of {length}"
    race_won: str = "First!"
    race_lost: str = "Too late"
    locked: str = "That card does not fit"
    hint: str = "Play here"
    nudge: str = "One of your cards fits"
    no_move: str = "No move: your opponent or a flip must come first"
    no_move_in_a_pause: str = "No move: a flip must come first"
    leaving: str = "It will not count."
    leaving_the_daily: str = "It will not count, and it is your only try at today’s deal."
    dead_table: str = "The table is dead: no card in the middle fits either hand."
    practice: str = "A practice game, since {why}."
    no_best_time: str = "No best time from a game with {why}."
    new_best: str = "A new best time"
    old_best: str = "Your best is {time}."
    new_rung: str = "Rung {rung} of {rungs} is yours."
    top_rung: str = "The top of the ladder!"
    ladder: str = "One win takes a rung, unless it is practice. You play under {rules} rules."
    daily_offer: str = (
        "Everyone has the same cards today, against {opponent} under {rules} rules. "
        "Only your first try counts."
    )
    daily_result: str = "Speed daily deal {day}: {ending} in {time}"
    daily_tomorrow: str = "{result}. There is a new deal tomorrow."
    daily_used: str = (
        "You have had your try at today’s deal, and can practise on it. There is a new one tomorrow."
    )
    daily_streak: str = "You have played {days} days in a row."
    daily_done: str = "The daily deal is done."
    daily_done_again: str = "The daily deal is done: {days} days in a row."


PHRASES = Phrases()


def duration(ms: float | None) -> str:
    return "–" if ms is None else f"{ms:,.0f} ms" if ms < 10_000 else f"{ms / 1_000:,.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def accuracy(presses: Presses) -> str:
    """Rounded down, so that 100% means no slip and 75% is never practice."""
    return f"{100 * presses.right // sum(presses)}%" if sum(presses) else "–"


def standing_figures(standing: Standing) -> list[str]:
    """Played, won, the best time and the fastest round."""
    times = ("–" if ms is None else clock_text(ms) for ms in (standing.best_ms, standing.fastest_round_ms))
    return [f"{standing.played:,}", f"{standing.won:,}", *times]


def headline(table: Table, names: Sequence[str], is_alone: bool) -> str:
    """Of a round or a game that has ended. `is_alone` says that the only reader sits in seat 0."""
    if table.winner is None:
        return "A draw"
    what = "" if table.rules.rounds_to_win == 1 else " the match" if table.phase == "over" else " the round"
    return f"You win{what}!" if is_alone and table.winner == 0 else f"{names[table.winner]} wins{what}"


def time_and_rounds(table: Table) -> list[tuple[str, str]]:
    time = ("Time", clock_text(table.now_ms))
    if table.phase != "over":
        time = ("Round time", clock_text(table.now_ms - table.round_started_ms))
    rounds = ("Rounds", f"{table.seats[0].rounds_won} – {table.seats[1].rounds_won}")
    return [time, rounds] if table.rules.rounds_to_win > 1 else [time]


def result_figures(table: Table, presses: Sequence[Presses], names: Sequence[str]) -> list[tuple[str, str]]:
    """Each belongs to what has just ended: a match has no margin, and a round no accuracy of its own."""
    figures, is_over = time_and_rounds(table), table.phase == "over"
    if table.winner is not None and not (is_over and table.rules.rounds_to_win > 1):
        figures.append(("Margin", counted(table.seats[1 - table.winner].cards_left, "card")))
    if is_over and len(presses) == 1:
        figures.append(("Accuracy", accuracy(presses[0])))
    elif is_over:
        figures += [(name, f"{accuracy(own)} fit") for name, own in zip(names, presses, strict=True)]
    return figures


def practice(reason: str) -> str:
    return PHRASES.practice.format(why=WHY_PRACTICE.get(reason, reason))


def ending(game: SavedGame | GameRecord) -> str:
    if game.opponent is None:
        ends = {"won": "Player 1 won", "lost": "Player 2 won", "draw": "Two players drew"}
        return ends.get(game.result, "Two players, unfinished")
    verbs = {"won": "Won against", "lost": "Lost to", "draw": "Drew with"}
    name = short_name(game.opponent)
    return f"{verbs.get(game.result, 'Unfinished, against')} {name}"


def grounds(advice: Advice) -> str:
    return f"Advice from {advice.plays:,} of your plays in {counted(advice.games, 'game')}"


def slip_total(kind: str, slips: Sequence[Slip]) -> tuple[str, str]:
    """How many of that kind there were, and by how much."""
    times = [slip.ms for slip in slips if slip.kind == kind]
    median = duration(statistics.median(times)) if times else ""
    if kind == "missed":
        return (
            f"{counted(len(times), 'chance')} missed",
            f"open for a median {median}" if times else "none got away",
        )
    return f"{counted(len(times), 'race')} lost", f"by a median {median}" if times else "no card came back"


def slip_title(slip: Slip) -> str:
    if slip.kind == "lost":
        return f"Race lost by {duration(slip.ms)}" if slip.ms else "Race lost in a dead heat"
    return f"{'Missed: open for' if slip.kind == 'missed' else 'Slow play: it took'} {duration(slip.ms)}"


def slip_note(slip: Slip) -> str:
    when = ", after a flip" if slip.cue == "flip" else ""
    return f"{card_text(slip.card)} on {card_text(slip.top)}, {PILE_NAMES[slip.move.pile]} pile{when}"


def slip_caption(slip: Slip, choice: Move | None, hand: Sequence[int | None]) -> str:
    """`choice` is the champion's, from the same hand."""
    card, pile, ms = card_text(slip.card), PILE_NAMES[slip.move.pile], duration(slip.ms)
    lateness = f"{ms} too late" if slip.ms else "in a dead heat, and lost"
    happened = {
        "missed": f"{card} fitted on the {pile} for {ms}, and was not played.",
        "lost": f"{card} reached the {pile} pile {lateness}.",
        "slow": f"{card} took {ms} to reach the {pile} pile.",
    }[slip.kind]
    if choice is None:
        return f"{happened} {CHAMPION_NAME} would wait here."
    if choice == slip.move:
        return f"{happened} {CHAMPION_NAME} chooses it too."
    chosen = card_text(hand[choice.slot])
    return f"{happened} {CHAMPION_NAME} plays {chosen} on the {PILE_NAMES[choice.pile]}."
