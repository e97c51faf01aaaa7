"""All the screens together: their text fits, and no input breaks them."""

import itertools
import random

import pygame
import pytest

from tests.play.window import decks
from tests.play.window.driver import KEY_NAMES, SIZES, key, mouse
from tests.play.window.tour import tour

JARGON = (
    "@me",
    "./runs",
    ".npz",
    "seed",
    "policy",
    "compile",
    "quick easy",
    "even match",
    "ladder-",
    " ms",
    "margin",
    "median",
    "hold limit",
)


@pytest.mark.parametrize("size", SIZES)
def test_no_text_is_cut_short_overlaps_or_leaves_the_window(launch, size):
    game = launch(decks.SURE_WIN, size=size)
    for stop in tour(game):
        words = game.app.ui.words
        if stop == "result":  # Its panel covers the table's own words.
            words = words[game.words.index(game.table_screen.result.headline) :]
        assert [text for text, _ in words if any(word in text.lower() for word in JARGON)] == [], stop
        assert [text for text, _ in words if text.endswith("…")] == [], stop
        inside = game.picture.get_rect().inflate(-2, -2)
        assert [text for text, rect in words if not inside.contains(rect)] == [], stop
        assert [
            (a, b) for (a, here), (b, there) in itertools.combinations(words, 2) if here.colliderect(there)
        ] == [], stop


def test_repainting_what_changed_gives_the_picture_that_painting_it_all_does(launch):
    game, rng = launch(size=(500, 400), rules="quick", opponent="quick-hard"), random.Random(1)
    game.app.quit = lambda: None
    for _ in range(300):
        game.frame(*random_events(rng, game) * (rng.random() < 0.3), ms=40)
        game.settle()
        game.send(), game.frame(mouse("move", (1, 1)), ms=0)
        repainted = pygame.image.tobytes(game.picture, "RGB")
        game.picture.fill("black")
        game.frame(pygame.Event(pygame.WINDOWEXPOSED), ms=0)
        assert pygame.image.tobytes(game.picture, "RGB") == repainted
    del game.app.quit


def random_events(rng, game):
    width, height = game.picture.size
    targets = [control.rect for name, control in game.controls.items() if name != "Quit"]
    layout = getattr(game.screen, "layout", None)
    if layout and rng.random() < 0.7:
        targets = [*layout.hands[0], *layout.hands[1], *layout.piles]
    at = (rng.uniform(-30, width + 30), rng.uniform(-30, height + 30))
    if targets and rng.random() < 0.8:
        at = rng.choice(targets).center
    phase = rng.choice(["down", "move", "up"])
    return rng.choices(
        [
            [mouse("down", at), mouse("up", at)],
            [mouse(phase, at)],
            game.finger(phase, at, rng.randrange(3)),
            [key(rng.choice("1234567890"))],
            [key(rng.choice(KEY_NAMES), rng.choice([0, 0, 0, pygame.KMOD_SHIFT]))],
            [key("escape")],
            [pygame.Event(pygame.MOUSEWHEEL, x=0, y=rng.randint(-9, 9))],
            [
                pygame.Event(
                    rng.choice([pygame.WINDOWFOCUSLOST, pygame.WINDOWFOCUSGAINED, pygame.WINDOWLEAVE])
                )
            ],
            [
                pygame.Event(
                    pygame.DROPFILE, file=rng.choice(["gone.npz", "gone.json", "\udcff.txt", "gone.py"])
                )
            ],
        ],
        weights=[25, 15, 15, 20, 15, 4, 3, 2, 1.5],
    )[0]


def monkey(game, seed, frames, screens):
    """Keeps on for that many frames, and then until it has been to those screens. Gives the ones it saw."""
    rng, visited = random.Random(seed), set()
    game.app.quit = lambda: None
    for frame in range(10 * frames):
        if frame >= frames and visited >= screens:
            break
        if frame % 60 == 59:
            game.resize((rng.randint(360, 760), rng.randint(360, 760)))
        if frame % 150 == 0:  # Left to chance, it would hardly ever see the end of a game.
            while len(game.app.screens) > 1:
                game.app.close(game.screen)
            game.send()
            game.click(rng.choice(["Play", "Two players", "Guided game"]))
            if "Start" in game.controls:
                game.click("Start")
                game.count_in()
            if len(game.app.screens) > 1:
                game.run_out_the_stock()
        events = [event for _ in range(rng.randint(1, 3)) for event in random_events(rng, game)]
        game.frame(*events, ms=rng.choice([0, 16, 16, 16, 120, 390, 390, 900]))
        if game.app.jobs:
            game.settle()
        visited.add(type(game.screen).__name__)
    game.settle()
    del game.app.quit
    return visited


@pytest.mark.long
def test_a_monkey_goes_through_every_screen_without_a_crash(launch):
    game = launch(decks.SURE_WIN)
    screens = {
        "Menu",
        "Table",
        "Help",
        "Opponents",
        "Records",
        "Review",
        "Settings",
        "Viewer",
        "Ladder",
        "Profiles",
    }
    kinds = {f"{name}Screen" for name in screens} | {"Dialog"}
    assert monkey(game, seed=1, frames=900, screens=kinds) >= kinds
