"""`zesim scenario`: that each expectation can fail, what mistakes it names, and the IR that it writes."""

from xml.etree import ElementTree

import numpy as np
import openvino as ov
import openvino.opset14 as ops
import pytest

from conftest import ROOT, SAMPLES
from support.networks import on_cpu

SCENARIOS = ROOT / "scenarios"
# Also the sample of format version 1, which has to go on working.
SAMPLE = (SAMPLES / "scenario-v1.toml").read_text()
EVERY_OP = """
[model]
layers = [
  { name = "image, <&'>", op = "Parameter", type = "f32", shape = [2, 3, 6, 4] },
  { op = "Convolution", channels = 8, kernel = 3 },
  { name = "features", op = "ReLU" },
  { name = "blocks", op = "DepthToSpace", block = 2, mode = "blocks_first" },
  { name = "depth", op = "DepthToSpace", inputs = "features", block = 2, mode = "depth_first" },
  { op = "Subtract" },
  { op = "MaxPool", kernel = 2 },
  { op = "MaxPool", kernel = 2, opset = 14 },
  { op = "Transpose", order = [0, 2, 3, 1] },
  { op = "ReduceSum", axis = 1 },
  { op = "Parameter", shape = [4, 5] },
  { op = "Const", shape = [5, 3] },
  { op = "MatMul" },
  { op = "Const", shape = [3], values = [0.5, 1, -1] },
  { op = "Multiply" },
  { op = "SoftMax", axis = 0 },
  { op = "Const", shape = [4, 1] },
  { op = "Add" },
]
[expect]
tolerance = 0.02
"""


@pytest.fixture
def play(zesim, tmp_path):
    def play(text, *options, **keywords):
        (tmp_path / "case.toml").write_bytes(text.encode())
        return zesim("scenario", *options, "case.toml", cwd=tmp_path, **keywords)

    return play


def changed(old, new):
    assert old in SAMPLE
    return SAMPLE.replace(old, new)


def test_the_sample_passes_however_it_was_saved(play):
    for text in (SAMPLE, "\ufeff" + SAMPLE.replace("\n", "\r\n"), changed("lunar-lake", "Lunar-Lake")):
        outcome = play(text)
        assert (outcome.status, outcome.stderr) == (0, "")
        assert outcome.stdout == "ok       case.toml (2 cases)\n2 passed, 0 failed, 0 skipped\n"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("52]]", "53]]", "1 of 6 values are wrong. The first, at [1, 2], is 52 and should be 53."),
        ("origin = [1, 4]", "origin = [1, 3]", "6 of 6 values are wrong"),
        ('x = "strided"', 'x = "dense"', "'x' was strided, and should be dense."),
        ('["DEVICE_LOST", ', '["UNKNOWN", ', "was DEVICE_LOST, SUCCESS, and should be UNKNOWN, SUCCESS"),
        ('call = "zeFenceHostSynchronize"', 'call = "pfnCreate2"', "should be pfnCreate2"),
        ('log = "gave DEVICE_LOST"', 'log = "on fire"', "The log should hold 'on fire'"),
        ('"fault-injected"', '"fp16-range"', "There should be a finding of fp16-range."),
        ('values = "counting"', "values = 60000", "Not expected: zesim: warning"),
    ],
)
def test_each_expectation_can_fail(play, tmp_path, old, new, problem):
    outcome = play(changed(old, new), "--junit", "junit.xml")
    assert outcome.status == 1
    assert "FAILED   case.toml { tiles = 2 }" in outcome.stdout
    assert problem in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text


@pytest.mark.parametrize(
    ("layers", "expectation", "status"),
    [
        (
            '{op = "Parameter", shape = [4096]}, {name = "y", op = "SoftMax", axis = 0}',
            "expect.values.y = 0",
            1,
        ),
        (
            '{op = "Parameter", type = "u8", shape = [99]}, '
            '{op = "Const", type = "u8", shape = [99]}, {op = "Subtract"}',
            "",
            0,
        ),
        (
            '{op = "Parameter", type = "f32", shape = [64, 999]}, '
            '{op = "Const", type = "f32", shape = [999, 64]}, {op = "MatMul"}',
            "",
            0,
        ),
    ],
)
def test_the_default_tolerance_fits_small_values_and_every_type(play, layers, expectation, status):
    assert play(f"model.layers = [{layers}]\n{expectation}").status == status


