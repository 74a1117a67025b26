"""upscaler.py MODEL.xml: writes a model that early compilers cannot tile (openvinotoolkit/openvino#29029)."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

image = ops.parameter([1, 8, 23, 80], np.float32, name="image")
weights = np.random.default_rng(0).normal(size=(1024, 8, 3, 3)).astype(np.float32)
features = ops.convolution(image, weights, [1, 1], [1, 1], [1, 1], [1, 1], name="features")
upscale = ops.depth_to_space(features, "blocks_first", 2, name="upscale")
ov.save_model(ov.Model([upscale], [image], "upscaler"), sys.argv[1])
