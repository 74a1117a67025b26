"""Every op against OpenVINO's CPU plugin, over seeded shapes and attributes. Runs under `zesim run`."""

import re
from pathlib import Path

import numpy as np
import openvino as ov
import pytest

from networks import on_cpu
from op_cases import GENERATORS, Case

SEEDS = range(49)
# These only move elements, so their results are exact.
MOVERS = {
    "concat",
    "depth_to_space",
    "gather",
    "space_to_depth",
    "max_pool",
    "reshape",
    "shape_of",
    "slices",
    "squeeze",
    "transpose",
    "unsqueeze",
}


def build(name, seed, widened=False):
    case = Case(seed, widened)
    outputs = GENERATORS[name](case)
    return ov.Model(outputs if isinstance(outputs, list) else [outputs], case.parameters), case.values


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", GENERATORS)
def test_an_op_agrees_with_the_cpu(core, name, seed):
    model, inputs = build(name, seed)
    results = core.compile_model(model, "NPU", {"NPU_TILES": str(1 + seed % 6)})(inputs).to_tuple()
    # In f32 throughout, since the CPU plugin rounds inside some ops of an f16 model.
    reference, inputs = build(name, seed, widened=True)
    for actual, expected in zip(results, on_cpu(core, reference)(inputs).to_tuple(), strict=True):
        assert actual.shape == expected.shape
        if name in MOVERS or expected.dtype.kind != "f":
            with np.errstate(over="ignore"):  # a pooling window that is all padding holds the lowest f32
                np.testing.assert_array_equal(actual, expected.astype(actual.dtype))
        else:
            # One rounding to fp16, and what summing in another order can change.
            np.testing.assert_allclose(
                actual, expected, rtol=2**-11, atol=1e-5 * max(1, np.abs(expected).max())
            )
            np.testing.assert_array_equal(actual, actual.astype(np.float16))


def test_every_documented_op_has_cases():
    def name_of(node):
        return f"{node.get_type_name()}-{node.get_type_info().version_id.removeprefix('opset')}".lower()

    tested = {
        name_of(node) for name in GENERATORS for seed in SEEDS for node in build(name, seed)[0].get_ops()
    }
    page = (Path(__file__).parents[2] / "docs/models.md").read_text()
    documented = set(re.findall(r"`(\w+-\d+)`", page.lower()))
    assert documented
    assert documented <= tested
