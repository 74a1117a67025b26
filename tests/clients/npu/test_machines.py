"""Devices, releases, faults and the trace, through unmodified OpenVINO."""

import json

import pytest

OLDEST = {
    "meteor-lake": "1.6.0",
    "arrow-lake": "1.6.0",
    "lunar-lake": "1.6.0",
    "panther-lake": "1.28.0",
    "wildcat-lake": "1.32.0",
}


@pytest.mark.parametrize("openvino", ["2025.0.0", "2026.0.0", None])
def test_a_correct_program_is_quiet(zesim, openvino):
    outcome = zesim.run_program("well_behaved.py", options=["--fail-on", "warning"], openvino=openvino)
    assert (outcome.status, outcome.stderr) == (0, "")
    assert outcome.report["stats"]["strided_bindings"] == (0 if openvino == "2025.0.0" else 4)


@pytest.mark.parametrize(("device", "driver"), [*OLDEST.items(), *((device, "1.32.1") for device in OLDEST)])
def test_each_device_runs_a_model_on_its_oldest_release_and_the_default(zesim, device, driver):
    outcome = zesim.run_program(
        "attempts.py", "2", options=["--device", device, "--driver", driver, "--fail-on", "warning"]
    )
    assert (outcome.status, outcome.stdout.split()[-2:]) == (0, ["ok", "ok"]), outcome.stdout + outcome.stderr


@pytest.mark.parametrize("driver", ["1.6.0", "1.10.0", "1.13.0", "1.16.0", "1.32.1"])
def test_each_frame_may_come_in_a_new_tensor(zesim, driver):
    outcome = zesim.run_program("new_tensors.py", options=["--driver", driver, "--fail-on", "warning"])
    assert (outcome.status, outcome.stdout.split()) == (0, ["2", "4", "6"]), outcome.stderr


@pytest.mark.parametrize("moment", ["import", "infer"])
def test_no_finding_is_lost_when_the_program_clears_its_environment(zesim, moment):
    outcome = zesim.run_program("cleared_environment.py", moment, options=["--loader", "bundled"])
    assert (outcome.status, outcome.rules()) == (0, ["fp16-range"]), outcome.stderr


@pytest.mark.parametrize("machine", [("--device", "meteor-lake"), ("--driver", "1.28.0")])
def test_the_strides_option_is_refused_where_there_are_none(zesim, machine):
    outcome = zesim.run_program("attempts.py", "1", "NPU_ENABLE_STRIDES_FOR=x", options=machine)
    assert "refused:" in outcome.stdout
    assert "NPU_ENABLE_STRIDES_FOR" in outcome.stdout


def test_with_no_device_there_is_no_npu(zesim):
    outcome = zesim.run_program("attempts.py", "1", options=["--device", "none"])
    assert (outcome.status, outcome.rules()) == (0, ["nothing-ran"])
    assert "refused:" in outcome.stdout


@pytest.mark.parametrize(("when", "lost"), [("@3", [2]), ("@4+", [3, 4])])
def test_a_lost_device_raises_on_exactly_the_chosen_inferences(zesim, when, lost):
    options = ["--fault", f"zeFenceHostSynchronize=DEVICE_LOST{when}", "--fail-on", "warning"]
    outcome = zesim.run_program("attempts.py", "5", options=options)
    lines = outcome.stdout.splitlines()
    assert outcome.status == 0, outcome.stderr
    assert [i for i, line in enumerate(lines) if line != "ok"] == lost
    assert all("DEVICE_LOST" in lines[i] for i in lost)
    assert [(found["cause"], found["count"]) for found in outcome.report["findings"]] == [
        ("injected", len(lost))
    ]


def test_the_trace_has_calls_jobs_layers_and_a_track_for_each_cluster(zesim, tmp_path):
    zesim.run_program("attempts.py", "2", options=["--trace", tmp_path / "trace.json", "--tiles", "3"])
    events = json.loads((tmp_path / "trace.json").read_text())
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}

    def slices(category, name):
        return [event for event in events if (event.get("cat"), event["name"]) == (category, name)]

    assert [call["args"]["result"] for call in slices("call", "zeFenceHostSynchronize")] == ["SUCCESS"] * 2
    assert any(
        '"NPU_' in call["args"]["arguments"] for call in slices("call", "pfnCompilerIsOptionSupported")
    )
    job, layer, segments = slices("job", "job")[0], slices("layer", "sum")[0], slices("segment", "sum")[:3]
    assert sorted(tracks[segment["tid"]] for segment in segments) == ["cluster 0", "cluster 1", "cluster 2"]
    for outer, inner in [(job, layer), *((layer, segment) for segment in segments)]:
        assert outer["ts"] <= inner["ts"] <= inner["ts"] + inner["dur"] <= outer["ts"] + outer["dur"]


@pytest.mark.parametrize(
    ("case", "printed", "rules"),
    [
        ("within", "16.0", []),
        ("short", "12.0", ["shape-below-bound"] * 2),
        ("unequal", "", ["shape-mismatch"]),
    ],
)
def test_shapes_that_openvino_lets_through_are_judged(zesim, case, printed, rules):
    outcome = zesim.run_program("surprises.py", case, options=["--allow", "nothing-ran"])
    assert (outcome.stdout.strip(), outcome.rules()) == (printed, rules), outcome.stderr
    assert ("Layer 'sum'" in outcome.stderr) == (case == "unequal")


def test_a_program_that_trips_over_padded_rows_is_told_why(zesim):
    outcome = zesim.run_program("surprises.py", "padded")
    assert (outcome.status, outcome.rules(), outcome.rules("note")) == (1, [], ["result-padded"])
    assert "Layer 'kept' (NonMaxSuppression-9) always gives 6 rows" in outcome.stderr


def test_host_compile_is_not_simulated(zesim):
    outcome = zesim.run_program("attempts.py", "1", "NPU_COMPILATION_MODE=HostCompile")
    assert outcome.rules("error") == ["not-simulated"]
