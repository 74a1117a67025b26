"""dpctl and dpnp, which are 3 GB and have an environment of their own."""

import os
import sys
from pathlib import Path

import pytest

from conftest import HERE, large
from support.level_zero import to_spirv

SYCL = Path(sys.prefix).parent / "sycl"


@pytest.fixture
def program(tmp_path):
    (tmp_path / "k.spv").write_bytes(to_spirv("kernel void k(global int* x) { x[get_global_id(0)] *= 2; }"))
    return [SYCL / "bin/python", HERE / "gpu/programs/sycl.py", tmp_path / "k.spv"]


@large
@pytest.mark.parametrize("machine", ["bundled", "system", "checked", "shadow"])
@pytest.mark.parametrize("second_adapter", ["0", "1"])
def test_sycl_runs_unmodified(zesim, program, stand_in, machine, second_adapter):
    libraries = os.pathsep.join([*filter(None, [os.environ.get("LD_LIBRARY_PATH")]), str(SYCL / "lib")])
    variables = {"LD_LIBRARY_PATH": libraries, "UR_LOADER_USE_LEVEL_ZERO_V2": second_adapter}
    options = ["--device", "gpu", "--loader", machine]
    if machine in ("checked", "shadow"):
        options, variables["ZE_ENABLE_ALT_DRIVERS"] = ["--target", machine], stand_in("gpu")
    outcome = zesim.run(*options, "--require", "gpu", "--", *program, env=variables)
    assert (outcome.status, outcome.rules()) == (0, []), outcome.stderr
    assert outcome.report["stats"]["kernel_launches"] > 20
    if machine == "shadow":
        assert outcome.report["stats"]["shadowed"] > 20
        # The program's own check of the result fails too.
        faulty = zesim.run(*options, "--", *program, env=variables | {"FOREIGN_FAULT": "group-dropped"})
        assert "hardware-differs" in faulty.rules()


@large
def test_arithmetic_and_sorts_are_quiet_under_every_check(zesim, program):
    options = ["--device", "gpu", "--require", "gpu", "--check", "all"]
    outcome = zesim.run(*options, "--", *program, env={"LD_LIBRARY_PATH": str(SYCL / "lib")})
    assert (outcome.status, outcome.rules("error")) == (0, []), outcome.stderr


@large
@pytest.mark.parametrize("second_adapter", ["0", "1"])
def test_linear_algebra_agrees_with_numpy(zesim, second_adapter):
    command = [SYCL / "bin/python", HERE / "gpu/programs/linear_algebra.py"]
    variables = {"LD_LIBRARY_PATH": str(SYCL / "lib"), "UR_LOADER_USE_LEVEL_ZERO_V2": second_adapter}
    outcome = zesim.run(
        "--device", "gpu", "--loader", "bundled", "--require", "gpu", "--", *command, env=variables
    )
    assert (outcome.status, outcome.rules()) == (0, []), outcome.stderr


@large
def test_a_known_harmless_fault_is_a_note_with_its_reason(zesim):
    script = "import dpnp\nx = dpnp.arange(10)\nprint(x[x > 3], x[::-1][x > 3])"
    variables = {"LD_LIBRARY_PATH": str(SYCL / "lib")}
    outcome = zesim.run("--device", "gpu", "--", SYCL / "bin/python", "-c", script, env=variables)
    assert (outcome.status, outcome.stdout) == (0, "[4 5 6 7 8 9] [5 4 3 2 1 0]\n"), outcome.stderr
    assert sum("known to be harmless" in each["message"] for each in outcome.report["findings"]) == 2
