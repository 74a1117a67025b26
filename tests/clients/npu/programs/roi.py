"""roi.py npu|ordinary: moves an input and an output window around frames in that kind of memory."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from support.networks import on_cpu

MARGIN = 12345
core = ov.Core()
print(ov.__version__)
random = np.random.default_rng(0)

x = ops.parameter([1, 2, 9, 6], np.float16, name="x")
y = ops.convolution(x, random.normal(size=(3, 2, 3, 3)).astype(np.float16), [1, 1], [1, 1], [1, 1], [1, 1])
x.output(0).set_names({"x"})
y.output(0).set_names({"y"})
model = ov.Model([y], [x])
request = core.compile_model(model, "NPU", {"NPU_ENABLE_STRIDES_FOR": "x,y"}).create_infer_request()
reference = on_cpu(core, model)


def frame(shape):
    if sys.argv[1] == "npu":
        return core.get_default_context("NPU").create_host_tensor(ov.Type.f16, ov.Shape(shape))
    return ov.Tensor(ov.Type.f16, shape)


def window(parent, start, shape):
    stop = [first + length for first, length in zip(start, shape, strict=True)]
    return ov.Tensor(parent, start, stop), tuple(map(slice, start, stop))


source, target = frame([1, 4, 20, 30]), frame([1, 5, 16, 10])
source.data[:] = random.normal(size=source.data.shape)
for read_at, write_at in [
    ([0, 0, 0, 0], [0, 1, 3, 2]),
    ([0, 1, 5, 7], [0, 0, 0, 0]),
    ([0, 2, 11, 24], [0, 2, 7, 4]),
]:
    target.data[:] = MARGIN
    read, read_slices = window(source, read_at, [1, 2, 9, 6])
    written, written_slices = window(target, write_at, [1, 3, 9, 6])
    request.set_tensor("x", read)
    request.set_tensor("y", written)
    request.infer()

    expected = reference(source.data[read_slices].copy())[0]
    np.testing.assert_allclose(target.data[written_slices], expected, rtol=1e-3, atol=1e-4)
    target.data[written_slices] = MARGIN
    assert (target.data == np.float16(MARGIN)).all(), "a margin was written"
