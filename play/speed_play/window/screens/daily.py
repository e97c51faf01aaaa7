"""The daily deal: the offer, or how it went."""

import functools

from speed_play.coach import daily
from speed_play.coach.wording import PHRASES
from speed_play.storage.opponents import short_name
from speed_play.window.app import App
from speed_play.window.game_options import daily_game
from speed_play.window.screens.base import Answer, Dialog
from speed_play.window.screens.sharing import copy_line


def offer_daily_deal(app: App) -> None:
    day, games = daily.today(), app.records.games()
    options = daily_game(app, day)
    days = daily.streak(games, day)
    streak = " " + PHRASES.daily_streak.format(days=days) if days > 1 else ""

    def play() -> None:
        app.start(daily_game(app, day))

    if not options.is_repeat:
        text = PHRASES.daily_offer.format(opponent=short_name(daily.LEVEL), rules=daily.RULE_SET)
        answers = [Answer("Play", play), Answer("Not now")]
    elif record := next((game for game in games if game.daily == day), None):
        text = PHRASES.daily_tomorrow.format(result=daily.share_line(record))
        copy = functools.partial(copy_line, app, daily.share_line(record))
        answers = [Answer("Copy", copy), Answer("Practise", play), Answer("Close")]
    else:
        text = PHRASES.daily_used
        answers = [Answer("Practise", play), Answer("Close")]
    app.open(Dialog(app, "Daily deal", text + streak, answers))
