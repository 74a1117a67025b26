"""surprises.py within|short|unequal|padded: what OpenVINO lets a program do with shapes. The last fails."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

core = ov.Core()
if sys.argv[1] == "padded":
    inputs = [ops.parameter(shape, np.float32) for shape in ([1, 5, 4], [1, 2, 5])]
    kept = ops.non_max_suppression(*inputs, ops.constant(np.int64(3)), name="kept")
    rows = core.compile_model(ov.Model([kept.output(0)], inputs), "NPU")(
        [np.ones(each.shape) for each in inputs]
    )[0]
    sys.exit(int((rows < 0).any()))

a, b = (ops.parameter(ov.PartialShape("2,4..9"), np.float32, name=name) for name in "ab")
compiled = core.compile_model(ov.Model([ops.add(a, b, name="sum")], [a, b]), "NPU")
widths = {"short": (3, 3), "unequal": (5, 6), "within": (4, 4)}[sys.argv[1]]
print(compiled([np.ones((2, width), np.float32) for width in widths])[0].sum())
