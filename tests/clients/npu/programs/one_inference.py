"""one_inference.py [overflow] [crash]: squares a number on the NPU."""

import os
import signal
import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

x = ops.parameter([1], np.float32)
model = ov.Model([ops.multiply(x, x, name=os.environ.get("LAYER_NAME", "square"))], [x])
print(
    ov.Core().compile_model(model, "NPU")(np.float32([300 if "overflow" in sys.argv else 3]))[0], flush=True
)
if "crash" in sys.argv:
    os.kill(os.getpid(), signal.SIGKILL)
