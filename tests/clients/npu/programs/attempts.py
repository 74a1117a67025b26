"""attempts.py COUNT [KEY=VALUE]...: prints "ok" or the error of each inference, or that of compiling."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

x = ops.parameter([1, 16, 8, 8], np.float32, name="x")
model = ov.Model(
    [ops.convolution(x, np.ones((16, 16, 1, 1), np.float32), [1, 1], [0, 0], [0, 0], [1, 1], name="sum")], [x]
)
try:
    request = (
        ov.Core()
        .compile_model(model, "NPU", dict(pair.split("=") for pair in sys.argv[2:]))
        .create_infer_request()
    )
except RuntimeError as error:
    print("refused:", " ".join(str(error).split()))
    sys.exit()
for i in range(int(sys.argv[1])):
    try:
        print(
            "ok"
            if (request.infer(np.full((1, 16, 8, 8), i + 1, np.float32))[0] == 16 * (i + 1)).all()
            else "wrong"
        )
    except RuntimeError as error:
        print("failed:", " ".join(str(error).split()))
