"""Gives one request a new tensor for each frame, which makes OpenVINO update its recorded list."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

core = ov.Core()
x = ops.parameter([1, 256], np.float32)
request = core.compile_model(ov.Model([ops.add(x, x)], [x]), "NPU").create_infer_request()
for value in (1, 2, 3):
    frame = core.get_default_context("NPU").create_host_tensor(ov.Type.f32, ov.Shape([1, 256]))
    frame.data[:] = value
    request.set_input_tensor(frame)
    request.infer()
    print(int(request.get_output_tensor().data.min()))
