"""--compiler intel, with a stand-in for the bridge. Its consoles follow what compilers 7.29 and 8.5 print."""

import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import openvino.opset15 as op
import pytest

from conftest import HERE, SAMPLES
from support.networks import upscaler
from support.one_op import model_of, pool_in_a_chain, relu

INTEL = ["--compiler", "intel"]
ONE = ["--device", "lunar-lake"]
PLACE = 'loc(fused<{name = "a\\22\\C3\\A9", type = "Relu"}>["a"])'
REFUSAL = {"code": 0x78000004, "console": f"loc(x): error: given up\n{PLACE}: error: no kernel\nfor that"}
CRASH = {"status": 3, "console": "LLVM ERROR: it broke"}


class StandIn:
    def __init__(self, folder):
        self.script, self.cache, self.wine = folder / "answers.json", folder / "cache", folder / "wine"
        program = HERE / "compiler/programs/stand_in_wine.py"
        self.wine.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{program}" "{self.script}"\n')
        self.wine.chmod(0o755)
        (self.cache / "compilers/7.29").mkdir(parents=True)
        for name in ("openvino_intel_npu_compiler.dll", "tbb12.dll"):
            (self.cache / "compilers/7.29" / name).touch()
        self.answers({})

    def answers(self, *answers):
        self.script.write_text(json.dumps(answers))

    def requests(self):
        return self.script.with_suffix(".log").read_text().splitlines()


@pytest.fixture(autouse=True)
def intel(tmp_path, monkeypatch):
    stand_in = StandIn(tmp_path)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setenv("ZESIM_WINE", str(stand_in.wine))
    monkeypatch.setenv("ZESIM_CACHE_DIR", str(stand_in.cache))
    return stand_in


@pytest.fixture
def compile_it(zesim, saved):
    def compile_it(model, *options):
        outcome = zesim.run_program(
            "compile_each.py", saved(model), options=[*INTEL, "--allow", "nothing-ran", *options]
        )
        return json.loads(outcome.stdout)[0], outcome

    return compile_it


def test_what_it_accepts_is_computed_whatever_the_rules_think(zesim, compile_it, intel):
    assert compile_it(relu(np.int32))[0] == ""
    assert compile_it(upscaler()[0], "--driver", "1.13.0", "--compiler", "intel:7.29")[0] == ""
    outcome = zesim.run_program(
        "one_inference.py", options=[*INTEL, "--device", "meteor-lake", "--tiles", "1"]
    )
    assert (outcome.stdout, outcome.stderr) == ("[9.]\n", "")
    for part in ("0x7d1d --inputs_precisions=", 'NPU_PLATFORM="3720"', 'NPU_TILES="1"'):
        assert part in intel.requests()[-1]


@pytest.mark.parametrize(("code", "name"), [(0x78000004, "INVALID_ARGUMENT"), (0x7FFFFFFE, "UNKNOWN")])
def test_a_refusal_reaches_the_program_with_its_code_and_log(compile_it, intel, code, name):
    intel.answers(REFUSAL | {"code": code})
    complaint, outcome = compile_it(relu())
    assert (f"ZE_RESULT_ERROR_{name}" in complaint, "error: no kernel" in complaint) == (True, True)
    assert (outcome.status, "graph-refused" in outcome.rules("note")) == (0, True)


@pytest.mark.parametrize(
    ("answer", "word", "tries"),
    [(CRASH, "crashes", 3), ({"signal": signal.SIGSEGV}, "crashes", 3), ({"seconds": 60}, "hung", 1)],
)
def test_a_crash_or_a_hang_is_a_refusal_and_an_error(compile_it, intel, answer, word, tries):
    intel.answers(answer)
    complaint, outcome = compile_it(relu(), "--compiler-timeout", "3")
    assert ("INVALID_ARGUMENT" in complaint, outcome.status, outcome.rules()) == (
        True,
        3,
        ["compiler-crashed"],
    )
    assert (word in outcome.stderr, len(intel.requests())) == (True, tries)


