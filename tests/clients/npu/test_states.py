"""Stateful models beside the CPU plugin. Runs under `zesim run`."""

import io

import numpy as np
import openvino as ov
import openvino.opset3 as old_ops
import openvino.opset13 as ops
import pytest

from support.networks import on_cpu

ZEROS = np.zeros((2, 3), np.float32)


def delay_line(opset):
    """Each state depends on what the other held, so a run that wrote one too early would show."""
    x = ops.parameter([2, 3], np.float32)
    if opset is old_ops:
        first, second = (opset.read_value(ops.constant(ZEROS), name) for name in "ab")
    else:
        first, second = (opset.read_value(ops.constant(ZEROS), name, np.float32, [2, 3]) for name in "ab")
    # The first version finds its variable by following its input.
    sums = {"a": ops.add(ops.add(second, x), first), "b": ops.subtract(first, second)}
    assigns = [opset.assign(value, name) for name, value in sums.items()]
    return ov.Model([ops.result(ops.subtract(ops.multiply(first, np.float32(2)), second))], assigns, [x])


def story(compiled):
    request = compiled.create_infer_request()
    states = {state.name: state for state in request.query_state()}
    seen = []

    def steps(count):
        for i in range(count):
            seen.append(request.infer(ZEROS + np.arange(3) + i)[0].copy())
            seen.extend(states[name].state.data.copy() for name in "ab")

    steps(4)
    states["b"].state = ov.Tensor(ZEROS + 50)
    steps(3)
    states["a"].reset()
    steps(2)
    request.reset_state()
    steps(2)
    return seen


@pytest.mark.parametrize("opset", [ops, old_ops])
def test_a_state_follows_the_cpu_through_query_set_and_reset(core, opset):
    compiled = core.compile_model(delay_line(opset), "NPU")
    stream = io.BytesIO()
    compiled.export_model(stream)
    expected = story(on_cpu(core, delay_line(opset)))
    np.testing.assert_array_equal(story(compiled), expected)
    np.testing.assert_array_equal(story(core.import_model(stream, "NPU")), expected)
