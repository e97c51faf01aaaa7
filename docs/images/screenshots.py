"""Makes the screenshots in this folder by playing the real game. It needs no display.

python -m docs.images.screenshots                 # from the repository's root
python -m docs.images.screenshots --all FOLDER    # instead: every screen at four sizes, to look over
"""

import argparse
import io
import itertools
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import pygame
from PIL import Image
from playwright.sync_api import sync_playwright

from speed_env.painter.motion import FLY_MS
from speed_play.page.document import page_of
from speed_play.page.menu import menu_with
from speed_play.window.game_options import GameOptions
from tests.play.page.visiting import FIXED_SEEDS, press
from tests.play.web.browsing import PHONE, settle
from tests.play.window import decks
from tests.play.window.driver import SIZES, Driver
from tests.play.window.tour import tour

HERE = Path(__file__).parent


def save(game: Driver, path: Path) -> None:
    picture = Image.frombytes("RGB", game.picture.size, pygame.image.tobytes(game.picture, "RGB"))
    picture.save(path, quality=90, subsampling=0)
    print(path)


def play_a_little(game: Driver) -> None:
    """Until both have shed a few cards and the near seat has a choice of two."""
    while True:
        game.wait(380, 20)
        seats = game.table.seats
        slots = sorted({move.slot for move in seats[0].moves})
        if len(slots) > 1 and max(seat.cards_left for seat in seats) < 18:
            flight = seats[1].flight
            if not (
                game.table_screen.motion.is_moving
                or (flight and flight.lands_ms - game.table.now_ms < FLY_MS)
            ):
                return
        elif slots:
            game.press(*[str(slots[0] + 1)] * (1 + (len(seats[0].moves) > len(slots))))


def play_unevenly(game: Driver) -> None:
    """To the end of the game, with some slow plays for the review to find."""
    waits = itertools.cycle([700, 500, 1_200, 900, 700, 2_400])
    while game.table.phase != "over":
        if moves := game.table.seats[0].moves:
            game.tap(game.card(moves[0].slot))
        game.wait(next(waits))


def for_the_docs() -> None:
    game = Driver((1280, 720))
    game.wait(600)
    save(game, HERE / "title.jpg")
    game.close()
    game = Driver((1280, 720), rules="classic", seed=7)
    play_a_little(game)
    save(game, HERE / "table.jpg")
    game.close()
    game = Driver((1280, 720), rules="quick", opponent="quick-easy", seed=7)
    play_unevenly(game)
    game.press("r")
    game.wait(600)
    save(game, HERE / "review.jpg")
    game.close()


def on_a_phone(folder: Path) -> None:
    (file := folder / "speed.html").write_text(page_of(menu_with([])).html, "utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(**PHONE)
        page.add_init_script(FIXED_SEEDS)
        page.goto(file.as_uri())
        both = Image.new("RGB", (2 * 390 + 20, 664), "white")
        both.paste(Image.open(io.BytesIO(page.screenshot())))
        press(page, "play")
        page.wait_for_selector(".fits")
        settle(page)
        both.paste(Image.open(io.BytesIO(page.screenshot())), (410, 0))
    both.save(HERE / "phone.jpg", quality=88)


def every_screen(folder: Path, data: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with mock.patch.object(GameOptions, "deck", decks.SURE_WIN):
        for width, height in SIZES:
            os.environ["SPEED_DATA_DIR"] = str(data / str(width))
            game = Driver((width, height))
            for number, stop in enumerate(tour(game)):
                save(game, folder / f"{width}x{height}-{number:02}-{stop.lower().replace(' ', '-')}.png")
            game.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    folder = parser.parse_args().all
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", SPEED_DATA_DIR=data)
        if folder:
            every_screen(folder, Path(data))
        else:
            for_the_docs()
            on_a_phone(Path(data))


if __name__ == "__main__":
    main()
