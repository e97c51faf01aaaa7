"""Passing a game on: as a file, or as a line of text."""

from collections.abc import Callable
from pathlib import Path

import pygame

from speed_env.replay import Replay
from speed_play.window import exports
from speed_play.window.app import App
from speed_play.window.screens.base import Answer, Dialog


def offer_to_save(app: App, replay: Replay) -> None:
    def save(write: Callable[[Replay], Path]) -> None:
        app.work(
            lambda: write(replay),
            lambda path: app.notices.show(f"Saved as {path}"),
            lambda why: app.notices.show(f"The game was not saved. {why}"),
        )

    def save_gif() -> None:
        app.notices.show("Drawing the GIF…")
        save(exports.save_gif)

    text = "It goes to Downloads. A GIF plays anywhere, and a replay when it is dropped on this window."
    answers = [Answer("GIF", save_gif), Answer("Replay", lambda: save(exports.save_replay)), Answer("Cancel")]
    app.open(Dialog(app, "Save this game", text, answers))


def copy_line(app: App, line: str) -> None:
    try:
        pygame.scrap.put_text(line)
    except pygame.error as error:
        app.notices.show(f"It could not be copied ({error}): {line}")
    else:
        app.notices.show(f"Copied: {line}")
