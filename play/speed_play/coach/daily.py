"""The daily deal: one seed for each date, and the line that tells a friend how it went."""

import datetime
from collections.abc import Iterable

from speed_env.support.clock_text import clock_text
from speed_play.coach.wording import PHRASES, accuracy, counted
from speed_play.storage.records import GameRecord, counted_games
from speed_play.storage.saved_games import Presses

RULE_SET, LEVEL = "quick", "normal"


def today() -> str:
    return datetime.date.today().isoformat()


def streak(games: Iterable[GameRecord], day: str) -> int:
    """The days in a row with a first try that counts, up to that one or the day before."""
    days, date = {game.daily for game in counted_games(games)}, datetime.date.fromisoformat(day)
    count, back = 0, int(day not in days)
    while (date - datetime.timedelta(back + count)).isoformat() in days:
        count += 1
    return count


def share_line(game: GameRecord) -> str:
    cards, wrong = counted(game.margin or 0, "card"), game.wrong_presses or 0
    ending = {"won": f"won by {cards}", "lost": f"lost by {cards}", "draw": "a draw"}[game.result]
    rate = f", accuracy {accuracy(Presses(game.presses - wrong, wrong))}" if game.presses else ""
    line = PHRASES.daily_result.format(day=game.daily, ending=ending, time=clock_text(game.time_ms)) + rate
    return f"{line} (practice)" if game.practice else line
