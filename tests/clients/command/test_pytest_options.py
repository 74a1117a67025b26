"""The options of `zesim run` under `pytest --zesim`, as variables and in the marker."""

import json
import re

import pytest

from support.pytest_project import assert_endings, run_within

pytest_plugins = ["support.pytest_project"]

# The program carries on without a graph if its marker or the run makes creating one fail.
FALLS_BACK = """
    def fall_back():
        try: square()
        except RuntimeError: pass
"""
REFUSAL = "pfnCreate2=UNKNOWN,pfnCreate3=UNKNOWN"


def test_the_marker_takes_each_option_or_names_its_variable(project, zesim):
    variables = re.findall(r"Env:(ZESIM_\w+)", zesim("run", "--help").stdout)
    keys = {"faults" if each == "ZESIM_FAULT" else each[6:].lower(): each for each in variables}
    refused = {key: keys.pop(key) for key in ("target", "loader", "report", "junit")}
    source = f"""
        @pytest.mark.zesim(**dict.fromkeys({list(keys)}))
        def test_rest(): assert {{os.environ[name] for name in {list(keys.values())}}} == {{""}}
        marks = {{key: pytest.mark.zesim(**{{key: 1}}) for key in {list(refused)}}}
        @pytest.mark.parametrize("key", [pytest.param(key, marks=marks[key]) for key in marks])
        def test_it(key): pass
    """
    expected = {f"test_it[{key}]": ("error", f"Set {name}.") for key, name in refused.items()}
    assert_endings(project.run(source, "--zesim"), expected)


def test_a_marker_demands_and_judges_for_its_test_alone(project):
    source = f"""
    @pytest.mark.zesim(require="npu")
    def test_idle(): pass
    @pytest.mark.zesim(require="no-fallback", faults="{REFUSAL}")
    def test_fallback(): fall_back()
    @pytest.mark.zesim(require="npu,no-fallback", trace="trace.json", dump="graphs", fail_on="warning")
    def test_mended(): fall_back()
    @pytest.mark.zesim(fail_on="warning", view="absent:0:4:8", device="gpu")
    def test_view(): pass
    @pytest.mark.zesim(fail_on="never")
    def test_never(): misuse()
    """
    expected = {"test_idle": "--require npu", "test_fallback": "no-fallback", "test_view": "view-never-used"}
    endings = project.run(
        FALLS_BACK + source, "--zesim", env={"ZESIM_REQUIRE": "npu", "ZESIM_OUTER_FAIL_ON": "error"}
    )
    assert_endings(endings, {name: ("error", text) for name, text in expected.items()})
    assert "In the whole run" not in project.done.stdout
    assert "zeFenceHostSynchronize" in (project.folder / "trace.json").read_text()
    assert list((project.folder / "graphs").iterdir())


def test_a_misspelt_variable_is_pointed_out(project):
    project.run("\n    def test_it(): pass", "--zesim", env={"ZESIM_JOBTIME": "20"})
    assert project.done.stderr.count("Did you mean ZESIM_JOB_TIME?") == 1


def test_a_markers_scenario_beats_the_runs_variables(project):
    (project.folder / "it.toml").write_text('device = "arrow-lake"')
    source = """
        @pytest.mark.zesim(scenario="it.toml")
        def test_it(): assert os.environ["ZESIM_DEVICE"] == "arrow-lake"
    """
    assert project.run(source, "--zesim", env={"ZESIM_DEVICE": "meteor-lake"}) == {}
    assert len(project.cases) == 1


@pytest.mark.parametrize(
    ("body", "status", "rules"), [("pass", 1, ["requirement-unmet"]), ("square()", 0, [])]
)
def test_variables_demand_and_write_files_without_zesim_run(project, body, status, rules):
    (project.folder / "trace.json").write_text("stale")
    env = {"ZESIM_REQUIRE": "npu", "ZESIM_REPORT": "reports/", "ZESIM_JUNIT": "junit.xml"}
    env |= {"ZESIM_TRACE": "trace.json", "ZESIM_NUMERICS": "numerics.json", "ZESIM_TOLERANCE": "0.5"}
    project.run(f"def test_it(): os.chdir('site'); {body}", "--zesim", "-n", str(1 - status), env=env)
    assert (project.done.returncode, "[requirement-unmet]" in project.done.stdout) == (status, bool(rules))
    (report,) = (project.folder / "reports").iterdir()
    assert [each["rule"] for each in json.loads(report.read_text())["findings"]] == rules
    assert ("<failure" in (project.folder / "junit.xml").read_text()) == bool(rules)
    if not rules:
        assert json.loads((project.folder / "trace.json").read_text().rstrip(",\n") + "]")
        assert json.loads((project.folder / "numerics.json").read_text())["graphs"]


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("ZESIM_REQUIRE", "npus", 4),
        ("ZESIM_TRACE", "absent/file", 4),
        ("ZESIM_NUMERICS", "absent/file", 4),
        ("ZESIM_REPORT", "absent/file", 1),
    ],
)
def test_a_variable_that_cannot_be_honoured_fails_the_run(project, name, value, status):
    project.run("def test_it(): pass", "--zesim", env={name: value})
    assert (project.done.returncode, value in project.done.stdout + project.done.stderr) == (status, True)


def test_the_numerics_of_an_earlier_run_are_dropped(project):
    (project.folder / "numerics.json").write_text("stale")
    project.run("def test_it(): pass", "--zesim", env={"ZESIM_NUMERICS": "numerics.json"})
    assert json.loads((project.folder / "numerics.json").read_text())["graphs"] == []


@pytest.mark.parametrize("key", ["trace", "numerics"])
def test_a_markers_file_that_cannot_be_written_fails_its_test(project, key):
    endings = project.run(f"@pytest.mark.zesim({key}='absent/file')\ndef test_it(): pass", "--zesim")
    assert_endings(endings, {"test_it": ("failure", "Cannot write")})


def test_an_outer_run_sees_a_fallback(project, zesim):
    source = FALLS_BACK + "    def test_it(): fall_back()"
    status, rules = run_within(project, zesim, source, "--require", "no-fallback", "--fault", REFUSAL)
    assert (status, "requirement-unmet" in rules) == (3, True)


def test_hardware_names_the_variables_that_need_findings(project, foreign):
    project.run("def test_it(): pass", "--zesim", env=foreign | {"ZESIM_REQUIRE": "npu"})
    assert re.findall(r"(\w+) had no effect", project.done.stdout) == ["ZESIM_REQUIRE"]


@pytest.mark.parametrize("target", ["checked", "shadow"])
def test_on_a_watched_device_a_marker_runs_if_the_target_can_honour_it(project, stand_in, target):
    source = """
        @pytest.mark.zesim(allow="view-outside-allocation")
        def test_allowed(zesim): misuse(); assert zesim.findings[0].rule == "view-outside-allocation"
        @pytest.mark.zesim(tolerance=0.1)
        def test_tolerance(): pass
        @pytest.mark.zesim(tiles=1)
        def test_tiles(): pass
    """
    endings = project.run(
        source, "--zesim", env={"ZESIM_TARGET": target, "ZE_ENABLE_ALT_DRIVERS": stand_in("npu")}
    )
    skipped = ["tiles"] if target == "shadow" else ["tiles", "tolerance"]
    assert_endings(endings, {f"test_{key}": ("skipped", f"can honour --{key}") for key in skipped})
