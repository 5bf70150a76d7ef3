"""The time and memory that a command takes."""

from __future__ import annotations

import resource
import statistics
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.commands import run

Command = Sequence[str | Path]

MOST_RUNS = 5
ENOUGH_SECONDS = 0.1  # a command that has taken this long in all is not repeated
MOST_ROUNDS, ENOUGH_ROUND_SECONDS = 31, 15  # for commands that take turns
SMALLEST_SECONDS = 50e-6  # a difference between two process times means nothing below this
EMPTY_KERNEL = "define amdgpu_kernel void @empty() {\n  ret void\n}\n"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def seconds_beyond(self, start_up: Cost) -> float:
        return max(self.seconds - start_up.seconds, SMALLEST_SECONDS)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: Command) -> float:
    """CPU time. No other child may end meanwhile."""
    before = children_seconds()
    run(command)
    return children_seconds() - before


def medians_in_turn(timers: Sequence[Callable[[], float]]) -> list[float]:
    """The timers take turns, so that a change in the machine's speed meets them all and cancels in a ratio."""
    rounds: list[list[float]] = []
    while len(rounds) < MOST_ROUNDS and sum(map(sum, rounds)) < ENOUGH_ROUND_SECONDS:
        rounds.append([timer() for timer in timers])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def measure_one(command: Command) -> Cost:
    # GNU time reads the peak, because a direct child would inherit this process's own.
    with tempfile.NamedTemporaryFile("r") as report:
        times = [timed(["time", "-f", "%M", "-o", report.name, *command])]
        megabytes = int(report.read()) / 1024
    while len(times) <= MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        times.append(timed(command))
    return Cost(min(times), megabytes)


def measure(commands: Sequence[Command]) -> Cost:
    """The least CPU time of several runs and the peak memory, for commands that run one after another."""
    costs = [measure_one(command) for command in commands]
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
