"""Unmodified dpctl and dpnp. The argument is a SPIR-V module whose kernel `k` doubles integers."""

import sys
from pathlib import Path

import dpctl
import dpctl.memory
import dpctl.program
import dpnp
import numpy as np

queue = dpctl.SyclQueue("level_zero:gpu")
kernel = dpctl.program.create_program_from_spirv(queue, Path(sys.argv[1]).read_bytes()).get_sycl_kernel("k")
memory = dpctl.memory.MemoryUSMShared(4 * 100, queue=queue)
numbers = np.ndarray(100, np.int32, memory)
numbers[:] = np.arange(100)
queue.submit(kernel, [memory], [100])
np.testing.assert_array_equal(numbers, 2 * np.arange(100))

host = np.random.default_rng(1).standard_normal((64, 2560), np.float32)
device = dpnp.asarray(host, sycl_queue=queue)
for expression in [
    "x[:, :2048] + 1",
    "x[::-2, 2048:] * x[:32, :512]",
    "x.T.copy()",
    "x[:, 1::3].T.copy()",
    "x.sum(axis=1)",
    "x[:, :2048].sum(axis=0)",
    "x.sum()",
    "x.max(axis=1)",
    "x.min()",
    "x.argmax(axis=0)",
    "x + x",
    "x * x",
    "xp.exp(x)",
    "xp.tanh(x[:, :99])",
    "xp.cumsum(x[:, :300], axis=1)",
    "xp.sort(x[:4], axis=1)",
    "xp.where(x > 0, x, 0).astype('i4')",
    "(x > 3).any(axis=1)",
    "x[x > 2]",
]:
    actual = dpnp.asnumpy(eval(expression, {"x": device, "xp": dpnp}))
    expected = eval(expression, {"x": host, "xp": np})
    tolerance = 1e-3 if "sum" in expression else 1e-6
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=tolerance, err_msg=expression)
