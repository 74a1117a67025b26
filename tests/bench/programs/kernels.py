"""The C4 kernel with every access checked, beside PoCL, which checks nothing.

Prints pairs of milliseconds; with --once, those of one launch on OpenCL alone. With --alone, those of
five launches on zesim, the megabytes that the process has grown by, and those of the arguments.
"""

import json
import sys

import numpy as np

from measure import alternate, milliseconds, peak_megabytes
from support import c4
from support.level_zero import Gpu, to_spirv
from support.pocl import OpenCl

NAME, GROUPS, SIZE, ARGUMENTS = c4.prefill(4096, 2560)


def on_zesim():
    gpu = Gpu()
    module = gpu.module(to_spirv(c4.SOURCE, "-O0", "-DC4_F32"))
    placed = gpu.placed(ARGUMENTS)
    return lambda: gpu.launch(module, NAME, GROUPS, SIZE, *placed), placed


if sys.argv[1:] == ["--alone"]:
    before = peak_megabytes()
    own, placed = on_zesim()
    own()
    times = [milliseconds(own) for _ in range(5)]
    print(json.dumps([times, peak_megabytes() - before, sum(each.nbytes for each in placed) / 2**20]))
    sys.exit()

peer, read_back = OpenCl(c4.SOURCE, "-DC4_F32").prepare(NAME, GROUPS, SIZE, *ARGUMENTS)
if sys.argv[1:] == ["--once"]:
    print(milliseconds(peer))
    sys.exit()

own, placed = on_zesim()
pairs = alternate(own, peer, 41)
read_back()
np.testing.assert_allclose(placed[5], ARGUMENTS[5], atol=1e-5)
print(json.dumps(pairs))
