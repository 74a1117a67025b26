"""Own and delegated layers in turns. Prints the type of each layer that ran."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from support.networks import on_cpu


def roll(x):
    return ops.roll(x, np.array([1]), np.array([3]))


x = ops.parameter([1, 2, 3, 4], np.float32)
y = ops.interpolate(x, np.array([8]), "nearest", "sizes", [0, 0, 0, 1], [0] * 4, axes=np.array([3]))
if sys.argv[1:] != ["padded"]:
    first = roll(y)
    second = ops.cum_sum(first, 3)
    y = roll(ops.add(ops.multiply(second, first), roll(np.arange(8, dtype=np.float32).reshape(1, 1, 1, 8))))
model = ov.Model([y], [x])
values = np.arange(24, dtype=np.float32).reshape(1, 2, 3, 4) % 7
core = ov.Core()
request = core.compile_model(model, "NPU", {"PERF_COUNT": True}).create_infer_request()
np.testing.assert_array_equal(request.infer(values)[0], on_cpu(core, model)(values)[0])
print(*(layer.node_type for layer in request.profiling_info))
