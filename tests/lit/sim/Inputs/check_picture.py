"""Run the ray-tracing example on each code object, and compare its PNG with a picture that numpy traces.

check_picture.py EXAMPLES_FOLDER CODE_OBJECT...
"""

import runpy
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np

WIDTH, HEIGHT, SKY, SHORT_OF_SURFACE = 128, 80, (160, 200, 240, 255), 1 - 2**-11


def nearest(triangles, origins, directions):
    """For each ray the first triangle, or -1, and its distance."""
    found, distances = np.full(len(directions), -1), np.full(len(directions), np.inf)
    for number, (a, b, c) in enumerate(triangles.astype(float)):
        # In this basis the triangle is the lower half of the unit square.
        basis = np.linalg.inv([b - a, c - a, np.cross(b - a, c - a)])
        start, step = (origins - a) @ basis, directions @ basis
        t = -start[..., 2] / step[..., 2]
        u, v = start[..., 0] + t * step[..., 0], start[..., 1] + t * step[..., 1]
        hits = (t >= 0) & (t < distances) & (u >= 0) & (v >= 0) & (u + v <= 1)
        found[hits], distances[hits] = number, t[hits]
    return found, distances


def reference(example):
    (triangles, faces), rays = example["scene"](), example["directions"](WIDTH, HEIGHT).reshape(-1, 3)
    seen, distances = nearest(triangles, example["EYE"], rays)
    points = example["EYE"] + rays * np.where(seen < 0, 0, distances * SHORT_OF_SURFACE)[:, None]
    blockers, _ = nearest(triangles, points, np.broadcast_to(example["LIGHT"], points.shape))
    return np.where(seen[:, None] < 0, SKY, faces[seen, (blockers < 0).astype(int)])


def read_png(path):
    data = path.read_bytes()
    rows = zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :])
    return np.frombuffer(rows, np.uint8).reshape(HEIGHT, -1)[:, 1:].reshape(-1, 4)


def main():
    script = Path(sys.argv[1], "raytrace.py")
    want = reference(runpy.run_path(str(script)))
    print(f"the reference has {len(np.unique(want, axis=0))} colours")
    for code in map(Path, sys.argv[2:]):
        subprocess.run([sys.executable, script, code, code.with_suffix(".png"), f"--width={WIDTH}"], check=True)
        wrong = (read_png(code.with_suffix(".png")) != want).any(axis=1)
        print(f"{code.stem}: {wrong.sum()} of {len(wrong)} pixels differ")


if __name__ == "__main__":
    main()
