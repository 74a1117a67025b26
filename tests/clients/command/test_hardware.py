"""The switch ZESIM_TARGET, with a foreign driver standing in for hardware."""

import os
import shutil
import subprocess

import pytest

from conftest import ROOT

SCENARIOS = ROOT / "scenarios"
COMMANDS = [["run", "--", "echo", "ran"], ["conform"], ["scenario", SCENARIOS / "c4-views.toml"], ["env"]]
# Nothing can be loaded from here, so the result is the same on a machine that has an NPU.
NO_DEVICE = {"ZESIM_TARGET": "hardware", "ZE_ENABLE_ALT_DRIVERS": "/no/such/driver.so"}


def example(zesim, env):
    program = zesim.build / "examples/column_slice"
    return subprocess.run([program], env=os.environ | env, capture_output=True, text=True)


def assert_one_line(outcome, cause):
    assert (outcome.status, outcome.stdout) == (2, "")
    [line] = outcome.stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize("command", COMMANDS)
def test_no_device_is_one_clear_line(zesim, command):
    assert_one_line(zesim(*command, env=NO_DEVICE), "The target is hardware, but no device was found")


@pytest.mark.parametrize("command", COMMANDS)
def test_an_invalid_target_is_never_a_default(zesim, command):
    assert_one_line(zesim(*command, env={"ZESIM_TARGET": "hardwear"}), "cannot be 'hardwear'")


@pytest.mark.parametrize("command", COMMANDS)
def test_zesim_under_intels_name_does_not_pass_for_hardware(zesim, command, tmp_path):
    shutil.copy(zesim.build / "lib/libze_zesim_npu.so.1", tmp_path / "libze_intel_vpu.so.1")
    outcome = zesim(*command, env={"ZESIM_TARGET": "hardware", "LD_LIBRARY_PATH": str(tmp_path)})
    assert_one_line(outcome, "is zesim (Lunar Lake")


HONOURED_BY = {
    "the simulator": [
        "--device=meteor-lake",
        "--driver=1.13.0",
        "--tiles=1",
        "--schedule=eager",
        "--job-time=5",
    ],
    "the simulator or the target checked or shadow": [
        "--fault=zeInit=UNKNOWN",
        "--require=npu",
        "--allow=nothing-ran",
        "--fail-on=warning",
        "--report=report.json",
        "--trace=trace.json",
    ],
    "the simulator or the target shadow": ["--no-delegate", "--precision=f32"],
    "the target shadow, or --numerics,": ["--tolerance=1"],
}


@pytest.mark.parametrize(("who", "option"), [(who, each) for who in HONOURED_BY for each in HONOURED_BY[who]])
def test_a_simulators_option_is_refused(zesim, foreign, who, option, tmp_path):
    outcome = zesim("run", option, "--", "echo", "ran", env=foreign, cwd=tmp_path)
    assert_one_line(outcome, f"Only {who} can honour {option.split('=')[0]} ")


def test_checked_points_to_shadow_for_what_that_can_honour(zesim, foreign):
    assert_one_line(
        zesim("run", "--target", "checked", "--precision", "f32", "--", "true", env=foreign),
        "Only the simulator or the target shadow can honour --precision (ZESIM_PRECISION), "
        "but the target is checked.",
    )


def test_the_bundled_loader_is_never_used(zesim, foreign):
    assert_one_line(zesim("run", "--loader", "bundled", "--", "true", env=foreign), "bundled loader")
    bundled = foreign | {"LD_LIBRARY_PATH": str(zesim.build / "lib/zesim")}
    assert "loader is zesim's own" in example(zesim, bundled).stderr
    assert zesim("run", "--", zesim.build / "examples/column_slice", env=bundled).status == 0


def test_only_zesims_drivers_are_taken_out(zesim, foreign, tmp_path):
    own, other = zesim.build / "lib/libze_zesim_npu.so.1", foreign["ZE_ENABLE_ALT_DRIVERS"]
    show = ["run", "--", "sh", "-c", 'echo "${ZE_ENABLE_ALT_DRIVERS-unset}"']
    assert zesim(*show, env=foreign | {"ZE_ENABLE_ALT_DRIVERS": f"{own},{other},"}).stdout == f"{other}\n"
    (tmp_path / "libze_intel_vpu.so.1").symlink_to(other)
    installed = foreign | {"ZE_ENABLE_ALT_DRIVERS": str(own), "LD_LIBRARY_PATH": str(tmp_path)}
    outcome = zesim(*show, env=installed)
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "unset\n", "")
    assert "unset ZE_ENABLE_ALT_DRIVERS\n" in zesim("env", env=installed).stdout


def test_the_runtime_obeys_the_variable_by_itself(zesim, foreign):
    result = "x was strided: 6 8 10 12 26 28 30 32\n"
    assert example(zesim, {}).stdout == result
    assert example(zesim, foreign).stdout == result
    assert example(zesim, {"ZESIM_DEVICE": "meteor-lake"}).stdout == result.replace("strided", "staged")
    assert "no device was found" in example(zesim, NO_DEVICE).stderr
    assert "cannot be 'both'" in example(zesim, {"ZESIM_TARGET": "both"}).stderr


def test_a_flag_beats_the_variable_in_the_command_too(zesim):
    command = ["--target", "sim", "--require", "strides", "--", zesim.build / "examples/column_slice"]
    assert zesim.run(*command, env=NO_DEVICE).status == 0


def test_scenarios_run_or_say_why_not(zesim, foreign):
    names = ["c4-views", "c4-paths", "device-lost-for-good", "depth-to-space", "fp16-range"]
    outcome = zesim("scenario", *[SCENARIOS / f"{name}.toml" for name in names], env=foreign)
    assert (outcome.status, outcome.stdout.splitlines()[-1]) == (0, "8 passed, 0 failed, 3 skipped")
    for reason in ("It needs Meteor Lake.", "cannot be told to fail", "It needs driver 1.13.0."):
        assert reason in outcome.stdout
    assert zesim("scenario", SCENARIOS / "device-absent.toml", env=foreign).status == 1
