"""Show what more threads gain in wall time. It needs as many idle cores."""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from pathlib import Path

from conformance.cases import BIN
from conformance.commands import run

from .families import module

KERNELS = 2000
RUNS = 9


def wall_seconds(source: Path, mcpu: str, threads: int, out: Path) -> float:
    out.unlink(missing_ok=True)
    start = time.perf_counter()
    run([BIN / "wavec", f"-mcpu={mcpu}", f"-j{threads}", source, "-o", out])
    return time.perf_counter() - start


def print_gain(source: Path, mcpu: str, threads: int, work: Path) -> bool:
    """Return whether the bytes are the same."""
    outs = {1: work / "one", threads: work / "many"}
    runs = [[wall_seconds(source, mcpu, count, out) for count, out in outs.items()] for _ in range(RUNS)]
    one, many = (min(times) for times in zip(*runs, strict=True))
    is_same = outs[1].read_bytes() == outs[threads].read_bytes()
    print(f"| {source.stem} | {one * 1e3:.1f} | {many * 1e3:.1f} | {one / many:.2f} | {'yes' if is_same else 'NO'} |")
    return is_same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, metavar="FILE", help=f"default: {KERNELS} tiny kernels")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    if options.threads < 2:
        parser.error("give at least two threads")
    print(f"| module | ms on 1 thread | ms on {options.threads} | faster | same bytes |\n|-|-:|-:|-:|-|")
    with tempfile.TemporaryDirectory() as folder:
        tiny = Path(folder, "kernels.ll")
        tiny.write_text(module("kernels", KERNELS))
        same = [print_gain(source, options.mcpu, options.threads, Path(folder)) for source in options.modules or [tiny]]
    return int(not all(same))


if __name__ == "__main__":
    sys.exit(main())
