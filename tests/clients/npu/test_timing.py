"""Bugs that depend on timing, through unmodified OpenVINO."""

import pytest


def test_drawing_on_a_frame_in_flight_is_an_error_that_names_the_element(zesim):
    outcome = zesim.run_program("asynchronous.py", "draw", options=["--job-time", "300"])
    assert (outcome.status, outcome.rules()) == (3, ["input-changed-in-flight"]), outcome.stderr
    assert "Input 'frame'" in outcome.stderr
    assert "element [1, 7]" in outcome.stderr


def test_an_output_holds_poison_until_the_wait_and_the_result_after_it(zesim):
    outcome = zesim.run_program("asynchronous.py", options=["--job-time", "300", "--fail-on", "warning"])
    assert (outcome.status, outcome.stdout.split(), outcome.stderr) == (0, ["2", "4"], "")


@pytest.mark.parametrize("program", [["well_behaved.py"], ["roi.py", "npu"], ["roi.py", "ordinary"]])
def test_a_correct_program_is_quiet_under_a_job_time(zesim, program):
    outcome = zesim.run_program(*program, options=["--job-time", "0.5"])
    assert (outcome.status, outcome.rules("error")) == (0, []), outcome.stderr


@pytest.mark.parametrize("value", ["-1", "soon", "nan", "1e300"])
def test_a_job_time_that_is_no_duration_is_a_usage_error(zesim, value):
    outcome = zesim("run", f"--job-time={value}", "--", "true")
    assert outcome.status == 2
    assert value in outcome.stderr
