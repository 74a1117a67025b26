"""A user's project with the pytest plugin, on which a test runs pytest."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

PACKAGE = Path(__file__).parents[3] / "tools/python/zesim"
PRELUDE = """
import os, subprocess, pytest

def load():
    global np, ov, ops
    import numpy as np, openvino as ov, openvino.opset13 as ops

def square(value=3):
    load()
    x = ops.parameter([1], np.float32)
    return ov.Core().compile_model(ov.Model([ops.multiply(x, x)], [x]), "NPU")(np.float32([value]))[0][0]

def misuse():
    subprocess.run(os.environ["MISTAKE"])

def unsimulated():
    load()
    x = ops.parameter([4], np.float32)
    with pytest.raises(RuntimeError):
        ov.Core().compile_model(
            ov.Model([ops.relu(x)], [x]), "NPU", {"NPU_COMPILATION_MODE": "HostCompile"}
        )
"""


class Project:
    def __init__(self, zesim, folder):
        self.folder = folder
        # Laid out as the wheel has it.
        package = shutil.copytree(PACKAGE, folder / "site/zesim")
        (package / "bin").symlink_to(zesim.path.parent)
        self.env = {
            "PYTHONPATH": str(package.parent),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_PLUGINS": "xdist.plugin",
            "TMPDIR": str(folder),
            "MISTAKE": str(zesim.build / "examples/stride_mistake"),
        }

    def run(self, source, *options, env=None, prefix=()):
        """Returns, for each test that did not pass, how it ended and what its report says."""
        (self.folder / "test_it.py").write_text(PRELUDE + textwrap.dedent(source))
        (self.folder / "out.xml").write_text("<none/>")  # for a pytest that does not get to write it
        command = [
            *prefix,
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "zesim.pytest_plugin",
            "--strict-markers",
            "--junitxml=out.xml",
            *options,
        ]
        self.done = subprocess.run(
            command, cwd=self.folder, env=os.environ | self.env | (env or {}), capture_output=True, text=True
        )
        print(self.done.stdout, self.done.stderr)
        self.cases = list(ElementTree.parse(self.folder / "out.xml").iter("testcase"))
        return {case.get("name"): f"{each.tag}: {each.text}" for case in self.cases for each in case}


@pytest.fixture
def project(zesim, tmp_path):
    return Project(zesim, tmp_path)


def assert_endings(endings, expected):
    assert sorted(endings) == sorted(expected)
    for name, (kind, text) in expected.items():
        assert endings[name].startswith(kind)
        assert text in endings[name]


def run_within(project, zesim, source, *flags, workers=0):
    """Returns the status, and the rules in the report."""
    zesim.report.unlink(missing_ok=True)
    prefix = [zesim.path, "run", "--report", zesim.report, *flags, "--"]
    project.run(source, "--zesim", "-n", str(workers), prefix=prefix)
    return project.done.returncode, [
        each["rule"] for each in json.loads(zesim.report.read_text())["findings"]
    ]
