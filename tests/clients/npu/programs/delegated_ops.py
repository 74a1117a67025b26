"""Runs each delegated op on both devices."""

import sys

import numpy as np
import openvino as ov

from support.networks import on_cpu
from support.op_cases import DELEGATED, Case

core = ov.Core()
failures = []
for name, generate in DELEGATED.items():
    try:
        case = Case(0)
        model = ov.Model(generate(case), case.parameters)
        expected = on_cpu(core, model)(case.values).to_tuple()
        actual = core.compile_model(model, "NPU")(case.values).to_tuple()
        for pair in zip(actual, expected, strict=True):
            np.testing.assert_allclose(*pair, rtol=2**-11, atol=1e-6)
    except Exception as error:
        failures.append(f"{name}: {error}")
sys.exit("\n".join(failures) or 0)
