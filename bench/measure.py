"""The time and memory that a command takes."""

from __future__ import annotations

import resource
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from conformance.commands import run

Command = Sequence[str | Path]

MOST_ROUNDS = 31
ENOUGH_SECONDS = 15.0  # rounds that have taken this long in all are not repeated
SMALLEST_SECONDS = 50e-6  # a difference between two process times means nothing below this
EMPTY_KERNEL = "define amdgpu_kernel void @empty() {\n  ret void\n}\n"


@dataclass(frozen=True)
class Cost:
    seconds: float
    net_seconds: float  # less the start-up
    megabytes: float


def cost_of(times: Sequence[float], start_ups: Sequence[float], megabytes: float) -> Cost:
    """Each time is paired with the start-up of the same round."""
    net = median(time - start_up for time, start_up in zip(times, start_ups, strict=True))
    return Cost(median(times), max(net, SMALLEST_SECONDS), megabytes)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(*commands: Command) -> float:
    """CPU time. No other child may end meanwhile."""
    before = children_seconds()
    for command in commands:
        run(command)
    return children_seconds() - before


def in_turn(timers: Sequence[Callable[[], float]], enough_seconds: float = ENOUGH_SECONDS) -> list[Sequence[float]]:
    """The times of each timer. They take turns, so that a change in the machine's speed cancels in a ratio."""
    rounds: list[list[float]] = []
    while len(rounds) < MOST_ROUNDS and sum(map(sum, rounds)) < enough_seconds:
        rounds.append([timer() for timer in timers])
    return list(zip(*rounds, strict=True))


def peak_megabytes(command: Command) -> float:
    # GNU time reads the peak, because a direct child would inherit this process's own.
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "-f", "%M", "-o", report.name, *command])
        return int(report.read()) / 1024
