"""How findings in kernels are allowed, and shown."""

import re

import pytest

RULE = "kernel-outside-allocation"


@pytest.fixture
def run(zesim):
    def run(count, *options, **variables):
        return zesim.run_program(
            "noisy_library.py", count, options=["--device", "gpu", *options], env=variables
        )

    return run


def blamed(outcome):
    return [
        each["message"].split("'")[1] for each in outcome.report["findings"] if each["severity"] == "error"
    ]


@pytest.mark.parametrize(
    ("allowed", "kernels"),
    [
        (f"{RULE}:lib::*", ["mine"]),
        (rf"{RULE}:lib::Scan<int\, 2>,{RULE}:min?", []),
        (f"{RULE}:_ZTSN3lib4ScanIiLi2EEE", ["mine"]),
        (f"{RULE}:lib,kernel-trap:*", ["lib::Scan<int, 2>", "mine"]),
    ],
)
def test_a_pattern_allows_only_its_rule_in_its_kernels(run, allowed, kernels):
    outcome = run(1, "--allow", allowed)
    assert (blamed(outcome), outcome.status) == (kernels, 3 if kernels else 0)


def test_many_allowed_findings_crowd_out_no_other(run):
    assert blamed(run(120, "--allow", f"{RULE}:lib::*")) == ["mine"]


def test_an_empty_pattern_is_refused(run):
    assert "lacks a pattern" in run(1, "--allow", f"{RULE}:").stderr


def test_under_github_actions_a_line_becomes_an_annotation(run, tmp_path):
    plain = run(0, GITHUB_ACTIONS="")
    assert "::error" not in plain.stderr
    name = re.search(r", at (\S+):2:", plain.stderr)[1]
    (tmp_path / "50%, src").mkdir()
    (tmp_path / "50%, src" / name).touch()
    outcome = run(1, "--allow", f"{RULE}:lib*", GITHUB_ACTIONS="true", GITHUB_WORKSPACE=str(tmp_path))
    [line] = [each for each in outcome.stderr.splitlines() if each.startswith("::")]
    assert line.startswith(f"::error file=50%25%2C src/{name},line=2,title={RULE}::Kernel 'mine', work-item")
