"""The pictures that the envs and the game share."""

import numpy as np
import pygame
import pytest

import speed_env
from speed_agents.driver.live import LiveMatch
from speed_env import InputError
from speed_env.painter import TableWindow, cache, cards, shapes, table_image
from speed_env.painter.theme import PAPER
from tests.play.window import decks


@pytest.fixture
def table():
    return LiveMatch([None, None], "quick", deck=decks.ONE_EACH).table


def test_the_envs_picture_is_the_games_table(launch):
    game = launch(decks.ONE_EACH, two_players=True, settings={"far_seat_upright": True})
    game.wait(500)
    env = speed_env.parallel_env("quick", render_mode="rgb_array")
    env.reset(seed=0, options={"deck": decks.ONE_EACH})
    picture = env.render().swapaxes(0, 1)
    game.resize(picture.shape[:2])
    on_screen = pygame.surfarray.array3d(game.picture)
    for rect in (*game.layout.hands[0], *game.layout.hands[1], *game.layout.piles):
        area = np.s_[rect.left : rect.right, rect.top : rect.bottom]
        assert (picture[area] == on_screen[area]).all()


@pytest.mark.parametrize("size", [(64, 64), (421, 333), (64, 900)])
def test_a_picture_has_the_size_asked_for_and_is_the_callers_own(table, size):
    picture = table_image(table, size, names=("a\0b\n" * 200, ""))
    assert (picture.shape, picture.dtype, picture.flags.writeable) == ((size[1], size[0], 3), np.uint8, True)


@pytest.mark.parametrize("options", [{"size": (10, 600)}, {"size": (800.5, 600)}, {"names": "ab"}])
def test_a_bad_size_or_names_are_refused(table, options):
    with pytest.raises(InputError, match="must be"):
        table_image(table, **options)


def test_pictures_can_still_be_drawn_after_someone_shuts_pygame_down(table):
    before = table_image(table, (300, 300))
    pygame.quit()
    assert table_image(table, (300, 300), names=("new", "names")).shape == before.shape


def test_the_52_faces_differ_and_each_number_card_has_that_many_pips():
    assert len({pygame.image.tobytes(cards.face(card, 74), "RGB") for card in range(52)}) == 52
    for rank in range(2, 11):
        face = cards.face(13 + rank - 1, 200)
        ink = pygame.mask.from_threshold(face, PAPER, (60, 60, 60))
        ink.invert()
        pips = [
            rect for rect in ink.get_bounding_rects() if 60 < rect.centerx < 140 and 20 < rect.height < 70
        ]
        assert len(pips) == rank


def test_the_envs_window_follows_a_resize_and_survives_its_close_button(table):
    viewer = TableWindow((400, 400))
    viewer.show(table)
    window = viewer._window
    window.size = (500, 380)
    viewer.show(table)
    assert (
        pygame.surfarray.array3d(window.get_surface()).swapaxes(0, 1) == table_image(table, (500, 380))
    ).all()
    pygame.event.post(pygame.Event(pygame.WINDOWCLOSE, window=window))
    for _ in range(2):
        viewer.show(table)
    assert viewer._window is None
    viewer.close()


def test_resizing_cannot_fill_memory_and_a_large_frame_stays_cached():
    first = shapes.felt((900, 900))
    for width in range(901, 920):
        shapes.felt((width, 900))
    assert shapes.felt((900, 900)) is not first
    large = shapes.felt((3_000, 2_000))
    assert cache.LEAST_BUDGET_BYTES < 4 * 3_000 * 2_000
    cards.back(333)
    assert shapes.felt((3_000, 2_000)) is large
