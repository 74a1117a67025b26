"""For tests that themselves run under `zesim run --device gpu`."""

import numpy as np
import pytest

from support.level_zero import Gpu, to_spirv
from support.pocl import OpenCl


@pytest.fixture(scope="module")
def gpu():
    return Gpu()


@pytest.fixture(params=["-O0", "-O2"])
def run(gpu, request):
    """Runs kernel `k`, and returns its arrays."""

    def run(source, groups, size, *arguments, name="k", flags=()):
        placed = gpu.placed(arguments)
        gpu.launch(gpu.module(to_spirv(source, request.param, *flags)), name, groups, size, *placed)
        return [each for each in placed if isinstance(each, np.ndarray)]

    return run


def on_pocl(source, groups, size, *arguments, name="k", flags=()):
    copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
    for step in OpenCl(source, *flags).prepare(name, groups, size, *copies):
        step()
    return [each for each in copies if isinstance(each, np.ndarray)]


def agree(run, *launch, tolerance=0, **options):
    for actual, expected in zip(run(*launch, **options), on_pocl(*launch, **options), strict=True):
        if tolerance:
            np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(actual, expected)


def each_of(expressions, kind, result=None):
    """A kernel that writes one row for each expression of the vectors x, y and z."""
    lines = [f"out[{n} * get_global_size(0) + i] = {text};" for n, text in enumerate(expressions)]
    return f"""kernel void k(global {kind}* a, global {kind}* b, global {kind}* c,
        global {result or kind}* out) {{
      size_t i = get_global_id(0); {kind} x = a[i], y = b[i], z = c[i], f; int4 n; {" ".join(lines)} }}"""
