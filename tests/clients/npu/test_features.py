"""What OpenVINO does with a driver besides one plain inference. Runs under `zesim run`."""

import io

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import openvino.opset15 as new_ops
import pytest

from support.networks import on_cpu
from support.small_networks import SMALL_NETWORKS

WEIGHTS = np.arange(12, dtype=np.float32).reshape(4, 3)
ROWS = np.arange(8, dtype=np.float32).reshape(2, 4)


@pytest.fixture
def model():
    x = ops.parameter([2, 4], np.float32, name="x")
    return ov.Model([ops.matmul(x, WEIGHTS, False, False, name="product")], [x])


def test_an_exported_and_a_cached_model_give_the_bits_of_a_fresh_one(core, tmp_path):
    model, inputs = SMALL_NETWORKS["small-segmenter"]()
    fresh = core.compile_model(model, "NPU")
    stream = io.BytesIO()
    fresh.export_model(stream)
    first, second = (core.compile_model(model, "NPU", {"CACHE_DIR": str(tmp_path)}) for _ in range(2))
    assert [compiled.get_property("LOADED_FROM_CACHE") for compiled in (first, second)] == [False, True]
    for compiled in (second, core.import_model(stream, "NPU")):
        assert compiled(inputs)[0].tobytes() == fresh(inputs)[0].tobytes()


def test_hetero_leaves_to_the_cpu_what_the_device_refuses(core):
    x = ops.parameter([1, 4, 4], np.float32)
    images = new_ops.col2im(ops.relu(x, name="first"), np.array([3, 3]), np.array([2, 2]))
    images.friendly_name = "refused"
    model = ov.Model([ops.negative(images, name="last")], [x])
    devices = core.query_model(model, "HETERO:NPU,CPU")
    assert [devices[name] for name in ("first", "refused", "last")] == ["NPU", "CPU", "NPU"]
    values = np.arange(-4, 12, dtype=np.float32).reshape(1, 4, 4)
    np.testing.assert_array_equal(
        core.compile_model(model, "HETERO:NPU,CPU")(values)[0], on_cpu(core, model)(values)[0]
    )


def test_parallel_requests_keep_their_own_data(core, model):
    queue = ov.AsyncInferQueue(core.compile_model(model, "NPU", {"PERFORMANCE_HINT": "THROUGHPUT"}))
    results = {}
    queue.set_callback(lambda request, i: results.update({i: request.get_output_tensor().data.copy()}))
    for i in range(40):
        queue.start_async(ROWS + i, i)
    queue.wait_all()
    for i in range(40):
        np.testing.assert_array_equal(results[i], (ROWS + i) @ WEIGHTS)


def test_a_batch_that_the_plugin_splits(core, model):
    model.get_parameters()[0].set_layout(ov.Layout("NC"))
    compiled = core.compile_model(model, "NPU", {"NPU_BATCH_MODE": "PLUGIN"})
    np.testing.assert_array_equal(compiled(ROWS)[0], ROWS @ WEIGHTS)


def test_layers_are_queried_and_profiled(core, model):
    assert "product" in core.query_model(model, "NPU")
    request = core.compile_model(model, "NPU", {"PERF_COUNT": True}).create_infer_request()
    request.infer(ROWS)
    assert "product" in [layer.node_name for layer in request.profiling_info]


def test_unusual_arguments(core):
    scalar, unused, passed = (ops.parameter(shape, np.int64) for shape in ([], [3], [1, 2, 1, 2, 3]))
    double = ops.add(scalar, scalar)
    model = ov.Model([ops.result(double), ops.result(double), ops.result(passed)], [scalar, unused, passed])
    values = np.arange(12).reshape(1, 2, 1, 2, 3)
    request = core.compile_model(model, "NPU").create_infer_request()
    request.infer([np.array(2**40 + 1), np.zeros(3, np.int64), values])
    assert [tensor.data.tolist() for tensor in request.output_tensors] == [
        2**41 + 2,
        2**41 + 2,
        values.tolist(),
    ]
