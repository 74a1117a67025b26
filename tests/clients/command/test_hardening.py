"""Odd hosts, full disks and oversized models."""

import json
import resource
import sys
from xml.etree import ElementTree

import pytest

from conftest import GENAI, HERE, large


@pytest.mark.parametrize("loader", ["bundled", "system"])
def test_a_program_built_with_address_sanitizer_runs_clean(zesim, loader):
    outcome = zesim.run(
        "--loader", loader, "--require", "npu", "--", zesim.build / "tests/clients/sanitized_client"
    )
    assert (outcome.status, outcome.stderr) == (0, "")
    assert outcome.stdout.endswith(": 6 8 10 12 26 28 30 32\n")


@large
def test_it_lives_beside_pytorch(zesim):
    outcome = zesim.run("--require", "npu", "--", GENAI, HERE / "npu/programs/beside_torch.py")
    assert outcome.status == 0, outcome.stderr
    assert float(outcome.stdout) < 1e-3


@pytest.mark.parametrize(("method", "runs"), [("fork", 5), ("spawn", 6), ("forkserver", 6)])
def test_multiprocessing_gives_the_same_bits_and_every_run_counts(zesim, method, runs):
    outcome = zesim.run_program("processes.py", method)
    assert (outcome.status, outcome.stdout, outcome.report["stats"]["executions"]) == (0, "1\n", runs)


def test_the_loader_may_be_closed_and_opened_again(zesim):
    program = """if True:
        import _ctypes, ctypes, os
        for _ in range(3):
            loader, count = ctypes.CDLL("libze_loader.so.1"), ctypes.c_uint32()
            print(loader.zeInit(0), loader.zeDriverGet(ctypes.byref(count), None), count.value)
            _ctypes.dlclose(loader._handle)
            _ctypes.dlclose(ctypes.CDLL(os.environ["ZE_ENABLE_ALT_DRIVERS"])._handle)
    """
    for loader in "bundled", "system":
        outcome = zesim.run("--loader", loader, "--", sys.executable, "-c", program)
        assert (outcome.status, outcome.stdout) == (0, "0 0 1\n" * 3), outcome.stderr


@pytest.mark.parametrize("option", ["--report", "--junit"])
def test_a_full_disk_is_said_and_hides_no_failure(zesim, mistake, option):
    for command, status in [(["true"], 1), ([mistake], 3), (["sh", "-c", "exit 9"], 9)]:
        outcome = zesim("run", option, "/dev/full", "--", *command)
        assert (outcome.status, "No space left" in outcome.stderr) == (status, True)


def test_a_finding_that_cannot_be_recorded_still_fails_the_run(zesim, mistake):
    outcome = zesim.run(
        "--",
        "sh",
        "-c",
        'cd "$ZESIM_JOURNAL"; ln -s /dev/full findings.jsonl; "$0"; rm findings.jsonl',
        mistake,
    )
    assert (outcome.status, outcome.rules()) == (3, ["simulator-bug"])
    assert "[view-outside-allocation]" in outcome.stderr


def test_runs_that_share_a_folder_each_get_a_report(zesim, mistake, tmp_path):
    folder = tmp_path / "it's here, café"
    for _ in range(3):
        zesim("run", "--report", f"{folder}/", "--junit", f"{folder}/", "--", mistake)
    assert [len(json.loads(path.read_text())["findings"]) for path in folder.glob("*.json")] == [1] * 3
    assert len(list(folder.glob("*.xml"))) == 3


def test_a_layers_name_stays_text(zesim, tmp_path):
    name = '<b a="1">&amp;]]> café {} %s'
    command = [sys.executable, HERE / "npu/programs/one_inference.py", "overflow"]
    outcome = zesim.run(
        "--junit", tmp_path / "junit.xml", "--", *command, env={"LAYER_NAME": f"{name}\x1b[2J\x9b2J"}
    )
    assert f"{name}\x1b[2J\x9b2J" in outcome.report["findings"][0]["message"]
    for text in outcome.stderr, "".join(ElementTree.parse(tmp_path / "junit.xml").getroot().itertext()):
        assert name + r"\x1b[2J\x9b2J" in text


def net(layers):
    return f'<net version="11"><layers>{layers}</layers></net>'


def parameter(*shape):
    dims = "".join(f"<dim>{length}</dim>" for length in shape)
    source = f'<data shape="{",".join(map(str, shape))}" element_type="f16"/>'
    source += f'<output><port id="0">{dims}</port></output>'
    result = '<layer id="1" name="y" type="Result" version="opset1"><input><port id="0"/></input></layer>'
    edges = '<edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/></edges></net>'
    return net(f'<layer id="0" name="x" type="Parameter" version="opset1">{source}</layer>{result}').replace(
        "</net>", edges
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: net("<layer/>" * 250_001), "more than 250,000 layers"),
        (lambda: net("<body>" * 100_000 + "</body>" * 100_000), "more than 100 elements deep"),
        (lambda: parameter(*[1] * 9), "at most 8 dimensions"),
        (lambda: parameter(2**20, 2**20, 2), "more than 1099511627776 elements"),
        (lambda: parameter(2**62, 2**62), "more than 1099511627776 elements"),
        (None, "limit is 268,435,456"),
    ],
)
def test_a_model_past_a_limit_is_refused_in_little_memory(zesim, tmp_path, make, cause):
    with open(path := tmp_path / "model.xml", "w") as file:
        file.write(make()) if make else file.truncate(2**28 + 1)
    cap = 128 << 20
    outcome = zesim("explain", path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)))
    assert (outcome.status, cause in outcome.stderr) == (2, True), outcome.stderr
