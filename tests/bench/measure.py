"""Compares zesim with a peer in turns, so that both meet the same machine."""

import json
import re
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"


@dataclass
class Row:
    work: str
    peer: str
    unit: str
    own: float
    other: float
    ratios: list  # the quartiles of the ratios in each turn
    goal: float | None = None
    goal_is_least: bool = False

    @classmethod
    def of(cls, work, peer, unit, pairs, *goal):
        own, other = (statistics.median(side) for side in zip(*pairs, strict=True))
        ratios = statistics.quantiles([a / b for a, b in pairs], method="inclusive")
        return cls(work, peer, unit, own, other, ratios, *goal)

    def is_met(self):
        return self.ratios[1] >= self.goal if self.goal_is_least else self.ratios[1] <= self.goal

    def __str__(self):
        low, ratio, high = (f"{each:.3g}" for each in self.ratios)
        goal = (
            ""
            if self.goal is None
            else f"{'≤≥'[self.goal_is_least]} {self.goal:g}{'' if self.is_met() else ', **missed**'}"
        )
        amounts = (f"{each:,.{0 if each >= 100 else 1}f} {self.unit}" for each in (self.own, self.other))
        return f"| {' | '.join([self.work, self.peer, *amounts, ratio, f'{low} to {high}', goal])} |"


HEADER = "| work | peer | zesim | peer's | ratio | quartiles | goal |\n|---|---|---|---|---|---|---|"


def peak_megabytes():
    """Of this process alone: getrusage would include what its parent had when it started."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def milliseconds(work, runs=1):
    start = time.perf_counter()
    for _ in range(runs):
        work()
    return 1000 * (time.perf_counter() - start) / runs


def alternate(own, other, turns, runs=1):
    """Each turn starts with an untimed run, in which the other side's threads go to sleep."""

    def turn(work):
        work()
        return milliseconds(work, runs)

    return [(turn(own), turn(other)) for _ in range(turns)]


def in_processes(own, other, turns):
    """For two commands that each print a list of figures: the pairs for each figure."""
    both = [
        [json.loads(subprocess.check_output(list(map(str, each)))) for each in (own, other)]
        for _ in range(turns)
    ]
    return [[(a[i], b[i]) for a, b in both] for i in range(len(both[0][0]))]
