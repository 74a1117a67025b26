"""windows.py [imported|then-dense]: computes from one window into another, and checks nothing."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

core = ov.Core()
x = ops.parameter([4, 4], np.float16, name="x")
y = ops.softmax(ops.matmul(ops.tanh(x), x, False, False), 1)
x.output(0).set_names({"x"})
y.output(0).set_names({"y"})
compiled = core.compile_model(ov.Model([y], [x]), "NPU", {"NPU_ENABLE_STRIDES_FOR": "x,y"})
if "imported" in sys.argv:
    compiled = core.import_model(compiled.export_model(), "NPU")
request = compiled.create_infer_request()
source, target = (
    core.get_default_context("NPU").create_host_tensor(ov.Type.f16, ov.Shape([16, 16])) for _ in range(2)
)
source.data[:] = np.random.default_rng(0).normal(size=(16, 16))
request.set_tensor("x", ov.Tensor(source, [1, 2], [5, 6]))
request.set_tensor("y", ov.Tensor(target, [3, 4], [7, 8]))
request.infer()
if "then-dense" in sys.argv:
    compiled.create_infer_request().infer([source.data[:4, :4]])
