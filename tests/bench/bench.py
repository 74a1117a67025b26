"""bench.py PLOT [PART...]: prints the rows of docs/performance.md with their goals, and draws some."""

import sys

from matplotlib import pyplot

import first_runs
import models
import native
from measure import HEADER

PARTS = [
    models.inference,
    models.bounded,
    models.one_op,
    models.language,
    models.whole_processes,
    models.numerics,
    models.cached_verdict,
    native.bindings,
    native.kernels,
    native.barriers,
    first_runs.cold_cache,
    native.command,
    native.checked,
    native.growth,
]


def draw(rows, path):
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "zesim", "font.size": 9}
    figure, axes = pyplot.subplots(figsize=(8, 1 + len(rows) / 4), layout="constrained")
    low, middle, high = ([row.ratios[i] for row in rows] for i in range(3))
    places = range(len(rows))
    axes.hlines(places, low, high, color="tab:blue")
    axes.scatter(middle, places, color="tab:blue", label="median and quartiles", s=16)

    axes.set_yticks(places, [f"{row.work} / {row.peer}".replace("`", "") for row in rows])
    axes.set(xlabel="ratio to the peer", xlim=0, ylim=(len(rows), -1))
    axes.axvline(1, color="lightgrey", zorder=0)
    axes.legend(loc="upper right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


print(HEADER)
rows = []
for part in PARTS:
    for row in part() if part.__name__ in (sys.argv[2:] or [part.__name__]) else []:
        print(row, flush=True)
        rows.append(row)
draw([row for row in rows if row.peer in ("CPU plugin", "PoCL, unchecked")], sys.argv[1])
