"""The CPU time of a cold compilation in Triton and in tinygrad, front ends included, with LLVM and with wavec.

It needs the installed wavec package and the framework. Each measurement is a fresh process with an empty cache.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from conformance.commands import run

Work = Iterator[tuple[str, Callable[[], object]]]
Times = dict[str, float]

START_UP = "start-up"
WAYS = {"LLVM": {"WAVEC": "0"}, "wavec": {"WAVEC": "1"}}
TRITON_WAYS = WAYS | {"wavec after LLVM's optimizer": {"WAVEC": "1", "WAVEC_LLVM_OPTIMIZER": "1"}}


def triton_work(folder: Path, mcpu: str) -> Work:
    sys.path.insert(0, str(folder))
    kernels = importlib.import_module("make_cases")
    for name in sorted(kernels.CASES):
        if launch := kernels.build(name, mcpu):
            yield name, partial(kernels.compile_launch, launch, mcpu)


def tinygrad_work() -> Work:
    """From tensors to code objects: the NULL device schedules, lowers and compiles, and runs nothing."""
    from tinygrad import Tensor, dtypes

    def half(*shape: int) -> Any:
        return Tensor.empty(*shape, dtype=dtypes.half)

    def train_convolution() -> Any:
        image, weights = Tensor.empty(8, 16, 32, 32), Tensor.empty(32, 16, 3, 3)
        return image.conv2d(weights, padding=1).relu().max_pool2d().square().mean().gradient(image, weights)

    programs: dict[str, Callable[[], Any]] = {
        "add": lambda: [Tensor.empty(1000) + 1],
        "attention": lambda: [half(2, 8, 256, 64).scaled_dot_product_attention(*half(2, 2, 8, 256, 64))],
        "convolution": lambda: [half(4, 64, 56, 56).conv2d(half(64, 64, 3, 3), padding=1).relu()],
        "cumsum": lambda: [Tensor.empty(64, 4096).cumsum(1)],
        "gelu": lambda: [Tensor.empty(512, 3072).gelu()],
        "layernorm": lambda: [Tensor.empty(512, 768).layernorm()],
        "matmul": lambda: [half(1024, 1024) @ half(1024, 1024)],
        "sine": lambda: [Tensor.empty(4096).sin()],
        "softmax": lambda: [Tensor.empty(256, 1000).softmax()],
        "training": train_convolution,
    }
    for name, program in programs.items():
        yield name, partial(lambda make: Tensor.realize(*make()), program)


def time_each(work: Work) -> Times:
    """The first item counts as start-up, with all that the process did before it."""
    next(work)[1]()
    times = {START_UP: time.process_time()}
    for name, compile_it in work:
        start = time.process_time()
        with suppress(Exception):  # such as a kernel that this Triton no longer takes; the table gives the count
            compile_it()
            times[name] = time.process_time() - start
    return times


def measure(mcpu: str, variables: dict[str, str]) -> Times:
    with tempfile.TemporaryDirectory() as cache:
        cold = {"TRITON_CACHE_DIR": cache, "CCACHE": "0", "PARALLEL": "0", "DEV": f"NULL:AMDLLVM:{mcpu}"}
        os.environ.update(cold | {"WAVEC_STRICT": "1", "WAVEC_LLVM_OPTIMIZER": "0"} | variables)
        return dict(json.loads(run([sys.executable, "-m", "bench.frameworks", "--child", *sys.argv[1:]])))


def print_table(runs: dict[str, list[Times]]) -> None:
    names = set.intersection(*(set(times) for way in runs.values() for times in way))
    least = {way: {name: min(times[name] for times in runs[way]) for name in names} for way in runs}
    names.remove(START_UP)
    print(f"| {len(names)} inputs | Start-up | Each | All | Faster | Range |\n|-|-|-|-|-|-|")
    for way, times in least.items():
        gains = [least["LLVM"][name] / times[name] for name in names]
        each, whole = geometric_mean(times[name] for name in names), sum(times[name] for name in names)
        print(
            f"| {way} | {times[START_UP]:.2f} s | {each * 1000:.0f} ms | {whole:.2f} s "
            f"| {geometric_mean(gains):.2f} | {min(gains):.2f} to {max(gains):.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--triton", type=Path, metavar="KERNELS", help="as for conformance.triton_cases; else tinygrad")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("--runs", type=int, default=3, help="each input's least time counts")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(time_each(triton_work(options.triton, options.mcpu) if options.triton else tinygrad_work())))
        return
    ways = TRITON_WAYS if options.triton else WAYS
    runs: dict[str, list[Times]] = {way: [] for way in ways}
    for _ in range(options.runs):
        for way, variables in ways.items():
            runs[way].append(measure(options.mcpu, variables))
    print_table(runs)


if __name__ == "__main__":
    main()
