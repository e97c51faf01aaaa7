"""What a finished game offers: the next one, and ways to look back at this one."""

import dataclasses
import functools
from collections.abc import Sequence

from speed_play.coach import daily
from speed_play.storage.ladder import RUNGS, climbed
from speed_play.storage.records import GameRecord
from speed_play.storage.saved_games import SavedGame
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.game_options import following, ladder_game
from speed_play.window.screens.review import ReviewScreen
from speed_play.window.screens.sharing import copy_line, offer_to_save
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.table.game import WindowGame
from speed_play.window.ui.widgets import Tool


def choices_after(
    app: App, game: WindowGame, saved: SavedGame, record: GameRecord | None, earlier: Sequence[GameRecord]
) -> list[Tool]:
    """The likeliest comes first."""
    options, replay = game.options, game.replay()
    same = dataclasses.replace(
        options, opponent=game.opponent, seed=game.match.seed, is_repeat=True, start=None
    )

    def watch() -> None:
        asked_from = app.top

        def show(footage: Footage) -> None:
            if app.top is asked_from:
                app.open(ViewerScreen(app, footage))

        app.work(lambda: Footage.of(replay), show)

    first = Tool("Play again", "play", lambda: app.start(following(app, options)))
    if record and record.daily:
        first = Tool("Copy the result", "file", functools.partial(copy_line, app, daily.share_line(record)))
    elif record and 0 < climbed([record]) < len(RUNGS):
        first = next_rung(app, options.rule_set, climbed([*earlier, record]))
    return [
        first,
        Tool("Review", "chart", lambda: app.open(ReviewScreen(app, saved))),
        Tool("Watch", "step_back", watch),
        Tool("Same deal", "flip", lambda: app.start(same)),
        Tool("Save", "file", lambda: offer_to_save(app, replay)),
    ]


def next_rung(app: App, rule_set: str, beaten: int) -> Tool:
    rung = RUNGS[min(beaten, len(RUNGS) - 1)]
    caption = f"Next: {rung.name}" if beaten else f"On to the ladder: {rung.name}"
    return Tool("Next rung", "ladder", lambda: app.start(ladder_game(rule_set, rung)), caption)
