"""Texture filtering in numpy, after the formulas of OpenCL's specification, for expected values."""

import itertools
from typing import Any

import numpy as np

from .values import Array


def addressed(texels: Array, indices: list[Array], address: str) -> Array:
    """`texels` is indexed by z, y, x and the channel, and `indices` go from x on. The border is zero."""
    inside, chosen = np.ones(len(indices[0]), bool), []
    for index, extent in zip(indices[::-1], texels.shape, strict=False):
        if address == "repeat":
            index = index % extent
        elif address == "mirrored_repeat":
            index = np.minimum(index % (2 * extent), 2 * extent - 1 - index % (2 * extent))
        elif address == "clamp":
            inside &= (index >= 0) & (index < extent)
        chosen.append(np.clip(index, 0, extent - 1))
    return np.where(inside[:, None], texels[tuple(chosen)], 0)


def filtered(texels: Array, positions: Any, linear: bool = True, address: str = "clamp_to_edge") -> Array:
    """The channels at each position. `positions` has a row for each axis, from x on, and counts texels."""
    shifted = np.array(positions, np.float64) - (0.5 if linear else 0)
    first = np.floor(shifted).astype(int)
    total = np.zeros((first.shape[1], texels.shape[-1]))
    for corner in itertools.product((0, 1) if linear else (0,), repeat=len(first)):
        step = np.array(corner)[:, None]
        weight = np.prod(1 - np.abs(shifted - first - step), axis=0)[:, None] if linear else 1
        total += weight * addressed(texels, list(first + step), address)
    return total


def across_levels(levels: list[Array], normalized: Any, lod: Any, offsets: Any = 0) -> Array:
    """Linear filtering within and between levels. `offsets` count texels of each level."""
    lod = np.clip(lod, 0, len(levels) - 1) + np.zeros(np.shape(normalized)[1])
    total = np.zeros((len(lod), levels[0].shape[-1]))
    for number, texels in enumerate(levels):
        positions = normalized * np.array(texels.shape[-2::-1])[:, None] + offsets
        total += np.maximum(1 - np.abs(lod - number), 0)[:, None] * filtered(texels, positions)
    return total


def gathered(texels: Array, positions: Any, channel: int) -> Array:
    """The four texels around each position of a 2D image, anticlockwise from the lower left."""
    x, y = np.floor(np.array(positions, np.float64) - 0.5).astype(int)
    corners = [addressed(texels, [x + i, y + j], "clamp_to_edge") for i, j in ((0, 1), (1, 1), (1, 0), (0, 0))]
    return np.stack([corner[:, channel] for corner in corners], axis=1)


def level_after_level(levels: list[Array]) -> Array:
    return np.concatenate([level.ravel() for level in levels])


REFERENCES = (filtered, across_levels, gathered, level_after_level)
