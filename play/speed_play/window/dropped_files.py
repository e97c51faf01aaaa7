"""Files dropped on the window: a policy becomes the opponent, and a replay opens in the viewer."""

from pathlib import Path

from speed_agents.policies.spelling import POLICY_SUFFIXES
from speed_env.replay import Replay
from speed_play.storage.opponents import Opponent
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.screens.base import Answer, Dialog
from speed_play.window.screens.viewer import ViewerScreen


def take_file(app: App, path: Path) -> None:
    def welcome(opponent: Opponent) -> None:
        app.guests = [guest for guest in app.guests if guest != opponent] + [opponent]
        app.choose(opponent)
        app.notices.show(f"{opponent.label} is now your opponent.")

    def load_policy() -> None:
        app.work(Opponent(str(path)).ready, welcome)

    if path.suffix == ".py":
        warning = (
            f"{path.name} is a program. Playing against it runs it on this computer, where it can do "
            "anything that you can. Run it only if you trust whoever wrote it."
        )
        app.open(Dialog(app, "Run this file?", warning, [Answer("Cancel"), Answer("Run it", load_policy)]))
    elif path.suffix in POLICY_SUFFIXES:
        load_policy()
    elif path.suffix == ".json":
        app.work(lambda: Footage.of(Replay.load(path)), lambda footage: app.open(ViewerScreen(app, footage)))
    else:
        app.notices.show(f"{path.name} is not a policy (.npz, .onnx), a bot (.py) or a replay (.json).")
