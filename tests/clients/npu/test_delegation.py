"""Ops that zesim hands to OpenVINO's CPU plugin."""

from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset14 as ops
import pytest

from conftest import ROOT

WHEEL = Path(ov.__file__).parent


def test_each_delegated_op_agrees_with_the_cpu(zesim):
    outcome = zesim.run_program("delegated_ops.py", options=["--require", "npu", "--compiler", "none"])
    assert (outcome.status, outcome.rules()) == (0, []), outcome.stdout + outcome.stderr
    assert outcome.report["stats"]["delegated_layers"] == outcome.report["stats"]["graphs"] > 50


@pytest.mark.parametrize("openvino", [None, "2025.0.0"])
def test_adjacent_layers_go_together_and_are_counted(zesim, openvino):
    outcome = zesim.run_program("mixed_ops.py", openvino=openvino)
    assert (outcome.status, outcome.rules()) == (0, []), outcome.stderr
    assert (outcome.stdout.split().count("Delegated"), outcome.report["stats"]["delegated_layers"]) == (2, 5)


def test_an_attribute_that_zesim_lacks_is_reported_without_delegation(zesim):
    outcome = zesim.run_program("mixed_ops.py", "padded", options=["--no-delegate"])
    assert outcome.rules() == ["not-simulated"]
    assert "(Interpolate-11): zesim does not pad" in outcome.stderr


@pytest.fixture
def scenario(tmp_path):
    """For a program that has no OpenVINO of its own."""
    x = ops.parameter([1, 4], np.float16, name="x")
    ov.save_model(
        ov.Model([ops.roll(x, np.array([1]), np.array([1]), name="turn")], [x]), tmp_path / "roll.xml"
    )
    (tmp_path / "roll.toml").write_text(
        'model.file = "roll.xml"\nbuffers.x = { shape = [1, 4], values = "counting" }\n'
        'bind.x.buffer = "x"\nexpect.values.turn = [[3, 0, 1, 2]]'
    )
    return tmp_path / "roll.toml"


def test_an_openvino_can_be_named(zesim, scenario):
    for named in [WHEEL, WHEEL / "libs", next(WHEEL.glob("libs/libopenvino_c.so*"))]:
        outcome = zesim("scenario", scenario, env={"ZESIM_OPENVINO": str(named)})
        assert outcome.status == 0, outcome.stdout


@pytest.mark.parametrize(("named", "cause"), [("", "has no OpenVINO"), ("/nowhere", "'/nowhere'")])
def test_without_one_the_error_names_the_op_and_the_remedy(zesim, scenario, named, cause):
    outcome = zesim("scenario", scenario, env={"ZESIM_OPENVINO": named})
    assert outcome.status == 1
    assert all(text in outcome.stdout for text in ["Roll-7 (layer 'turn')", "Set ZESIM_OPENVINO", cause])


def test_planning_needs_none(zesim, scenario):
    outcome = zesim("explain", scenario.with_suffix(".xml"))
    assert (outcome.status, "Delegated" in outcome.stdout) == (0, True)


def test_a_second_openvino_serves_beside_the_first(zesim, monkeypatch):
    monkeypatch.setenv("ZESIM_OPENVINO", str(WHEEL))
    outcome = zesim.run_program("mixed_ops.py", openvino="2026.0.0")
    assert (outcome.status, outcome.report["stats"]["delegated_layers"]) == (0, 5), outcome.stderr


def test_the_table_of_ops_is_the_registrys(zesim):
    table = zesim("ops").stdout
    assert "Convolution" in table
    assert (ROOT / "docs/ops.md").read_text().endswith(table)


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("crash", "OpenVINO crashed"),
        ("endless", "had not ended after 3 s"),
        ("hang", "had not finished after 3 s"),
        ("inexact", "integers as large as 16777217"),
    ],
)
def test_a_layer_that_goes_wrong_is_a_finding_and_spares_the_host(zesim, case, cause):
    options = ["--compiler", "none", "--delegate-timeout", "3"]
    outcome = zesim.run_program("bad_delegates.py", case, options=options)
    assert (outcome.status, outcome.stdout, outcome.rules()) == (3, "failed\nTrue\n", ["not-simulated"])
    assert cause in outcome.stderr
    assert "'it'" in outcome.stderr


def test_a_forked_child_delegates_too(zesim):
    outcome = zesim.run_program("bad_delegates.py", "fork")
    assert (outcome.status, outcome.stdout) == (0, "0\nTrue\n"), outcome.stderr
