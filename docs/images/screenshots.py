"""Makes the screenshots in this folder by playing the real game. It needs no display.

python -m docs.images.screenshots                 # from the repository's root
python -m docs.images.screenshots --all FOLDER    # instead: every screen at four sizes, to look over
"""

import argparse
import os
import tempfile
from pathlib import Path
from unittest import mock

import pygame
from PIL import Image

from speed_env.painter.motion import FLY_MS
from speed_play.window.game_options import GameOptions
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


def for_the_docs() -> None:
    game = Driver((1280, 720))
    game.wait(600)
    save(game, HERE / "title.jpg")
    game.close()
    game = Driver((1280, 720), rules="classic", seed=7)
    play_a_little(game)
    save(game, HERE / "table.jpg")
    game.close()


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


if __name__ == "__main__":
    main()
