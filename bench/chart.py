"""Draws the compilers' net times as bars, a group for each suite."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

COLOURS = ("#c8372d", "#eda39b", "#3b4a5a", "#b4bfca", "#77889a")


def draw_chart(suites: Mapping[str, Mapping[str, float]], processor: str, path: Path) -> None:
    """`suites` gives seconds by compiler. Each suite has a linear scale of its own."""
    figure = Figure(figsize=(7.5, 0.6 + 1.45 * len(suites)), layout="constrained")
    for axes, (title, seconds) in zip(figure.subplots(len(suites), squeeze=False)[:, 0], suites.items(), strict=True):
        milliseconds = [time * 1e3 for time in seconds.values()]
        bars = axes.barh(list(seconds), milliseconds, color=COLOURS)
        axes.bar_label(bars, [f"{time:.{1 if time < 10 else 0}f} ms" for time in milliseconds], padding=4)
        axes.set_title(title, loc="left", fontsize="medium", fontweight="bold")
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.set_xticks([])
        axes.tick_params(length=0)
        axes.set_frame_on(False)
    figure.supxlabel(f"CPU time for a module, net of start-up: geometric means on {processor}", fontsize="small")
    path.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "wavec"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None)
