"""What the app asks of a screen."""

from speed_play.window.ui.controls import Controls
from speed_play.window.ui.input import Pointer
from speed_play.window.ui.widgets import Ui


class Screen:
    """Only the top screen of the app's stack gets time and input, so opening another one pauses a game."""

    is_overlay = False
    """The screen below is drawn first."""
    repeats_arrows = True
    takes_text = False

    def __init__(self) -> None:
        self.controls = Controls()

    @property
    def is_moving(self) -> bool:
        """Whether to draw a frame when there has been no input."""
        return False

    def update(self, elapsed_ms: float) -> None:
        """Let time pass. It comes before the frame's input."""

    def after_input(self) -> None:
        """Carry out what the frame's input asked for."""

    def draw(self, ui: Ui) -> None:
        raise NotImplementedError

    def point(self, pointer: Pointer) -> None:
        self.controls.point(pointer)

    def key(self, key: str) -> None:
        self.controls.key(key)

    def type(self, text: str) -> None:
        """For a screen that `takes_text`."""

    def covered(self, is_by_question: bool) -> None:
        """Another screen has opened on top."""
        self.controls.let_go()

    def interrupted(self) -> None:
        """The window lost the keyboard, or the program stalled."""

    def closed(self) -> None:
        """Give back what the screen holds."""
