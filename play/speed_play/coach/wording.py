"""Results and the review's findings in words."""

from collections.abc import Sequence
from typing import NamedTuple

from speed_agents.policy import split_at_reflexes, split_spelling
from speed_env.painter.text import PILE_NAMES, card_text
from speed_env.reflexes import ME, NAMED
from speed_env.rules import Rules
from speed_env.support.clock_text import clock_text, seconds_text
from speed_env.table import Move, Table
from speed_play.coach.advice import Advice
from speed_play.coach.analysis import Slip
from speed_play.coach.review import Side
from speed_play.storage.opponents import short_name, speed_text
from speed_play.storage.records import GameRecord, Standing
from speed_play.storage.saved_games import UNNAMED, Presses, SavedGame, people_of

SLIP_LABELS = {"missed": "Missed", "lost": "Late", "slow": "Slow"}
_AS_USUAL = 0.1
"""One game's median swings by about that share."""
WHY_PRACTICE = {
    "repeat": "you had seen this deal",
    "level": "the opponent changed on the way",
    "hints": "you took a hint",
    "pauses": "you paused more than once while you had a card to play",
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
    prize: str = "You win the {prize}."
    prize_on_offer: str = "Win to get the {prize}."
    beat_first: str = "Beat {name} first"
    ladder: str = "One win takes a rung, unless it is practice. You play under plain {rules} rules."
    quick: str = "Slower opponents, and only a short wait for a flip."
    classic: str = "Faster opponents, and a count of three for a flip."
    quick_taps: str = "One tap plays a card."
    classic_taps: str = "Tap a card, then its pile."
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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def accuracy(presses: Presses) -> str:
    """Rounded down, so that 100% means no slip and 75% is never practice."""
    return f"{100 * presses.right // sum(presses)}%" if sum(presses) else "–"


def time_text(ms: int | None) -> str:
    return "–" if ms is None else clock_text(ms)


def standing_figures(standing: Standing) -> list[str]:
    return [f"{standing.played:,}", f"{standing.won:,}", time_text(standing.best_ms)]


def opponent_in_records(spelling: str) -> str:
    name, typed = split_at_reflexes(spelling)
    if typed and typed.partition(",")[0] == ME:
        return f"{short_name(name)} at your speed"
    reflexes = split_spelling(spelling)[1] or NAMED.get(spelling)
    return f"{short_name(spelling)} at {speed_text(reflexes)}" if reflexes else short_name(spelling)


def length_text(rules: Rules) -> str:
    return {1: "One round", 2: "Best of three"}.get(rules.rounds_to_win, f"First to {rules.rounds_to_win}")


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
        caption = "Lost by" if table.winner and len(presses) == 1 else "Won by"
        figures.append((caption, counted(table.seats[1 - table.winner].cards_left, "card")))
    if is_over and len(presses) == 1:
        figures.append(("Accuracy", accuracy(presses[0])))
    elif is_over:
        figures += [(name, f"{accuracy(own)} fit") for name, own in zip(names, presses, strict=True)]
    return figures


def practice(reason: str) -> str:
    return PHRASES.practice.format(why=WHY_PRACTICE.get(reason, reason))


def ending(game: SavedGame | GameRecord) -> str:
    if game.opponent is None:
        near, far = people_of(game) if isinstance(game, SavedGame) else UNNAMED
        ends = {"won": f"{near} beat {far}", "lost": f"{far} beat {near}", "draw": f"{near} drew with {far}"}
        return ends.get(game.result, f"{near} against {far}, unfinished")
    verbs = {"won": "Won against", "lost": "Lost to", "draw": "Drew with"}
    name = short_name(game.opponent)
    return f"{verbs.get(game.result, 'Unfinished, against')} {name}"


def grounds(advice: Advice) -> str:
    return f"Advice from {advice.plays:,} of your plays in {counted(advice.games, 'game')}"


def verdict(side: Side) -> str:
    """The one sentence that a review leads with."""
    if side.advice.weakness:
        return side.advice.sentence
    if (ms := side.analysis.median_ms()) is None:
        return "None of your cards could be timed in this game."
    pace = f"You took {seconds_text(ms)} a card"
    if usual := side.usual_ms:
        way = "quicker" if ms < usual else "slower"
        pace += (
            ", as usual"
            if abs(ms / usual - 1) < _AS_USUAL
            else f", {way} than your usual {seconds_text(usual)}"
        )
    lost = sum(slip.kind != "slow" for slip in side.analysis.slips)
    return f"{pace}, and {counted(lost, 'chance') if lost else 'no chance'} got away."


def slip_text(slip: Slip) -> str:
    card, top, time = card_text(slip.card), card_text(slip.top), seconds_text(slip.ms)
    if slip.kind == "missed":
        return f"You had {time} to play {card} on {top}"
    if slip.kind == "slow":
        return f"You took {time} to play {card} on {top}"
    return (
        f"Your {card} was {time} too late for {top}" if slip.ms else f"Your {card} lost a dead heat for {top}"
    )


def slip_caption(slip: Slip, better: Move | None, hand: Sequence[int | None]) -> str:
    """`better` is another play from the same hand, which the champion prefers."""
    happened = slip_text(slip) + (", and then it was covered." if slip.kind == "missed" else ".")
    if better is None:
        return happened
    return (
        f"{happened} Our best bot would play {card_text(hand[better.slot])} on the {PILE_NAMES[better.pile]}."
    )
