"""The targets checked and shadow, in front of stand-ins that keep their own state."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest

pytest_plugins = ["support.pytest_project"]

TARGETS = ["checked", "shadow"]
# How a real driver may differ from the one that zesim simulates.
AWKWARD = [
    {},
    {"FOREIGN_SCHEDULE": "eager"},
    {"FOREIGN_JOB_TIME": "2"},
    {"FOREIGN_QUIRK": "future"},
    {"FOREIGN_DRIVER": "1.30.0"},
    {"ZE_ENABLE_LOADER_INTERCEPT": "1"},
]


@pytest.fixture(autouse=True)
def on_stand_in(stand_in, monkeypatch):
    monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", stand_in("npu"))


@pytest.fixture
def setenv(monkeypatch):
    return lambda variables: [monkeypatch.setenv(name, value) for name, value in variables.items()]


def run_windows(zesim, target, *options):
    return zesim.run_program("roi.py", "npu", options=["--target", target, *options])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("quirks", AWKWARD, ids=str)
def test_openvino_with_windows_is_right_and_quiet(zesim, setenv, target, quirks):
    setenv(quirks)
    outcome = run_windows(zesim, target, "--require", "strides", "--fail-on", "warning")
    assert (outcome.status, outcome.stderr, outcome.rules("note")) == (0, "", [])
    stats = outcome.report["stats"]
    assert (stats["executions"], stats.get("shadowed")) == (3, 3 if target == "shadow" else None)


@pytest.mark.parametrize("machine", [{"FOREIGN_DRIVER": "1.6.0"}, {"FOREIGN_DEVICE": "meteor-lake"}], ids=str)
def test_an_older_driver_or_device_is_shadowed(zesim, setenv, machine):
    setenv(machine)
    outcome = zesim.run_program("new_tensors.py", options=["--target", "shadow", "--fail-on", "warning"])
    assert (outcome.status, outcome.stdout.split(), outcome.report["stats"]["shadowed"]) == (
        0,
        list("246"),
        3,
    )


@pytest.mark.parametrize("target", TARGETS)
def test_a_job_that_would_leave_its_allocation_never_reaches_the_driver(zesim, mistake, target):
    # The stand-in says so itself if it gets such a job.
    assert "[view-outside-allocation]" in zesim("run", "--target", "hardware", "--", mistake).stderr
    outcome = zesim.run("--target", target, "--", mistake)
    assert (outcome.status, outcome.rules()) == (3, ["view-outside-allocation"])
    assert outcome.stderr.count("[view-outside-allocation]") == 1


@pytest.mark.parametrize("fault", ["reversed", "bytes", "ignored-on-outputs", "kept", "start-dropped"])
def test_a_shadow_catches_a_planted_fault(zesim, setenv, fault):
    setenv({"FOREIGN_FAULT": fault})
    outcome = zesim.run_program("windows.py", "then-dense", options=["--target", "shadow"])
    assert (outcome.status, set(outcome.rules("error"))) == (3, {"hardware-differs"}), outcome.stderr
    for part in ("Output 'y'", "The worst is element [", "the device gave", "and the simulator"):
        assert part in outcome.stderr
    assert zesim.run_program("windows.py", options=["--target", "checked"]).rules("error") == []


def test_a_write_between_an_outputs_rows_is_a_warning(zesim, setenv):
    setenv({"FOREIGN_FAULT": "scribbles"})
    outcome = zesim.run_program("windows.py", options=["--target", "shadow"])
    assert (outcome.status, outcome.rules()) == (0, ["hardware-differs-in-gap"])
    assert "byte 8 from the start of output 'y'" in outcome.stderr


def test_the_tolerance_decides(zesim, setenv):
    # Unrounded, the stand-in differs from the simulator by about what fp16 does.
    setenv({"FOREIGN_PRECISION": "f32"})
    assert run_windows(zesim, "shadow").rules() == []
    strict = zesim.run_program("windows.py", options=["--target", "shadow", "--tolerance", "0"])
    assert strict.rules() == ["hardware-differs"]
    assert zesim.run_program("windows.py", options=["--target", "shadow"]).rules() == []


def test_a_difference_is_saved_and_replays_on_either_target(zesim, setenv, tmp_path):
    setenv({"FOREIGN_FAULT": "reversed"})
    zesim.run_program("windows.py", options=["--target", "shadow", "--dump", tmp_path / "dump"])
    [folder] = (tmp_path / "dump").glob("difference-*")
    assert "device 0x643e" in (folder / "scenario.toml").read_text()
    device, simulator = (np.load(folder / f"argument1-{side}.npy") for side in ("device", "simulator"))
    assert (device.shape, (device == simulator).all()) == ((4, 4), False)
    assert zesim("scenario", folder).status == 0
    for target in ("hardware", "shadow"):
        assert zesim("scenario", "--target", target, folder).status == 1
    assert zesim("scenario", "--target", "shadow", folder, env={"FOREIGN_FAULT": ""}).status == 0


def test_a_native_binary_is_counted_as_not_shadowed(zesim):
    outcome = zesim.run_program("windows.py", "imported", options=["--target", "shadow"])
    stats = outcome.report["stats"]
    assert (outcome.status, stats["shadowed"], stats["not_shadowed"]) == (0, 0, 1)
    assert outcome.rules("note") == ["not-shadowed"]


@pytest.mark.parametrize("target", TARGETS)
def test_a_record_of_conformance_is_the_same_as_without_zesim(zesim, tmp_path, target):
    records = []
    for each in ("hardware", target):
        assert zesim("conform", "--target", each, "--json", tmp_path / "record.json").status == 0
        records.append(json.loads((tmp_path / "record.json").read_text()) | {"target": None})
    assert records[0] == records[1]


def test_faults_traces_and_dumps_work(zesim, tmp_path):
    options = ["--target", "checked", "--fault", "zeFenceHostSynchronize=DEVICE_LOST@2"]
    options += ["--trace", tmp_path / "trace.json", "--dump", tmp_path / "dump"]
    outcome = zesim.run_program("attempts.py", "3", options=options)
    assert [line == "ok" for line in outcome.stdout.splitlines()] == [True, False, True], outcome.stderr
    names = {event.get("name") for event in json.loads((tmp_path / "trace.json").read_text())}
    assert {"pfnAppendGraphExecute", "zeCommandQueueExecuteCommandLists"} <= names
    assert len(list((tmp_path / "dump").glob("graph-*.xml"))) == 1
    assert "(device 0x643e), driver version" in (tmp_path / "dump/machine.txt").read_text()


@pytest.mark.parametrize("target", TARGETS)
def test_the_variable_alone_is_enough_for_the_runtime(zesim, target):
    def run(**variables):
        environment = os.environ | {"ZESIM_TARGET": target} | variables
        return subprocess.run(
            [zesim.build / "examples/column_slice"], env=environment, capture_output=True, text=True
        )

    assert (run().stdout, run().stderr) == ("x was strided: 6 8 10 12 26 28 30 32\n", "")
    assert ("[hardware-differs]" in run(FOREIGN_FAULT="start-dropped").stderr) == (target == "shadow")


def test_the_doctor_and_a_nested_run_know_the_real_driver(zesim, stand_in):
    assert f"in front of {stand_in('npu')}" in zesim("doctor", "--target", "checked").stdout
    inner = [zesim.path, "run", "--target", "hardware", "--", "printenv", "ZE_ENABLE_ALT_DRIVERS"]
    assert zesim("run", "--target", "checked", "--", *inner).stdout == stand_in("npu") + "\n"


def test_what_zesim_does_not_know_reaches_the_driver(zesim, setenv):
    setenv({"FOREIGN_QUIRK": "future"})
    outcome = zesim.run_program("future.py", options=["--target", "checked"])
    assert outcome.stdout.split() == ["42", "42"], outcome.stderr


@pytest.mark.parametrize("target", TARGETS)
def test_no_driver_or_zesim_underneath_is_a_usage_error(zesim, tmp_path, target):
    copy = shutil.copy(zesim.build / "lib/libze_zesim_npu.so.1", tmp_path / "libze_other.so.1")
    for driver, cause in (("/no/such/driver.so", "no device was found"), (copy, "is zesim (Lunar Lake")):
        outcome = zesim(
            "run", "--target", target, "--", "echo", "ran", env={"ZE_ENABLE_ALT_DRIVERS": str(driver)}
        )
        assert (outcome.status, outcome.stdout) == (2, "")
        assert f"The target is {target}" in outcome.stderr
        assert cause in outcome.stderr


@pytest.mark.parametrize(
    "option",
    ["--device=gpu", "--driver=1.13.0", "--memory=1M", "--job-time=1", "--precision=f32", "--tolerance=1"],
)
def test_an_option_that_the_target_cannot_honour_is_refused_by_name(zesim, option):
    outcome = zesim("run", "--target", "checked", option, "--", "echo", "ran")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert f"can honour {option.split('=')[0]} " in outcome.stderr


def test_the_pytest_plugin_judges_a_test_on_the_device(project):
    project.run("def test_it(): misuse()", "--zesim", env={"ZESIM_TARGET": "checked"})
    assert (project.done.returncode, "[view-outside-allocation]" in project.done.stdout) == (1, True)
