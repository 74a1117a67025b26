"""An OpenVINO with an NPU compiler beside it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import openvino
import pytest

from conftest import HERE, ROOT
from support.one_op import relu


@pytest.fixture
def variables(tmp_path):
    package = shutil.copytree(Path(openvino.__file__).parent, tmp_path / "openvino", copy_function=os.symlink)
    library = package / "libs/libopenvino_intel_npu_compiler_loader.so"
    source = 'extern "C" void _exit(int); [[gnu::constructor]] void loaded() { _exit(99); }'
    subprocess.run(
        ["c++", "-shared", "-fPIC", "-x", "c++", "-", "-o", library], input=source, text=True, check=True
    )
    return {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONPATH": str(tmp_path)}


def test_it_is_never_loaded(zesim, variables):
    program = ["--", "python3", ROOT / "examples/window.py"]
    outcome = zesim.run("--require", "strides", *program, env=variables)
    assert (outcome.status, outcome.report["findings"]) == (0, [])
    assert zesim("doctor", env=variables).status == 0


def test_a_program_that_insists_on_it_is_told_what_to_change(zesim, variables, saved):
    variables["NPU_CONFIG"] = json.dumps({"NPU_COMPILER_TYPE": "PLUGIN"})
    outcome = zesim.run(
        "--", "python3", HERE / "compiler/programs/compile_each.py", saved(relu()), env=variables
    )
    assert "own-compiler-hidden" in outcome.rules()
    assert "set it to DRIVER" in outcome.stderr


def test_a_binary_of_intels_is_explained(zesim, variables):
    outcome = zesim.run("--", "python3", HERE / "npu/programs/own_compiler.py", env=variables)
    assert (outcome.rules("error"), "ELF file from Intel's compiler" in outcome.stderr) == (
        ["not-simulated"],
        True,
    )
