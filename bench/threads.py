"""Show what more threads gain in wall time. It needs as many idle cores.

The limit is what the machine gains from as many separate processes, which share nothing.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from conformance.cases import BIN
from conformance.commands import run

from .families import module
from .measure import Command, in_turn

KERNELS = 2000


def wall_seconds(pool: ThreadPoolExecutor, source: Path, flags: list[str], outs: list[Path]) -> float:
    """Start one process for each output at once."""
    for out in outs:
        out.unlink(missing_ok=True)
    commands: list[Command] = [[BIN / "wavec", *flags, source, "-o", out] for out in outs]
    start = time.perf_counter()
    pending = pool.map(run, commands[1:])
    run(commands[0])
    list(pending)
    return time.perf_counter() - start


def print_gain(source: Path, mcpu: str, threads: int, work: Path) -> bool:
    """Return whether the bytes are the same."""
    trials = [(1, [work / "one"]), (threads, [work / "many"]), (1, [work / f"apart{i}" for i in range(threads)])]
    with ThreadPoolExecutor(threads) as pool:
        times = in_turn(
            [partial(wall_seconds, pool, source, [f"-mcpu={mcpu}", f"-j{count}"], outs) for count, outs in trials]
        )
    one, many, apart = map(median, times)
    is_same = (work / "one").read_bytes() == (work / "many").read_bytes()
    gains = f"{one / many:.2f} | {threads * one / apart:.2f}"
    print(f"| {source.stem} | {one * 1e3:.1f} | {many * 1e3:.1f} | {gains} | {'yes' if is_same else 'NO'} |")
    return is_same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=Path, metavar="FILE", help=f"default: {KERNELS} tiny kernels")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    if options.threads < 2:
        parser.error("give at least two threads")
    print(f"| module | ms on 1 thread | ms on {options.threads} | faster | limit | same bytes |\n|-|-:|-:|-:|-:|-|")
    with tempfile.TemporaryDirectory() as folder:
        tiny = Path(folder, "kernels.ll")
        tiny.write_text(module("kernels", KERNELS))
        same = [print_gain(source, options.mcpu, options.threads, Path(folder)) for source in options.modules or [tiny]]
    return int(not all(same))


if __name__ == "__main__":
    sys.exit(main())
