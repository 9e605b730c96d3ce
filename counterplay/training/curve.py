"""Draws a run's learning curves."""

import io
import math
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from counterplay.folders import replace_file
from counterplay.training.journal import EVALUATIONS_FILE, METRICS_FILE, figures, read_rows

CURVE_FILE = "curve.png"
_COLUMNS = 3
_MOST_POINTS = 200
# Positive figures that fall by this factor get a logarithmic axis. A rising total never does.
_WIDE_RANGE = 300

_Points = list[tuple[int, float]]


def draw_curves(folder: Path, title: str, step_name: str) -> None:
    """A panel for each figure. Those of one kind against several opponents share theirs."""
    panels: defaultdict[str, defaultdict[str, _Points]] = defaultdict(lambda: defaultdict(list))
    for file, prefix in ((EVALUATIONS_FILE, "evaluation "), (METRICS_FILE, "")):
        for row in read_rows(folder / file):
            for name, value in figures(row).items():
                kind, _, label = name.partition("/")
                panels[prefix + kind][label].append((row["steps"], value))
    panels.pop("evaluation games", None)
    if not panels:
        return
    rows = math.ceil(len(panels) / _COLUMNS)
    columns = math.ceil(len(panels) / rows)
    figure = Figure((max(6, 4.2 * columns), 3 * rows + 0.4), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for place, (name, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place, sharex=next(iter(figure.axes), None))
        axes.set(title=name.replace("_", " "), xlabel=step_name)
        _draw_panel(axes, lines)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    replace_file(folder / CURVE_FILE, picture.getvalue())


def _draw_panel(axes: Axes, lines: dict[str, _Points]) -> None:
    for label, points in lines.items():
        steps, values = _thinned(points)
        axes.plot(steps, values, marker="." if len(steps) < 40 else "", label=label[-40:])
        if values.min() > 0 and values.max() > _WIDE_RANGE * values[-1]:
            axes.set_yscale("log")
    if any(lines):
        axes.legend()
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _thinned(points: _Points) -> tuple[np.ndarray, np.ndarray]:
    """Averages rows that lie close, each weighted by the steps that it covers."""
    steps, values = np.array(points, float).T
    if len(steps) <= _MOST_POINTS:
        return steps, values
    bins = np.unique(np.ceil(steps / steps[-1] * _MOST_POINTS), return_inverse=True)[1]
    spans = np.diff(steps, prepend=0)
    totals = np.bincount(bins, spans)
    return np.bincount(bins, spans * steps) / totals, np.bincount(bins, spans * values) / totals
