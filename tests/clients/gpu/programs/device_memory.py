"""As launch.py, but in device memory, which only copies can reach."""

import sys
from pathlib import Path

import numpy as np

from support.level_zero import Gpu, Local

gpu = Gpu()
host = gpu.array(np.arange(80, dtype=np.int32))
x, out = (gpu.device_memory(host.nbytes) for _ in range(2))
for each in (x, out):
    gpu.copy(each, host, host.nbytes)
arguments = np.uint64(x.value), np.uint64(out.value), Local(16), np.int32(10)
gpu.launch(gpu.module(Path(sys.argv[1]).read_bytes()), "k", (2,), (4,), *arguments)
gpu.copy(host, out, host.nbytes)
print(*host)