def test_a_random_crash_is_not_believed(compile_it, intel):
    intel.answers(CRASH, CRASH, {})
    complaint, outcome = compile_it(relu())
    assert (complaint, outcome.rules()) == ("", [])


@pytest.mark.parametrize(
    "answer",
    [
        {"starts": False, "status": 1},
        CRASH | {"always": True},
        {"signal": signal.SIGKILL},
        {"status": 3, "console": "LLVM ERROR: out of memory"},
    ],
    ids=str,
)
def test_a_broken_bridge_is_zesims_fault_and_is_not_remembered(zesim, compile_it, saved, intel, answer):
    intel.answers(answer)
    complaint, outcome = compile_it(relu())
    assert ("UNSUPPORTED_FEATURE" in complaint, outcome.rules()) == (True, ["not-simulated"])
    assert zesim("check", saved(relu()), *INTEL, *ONE).status == 3
    intel.answers({})
    assert compile_it(relu())[0] == ""


def test_verdicts_are_cached_by_content_and_can_be_carried(compile_it, intel, tmp_path, monkeypatch):
    intel.answers(REFUSAL, {})
    first = compile_it(relu())[0]
    assert (compile_it(relu(shape=(1, 9)))[0], compile_it(relu(), "--device", "panther-lake")[0]) == ("", "")
    shutil.copytree(intel.cache / "verdicts", tmp_path / "elsewhere/verdicts")
    monkeypatch.setenv("ZESIM_CACHE_DIR", str(tmp_path / "elsewhere"))
    assert (compile_it(relu())[0], len(intel.requests())) == (first, 3)
    assert "zesim compiler install 7.29" in compile_it(relu(shape=(1, 10)))[1].stderr


def test_other_weights_are_another_verdict(compile_it, intel):
    for last in (1, 2, 1):
        weights = np.append(np.ones(1_500_000, np.float16), np.float16(last))
        compile_it(
            model_of(lambda x, weights=weights: op.add(x, op.constant(weights, name="w")), [weights.size])
        )
    assert len(intel.requests()) == 2


def test_a_damaged_verdict_is_asked_again(compile_it, intel):
    compile_it(relu())
    [entry] = (intel.cache / "verdicts/7.29").iterdir()
    entry.write_bytes(entry.read_bytes()[:-5])
    assert (compile_it(relu())[0], len(intel.requests())) == ("", 2)


def test_a_stored_verdict_of_version_1_opens(zesim, saved, intel):
    zesim("check", saved(relu()), *INTEL, *ONE)
    [entry] = (intel.cache / "verdicts/7.29").iterdir()
    shutil.copy(SAMPLES / "verdict-v1.json", entry)
    assert ("77 us" in zesim("check", saved(relu()), *INTEL, *ONE).stdout, len(intel.requests())) == (True, 1)


def test_the_drivers_own_cache_does_not_hide_a_refusal(compile_it, intel, tmp_path, monkeypatch):
    monkeypatch.setenv("ZE_INTEL_NPU_CACHE_DIR", str(tmp_path / "graphs"))
    intel.answers(REFUSAL)
    assert compile_it(relu(), "--compiler", "builtin")[0] == ""
    assert "no kernel" in compile_it(relu())[0]


@pytest.mark.parametrize(
    ("console", "layer", "message"),
    [
        (REFUSAL["console"], 'a"é', "no kernel\nfor that"),
        (
            "[INFO] 1 [x] y\n[ERROR] 1 [vpux-compiler] no kernel\n[ERROR] 1 [vpux-compiler] Failed Pass P",
            "",
            "no kernel",
        ),
        ("", "", "Compilation failed"),
    ],
)
def test_check_takes_the_last_reason_and_its_layer(zesim, saved, intel, tmp_path, console, layer, message):
    intel.answers(REFUSAL | {"console": console})
    assert zesim("check", saved(relu()), *INTEL, "--json", tmp_path / "out.json").status == 1
    [refusal] = json.loads((tmp_path / "out.json").read_text())["refusals"]
    assert (refusal["layer"], refusal["compiler_message"]) == (layer, message)


