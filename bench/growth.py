"""Show how compile time and memory grow from N to 10 N, for IR that grows in one dimension.

A linear compiler grows about tenfold.
"""

from __future__ import annotations

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from conformance.cases import BIN
from conformance.commands import ToolError

from .families import FAMILIES, SIZES, module
from .measure import EMPTY_KERNEL, Cost, measure

CPU_LIMIT_SECONDS = 60


def compile_cost(compiler: list[str], text: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.ll")
        source.write_text(text)
        return measure([["prlimit", f"--cpu={CPU_LIMIT_SECONDS}", *compiler, source, "-o", Path(folder, "out.o")]])


def print_growth(compiler: list[str], family: str, size: int, start_up: Cost) -> bool:
    try:
        small, large = (compile_cost(compiler, module(family, n)) for n in (size, 10 * size))
    except ToolError as error:
        print(f"| {family} | {size} | {error} |", flush=True)
        return False
    growth = f"{large.seconds_beyond(start_up) / small.seconds_beyond(start_up):.1f}"
    costs = " | ".join(f"{cost.seconds * 1e3:.1f} | {cost.megabytes:.0f}" for cost in (small, large))
    print(f"| {family} | {size} | {costs} | {growth} | {large.megabytes / small.megabytes:.1f} |", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"default: all of {', '.join(FAMILIES)}")
    parser.add_argument("--scale", type=int, default=1, help="multiplies each family's N")
    parser.add_argument(
        "--compiler",
        default=f"{shlex.quote(str(BIN / 'wavec'))} -mcpu=gfx1100",
        help="such as 'llc-22 -mcpu=gfx1100 -filetype=obj'",
    )
    parser.add_argument("--print", action="store_true", help="print the IR at N instead")
    options = parser.parse_args()
    if options.scale < 1 or not set(options.families) <= set(FAMILIES):
        parser.error("the scale must be at least 1, and each family one of those that --help lists")
    sizes = {family: SIZES[FAMILIES[family]] * options.scale for family in options.families or FAMILIES}
    if options.print:
        sys.stdout.writelines(module(family, size) for family, size in sizes.items())
        return 0
    compiler = shlex.split(options.compiler)
    start_up = compile_cost(compiler, 'target triple = "amdgcn-amd-amdhsa"\n' + EMPTY_KERNEL)
    print("| family | N | ms | MB | ms at 10 N | MB at 10 N | growth of net time | of memory |\n|-" + "|-:" * 7 + "|")
    passed = [print_growth(compiler, family, size, start_up) for family, size in sizes.items()]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
