"""planning.py ZESIM: times all of `zesim explain` beside the CPU plugin's compile, for `./dev bench`."""

import statistics
import subprocess
import sys
import tempfile
import time

import openvino as ov

from networks import NETWORKS, on_cpu

ROUNDS = 9


def milliseconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - start) * 1000


core = ov.Core()
print(f"\nMedian of {ROUNDS} plans\n{'network':<16}{'zesim ms':>10}{'CPU ms':>10}{'ratio':>8}")
with tempfile.TemporaryDirectory() as folder:
    for name in ("resnet50", "minilm"):
        path = f"{folder}/{name}.xml"
        ov.save_model(NETWORKS[name]()[0], path, compress_to_fp16=False)
        model, command = core.read_model(path), [sys.argv[1], "explain", path]
        rounds = [
            (
                milliseconds(subprocess.run, command, check=True, capture_output=True),
                milliseconds(on_cpu, core, model),
            )
            for _ in range(ROUNDS)
        ]
        plan, cpu = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name:<16}{plan:>10.1f}{cpu:>10.1f}{plan / cpu:>8.3f}")