def test_the_estimate_is_shown_as_the_compilers(zesim, saved, tmp_path):
    outcome = zesim("check", saved(relu()), *INTEL)
    assert (outcome.status, outcome.stdout.count("1,234 us"), "compiler estimates" in outcome.stdout) == (
        0,
        5,
        True,
    )
    plan = json.loads(zesim("explain", saved(relu()), *INTEL, "--json", "--html", tmp_path / "a.html").stdout)
    assert (plan["compiler_estimate_us"], plan["layers"][0]["compiler_estimate_us"]) == (1234.4, 1200.5)
    assert "estimates a latency of 1,234 us" in (tmp_path / "a.html").read_text()


def test_reduce_finds_layers_that_fail_only_together(zesim, saved, intel, tmp_path):
    intel.answers(REFUSAL | {"console": "loc(x): error: no", "if_it_has": ["AvgPool", "Tanh"]})
    options = ["--reduce", "--save", tmp_path / "out", "--json", tmp_path / "out/all.json"]
    assert zesim("check", saved(pool_in_a_chain()), *INTEL, *ONE, *options).status == 1
    [refusal] = json.loads((tmp_path / "out/all.json").read_text())["refusals"]
    assert sorted(layer["op"] for layer in refusal["reduced"]["layers"]) == ["AvgPool-14", "Tanh-1"]


def test_a_missing_part_is_named_before_the_command_starts(zesim, saved, intel):
    def complaint(*options, **variables):
        outcomes = (
            zesim("run", *options, "--", "echo", "ran", env=variables),
            zesim("check", saved(relu()), *options, env=variables),
        )
        assert [(each.status, each.stdout) for each in outcomes] == [(2, "")] * 2
        assert outcomes[0].stderr == outcomes[1].stderr
        return outcomes[0].stderr

    assert "apt-get install --no-install-recommends wine64" in complaint(*INTEL, ZESIM_WINE="/no/wine")
    assert "zesim compiler install 7.26" in complaint(*INTEL, "--driver", "1.28.0")
    assert "compiler 7.28, which is in no wheel" in complaint(*INTEL, "--driver", "1.30.0")
    assert "Choose from 7.26, 7.29" in complaint("--compiler", "intel:7.3")
    assert "Choose from builtin" in complaint("--compiler", "gcc")
    assert "does not know Wildcat Lake" in complaint("--compiler", "intel:7.26", "--device", "wildcat-lake")


def test_all_drivers_are_those_whose_compiler_is_installed(zesim, saved):
    outcome = zesim("check", saved(relu()), *INTEL, *ONE, "--driver", "all")
    assert (outcome.status, outcome.stdout.count("accepted")) == (0, 2)
    assert "zesim compiler install 7.26" in outcome.stdout


def test_a_malformed_model_is_not_the_devices_refusal(zesim, saved, intel):
    intel.answers({"code": 0x7FFFFFFE})
    path = saved(pool_in_a_chain())
    assert zesim("check", path, *INTEL).status == 1
    path.write_text(path.read_text().replace('strides="1, 1"', 'strides="0, 1"'))
    assert zesim("check", path, *INTEL).status == 2


def test_a_killed_run_leaves_no_files(zesim, saved, intel, tmp_path):
    intel.answers({"seconds": 60})
    with subprocess.Popen([zesim.path, "check", saved(relu()), *INTEL, *ONE]) as process:
        while not list(tmp_path.glob("temporary/*/result")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    deadline = time.monotonic() + 30
    while list(tmp_path.glob("temporary/zesim-*")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
