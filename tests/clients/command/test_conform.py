"""`zesim conform`: its records, and that it can fail."""

import json
from xml.etree import ElementTree

import pytest

from conftest import SAMPLES

SAMPLE = SAMPLES / "conformance-v1.json"


def record(zesim, path, *options, env=None):
    outcome = zesim("conform", "--json", path, *options, env=env)
    return outcome, json.loads(path.read_text())


def named(stored, outcome):
    return [test["name"] for test in stored["tests"] if test["outcome"] == outcome]


@pytest.mark.parametrize(
    ("fault", "test"),
    [
        ("reversed", "StridedGraph.S4_S5_S7_StridesCountElementsInnermostFirst"),
        ("bytes", "StridedGraph.S4_S5_S7_StridesCountElementsInnermostFirst"),
        ("ignored-on-outputs", "StridedGraph.S4_AnOutputTakesStridesToo"),
        ("kept", "StridedGraph.V4_ARebindWithoutStridesIsDense"),
        ("start-dropped", "FieldReport.AWindowBoundAtItsParentsStartReadsTheWrongOneInSilence"),
        ("crash", "Graph.N1_RunsAndIsCounted"),
    ],
)
def test_a_planted_fault_is_reported(zesim, foreign, tmp_path, fault, test):
    outcome, stored = record(zesim, tmp_path / "faulty.json", env=foreign | {"FOREIGN_FAULT": fault})
    assert outcome.status == 1
    assert f"FAILED   {test}\n" in outcome.stdout
    assert test in named(stored, "failed")
    assert "Memory.L8_ARegionCopyMovesRows" in named(stored, "passed")


@pytest.mark.parametrize(
    "setting", ["ZESIM_SCHEDULE=late", "ZESIM_SCHEDULE=eager", "ZESIM_DEVICE=meteor-lake"]
)
def test_on_hardware_it_passes_and_does_nothing_harmful(zesim, foreign, setting):
    """The stand-in is zesim inside, so the outer run hears of whatever would have endangered a device."""
    variables = [f"{name}={value}" for name, value in (foreign | {"FOREIGN_SETTING": setting}).items()]
    outcome = zesim.run("--require", "npu", "--", "env", *variables, zesim.path, "conform")
    assert (outcome.status, outcome.rules("error")) == (0, []), outcome.stdout
    assert "Only on the simulator: it could harm a real machine." in outcome.stdout


def test_a_record_names_the_machine_and_two_can_be_compared(zesim, foreign, tmp_path):
    sim, real, faulty = (tmp_path / f"{name}.json" for name in ("sim", "real", "faulty"))
    options = ["--filter", "StridedGraph.*"]
    _, stored = record(zesim, sim, *options)
    assert (stored["version"], stored["target"]) == (1, "sim")
    assert stored["device"] == {
        "kind": "NPU",
        "name": "Intel(R) AI Boost",
        "id": "0x643e",
        "simulates": "Lunar Lake, driver 1.32.1",
    }
    assert stored["driver"]["compiler"] == "7.29"
    assert named(stored, "passed") == zesim("conform", "--list", *options).stdout.split()

    record(zesim, real, *options, env=foreign)
    same = zesim("conform", "--compare", sim, real)
    assert same.status == 0
    assert same.stdout.endswith("5 cannot run on hardware\n")
    record(zesim, faulty, *options, env=foreign | {"FOREIGN_FAULT": "kept"})
    different = zesim("conform", "--compare", sim, faulty)
    assert different.status == 1
    assert "StridedGraph.V4_ARebindWithoutStridesIsDense: A passed, B failed" in different.stdout


def test_a_fact_that_only_one_record_has_is_listed(zesim, tmp_path):
    stored = json.loads(SAMPLE.read_text())
    stored["driver"]["extra"] = 7
    more = tmp_path / "more.json"
    more.write_text(json.dumps(stored))
    for records, line in [((SAMPLE, more), "A null, B 7"), ((more, SAMPLE), "A 7, B null")]:
        outcome = zesim("conform", "--compare", *records)
        assert (outcome.status, outcome.stdout.splitlines()[2:-1]) == (0, [f"  driver/extra: {line}"])


def test_a_record_of_version_1_still_opens(zesim, tmp_path):
    record(zesim, tmp_path / "new.json", "--filter", "FieldReport")
    outcome = zesim("conform", "--compare", SAMPLE, tmp_path / "new.json")
    assert "A: zesim (Meteor Lake, driver 1.32.1)" in outcome.stdout
    assert (
        "FieldReport.The256thQueueIsRefused: A passed, B skipped\n    It needs Meteor Lake." in outcome.stdout
    )


def test_junit_gives_the_reason_for_a_skip(zesim, tmp_path):
    zesim("conform", "--device", "meteor-lake", "--filter", "fieldreport", "--junit", tmp_path / "junit.xml")
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["5", "0", "3"]
    assert suite.find("testcase/skipped").get("message") == "It needs strides."


def test_bad_input_names_its_cause(zesim, tmp_path):
    (tmp_path / "other.json").write_text('{"version": 1}')
    for arguments, cause in [
        (["--filter", "NoSuchTest"], "No test matches"),
        (["--json", "/no/such/folder/a.json"], "No such file"),
        (["--compare", SAMPLE, tmp_path / "missing.json"], "missing.json"),
        (["--compare", SAMPLE, tmp_path / "other.json"], "other.json is not what"),
    ]:
        outcome = zesim("conform", *arguments)
        assert (outcome.status, outcome.stdout) == (2, "")
        assert cause in outcome.stderr
    assert zesim("conform", "--device", "none").status == 1
