"""Rounded boxes, soft shadows and the felt."""

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Surface

from speed_env.painter.cache import drawn_once
from speed_env.painter.theme import GREEN_CLOTH, Cloth, Colour, Size


@drawn_once
def rounded(size: Size, radius: int, colour: Colour, line: float = 0) -> Surface:
    """A filled box, or with `line` only its outline of that width."""
    depth = _depth(size, radius, margin=0, reach=int(line) + 1)
    cover = np.clip(depth + 0.5, 0, 1)
    if line:
        cover -= np.clip(depth - line + 0.5, 0, 1)
    return _stretch(cover, size, colour)


@drawn_once
def glow(size: Size, radius: int, blur: int, colour: Colour) -> Surface:
    """A box whose edge fades over `blur` pixels each way; the picture is that much larger on every side."""
    share = np.clip(_depth(size, radius, margin=blur, reach=blur) / (2 * blur) + 0.5, 0, 1)
    return _stretch(share * share * (3 - 2 * share), (size[0] + 2 * blur, size[1] + 2 * blur), colour)


def _depth(size: Size, radius: int, margin: int, reach: int) -> NDArray[np.float64]:
    """How far inside the box each pixel lies, for the box shrunk until only its corners are left."""
    radius = min(radius, size[0] // 2, size[1] // 2)
    axes = []
    for length in size:
        short = min(length, 2 * max(radius, reach) + 3)
        from_middle = np.abs(np.arange(short + 2 * margin) + 0.5 - margin - short / 2)
        axes.append(from_middle - short / 2 + radius)
    x, y = axes[0][:, None], axes[1][None, :]
    depth: NDArray[np.float64] = radius - np.hypot(np.maximum(x, 0), np.maximum(y, 0))
    return depth - np.minimum(np.maximum(x, y), 0)


def _stretch(cover: NDArray[np.float64], size: Size, colour: Colour) -> Surface:
    """Repeat the middle row and column until the corners are `size` apart."""
    alpha = (cover * (colour[3] if len(colour) == 4 else 255) + 0.5).astype(np.uint8).T
    for axis, length in ((1, size[0]), (0, size[1])):
        repeats = np.ones(alpha.shape[axis], int)
        repeats[len(repeats) // 2] += length - len(repeats)
        alpha = np.repeat(alpha, repeats, axis)
    surface = Surface(size, pygame.SRCALPHA)
    surface.fill(colour)
    pygame.surfarray.pixels_alpha(surface)[:] = alpha.T
    return surface


@drawn_once
def felt(size: Size, colours: Cloth = GREEN_CLOTH) -> Surface:
    """Lit from above the middle."""
    x, y = np.meshgrid(np.linspace(-1, 1, 96), np.linspace(-1, 1, 96), indexing="ij")
    shade = np.clip(np.hypot(x, y * 0.92) / 1.36, 0, 1)[..., None] ** 1.7
    light = Surface((96, 96), depth=32)
    pygame.surfarray.blit_array(
        light, (np.array(colours[0]) * (1 - shade) + np.array(colours[1]) * shade).astype(int)
    )
    cloth = pygame.transform.smoothscale(light, size)
    fibres = _fibres()
    for left in range(0, size[0], fibres.width):
        for top in range(0, size[1], fibres.height):
            cloth.blit(fibres, (left, top), special_flags=pygame.BLEND_RGB_ADD)
    return cloth


@drawn_once
def _fibres() -> Surface:
    noise = np.random.default_rng(0).random((2, 192, 192))
    weave = noise[0] + np.roll(noise[0], 1, 0) + noise[1] + np.roll(noise[1], 1, 1)
    tile = Surface((192, 192), depth=32)
    pygame.surfarray.blit_array(tile, (weave[..., None] * (1.6, 2.6, 2.2)).astype(int))
    return tile
