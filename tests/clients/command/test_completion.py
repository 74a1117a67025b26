"""What Tab offers, and where `zesim path` points."""

import os
import shutil
import subprocess

import pytest

LINES = {
    "zesim ": {"run", "check", "explain", "completion"},
    "zesim ex": {"explain"},
    "zesim run --fai": {"--fail-on"},
    "zesim run --device m": {"meteor-lake"},
    "zesim run --no-delegate --driver 1.13": {"1.13.0"},
    "zesim run --report check --requ": {"--require"},
    "zesim check model.xml --red": {"--reduce"},
    "zesim compiler i": {"install"},
    "zesim rules fp16-r": {"fp16-range"},
}


def offered_by_bash(zesim, line):
    script = """eval "$(zesim completion bash)"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _zesim zesim "${!#}"; echo "${COMPREPLY[*]}" """
    path = f"{zesim.path.parent}:{os.environ['PATH']}"
    command = ["bash", "-c", script, "-", *line.split(" ")]
    return set(subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True).split())


@pytest.mark.parametrize("line", LINES)
def test_bash_offers_commands_options_and_values(zesim, line):
    offered = offered_by_bash(zesim, line)
    assert offered > LINES[line] if line.endswith(" ") else offered == LINES[line]


@pytest.mark.parametrize(
    "line",
    ["zesim run -- pytest --", "zesim run --report ", "zesim check ", "zesim jour", "zesim scenario --ca"],
)
def test_files_and_hidden_words_are_left_to_the_shell(zesim, line):
    assert offered_by_bash(zesim, line) == set()


@pytest.mark.parametrize(
    "option", ["--check", "--fail-on", "--precision", "--schedule", "--device", "--require"]
)
def test_every_value_that_is_offered_is_taken(zesim, option):
    values = offered_by_bash(zesim, f"zesim run {option} ")
    assert len(values) > 1
    for value in values:
        outcome = zesim("run", "--driver", "1.39.1", option, value, "--", "true")
        assert outcome.status != 2 or "no GPU driver" in outcome.stderr, outcome.stderr


def test_each_command_is_offered_the_machines_that_it_takes(zesim):
    def offered(command, option):
        return offered_by_bash(zesim, f"zesim {command} {option} ")

    npus = {"meteor-lake", "arrow-lake", "lunar-lake", "panther-lake", "wildcat-lake", "nova-lake"}
    assert offered("explain", "--device") == npus
    assert offered("check", "--device") == npus | {"all"}
    assert offered("run", "--device") > npus | {"gpu", "arc-b580", "none"}
    releases = offered("run", "--driver")
    assert ("1.32.1" in releases, "all" in releases) == (True, False)
    assert offered("explain", "--driver") == releases
    assert offered("check", "--driver") == releases | {"all"}


def test_an_unknown_shell_is_told_the_known_ones(zesim):
    outcome = zesim("completion", "csh")
    assert (outcome.status, "bash, zsh or fish" in outcome.stderr) == (2, True)


def test_a_path_is_that_of_the_installation_or_an_error(zesim, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "include").mkdir()
    (tmp_path / "lib").symlink_to(zesim.build / "lib")
    zesim.path = shutil.copy(zesim.path, tmp_path / "bin")
    assert zesim("path", "include").stdout == f"{tmp_path}/include\n"
    missing = zesim("path", "scenarios")
    assert (missing.status, "share/zesim/scenarios" in missing.stderr) == (2, True)
