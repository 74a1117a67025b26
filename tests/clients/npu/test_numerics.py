"""--numerics, on models that fp16 spoils and on their mended twins."""

import json
import re
import sys

import pytest

from conftest import GENAI, HERE, large
from support.networks import EXPORTED
from support.pages import Page

# The layers that may be blamed, one pattern for each finding, and the kind of loss.
PLANTED = {
    "overflow": (["norm.square"], "overflow"),
    "underflow": (["norm.square"], "underflow"),
    "cancellation": (["variance"], "cancellation"),
    "total": ([r"total\d+"], "lost digits"),
    "angle": (["<b>angle</b>"], "lost digits"),
    "two": (["left.square", "right.square"], "overflow"),
    "harmless first": (["angle"], "lost digits"),
    "constant": (["shrink"], "underflow"),
    "delegated": (["running"], "overflow"),
    "input": (["x"], "lost digits"),
    "late": (["norm.square"], "overflow"),
    "bounded": (["norm.square"], "overflow"),
}


@pytest.fixture
def study(zesim, tmp_path):
    def study(*arguments, options=(), file="numerics.json"):
        options = ["--compiler", "none", "--numerics", tmp_path / file, *options]
        outcome = zesim.run_program("planted_precision.py", *arguments, options=options)
        assert outcome.status == 0, outcome.stderr
        return outcome, (tmp_path / file).read_text()

    return study


def losses_of(outcome):
    return [each["message"] for each in outcome.report["findings"] if each["rule"] == "precision-loss"]


@pytest.mark.parametrize("case", PLANTED)
def test_a_loss_is_blamed_on_its_layer_and_the_remedy_works(study, case):
    layers, kind = PLANTED[case]
    outcome, text = study(case)
    messages = losses_of(outcome)
    assert len(messages) == len(layers), messages
    for layer in layers:
        assert any(re.match(rf"\w+ '{layer}'.* is to blame, by {kind}\.", each) for each in messages), (
            messages
        )
    (graph,) = json.loads(text)["graphs"]
    # The program measures against OpenVINO's CPU plugin.
    error = float(outcome.stdout)
    assert graph["error"] == pytest.approx(error, rel=0.02) if error == error else graph["error"] >= 1
    remedy = re.search(r"compute-layers-with-higher-precision=(\S+)", messages[0])[1]
    assert graph["remedy"]["higher_precision"] == remedy.split(",")
    cured, _ = study(case, remedy)
    assert float(cured.stdout) == pytest.approx(graph["remedy"]["error"], rel=0.1, abs=5e-4)
    assert (float(cured.stdout) < 0.01, cured.rules()) == (True, [])


@pytest.mark.parametrize("case", PLANTED)
def test_a_mended_twin_is_quiet_and_computes_what_it_does_alone(zesim, study, case):
    outcome, text = study(case, "mended")
    assert outcome.rules() == []
    (graph,) = json.loads(text)["graphs"]
    assert graph["calls"] == graph["compared"] == (71 if case == "late" else 1)
    assert 0 < graph["error"] < 0.01
    if case == "overflow":
        assert outcome.stdout == zesim.run_program("planted_precision.py", case, "mended").stdout


def test_the_file_has_each_layers_range_and_error(study):
    (graph,) = json.loads(study("overflow")[1])["graphs"]
    layers = {each["name"]: each for each in graph["layers"]}
    assert layers["norm.square"]["max"] == pytest.approx(
        max(-layers["wide"]["min"], layers["wide"]["max"]) ** 2
    )
    assert layers["wide"]["error"] < 0.001 < 0.5 < layers["norm.square"]["error"]


def test_the_tolerance_can_be_set(study):
    assert losses_of(study("overflow", "mended", options=["--tolerance", "1e-5"])[0]) != []
    assert losses_of(study("overflow", options=["--tolerance", "1000"])[0]) == []


def test_on_the_page_a_name_stays_text(study):
    page = Page(study("angle", file="page.HTML")[1])
    assert ("b" in page.tags, page.tags.count("svg"), "<b>angle</b>" in page.texts) == (False, 2, True)


@pytest.mark.parametrize("name", ["all.json", "all.html"])
def test_the_processes_of_a_run_share_the_file_and_a_new_run_empties_it(zesim, tmp_path, name):
    program = f"{sys.executable} {HERE}/npu/programs/planted_precision.py"
    command = ["sh", "-c", f"cd / && {program} angle & cd / && {program} overflow; wait"]
    zesim.run("--numerics", name, "--", *command, cwd=tmp_path, env={"PYTHONPATH": str(HERE)})
    text = (tmp_path / name).read_text()
    assert (
        len(json.loads(text)["graphs"]) if name.endswith("json") else Page(text).tags.count("section")
    ) == 2
    zesim.run("--numerics", name, "--", "true", cwd=tmp_path)
    assert "planted" not in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--numerics", "/nowhere/n.json"], "Cannot write /nowhere/n.json"),
        (["--numerics", "n.json", "--precision", "f32"], "cannot go with --precision f32"),
        (["--numerics", "n.json", "--target", "hardware"], "Only the simulator can honour --numerics"),
        (["--delegate-timeout", "soon"], "--delegate-timeout cannot be 'soon'"),
    ],
)
def test_a_bad_option_is_refused_at_once(zesim, tmp_path, options, cause):
    outcome = zesim("run", *options, "--", "true", cwd=tmp_path)
    assert (outcome.status, cause in outcome.stderr) == (2, True), outcome.stderr


@large
def test_a_language_model_gets_a_remedy_that_restores_its_text(zesim, tmp_path):
    def texts(names, *options):
        program = [
            GENAI,
            HERE / "npu/programs/pipelines.py",
            "llm",
            EXPORTED / "llm-int8",
            f"precise={names}",
        ]
        outcome = zesim.run(*options, "--", *program)
        return *json.loads(outcome.stdout), outcome

    npu, cpu, outcome = texts("", "--numerics", tmp_path / "n.json")
    assert npu != cpu
    assert any(
        graph["compared"] < graph["calls"] / 2
        for graph in json.loads((tmp_path / "n.json").read_text())["graphs"]
    )
    remedy = re.search(r"higher-precision=(\S+)", losses_of(outcome)[0])[1]
    npu, cpu, cured = texts(remedy, "--numerics", tmp_path / "n.json")
    assert (npu, cured.rules()) == (cpu, [])


@pytest.mark.parametrize(
    "name", ["resnet18", "minilm", *(pytest.param(each, marks=large) for each in ["resnet50", "vit"])]
)
def test_a_real_network_is_quiet(zesim, tmp_path, name):
    outcome = zesim.run_program("network.py", name, options=["--numerics", tmp_path / "n.json"])
    (graph,) = json.loads((tmp_path / "n.json").read_text())["graphs"]
    assert (outcome.rules(), graph["error"]) == ([], pytest.approx(float(outcome.stdout), rel=0.1))


@large
def test_each_of_onnxs_operator_tests_is_right_or_has_a_finding(zesim, tmp_path):
    outcome = zesim.run_program("onnx_cases.py", zesim.path, options=["--numerics", tmp_path / "n.json"])
    result = json.loads(outcome.stdout)
    assert result["right"] > 690
    assert [
        name
        for name, rules in result["wrong"].items()
        if not {"precision-loss", "rounding-shows"} & set(rules)
    ] == []
