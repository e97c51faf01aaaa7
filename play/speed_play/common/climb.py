"""The ladder as a picture: a path up a mountain, with a stop for each animal."""

from speed_env.painter.theme import PAPER, blend
from speed_play.common.drawings import Drawing, Shape, oval

STOPS = (
    (13, 88), (37, 88.5), (61, 87), (85, 81), (71, 65), (47, 66),
    (23, 62), (30, 44), (52, 46), (72, 38), (38, 25), (56, 13),
)  # fmt: skip
STOP_SIZE = 16

_HIGH_SKY, _LOW_SKY, _ROCK = (44, 92, 168), (190, 224, 244), (122, 126, 146)
MOUNTAIN: Drawing = (
    *(Shape(f"M0 {3 * n} 100 {3 * n} 100 100 0 100", blend(_HIGH_SKY, _LOW_SKY, n / 20)) for n in range(21)),
    Shape(oval(87, 12, 6), (255, 232, 150)),
    Shape(oval(12, 19, 8, 2.6) + oval(17, 16.5, 5, 3.2) + oval(90, 31, 7, 2.2), PAPER),
    Shape("M0 56 10 42 22 54 80 56 92 43 100 52 100 100 0 100", (128, 158, 196)),
    Shape("M2 76 22 42 31 23 41 17 54 6 66 17 71 28 82 38 100 72 100 100 0 100", _ROCK),
    Shape("M54 6 66 17 71 28 82 38 100 72 66 72 60 36", (100, 104, 128)),
    Shape("M31 23 41 17 54 6 66 17 71 28 63 25 57 32 50 26 44 33 37 27 28 30", PAPER),
    Shape("M0 64 C20 50 40 56 58 56 76 56 86 52 100 62 L100 100 0 100", (62, 132, 84)),
    Shape("M0 78 C26 70 56 80 100 72 L100 100 0 100", (104, 168, 88)),
    Shape("M3 73 7 61 11 73 M88 68 92 55 96 68 M81 62 84 53 87 62", (28, 88, 60)),
    Shape("M" + " ".join(f"{x} {y}" for x, y in STOPS), (236, 212, 160), 2.6),
)
