"""asynchronous.py [draw]: doubles frames, and may draw on one while its request is in flight."""

import sys
import time

import numpy as np
import openvino as ov
import openvino.opset13 as ops

x = ops.parameter([2, 500], np.float32, name="frame")
request = ov.Core().compile_model(ov.Model([ops.add(x, x)], [x]), "NPU").create_infer_request()
frame, result = request.get_input_tensor().data, request.get_output_tensor().data
for value in (1, 2):
    frame[:] = value
    request.start_async()
    # OpenVINO submits on a thread of its own. The poison shows that it has.
    while not np.isnan(result).all():
        assert not request.wait_for(0), "The output was never poisoned."
        time.sleep(0.001)
    if "draw" in sys.argv:
        frame[1, 7] = 0
    request.wait()
    print(int(result.max()))
