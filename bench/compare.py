"""Times wavec beside LLVM on one suite."""

from __future__ import annotations

import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from conformance.cases import Module, llvm_commands, wavec_command
from conformance.commands import ToolError, in_parallel, say

from .measure import EMPTY_KERNEL, Command, Cost, cost_of, in_turn, peak_megabytes, timed

SMALLEST_SHARE_SHOWN = 0.02
SECONDS_IN_TURN = 1.5


def global_isel_commands(module: Module, work: Path) -> list[Command]:
    *optimizer, llc = llvm_commands(module, work)
    return [*optimizer, [*llc, "-global-isel", "-global-isel-abort=0"]]  # falls back where it must


# The others are compared with the first.
COMPILERS: dict[str, Callable[[Module, Path], Sequence[Command]]] = {
    "wavec -O3": lambda module, work: [wavec_command(module, "hsaco", work / "out")],
    "wavec -O0": lambda module, work: [wavec_command(replace(module, wavec_flags=("-O0",)), "hsaco", work / "out")],
    "llc -O3": llvm_commands,
    "llc -O0": lambda module, work: llvm_commands(module, work, "-O0"),
    "llc -O3 GlobalISel": global_isel_commands,
}


def count_instructions(module: Module) -> int:
    bodies = re.findall(r"^define .*?^}", module.path.read_text(errors="replace"), re.MULTILINE | re.DOTALL)
    instruction = r"^\s*(%\S+ = |(tail |notail )?call |store |br |ret\b|switch |fence |unreachable)"
    return sum(len(re.findall(instruction, body, re.MULTILINE)) for body in bodies)


def measure_in_turn(module: Module, names: Sequence[str], work: Path) -> dict[str, Cost]:
    """Leaves out the compilers that fail on it."""
    empty = replace(module, path=work / "empty" / "empty.ll")
    empty.path.parent.mkdir(exist_ok=True)
    empty.path.write_text(EMPTY_KERNEL)
    peaks: dict[str, float] = {}
    timers: list[Callable[[], float]] = []
    for name in names:
        commands_for = COMPILERS[name]
        try:
            commands, start_up = commands_for(module, work), commands_for(empty, empty.path.parent)
            peaks[name] = max(map(peak_megabytes, commands))
        except ToolError as error:
            say(f"{name} fails on {module}: {error}")
            continue
        timers += [partial(timed, *commands), partial(timed, *start_up)]
    times = in_turn(timers, SECONDS_IN_TURN)
    return dict(zip(peaks, map(cost_of, times[::2], times[1::2], peaks.values()), strict=True))


def measure_module(module: Module, work: Path) -> dict[str, Cost]:
    """wavec has rounds of its own: right after LLVM, its start-up varies by more than a small kernel takes."""
    ours = [name for name in COMPILERS if name.startswith("wavec")]
    theirs = [name for name in COMPILERS if name not in ours]
    return measure_in_turn(module, ours, work) | measure_in_turn(module, theirs, work)


def print_pass_shares(modules: Sequence[Module], work: Path) -> None:
    milliseconds: dict[str, float] = defaultdict(float)
    for module in modules:
        command = [*wavec_command(module, "hsaco", work / "out"), "-time-passes"]
        report = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stderr
        for name, time in re.findall(r"^(\S+) +([\d.]+) +[\d.]+%$", report, re.MULTILINE):
            milliseconds[name] += float(time)
    total = sum(milliseconds.values())
    shares = sorted(((time / total, name) for name, time in milliseconds.items()), reverse=True)
    shown = [f"{name} {share:.0%}" for share, name in shares if share >= SMALLEST_SHARE_SHOWN]
    print(f"\nShare of wavec's time: {', '.join(shown)}.")


@dataclass(frozen=True)
class Comparison:
    title: str
    net_seconds: dict[str, float]  # by compiler; empty if no module suits them all
    wavec_accepts_all: bool


def compare(modules: Sequence[Module], work: Path) -> Comparison:
    """Print a table for the modules that every compiler accepts."""
    title = f"{modules[0].suite} for {modules[0].mcpu}"
    measured = in_parallel(title, lambda module: measure_module(module, work), modules, jobs=1)
    rows = {module: costs for module, costs in zip(modules, measured, strict=True) if len(costs) == len(COMPILERS)}
    print(f"\n## {title}: {len(rows)} of {len(modules)} modules\n")
    if not rows:
        return Comparison(title, {}, False)

    instructions = geometric_mean(map(count_instructions, rows))
    net = {name: geometric_mean(row[name].net_seconds for row in rows.values()) for name in COMPILERS}
    print(f"| {'compiler':18} | whole ms | start-up ms |  net ms | net over wavec | us per instruction | peak MB |")
    print(f"|{'':-<20}|---------:|------------:|--------:|---------------:|-------------------:|--------:|")
    for name in COMPILERS:
        whole = geometric_mean(row[name].seconds for row in rows.values())
        start_up = median(row[name].seconds - row[name].net_seconds for row in rows.values())
        peak = max(row[name].megabytes for row in rows.values())
        print(
            f"| {name:18} | {whole * 1e3:8.2f} | {start_up * 1e3:11.2f} | {net[name] * 1e3:7.2f} "
            f"| {net[name] / net['wavec -O3']:14.1f} | {net[name] / instructions * 1e6:18.2f} | {peak:7.1f} |"
        )
    print_pass_shares(list(rows), work)
    return Comparison(title, net, all("wavec -O3" in costs and "wavec -O0" in costs for costs in measured))
