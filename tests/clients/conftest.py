import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SAMPLES = ROOT / "tests/samples"
# An environment of its own, since GenAI needs one release of OpenVINO. It has PyTorch too.
GENAI = Path(sys.prefix).parent / "genai/bin/python"
large = pytest.mark.skipif(not os.environ.get("ZESIM_TEST_FULL"), reason="part of ./dev test --full")


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    report: dict | None

    def rules(self, *severities):
        wanted = severities or ("error", "warning")
        return [finding["rule"] for finding in self.report["findings"] if finding["severity"] in wanted]


class Zesim:
    """The command under test."""

    def __init__(self, folder):
        self.path = Path(os.environ.get("ZESIM_COMMAND", ROOT / "build/release/bin/zesim"))
        self.build = self.path.parents[1]
        self.report = folder / "report.json"

    def __call__(self, *arguments, env=None, **options):
        # A call that writes no report must not be given the last one's.
        self.report.unlink(missing_ok=True)
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=900,
            **options,
        )
        text = self.report.read_text() if self.report.exists() else ""
        return Outcome(done.returncode, done.stdout, done.stderr, json.loads(text) if text else None)

    def run(self, *arguments, **options):
        return self("run", "--report", self.report, *arguments, **options)

    def run_program(self, name, *arguments, options=(), openvino=None, env=None):
        """Runs a script from a programs/ folder, on an older OpenVINO if one is named."""
        folders = [HERE] + ([Path(sys.prefix) / f"openvino-{openvino}"] if openvino else [])
        (script,) = HERE.glob(f"*/programs/{name}")
        variables = {"PYTHONPATH": os.pathsep.join(map(str, folders))} | (env or {})
        return self.run(*options, "--", sys.executable, script, *arguments, env=variables)


@pytest.fixture
def zesim(tmp_path):
    return Zesim(tmp_path)


@pytest.fixture
def foreign(zesim):
    """The variables of a machine whose only driver is another maker's."""
    driver = zesim.build / "tests/stand_in/libforeign_driver.so"
    return {"ZESIM_TARGET": "hardware", "ZE_ENABLE_ALT_DRIVERS": str(driver)}


@pytest.fixture(scope="session")
def core():
    import openvino

    return openvino.Core()


@pytest.fixture
def saved(tmp_path):
    """Saves a model as IR, and gives its path."""

    def save(model, name="model"):
        import openvino

        openvino.save_model(model, tmp_path / f"{name}.xml")
        return tmp_path / f"{name}.xml"

    return save


@pytest.fixture
def mistake(zesim):
    return zesim.build / "examples/stride_mistake"


@pytest.fixture
def stand_in(zesim):
    """Gives the library of a stand-in for "npu" or "gpu", which keeps its own state."""
    return lambda device: str(zesim.build / f"tests/stand_in/libstand_in_{device}.so")
