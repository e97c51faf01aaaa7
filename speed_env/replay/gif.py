"""A replay as an animated GIF. It needs no display."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from speed_env import painter
from speed_env.errors import InputError, number, whole_number
from speed_env.replay.timeline import Timeline
from speed_env.support.files import write_atomically

FRAME_MS = 50
ROUND_RESULT_MS, LAST_FRAME_MS = 1_200, 2_500
MAX_FRAMES = 6_000
MIN_SIDE, MAX_SIDE = 160, 1_920
_UNCHANGED = 255  # The transparent colour: the frame before shows through.
_PALETTE_SAMPLES = 8

Pixels = NDArray[np.uint8]


def write_gif(
    timeline: Timeline,
    path: Path,
    size: tuple[int, int],
    speed: float = 1.0,
    start_ms: float = 0,
    end_ms: float | None = None,
    names: Sequence[str] | None = None,
) -> None:
    """A frame holds only what has changed and is packed at once, so file and memory stay small."""
    for side in size:
        whole_number("each side of a GIF", side, MIN_SIDE, MAX_SIDE)
    times = _frame_times(timeline, number("the speed", speed, 0.01, 100), start_ms, end_ms)

    def picture(time_ms: float) -> Pixels:
        return painter.table_image(timeline.table_at(time_ms), size, names or timeline.replay.names, time_ms)

    samples = [times[place] for place in np.linspace(0, len(times) - 1, _PALETTE_SAMPLES, dtype=int)]
    palette = _palette([picture(time_ms) for time_ms in samples])
    frames = (
        np.asarray(Image.fromarray(picture(time_ms)).quantize(palette=palette, dither=Image.Dither.NONE))
        for time_ms in times
    )
    write_atomically(path, b"".join(_encoded(frames, palette, size)))


def _frame_times(timeline: Timeline, speed: float, start_ms: float, end_ms: float | None) -> list[float]:
    end_ms = timeline.end_ms if end_ms is None else min(end_ms, timeline.end_ms)
    if not 0 <= start_ms <= end_ms:
        raise InputError(
            f"the GIF must start before its end, and the game lasts {timeline.end_ms / 1000:g} s"
        )
    count = math.ceil((end_ms - start_ms) / (FRAME_MS * speed))
    if count >= MAX_FRAMES:
        raise InputError(
            f"this GIF would last {count * FRAME_MS / 1000:,.0f} s, and the limit is "
            f"{MAX_FRAMES * FRAME_MS // 1000} s: raise --speed, or choose a part with --start and --end"
        )
    times = [start_ms + frame * FRAME_MS * speed for frame in range(count)]
    # A round's result lasts one tick, which no frame would catch.
    results = [event.at_ms for event in timeline.events if event.kind == "round_over"]
    held = [at_ms for at_ms in results if start_ms <= at_ms < end_ms] * (ROUND_RESULT_MS // FRAME_MS)
    return sorted([*times, *held, end_ms])


def _palette(pictures: list[Pixels]) -> Image.Image:
    """Each colour counts by the root of its area, or the felt would take them all from the pips."""
    colours, areas = np.unique(
        np.concatenate(pictures).astype(np.uint32) @ [1, 2**8, 2**16], return_counts=True
    )
    weighted = colours.astype("<u4").repeat(np.sqrt(areas).astype(int)).view(np.uint8).reshape(1, -1, 4)
    found = Image.fromarray(weighted[..., :3].copy()).quantize(_UNCHANGED, kmeans=2).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette(found[: 3 * _UNCHANGED])
    return palette


def _encoded(frames: Iterator[Pixels], palette: Image.Image, size: tuple[int, int]) -> Iterator[bytes]:
    screen = Image.new("P", size)
    screen.putpalette(bytes(palette.getpalette() or []).ljust(3 * 256, b"\0"))
    yield from GifImagePlugin.getheader(screen, info={"loop": 0, "optimize": False})[0]
    shown = patch = next(frames)
    corner, duration = (0, 0), FRAME_MS
    for frame in frames:
        changed = frame != shown
        if changed.any():
            yield from _frame_data(patch, corner, duration)
            rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
            area = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            patch = np.where(changed[area], frame[area], np.uint8(_UNCHANGED))
            shown, corner, duration = frame, (int(columns[0]), int(rows[0])), 0
        duration += FRAME_MS
    yield from _frame_data(patch, corner, duration - FRAME_MS + LAST_FRAME_MS)
    yield b";"


def _frame_data(patch: Pixels, corner: tuple[int, int], duration_ms: int) -> list[bytes]:
    image = Image.frombytes("P", patch.shape[::-1], patch.tobytes())
    return GifImagePlugin.getdata(image, corner, duration=duration_ms, transparency=_UNCHANGED, disposal=1)
