"""zesim check, with the built-in rules."""

import json
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openvino.opset15 as op
import pytest
from huggingface_hub import hf_hub_download
from openvino import PartialShape

from support.networks import upscaler
from support.one_op import ints, model_of, pool_in_a_chain, relu


@pytest.fixture(autouse=True)
def with_openvino(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(zesim):
    def check(*arguments):
        outcome = zesim("check", *arguments, "--json", "out.json")
        assert outcome.status != 2, outcome.stderr
        return outcome, json.loads(Path("out.json").read_text())

    return check


def test_it_covers_every_npu_and_gives_each_refusal_once(check, saved):
    outcome, result = check(saved(relu()))
    assert (outcome.status, [each["verdict"] for each in result["machines"]]) == (0, ["accepted"] * 5)
    outcome, result = check(saved(relu(np.int32)), "--junit", "out.xml")
    assert (outcome.status, outcome.stdout.count("refused [1]"), outcome.stdout.count("Layer 'it'")) == (
        1,
        5,
        1,
    )
    assert [(each["layer"], "Convert" in each["remedy"]) for each in result["refusals"]] == [("it", True)]
    assert len(ElementTree.parse("out.xml").findall(".//failure")) == 5


def test_devices_and_drivers_repeat_or_take_all(check, saved):
    path = saved(upscaler()[0])
    outcome, result = check(path, "--device", "lunar-lake", "--driver", "all")
    verdicts = {each["driver"]: each["verdict"] for each in result["machines"]}
    assert (outcome.status, verdicts["1.13.0"], verdicts["1.32.1"]) == (1, "refused", "accepted")
    assert "driver 1.19.0" in outcome.stdout
    result = check(path, "--driver", "1.28.0", "--driver", "1.32.1")[1]
    assert (len(result["machines"]), list(result["left_out"])) == (
        9,
        ["nova-lake 1.28.0", "nova-lake 1.32.1", "wildcat-lake 1.28.0"],
    )
    assert len(check(path, "--device", "4000", "--device", "lunar-lake,meteor-lake")[1]["machines"]) == 2


def test_it_lists_the_layers_that_would_be_delegated(check, saved):
    model = model_of(
        lambda x: op.cum_sum(op.add(x, op.eye(np.int64(4), np.int64(4), np.int64(0), "f16")), np.int64(1)),
        [4, 4],
    )
    outcome, result = check(saved(model))
    assert (outcome.status, result["machines"][0]["delegated"][-1]) == (0, {"name": "it", "op": "CumSum-3"})
    assert "'it' (CumSum-3)" in outcome.stdout


def test_what_zesim_cannot_tell_is_status_3(check, saved):
    in_pairs = model_of(lambda x: op.reshape(x, ints(-1, 2), False), PartialShape("2..7"))
    outcome, result = check(saved(in_pairs))
    assert (outcome.status, result["machines"][0]["verdict"]) == (3, "unknown")
    assert "--shape" in outcome.stdout


def test_onnx_and_open_dimensions(zesim, check):
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    outcome = zesim("check", path, "--shape", "input_ids=1x16")
    assert (outcome.status, "Input 'attention_mask' has the open shape" in outcome.stderr) == (2, True)
    shapes = ["--shape=input_ids=1x16", "--shape=attention_mask=[1, 16]", "--shape=token_type_ids=1X16"]
    assert check(*shapes, path, "--device", "lunar-lake")[0].status == 0
    assert zesim("explain", path, *shapes).status == 0


def test_a_shape_decides(check, saved):
    path = saved(model_of(lambda x: op.slice(x, ints(-1), ints(-99), ints(-1), ints(1)), [-1, 4]))
    assert (check(path, "--shape", "x0=1x4")[0].status, check(path, "--shape", "2x4")[0].status) == (0, 1)


def test_reduce_saves_the_one_layer_and_overwrites_nothing(check, saved, core):
    path = saved(pool_in_a_chain())
    for name in ("model-reduced.xml", "model-reduced-2.xml"):
        assert check(path, "--reduce")[1]["refusals"][0]["reduced"]["file"] == name
    assert [node.get_type_name() for node in core.read_model(name).get_ordered_ops()] == [
        "Parameter",
        "AvgPool",
        "Result",
    ]
    assert check(name)[1]["refusals"][0]["layer"] == "pool"
    assert "zesim check 'model-reduced.xml' --device meteor-lake" in Path("model-reduced.txt").read_text()


def test_a_name_stays_text(check, saved):
    model = relu(np.int32)
    model.get_ordered_ops()[1].friendly_name = name = '<b>&"é{}'
    outcome, result = check(saved(model), "--junit", "out.xml")
    assert (name in outcome.stdout, result["refusals"][0]["layer"]) == (True, name)
    assert name in ElementTree.parse("out.xml").find(".//failure").text


@pytest.mark.parametrize("command", ["check", "explain"])
def test_bad_input_names_the_cause_and_the_way_out(zesim, saved, command):
    def complaint(*arguments, **options):
        outcome = zesim(command, *arguments, **options)
        assert (outcome.status, outcome.stdout, "Traceback" in outcome.stderr) == (2, "", False)
        return outcome.stderr

    path = saved(upscaler()[0])
    assert "names no input: 'nope'. The model has " in complaint(path, "--shape", "nope=1x2")
    assert "as in NAME=2x16" in complaint(path, "--shape", "2xbig")
    assert "does not take --shape 1x2" in complaint(path, "--shape", "1x2")
    assert "needs python3" in complaint(path, "--shape", "1x2", env={"PATH": "/nowhere"})
    assert "NPU" in complaint(path, "--device", "gpu")
    assert "Did you mean lunar-lake" in complaint(path, "--device", "lunarlake")
    Path("cut.onnx").write_bytes(b"\x08\x07\x12\x07pyt")
    assert "Export or fetch it again" in complaint("cut.onnx")
    path.with_suffix(".bin").write_bytes(b"1234")
    assert "model.bin, which is cut short" in complaint(path)
    path.with_suffix(".bin").unlink()
    assert "model.bin, which is missing" in complaint(path)
    path.write_text(path.read_text()[:500])
    assert "export or fetch it again" in complaint(path)


def test_with_no_compiler_a_refused_model_runs(zesim, saved):
    path = saved(relu(np.int32))
    for judge, is_refused in (("builtin", True), ("none", False)):
        [complaint] = json.loads(
            zesim.run_program("compile_each.py", path, options=["--compiler", judge]).stdout
        )
        assert bool(complaint) == is_refused


def test_a_bounded_shape_is_judged_as_such_on_the_newest_device(zesim, saved):
    machine = ["--device", "nova-lake", "--driver", "1.39.1"]
    for build, status in [(op.relu, 0), (op.abs, 1)]:
        path = saved(model_of(build, [1, 4, -1, 8]))
        assert zesim("check", path, "--shape", "1x4x2..16x8", *machine).status == status
        assert zesim("check", path, "--shape", "1x4x16x8", *machine).status == 0
    assert zesim("check", path, "--shape", "1x4x16..2x8").status == 2


def test_runs_that_share_a_folder_each_get_their_files(zesim, saved):
    path = saved(relu())
    for _ in range(2):
        assert zesim("check", path, "--json", "reports/", env={"ZESIM_JUNIT": "reports/"}).status == 0
    folder = Path("reports")
    assert [json.loads(each.read_text())["model"] for each in folder.glob("*.json")] == ["model.xml"] * 2
    assert [len(ElementTree.parse(each).findall(".//testcase")) for each in folder.glob("*.xml")] == [5] * 2


@pytest.mark.parametrize(
    ("command", "option"), [("check", "--json"), ("check", "--junit"), ("explain", "--html")]
)
def test_a_bad_output_path_shows_first_and_swapped_arguments_spare_the_model(zesim, saved, command, option):
    path = saved(relu())
    text = path.read_text()
    outcome = zesim(command, path, option, "no/out")
    assert (outcome.status, outcome.stdout, "Cannot write no/out" in outcome.stderr) == (2, "", True)
    assert (zesim(command, option, path, "out").status, path.read_text()) == (2, text)
