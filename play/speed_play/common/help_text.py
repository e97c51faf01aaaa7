"""What How to play says, in the window and on the page, for the rules and settings in force."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from speed_env.rules import Rules

_EITHER = (False, True)


class Passage(NamedTuple):
    heading: str
    text: str = ""
    picture: str = ""
    keys: tuple[tuple[str, str], ...] = ()


Variant = tuple[Mapping[str, object], Passage]
"""A passage, after the values of the rules and settings under which it is true."""


def window_chapters(rules: Rules, is_one_tap: bool) -> dict[str, list[Passage]]:
    keys = (("R", "Review, after a game"), ("F11", "Full screen"))
    return {
        "Rules": [
            _the_table(rules.rounds_to_win),
            _what_fits(rules.wrap, rules.same_rank, rules.play_ahead),
            _the_flip(rules.countdown, rules.dead_table),
        ],
        "Controls": [_tapping(is_one_tap), _DRAGGING, _at_the_table(keys), _two_players(is_one_tap)],
        "Learn": [*_LEARN, *_LEARN_WITH_THE_COACH],
        "Tips": [*_TIPS, _PAUSING],
        "FAQ": [_NO_FLIP, *_RACE_QUESTIONS, *_RECORD_QUESTIONS, _SPIT],
    }


def page_chapters(rounds: Sequence[int], has_server: bool, has_records: bool) -> dict[str, list[Variant]]:
    """A study's page has no records, and no hints, ladder or practice either."""
    own_games = {
        "Learn": _always([*_LEARN, _LEARN_ON_THE_PAGE]),
        "Tips": _always([*_TIPS, _PAUSING]),
    }
    questions = [_NO_FLIP, *_RACE_QUESTIONS, *_RECORD_QUESTIONS] if has_records else _RACE_QUESTIONS
    return {
        "Rules": [
            *_variants(_the_table, rounds_to_win=rounds),
            *_variants(_what_fits, wrap=_EITHER, same_rank=_EITHER, play_ahead=_EITHER),
            *_variants(_the_flip, countdown=_EITHER, dead_table=("stocks", "draw")),
        ],
        "Controls": [
            *_variants(_tapping, is_one_tap=_EITHER),
            *_always([_DRAGGING, _at_the_table(()) if has_records else _IN_A_STUDY]),
            *_variants(_two_players, is_one_tap=_EITHER),
        ],
        **(own_games if has_records else {"Tips": _always(_TIPS)}),
        "FAQ": _always([*questions, *(_NETWORK_QUESTIONS if has_server else ()), _SPIT]),
    }


def _always(passages: Iterable[Passage]) -> list[Variant]:
    return [({}, passage) for passage in passages]


def _variants(write: Callable[..., Passage], **choices: Sequence[object]) -> list[Variant]:
    settings = (dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values()))
    return [(setting, write(**setting)) for setting in settings]


def _the_table(rounds_to_win: int) -> Passage:
    length = "One round decides the game."
    if rounds_to_win > 1:
        length = f"The first to win {rounds_to_win} rounds takes the match."
    return Passage(
        "The table",
        "You have a hand of five and a stock of fifteen, and so has your opponent. "
        f"Get rid of all twenty first. {length}",
        "layout",
    )


def _what_fits(wrap: bool, same_rank: bool, play_ahead: bool) -> Passage:
    corner = "Ace and king are neighbours." if wrap else "By house rule, ace and king are not neighbours."
    same = " By house rule, a card also fits its own rank." if same_rank else ""
    if play_ahead:
        same += " By house rule, a bot may throw a card early, and it counts if it fits when it lands."
    return Passage(
        "One up or one down",
        "A card fits a centre pile whose top is one rank above or below it. Suits never matter. "
        f"{corner}{same} "
        "Your stock refills your hand at once. There are no turns: the quicker card takes the pile.",
        "fit",
    )


def _the_flip(countdown: bool, dead_table: str) -> Passage:
    wait = (
        "the table counts one, two, three, and on three" if countdown else "there is a short wait, and then"
    )
    dead = "the round is a draw" if dead_table == "draw" else "each stock turns a card instead"
    return Passage(
        "The flip",
        f"When neither of you has a card that fits, {wait} both side piles turn a card. Nothing needs "
        "pressing. Empty side piles are dealt again from the middle. If no card there could help either "
        f"hand, {dead}.",
        "stuck",
    )


def _tapping(is_one_tap: bool) -> Passage:
    if is_one_tap:
        return Passage(
            "Tapping: One tap",
            "Tap a card, or press its key, and it goes at once. If both piles fit, the game takes the "
            "one that keeps another of your cards playable. Settings has the other style, Choose.",
            keys=(("1 – 5", "Play that card"),),
        )
    return Passage(
        "Tapping: Choose",
        "Tap a card, then a pile. Or tap the same card twice, and it goes to a pile that fits. "
        "Settings has the other style, One tap.",
        keys=(("1 – 5", "Play that card"), ("←  →", "Pick the pile, when both fit")),
    )


_COMMON_KEYS = (
    ("P", "Pause"),
    ("N", "New game"),
    ("M", "Sound on or off"),
    ("Esc", "Menu"),
    ("F1", "This help"),
)


def _at_the_table(more_keys: tuple[tuple[str, str], ...]) -> Passage:
    keys = (("H", "Hint"), ("L", "Change the level"), *_COMMON_KEYS, *more_keys)
    return Passage("At the table", "A hint turns one card blue and shows where it goes.", "hint", keys)


