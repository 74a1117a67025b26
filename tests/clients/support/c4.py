"""One request's prefill with the C4 kernel, for programs that launch it themselves."""

from pathlib import Path

import numpy as np

SOURCE = (Path(__file__).parents[3] / "runtime/kernels/c4.cl").read_text()
CHANNELS = 512


def prefill(tokens, stride):
    """The kernel's name, its grid and its arguments, of which the sixth is the output."""
    random = np.random.default_rng(1)
    ends = np.arange(3, tokens, 4, dtype=np.uint32)
    plan = np.stack([ends + 1, ends, 0 * ends, 0 * ends], axis=1)
    x = random.standard_normal((tokens, stride), np.float32)
    bias = random.standard_normal((8, CHANNELS), np.float32)
    state, out = np.zeros((8, 4 * CHANNELS), np.float32), np.zeros((len(ends), CHANNELS), np.float32)
    arguments = [x, np.int64(stride), state, bias, plan, out, np.int32(CHANNELS)]
    return "c4_prefill", (CHANNELS // 128, len(ends)), (32, 1), arguments