def test_the_reference_finds_a_faulty_driver(zesim, foreign):
    outcome = zesim(
        "scenario", SCENARIOS / "transposed-view.toml", env=foreign | {"FOREIGN_FAULT": "reversed"}
    )
    assert "Output 'product': 99" in outcome.stdout
    outcome = zesim(
        "scenario", SCENARIOS / "window.toml", env=foreign | {"FOREIGN_FAULT": "ignored-on-outputs"}
    )
    assert "Buffer 'canvas', outside the outputs" in outcome.stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("device =", "devise =", "There is no key 'devise'. Did you mean device?"),
        ("lunar-lake", "lunar-lak", "Did you mean lunar-lake?"),
        ('"1.32.1"', "1.30", 'such as "1.30.0"'),
        ('"1.32.1"', "1.32.1", "in quotes"),
        ("@1", "@0", "counted from 1"),
        ("version = 1", "version = 2", "version 1"),
        ("$tiles", "$tile", "Did you mean tiles?"),
        ('op = "Add"', 'op = "Ad"', "Did you mean Add?"),
        ('["x", "x"]', '["x", "xx"]', "Did you mean x?"),
        ("shape = [4, 10]", 'shape = "4x10"', "buffers.frame.shape: This must be an array"),
        ("shape = [4, 10]", "shape = [4, 10.5]", "must be a whole number"),
        ("origin = [1, 4]", "origin = [1, 8]", "does not fit on axis 1"),
        ("shape = [4, 10]", "shape = [400000, 100000]", "at most 268435456 elements"),
        ("origin = [1, 4]", "origin = [1]", "needs 2 numbers"),
        ("strides = [8, 2]", "strides = [80, 2]", "reaches element 85 of a buffer of 40"),
        ('buffer = "frame"', 'buffer = "frames"', "Did you mean frame?"),
        (
            "origin = [1, 4], shape = [2, 3]",
            "origin = [1, 4]",
            "The view is f16[3, 6], but the argument is f16[2, 3]",
        ),
        ("y = { buffer", "yy = { buffer", "Did you mean y?"),
        ('strided = ["x", "y"]', 'strided = ["xx"]', "Did you mean x?"),
        ("[48, 50, 52]", "[48, 50]", "There are 2 values here"),
        ("tiles = { from", "unused = 1\ntiles = { from", "Nothing uses this variable"),
        ("strides = [8, 2]", "strides = [2, 2]", "two elements at one address"),
        ('"counting"', '"missing.npy"', "There is no file missing.npy"),
        ('"fault-injected"', '"fault-injectd"', "Did you mean fault-injected?"),
        ("tolerance = 0", "tolerance = ", "value"),
    ],
)
def test_a_mistake_gives_the_file_the_line_and_the_cause(play, old, new, cause):
    line = SAMPLE[: SAMPLE.index(old)].count("\n") + 1
    outcome = play(changed(old, new))
    assert (outcome.status, outcome.stdout) == (2, "")
    assert outcome.stderr.startswith(f"zesim: case.toml:{line}: ")
    assert cause in outcome.stderr


def test_a_model_file_is_checked_against_files(play, core, tmp_path):
    x = ops.parameter([3, 4], np.float32, name="x")
    y = ops.matmul(x, np.arange(8, dtype=np.float32).reshape(4, 2), False, False)
    y.output(0).set_names({"y"})
    model = ov.Model([y], [x])
    ov.save_model(model, tmp_path / "model.xml")
    values = np.arange(12, dtype=np.int16).reshape(4, 3).T
    np.save(tmp_path / "x.npy", values)
    np.save(tmp_path / "y.npy", on_cpu(core, model)(values)[0])
    text = 'model.file = "model.xml"\nbind.x.values = "x.npy"\n'
    assert play(text + 'expect.values.y = "y.npy"').status == 0
    assert play(text + "expect.values.y = 0").status == 1
    assert "Nothing would check" in play(text).stderr
    assert "The file's shape is [3, 4]" in play(text + 'expect.values.y = "x.npy"').stderr


def test_openvino_runs_the_ir_that_the_runtime_writes(zesim, play, core, tmp_path):
    assert play(EVERY_OP, "--save", "saved").status == 0
    assert zesim("scenario", SCENARIOS / "c4-views.toml", "--save", tmp_path / "saved").status == 0
    folders = list((tmp_path / "saved").iterdir())
    assert len(folders) == 7
    for folder in folders:
        model = core.read_model(folder / "model.xml")
        arguments = [np.load(folder / f"argument{i}.npy") for i in range(len(model.inputs + model.outputs))]
        results = on_cpu(core, model)(arguments[: len(model.inputs)]).to_tuple()
        tolerance = 0.02 if folder.name == "case" else 5e-3
        for actual, expected in zip(arguments[len(model.inputs) :], results, strict=True):
            np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    "cases",
    [
        {"a/": ["a"], "b/": ["b"], "c": ["c"]},
        {"a/..": ["work"], "a/.": ["a"]},
        {"a/x.toml": ["x"], "b/x.toml": ["x.3"], "x.2.toml": ["x.2"]},
        {"a/": ["a.2"], "a.toml": ["a"]},
        {"x-1.toml": ["x-1"], "x.toml": ["x-0", "x-1.2"]},
    ],
)
def test_each_case_is_saved_in_a_folder_of_its_own(zesim, tmp_path, cases):
    """The length of a case's input tells whose it is."""
    lengths = {}
    for argument, folders in cases.items():
        file = tmp_path / "work" / argument / ("" if argument.endswith(".toml") else "scenario.toml")
        file.parent.resolve().mkdir(parents=True, exist_ok=True)
        own = {name: len(lengths) + i + 1 for i, name in enumerate(folders)}
        lengths |= own
        file.resolve().write_text(
            f"sweep.n = {list(own.values())}\n"
            'model.layers = [{op = "Parameter", shape = ["$n"]}, {op = "ReLU"}]'
        )
    outcome = zesim("scenario", "--save", tmp_path / "saved", *cases, cwd=tmp_path / "work")
    assert outcome.status == 0, outcome.stderr
    assert {each.name: np.load(each / "argument0.npy").size for each in tmp_path.glob("saved/*")} == lengths


def test_run_takes_its_machine_from_a_scenario_unless_told_otherwise(zesim, tmp_path):
    (tmp_path / "machine.toml").write_text('device = "meteor-lake"\ndriver = "1.13.0"\ntiles = 2')
    show = ["--", "sh", "-c", "echo $ZESIM_DEVICE $ZESIM_DRIVER $ZESIM_TILES"]
    variables = {"ZESIM_DRIVER": "1.17.0", "ZESIM_TILES": "2"}
    outcome = zesim("run", "--scenario", tmp_path / "machine.toml", "--tiles", "1", *show, env=variables)
    assert outcome.stdout == "meteor-lake 1.17.0 1\n"
