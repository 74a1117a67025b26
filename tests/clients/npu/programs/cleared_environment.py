"""cleared_environment.py import|infer: overflows fp16, having cleared its environment before that step."""

import os
import sys

if sys.argv[1] == "import":
    os.environ.clear()

import numpy as np
import openvino as ov
import openvino.opset13 as ops

x = ops.parameter([1], np.float32)
compiled = ov.Core().compile_model(ov.Model([ops.multiply(x, x)], [x]), "NPU")
os.environ.clear()
compiled(np.float32([300]))
