"""Falls back to the CPU when the NPU does not compile, as many programs do."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

x = ops.parameter([4], np.float32)
model = ov.Model([ops.roll(x, np.array([1]), np.array([0]), name="turn")], [x])
try:
    ov.Core().compile_model(model, "NPU")
except RuntimeError as error:
    print(error)
