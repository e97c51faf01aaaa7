"""The daily deal: the offer, or how it went."""

import functools

from speed_play.coach import daily
from speed_play.storage.opponents import short_name
from speed_play.window.app import App
from speed_play.window.game_options import daily_game
from speed_play.window.screens.base import Answer, Dialog
from speed_play.window.screens.sharing import copy_line


def offer_daily_deal(app: App) -> None:
    day, games = daily.today(), app.records.games()
    options = daily_game(app, day)
    days = daily.streak(games, day)
    streak = f" You have played {days} days in a row." if days > 1 else ""

    def play() -> None:
        app.start(daily_game(app, day))

    if not options.is_repeat:
        text = (
            f"Everyone has the same cards today, against {short_name(daily.LEVEL)} under {daily.RULE_SET} "
            "rules. Only your first try counts."
        )
        answers = [Answer("Play", play), Answer("Not now")]
    elif record := next((game for game in games if game.daily == day), None):
        text = f"{daily.share_line(record)}. There is a new deal tomorrow."
        copy = functools.partial(copy_line, app, daily.share_line(record))
        answers = [Answer("Copy", copy), Answer("Practise", play), Answer("Close")]
    else:
        text = "You have had your try at today’s deal, and can practise on it. There is a new one tomorrow."
        answers = [Answer("Practise", play), Answer("Close")]
    app.open(Dialog(app, "Daily deal", text + streak, answers))
