"""Launches the C4 kernel of a module on rows of any stride, with no check on the host."""

import sys
from pathlib import Path

from support import c4
from support.level_zero import Gpu

gpu = Gpu()
name, groups, size, arguments = c4.prefill(64, int(sys.argv[2]))
placed = gpu.placed(arguments)
gpu.launch(gpu.module(Path(sys.argv[1]).read_bytes()), name, groups, size, *placed)
