import pytest


@pytest.mark.parametrize("loader", ["bundled", "system"])
@pytest.mark.parametrize("openvino", ["2026.0.0", None], ids=["2026.0", "newest"])
def test_windows_reach_the_driver_as_strides(zesim, loader, openvino):
    options = ["--loader", loader, "--require", "strides"]
    outcome = zesim.run_program("roi.py", "npu", options=options, openvino=openvino)
    assert (outcome.status, outcome.stderr) == (0, "")
    assert outcome.stdout.startswith("2026.0.") == (openvino is not None)
    assert outcome.report["loader"] == loader
    assert outcome.report["stats"]["executions"] == 3
    assert outcome.report["stats"]["strided_bindings"] == 6
    assert outcome.report["findings"] == []


@pytest.mark.parametrize("loader", ["bundled", "system"])
def test_a_right_result_from_a_silent_copy_does_not_meet_the_requirement(zesim, loader):
    outcome = zesim.run_program("roi.py", "ordinary", options=["--loader", loader, "--require", "strides"])
    assert outcome.status == 3, outcome.stderr
    assert outcome.rules() == ["strides-never-bound", "requirement-unmet"]
    assert outcome.report["stats"]["executions"] == 3
