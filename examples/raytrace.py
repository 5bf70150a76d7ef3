"""Trace a small scene to a PNG on the simulator, with the BVH instruction of RDNA 2, 3 or 4.

wavec -mcpu=gfx1100 examples/raytrace.ll -o raytrace.hsaco
python examples/raytrace.py raytrace.hsaco scene.png
"""

import argparse
import itertools
import json
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

EYE = np.array([0.37, 2.9, -6.1], np.float32)
LIGHT = np.array([-0.53, 0.74, -0.41], np.float32)  # the direction towards it
BOX_NODE, NO_NODE = 5, 0xFFFFFFFF


def torus(centre: Array, around: int = 24, across: int = 10) -> Array:
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, around + 1), np.linspace(0, 2 * np.pi, across + 1))
    radius = 0.95 + 0.36 * np.cos(v)
    return triangles_of(np.stack([radius * np.cos(u), radius * np.sin(u), 0.36 * np.sin(v)], axis=-1) + centre)


def ball(centre: Array, radius: float, around: int, across: int) -> Array:
    u, v = np.meshgrid(np.linspace(0.4, 0.4 + 2 * np.pi, around + 1), np.linspace(0, np.pi, across + 1))
    return triangles_of(radius * np.stack([np.sin(v) * np.cos(u), np.cos(v), np.sin(v) * np.sin(u)], axis=-1) + centre)


def triangles_of(grid: Array) -> Array:
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    return np.array(triangles[np.linalg.norm(normals_of(triangles), axis=1) > 1e-9])


def normals_of(triangles: Array) -> Array:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def scene() -> tuple[Array, Array]:
    """The corners of the triangles, and for each its RGBA colours in shadow and in the light."""
    parts = [
        (torus(np.array([-0.3, 1.31, 0.9])), (230, 80, 60)),
        (ball(np.array([1.8, 0.8, -0.6]), 0.8, 16, 8), (70, 130, 230)),
        (ball(np.array([-2.0, 0.75, -0.9]), 0.75, 4, 2), (245, 200, 60)),
    ]
    for x, z in itertools.product(range(-4, 4), repeat=2):
        tile = np.array([[(x + i, 0, z + j) for i in (0, 1)] for j in (0, 1)], float)
        parts.append((triangles_of(tile), (235, 235, 225) if (x + z) % 2 else (110, 150, 120)))
    triangles = np.concatenate([part for part, _ in parts]).astype(np.float32)
    paint = np.concatenate([np.tile(colour, (len(part), 1)) for part, colour in parts])
    normals = normals_of(triangles)
    facing = np.abs(normals @ LIGHT) / np.linalg.norm(normals, axis=1)
    shades = np.stack([0.4 * paint, (0.4 + 0.6 * facing[:, None]) * paint], axis=1)
    return triangles, np.pad(shades, ((0, 0), (0, 0), (0, 1)), constant_values=255).astype(np.uint8)


def directions(width: int, height: int) -> Array:
    """From the eye through each pixel."""
    x, y = np.meshgrid((np.arange(width) + 0.5 - width / 2) / width, (height / 2 - np.arange(height) - 0.5) / width)
    return np.stack([x - 0.05, 0.95 * y - 0.22, 0.3 * y + 0.74], axis=-1).astype(np.float32)


def add_node(nodes: bytearray, triangles: Array, numbers: Array) -> int:
    """Appends the hierarchy of these triangles. Returns its pointer: an eighth of its offset, plus its type."""
    if len(numbers) == 1:
        nodes += triangles[numbers[0]].tobytes().ljust(60, b"\0") + struct.pack("<I", numbers[0])
        return (len(nodes) - 64) // 8
    centres = triangles[numbers].mean(axis=1)
    in_order = numbers[np.argsort(centres[:, np.ptp(centres, axis=0).argmax()])]
    children, boxes = np.full(4, NO_NODE, np.uint32), np.zeros((4, 2, 3), np.float32)
    for i, part in enumerate(np.array_split(in_order, min(4, len(numbers)))):
        children[i] = add_node(nodes, triangles, part)
        boxes[i] = triangles[part].min(axis=(0, 1)) - 1e-4, triangles[part].max(axis=(0, 1)) + 1e-4
    nodes += (children.tobytes() + boxes.tobytes()).ljust(128, b"\0")
    return (len(nodes) - 128) // 8 + BOX_NODE


def render(code: Path, width: int, height: int, folder: Path) -> Array:
    triangles, faces = scene()
    nodes = bytearray()
    root = add_node(nodes, triangles, np.arange(len(triangles)))
    inputs = {"nodes": bytes(nodes), "faces": faces.tobytes(), "directions": directions(width, height).tobytes()}
    for name, data in inputs.items():
        (folder / name).write_bytes(data)
    arguments = [
        {"type": "u32", "count": width * height},
        *({"type": "u8", "count": len(data), "input": name} for name, data in inputs.items()),
        *({"type": "bytes", "hex": vector.tobytes().hex()} for vector in (EYE, LIGHT)),
        {"type": "u32", "value": root},
    ]
    launch = {"kernel": "raytrace", "groups": [width * height // 64], "group_size": [64], "args": arguments}
    (folder / "launch.json").write_text(json.dumps(launch))
    subprocess.run(["wavec-sim", code, folder / "launch.json", "--out", folder], check=True)
    return np.fromfile(folder / "arg0.bin", np.uint8).reshape(height, width, 4)


def png(picture: Array) -> bytes:
    header = struct.pack(">2I5B", picture.shape[1], picture.shape[0], 8, 6, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in picture)), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("code", type=Path, help="the code object of raytrace.ll")
    parser.add_argument("picture", type=Path, help="the PNG to write")
    parser.add_argument("--width", type=int, default=384, choices=(128, 256, 384, 512, 1024))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        picture = render(options.code, options.width, options.width * 5 // 8, Path(folder))
    options.picture.write_bytes(png(picture))


if __name__ == "__main__":
    main()
