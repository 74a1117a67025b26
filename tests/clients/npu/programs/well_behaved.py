"""Replaces tensors, runs requests in parallel, and binds windows of one buffer side by side."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

core = ov.Core()
x = ops.parameter([1, 2, 8, 8], np.float32, name="x")
y = ops.add(x, x)
x.output(0).set_names({"x"})
y.output(0).set_names({"y"})
model = ov.Model([y], [x])
values = np.arange(128, dtype=np.float32).reshape(1, 2, 8, 8)

request = core.compile_model(model, "NPU").create_infer_request()
for i in range(5):
    request.set_tensor("x", ov.Tensor(values + i))
    request.set_tensor("y", ov.Tensor(np.zeros_like(values)))
    request.infer()
    np.testing.assert_array_equal(request.get_tensor("y").data, 2 * (values + i))

queue = ov.AsyncInferQueue(core.compile_model(model, "NPU", {"PERFORMANCE_HINT": "THROUGHPUT"}), 8)
right = []
queue.set_callback(lambda done, i: right.append((done.get_tensor("y").data == 2 * (values + i)).all()))
for i in range(200):
    queue.start_async(values + i, i)
queue.wait_all()
assert right == [True] * 200

# Strides came with 2026.0.
if not ov.__version__.startswith("2025"):
    request = core.compile_model(model, "NPU", {"NPU_ENABLE_STRIDES_FOR": "x,y"}).create_infer_request()
    frame = core.get_default_context("NPU").create_host_tensor(ov.Type.f32, ov.Shape([1, 2, 8, 24]))
    frame.data[..., :8] = values
    for left in (0, 8):
        request.set_tensor("x", ov.Tensor(frame, [0, 0, 0, left], [1, 2, 8, left + 8]))
        request.set_tensor("y", ov.Tensor(frame, [0, 0, 0, left + 8], [1, 2, 8, left + 16]))
        request.infer()
    np.testing.assert_array_equal(frame.data[..., 16:], 4 * values)
