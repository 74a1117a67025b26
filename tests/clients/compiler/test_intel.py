"""Intel's compiler itself, under Wine, and published verdicts of it."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import GENAI, HERE, ROOT, large
from support.networks import EXPORTED
from support.one_op import pool_in_a_chain

INTEL = ["--compiler", "intel", "--require", "npu", "--no-delegate"]
# A folder with verdicts.tsv, and generate.py, which writes the models that it names.
CASES = os.environ.get("ZESIM_COMPILER_CASES")


@large
def test_resnet50_and_windows_compile_and_run(zesim):
    outcome = zesim.run_program("network.py", "resnet50", options=INTEL)
    assert (outcome.status, outcome.rules(), float(outcome.stdout) < 0.01) == (0, [], True)
    outcome = zesim.run(*INTEL, "--require", "strides", "--", sys.executable, ROOT / "examples/window.py")
    assert (outcome.status, outcome.stderr) == (0, "")


@large
@pytest.mark.parametrize(("kind", "folder"), [("llm", "llm-int8"), ("whisper", "whisper")])
def test_genai_compiles_and_says_what_the_cpu_does(zesim, kind, folder):
    outcome = zesim.run(*INTEL, "--", GENAI, HERE / "npu/programs/pipelines.py", kind, EXPORTED / folder)
    assert outcome.status == 0, outcome.stderr
    npu, cpu = json.loads(outcome.stdout)
    assert npu == cpu


@large
def test_a_reduced_model_is_refused_in_the_same_words(zesim, saved, tmp_path):
    options = ["--compiler", "intel", "--device", "lunar-lake"]
    zesim("check", saved(pool_in_a_chain()), *options, "--reduce", "--save", tmp_path)
    assert (tmp_path / "model-reduced.xml").read_text().count("<layer ") == 3
    assert "HandleExcludePadForAvgPool" in zesim("check", tmp_path / "model-reduced.xml", *options).stdout


@large
def test_the_rules_agree_on_random_models(zesim):
    command = [
        sys.executable,
        HERE / "compiler/programs/agreement.py",
        "verdicts",
        "50000",
        "200",
        "lunar-lake",
    ]
    counts = json.loads(
        subprocess.check_output(
            command, env=os.environ | {"PYTHONPATH": str(HERE), "ZESIM_COMMAND": str(zesim.path)}
        )
    )
    assert counts
    assert not any("false" in outcome for outcome in counts)
    assert sum(count for outcome, count in counts.items() if "both" in outcome) >= 0.92 * sum(counts.values())


@pytest.mark.skipif(not CASES, reason="ZESIM_COMPILER_CASES is not set")
@pytest.mark.parametrize(("compiler", "least"), [("builtin", 0.97), pytest.param("intel", 1, marks=large)])
@pytest.mark.parametrize("platform", ["4000", "3720"])
def test_published_verdicts(zesim, tmp_path, compiler, least, platform):
    subprocess.run([sys.executable, Path(CASES) / "generate.py", tmp_path], check=True)
    with (Path(CASES) / "verdicts.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["platform"] == platform]
    assert rows
    paths = [tmp_path / f"{row['name']}.xml" for row in rows]
    outcome = zesim.run_program(
        "compile_each.py", *paths, options=["--compiler", compiler, "--device", platform]
    )
    differing = []
    for row, complaint in zip(rows, json.loads(outcome.stdout), strict=True):
        verdict = (
            "aborted" if "takes the application down" in complaint else "refused" if complaint else "accepted"
        )
        assert row["verdict_7.29"] != "accepted" or not complaint, row["name"]
        has_phrase = row["phrase"][0] in "-(" or row["phrase"] in complaint
        if verdict != row["verdict_7.29"] or not (has_phrase or compiler == "builtin"):
            differing.append(row["name"])
    print(f"{len(rows) - len(differing)} of {len(rows)} agree, all but {differing}")
    assert len(differing) <= (1 - least) * len(rows)
