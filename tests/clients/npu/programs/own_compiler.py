"""Hands the driver an ELF file, as an OpenVINO with a compiler of its own does."""

import io

import numpy as np
import openvino as ov
import openvino.opset13 as ops

x = ops.parameter([4], np.float32)
core, stream = ov.Core(), io.BytesIO()
core.compile_model(ov.Model([ops.relu(x)], [x]), "NPU").export_model(stream)
core.import_model(stream.getvalue().replace(b"ZESI", b"\x7fELF", 1), "NPU")