def _two_players(is_one_tap: bool) -> Passage:
    near, far = ("", "") if is_one_tap else ("; A and D pick a pile", "; ← and → pick a pile")
    halves = "" if is_one_tap else " Tap your own half of a pile."
    return Passage(
        "Two players",
        f"On a touch screen you can both drag at once.{halves} "
        "On one keyboard, left and right are the screen's.",
        keys=(("1 – 5", f"Bottom{near}"), ("6 – 0", f"Top{far}")),
    )


_DRAGGING = Passage(
    "Dragging",
    "Drop a card on a pile to play it there, or anywhere in the middle for the nearer pile. "
    "Flick it towards the middle, and it finds a pile that fits. A card that does not fit costs you "
    "nothing, unless Strict is on. But if more than one press in four does not fit, the game is practice.",
)

_LEARN = [
    Passage(
        "1. See what fits",
        "Take the guided game, then start on the ladder. Play whichever card rises.",
    ),
    Passage("2. Move to the keys", "Rest your fingers on 1 to 5. A key is quicker than any tap or drag."),
    Passage(
        "3. Play runs", "Look for two or three cards in a row, and play them in one go. Then try Normal."
    ),
    Passage(
        "4. Turn the highlights off",
        "Finding the card yourself is the real skill. If you miss one for five seconds, you get a nudge.",
    ),
]
_LEARN_ON_THE_PAGE = Passage(
    "5. Play a classic match",
    "Its opponents are faster. If one level is too slow and the next too fast, set a speed between them "
    "under More opponents.",
)
_LEARN_WITH_THE_COACH = [
    Passage(
        "5. Play a classic match",
        "Its opponents are faster. If one level is too slow and the next too fast, set a speed between "
        "them under More opponents, or let Adaptive find it for you.",
    ),
    Passage(
        "6. Read your reviews",
        "After a game, Review shows where the time went. Later it names your weak spot, if you have one.",
    ),
]

_TIPS = [
    Passage(
        "Scan both piles",
        "It is easy to stare at the pile that you last played on. Four ranks can fit at a time, two on each.",
    ),
    Passage(
        "Open a run at its near end",
        "With six, seven and eight in hand and a five on the pile, the six brings all three.",
        "run",
    ),
    Passage(
        "Remember king–ace",
        "An ace goes on a king and a king on an ace. It is the easiest play to miss.",
        "corner",
    ),
    Passage("Split a pair", "Two cards of a rank can go one to each pile, when both piles fit.", "pair"),
    Passage(
        "The Expert’s four rules",
        "With a choice, go down this list until one play is left. 1: Play on the pile that changed last, "
        "since your opponent has had the least time to aim at it. 2: Keep a card that fits the other pile. "
        "3: Play from a pair. 4: Play the card whose neighbours you have seen the most of, since your "
        "opponent is the least likely to hold one.",
    ),
    Passage("Line up the next card", "While one card flies, have your finger on the next."),
    Passage("Study your hand before a flip", "Use the wait to work out which tops would suit you."),
    Passage("Stuck? Look again", "If no flip is coming, somebody can still play, and it may be you."),
]
_PAUSING = Passage(
    "Practise while paused",
    "The cards stay in sight. Work out the longest run, then check it with a hint. The game is "
    "then practice.",
)

_NO_FLIP = Passage(
    "Why is there no flip?",
    "A flip comes only when neither hand has a card that fits. Press H to see whether you have one.",
)
_RACE_QUESTIONS = [
    Passage(
        "Why did my card come back?",
        "It did not fit, or your opponent reached that pile first. You lose nothing but the moment.",
    ),
    Passage(
        "What if we both play at once?",
        "When two cards reach one pile in the same hundredth of a second, a fair coin says which was first.",
    ),
    Passage(
        "Does the computer see my cards?",
        "No. It sees what you would see from its seat, and waits its reaction time before each card lands.",
    ),
]
_RECORD_QUESTIONS = [
    Passage(
        "Why was my game practice?",
        "You took a hint, chose to pause twice with a card to play, changed the opponent or had seen the "
        "deal, or more than one press in four did not fit. A lost race is no wrong press. Practice is kept, "
        "but it sets no best time and takes no rung.",
    ),
    Passage(
        "Why did I get no best time?",
        "A best time needs a win that is no practice, with no chosen deal and no house rule but same rank, "
        "which has best times of its own.",
    ),
]
_SPIT = Passage(
    "How does Spit differ?",
    "In Spit each player lays out five piles on the table instead of holding a hand, and a round ends with a "
    "race to slap the smaller centre pile, which you take into the next round. Speed deals afresh every "
    "round.",
)

_IN_A_STUDY = Passage("At the table", "A pause hides the cards.", keys=_COMMON_KEYS)
_NETWORK_QUESTIONS = [
    Passage(
        "What is the delay?",
        "In a game on the server, every card lands that long after it was played, yours and your opponent’s. "
        "It is a little more than the slower connection needs, so being nearer the server wins no races. "
        "When one needs more than the delay can cover, the table says that the race is uneven.",
    ),
    Passage(
        "What if my phone goes to sleep?",
        "The game pauses, as it does for a reload or a lost connection. "
        "A friend’s game waits ten minutes, and its link leads back to your seat.",
    ),
]
