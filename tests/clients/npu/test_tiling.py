"""The DepthToSpace failure, through unmodified OpenVINO."""

import json
import re
import shlex

import pytest

LOCATION = 'loc(fused<{name = "main", type = "Func"}>["main"])'
MESSAGE = (
    "TilingStrategyAssignment Pass failed : Cannot get per cluster memory shapes. Shape [1, 1024, 1, 80], "
    "Unsupported distribution: #VPU.DistributionInfo<mode = <SEGMENTED>, num_tiles = [1, 1, 4, 1], "
    "num_clusters = 4 : i64, uniform_distributed_segments = unit>"
)


def upscale(zesim, *cases, options=(), openvino=None):
    outcome = zesim.run_program("upscale.py", *cases, options=options, openvino=openvino)
    assert outcome.status == 0, outcome.stderr
    return json.loads(outcome.stdout.splitlines()[-1])


def verdicts(outcomes):
    assert all("per cluster memory shapes" in x if isinstance(x, str) else x < 1e-3 for x in outcomes), (
        outcomes
    )
    return ["refused" if isinstance(x, str) else "agrees" for x in outcomes]


def test_the_reported_failure_has_the_logged_words(zesim):
    outcomes = upscale(
        zesim,
        "1024x23x80",
        "396x23x40",
        "400x23x40",
        "1024x24x40",
        options=["--driver", "1.13.0"],
        openvino="2025.0.0",
    )
    assert verdicts(outcomes) == ["refused", "agrees", "refused", "agrees"]
    log = re.sub(r"\d\d:\d\d:\d\d\.\d{3}", "TIME", outcomes[0])
    assert "ZE_RESULT_ERROR_INVALID_ARGUMENT" in log
    assert (
        f"[ERROR] TIME [vpux-compiler] Got Diagnostic at {LOCATION} : {MESSAGE}\n"
        f"{LOCATION}: error: {MESSAGE}\n"
        f"[ERROR] TIME [vpux-compiler] Failed Pass TilingStrategyAssignment on Operation {LOCATION}\n"
        "zesim: Layer 'upscale'"
    ) in log


@pytest.mark.parametrize(
    ("driver", "expected"), [("1.17.0", ["agrees", "refused"]), ("1.32.1", ["agrees"] * 2)]
)
def test_later_compilers_cure_it(zesim, driver, expected):
    assert verdicts(upscale(zesim, "400x23x40", "1024x23x80", options=["--driver", driver])) == expected


def test_the_programs_own_tiles_beat_the_option(zesim):
    options = ["--driver", "1.17.0", "--tiles", "1"]
    assert verdicts(upscale(zesim, "1024x23x80", "1024x23x80:NPU_TILES=4", options=options)) == [
        "agrees",
        "refused",
    ]


def test_a_dumped_graph_is_explained_as_it_was_compiled(zesim, tmp_path):
    folder = tmp_path / "new folder"
    cases = ["1024x23x80", "1024x23x80:PERFORMANCE_HINT=THROUGHPUT"]
    outcomes = upscale(zesim, *cases, options=["--driver", "1.17.0", "--dump", folder])
    assert verdicts(outcomes) == ["refused", "agrees"]
    commands = [shlex.split(notes.read_text().splitlines()[0]) for notes in folder.glob("*.txt")]
    assert sorted((command[-1], zesim(*command[1:], cwd=folder).status) for command in commands) == [
        ("2", 0),
        ("4", 1),
    ]
