"""Show how compile time and memory grow from N to 10 N, for IR that grows in one dimension.

A linear compiler grows about tenfold.
"""

from __future__ import annotations

import argparse
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

from conformance.cases import BIN
from conformance.commands import ToolError

from .families import FAMILIES, SIZES, module
from .measure import EMPTY_KERNEL, Command, Cost, cost_of, in_turn, peak_megabytes, timed

CPU_LIMIT_SECONDS = 60
EMPTY_MODULE = 'target triple = "amdgcn-amd-amdhsa"\n' + EMPTY_KERNEL


def compile_costs(compiler: list[str], texts: list[str]) -> list[Cost]:
    with tempfile.TemporaryDirectory() as folder:
        commands: list[Command] = []
        for index, text in enumerate([EMPTY_MODULE, *texts]):
            source = Path(folder, f"{index}.ll")
            source.write_text(text)
            commands.append(["prlimit", f"--cpu={CPU_LIMIT_SECONDS}", *compiler, source, "-o", f"{source}.o"])
        peaks = [peak_megabytes(command) for command in commands[1:]]
        start_ups, *times = in_turn([partial(timed, command) for command in commands])
        return [cost_of(own, start_ups, peak) for own, peak in zip(times, peaks, strict=True)]


def print_growth(compiler: list[str], family: str, size: int) -> bool:
    try:
        small, large = compile_costs(compiler, [module(family, size), module(family, 10 * size)])
    except ToolError as error:
        print(f"| {family} | {size} | {error} |", flush=True)
        return False
    growth = f"{large.net_seconds / small.net_seconds:.1f}"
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
    print("| family | N | ms | MB | ms at 10 N | MB at 10 N | growth of net time | of memory |\n|-" + "|-:" * 7 + "|")
    passed = [print_growth(compiler, family, size) for family, size in sizes.items()]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
