"""Prints the first value of a state that the model starts at 5."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

x = ops.parameter([1], np.float32)
total = ops.add(ops.read_value(ops.constant(np.array([5], np.float32)), "total", np.float32, [1]), x)
model = ov.Model([ops.result(total)], [ops.assign(total, "total")], [x])
print(ov.Core().compile_model(model, "NPU")([np.zeros(1, np.float32)])[0][0])
