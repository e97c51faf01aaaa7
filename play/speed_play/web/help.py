"""The page's How to play: the window's, less what only the window has, and with the network's questions."""

from speed_env.rules import PRESETS
from speed_play.window.screens import help_text
from speed_play.window.screens.help_text import Passage

_TAPPING = Passage(
    "Tapping",
    "With One tap, a card goes at once, to a pile that keeps another of your cards playable. With Choose, "
    "tap a card and then a pile, or the same card twice. You may press the next card while one flies.",
    keys=(
        ("1 – 5", "Play that card"),
        ("←  →", "With Choose: the pile, when both fit"),
        ("P", "Pause"),
        ("N", "New game"),
        ("M", "Sound on or off"),
    ),
)
_STRICT = Passage(
    "Strict",
    "A card that does not fit locks your hand for a second, and for longer if you keep guessing. "
    "Losing a race never does.",
)
_QUESTIONS = [
    Passage(
        "Why is there no flip?",
        "A flip comes only when neither hand has a card that fits: look for a gold outline.",
    ),
    Passage(
        "What is the delay?",
        "Every card, yours and your opponent’s, lands that long after it was played. It is a little more "
        "than the slower connection needs, so being nearer the server wins no races. When one needs more "
        "than the delay can cover, the table says that the race is uneven.",
    ),
    Passage(
        "What if my phone goes to sleep?",
        "The game pauses and waits 30 seconds for you. The same goes for a reload or a lost connection.",
    ),
]
_SHARED_QUESTIONS = (
    "Why did my card come back?",
    "What if we both play at once?",
    "Does the computer see my cards?",
    "How does Spit differ?",
)


def chapters() -> dict[str, list[tuple[str, Passage]]]:
    """Each passage comes with the rule set that it is for, or with none."""
    window = help_text.chapters(PRESETS["classic"], is_one_tap=False)
    by_heading = {passage.heading: passage for chapter in window.values() for passage in chapter}
    others = {
        "Controls": [_TAPPING, by_heading["Dragging"], _STRICT, by_heading["Two players"]],
        "Tips": [tip for tip in window["Tips"] if tip is not by_heading["Practise while paused"]],
        "FAQ": [*_QUESTIONS, *(by_heading[heading] for heading in _SHARED_QUESTIONS)],
    }
    rules = [(name, each) for name in PRESETS for each in help_text.chapters(PRESETS[name], False)["Rules"]]
    return {"Rules": rules} | {title: [("", each) for each in passages] for title, passages in others.items()}
