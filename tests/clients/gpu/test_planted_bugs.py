"""--check races and --check uninitialised, on faulty kernels and their mended twins."""

import re

import pytest

from conftest import HERE
from support import c4
from support.level_zero import to_spirv

SOURCE = (HERE / "gpu/programs/planted.cl").read_text()
LEVELS = pytest.mark.parametrize("level", ["-O0", "-O2"])


def planted():
    """For each kernel its rule, and the lines that a finding has to give."""
    bugs = {}
    for number, line in enumerate(SOURCE.splitlines(), 1):
        if start := re.match(r"(?:KERNEL|HAND_OVER)\((\w+)", line):
            name = start[1]
        if mark := re.search(r"\S  // ([a-z-]+)$", line):
            bugs.setdefault(name, (mark[1], []))[1].append(number)
    return bugs


BUGS = planted()


@pytest.fixture
def launch(zesim, tmp_path):
    def launch(level, mended, *options, names=BUGS):
        (tmp_path / "k.spv").write_bytes(
            to_spirv(SOURCE, level, f"-DMENDED={mended}", "-w", "-gline-tables-only")
        )
        return zesim.run_program(
            "planted.py", tmp_path / "k.spv", *names, options=["--device", "gpu", *options]
        )

    return launch


def findings_of(outcome, kernel):
    return [each for each in outcome.report["findings"] if each["message"].startswith(f"Kernel '{kernel}'")]


@LEVELS
def test_each_bug_is_caught_at_its_lines_on_any_number_of_threads(launch, level):
    outcome = launch(level, 0, "--check", "all", "--threads", "4")
    missed = {}
    for name, (rule, lines) in BUGS.items():
        findings = findings_of(outcome, name)
        texts = [each["message"] for each in findings if each["rule"] == rule]
        if not any(all(re.search(rf"kernel\.cl:{line}\b", text) for line in lines) for text in texts):
            missed[name] = findings
    assert (outcome.status, len(BUGS), missed) == (3, 33, {})
    assert [each["rule"] for each in findings_of(outcome, "lanes_with_no_barrier")] == ["relies-on-lock-step"]
    assert launch(level, 0, "--check", "all", "--threads", "1").stderr == outcome.stderr


@LEVELS
def test_the_mended_twins_are_quiet_and_compute_what_they_do_unchecked(launch, level):
    outcome = launch(level, 1, "--check", "all")
    assert (outcome.status, outcome.stderr) == (0, "")
    assert outcome.stdout == launch(level, 1).stdout


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ([], []),
        (["--check", "races"], ["data-race"]),
        (["--check", "Uninitialized"], ["uninitialised-read"]),
        (["--check", "leaks, uninitialised", "--check", "races"], ["data-race", "uninitialised-read"]),
        (["--check", "all", "--allow", "data-race:a_barrier_*"], ["uninitialised-read"]),
    ],
)
def test_only_what_is_asked_for_is_checked(launch, options, rules):
    assert (
        launch("-O0", 0, *options, names=["a_barrier_between_groups", "a_sum_from_nothing"]).rules() == rules
    )


def test_a_race_names_both_work_items_and_what_is_missing(launch):
    outcome = launch("-O0", 0, "--check", "races", names=["a_barrier_for_the_wrong_memory"])
    write, read = BUGS["a_barrier_for_the_wrong_memory"][1]
    assert (
        f"work-item (0, 0, 0), at kernel.cl:{read}: read byte 128 of argument 0, "
        "which work-item (32, 0, 0) wrote "
        f"at kernel.cl:{write}. The barrier between them does not fence global memory."
    ) in outcome.stderr


@LEVELS
def test_c4_is_quiet(zesim, tmp_path, level):
    (tmp_path / "c4.spv").write_bytes(to_spirv(c4.SOURCE, level, "-DC4_F32"))
    options = ["--device", "gpu", "--require", "gpu", "--check", "all"]
    outcome = zesim.run_program("c4_prefill.py", tmp_path / "c4.spv", 2560, options=options)
    assert (outcome.status, outcome.rules()) == (0, ["memory-leak"])


def test_a_wrong_name_is_refused(zesim):
    outcome = zesim.run("--check", "race", "--", "true")
    assert outcome.status == 2
    assert (
        "--check cannot be 'race'. Choose from races, uninitialised, leaks, host-access, all."
        in outcome.stderr
    )
