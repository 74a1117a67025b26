"""Runs a small network on a window of a larger frame, with no copy. Nothing here knows about zesim."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

core = ov.Core()
print("OpenVINO", ov.__version__.split("-")[0], "lists", core.available_devices)

random = np.random.default_rng(0)
image = ops.parameter([1, 3, 64, 64], np.float32, name="image")
weights = random.normal(size=(16, 3, 3, 3)).astype(np.float32)
features = ops.relu(ops.convolution(image, weights, [1, 1], [1, 1], [1, 1], [1, 1]))
model = ov.Model([ops.reduce_mean(features, np.array([2, 3]))], [image])
on_npu = core.compile_model(model, "NPU", {"NPU_ENABLE_STRIDES_FOR": "image"})

# Strides reach the driver only if the frame is NPU memory. Otherwise OpenVINO copies the window.
frame = core.get_default_context("NPU").create_host_tensor(ov.Type.f32, ov.Shape([1, 3, 480, 640]))
frame.data[:] = random.normal(size=frame.data.shape)
request = on_npu.create_infer_request()
request.set_tensor(on_npu.input(), ov.Tensor(frame, [0, 0, 100, 200], [1, 3, 164, 264]))
request.infer()

on_cpu = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
expected = on_cpu(frame.data[:, :, 100:164, 200:264].copy())[0]
error = np.linalg.norm(request.get_output_tensor().data - expected) / np.linalg.norm(expected)
print(f"A 64x64 window of a 480x640 frame: the NPU differs from the CPU by {error:.3%}")
assert error < 0.01
