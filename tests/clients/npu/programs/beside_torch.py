"""Prints how far a convolution on the NPU lies from PyTorch's, whose libraries are all loaded globally."""

import ctypes
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import torch

ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libtorch_cpu.so"), ctypes.RTLD_GLOBAL)
torch.manual_seed(0)
image, weights, threads = torch.randn(1, 32, 56, 56), torch.randn(64, 32, 3, 3), torch.get_num_threads()
expected = torch.conv2d(image, weights).numpy()
x = ops.parameter(list(image.shape), np.float32)
model = ov.Model([ops.convolution(x, weights.numpy(), [1, 1], [0, 0], [0, 0], [1, 1])], [x])
actual = ov.Core().compile_model(model, "NPU")(image.numpy())[0]
assert torch.get_num_threads() == threads
np.testing.assert_array_equal(torch.conv2d(image, weights), expected)
print(np.linalg.norm(actual - expected) / np.linalg.norm(expected))
