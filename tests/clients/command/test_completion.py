"""What Tab offers, and where `zesim path` points."""

import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest

# How each starts without the user's files, and what makes it complete.
SHELLS = {
    "bash": (["--norc"], 'eval "$(~/x/zesim completion bash)"'),
    "zsh": (
        ["-f"],
        'bindkey -e; autoload compinit; compinit -u -d ~/../zcompdump; eval "$(~/x/zesim completion zsh)"',
    ),
    "fish": (["--no-config"], "~/x/zesim completion fish | source"),
}
# Tab is pressed at the bar, and adds what follows it.
LINES = [
    "zesim ex|plain",
    "zesim run --fai|l-on",
    "zesim run --device m|eteor-lake",
    "zesim run --no-delegate --driver 1.13|.0",
    "zesim run --report check --requ|ire",
    "zesim run --report 'a b' --requ|ire",
    "zesim check model.xml --red|uce",
    "zesim compiler i|nstall",
    "zesim rules fp16-r|ange",
    "zesim run --device=m|eteor-lake",
    "zesim run --device=gpu --view k:0:8:16 --compiler=intel:8.1 --requ|ire",
    "zesim run --check races,l|eaks",
    "zesim run --check=races,leaks,h|ost-access",
    "zesim run --require npu,s|trides",
    "zesim run --device lunar-lake,g|pu",
    "zesim check --device lunar-lake,m|eteor-lake",
    "zesim compiler install 7|.2",
    "zesim compiler remove 7|.2",
    "zesim run --compiler intel:7|.2",
    "zesim run --compiler=intel:7|.2",
    "~/x/zesim ex|plain",
    "true; A=b zesim ex|plain",
    # Files are left to the shell.
    "zesim check mo|del.xml",
    "zesim run --report mo|del.xml",
    "zesim run --report=mo|del.xml",
    "zesim run python mo|del.xml",
    # These are hidden, the program's, or would be refused.
    "zesim jour|",
    "zesim scenario --ca|",
    "zesim run -- pytest --fai|",
    "zesim run python --fai|",
    "zesim run --device=gpu python --device lu|",
    "zesim run --fail-on error,w|",
    "zesim run --device lunar-lake,me|",
    "zesim run --check races,r|",
    "zesim rules fp16-range fp16-r|",
    "~/absent/zesim expl|",
]


@pytest.fixture
def press(zesim, tmp_path):
    """Types a line and a key at a shell's terminal, and gives the line that results."""
    for folder in ("x", "work"):
        (tmp_path / folder).mkdir()
    (tmp_path / "x/zesim").symlink_to(zesim.path)

    def press(shell, line, key):
        program = shutil.which(shell) or pytest.skip(f"{shell} is not installed")
        options, setup = SHELLS[shell]
        path = os.defpath if line.startswith("~") else f"{tmp_path}/x:{os.defpath}"
        keyboard, terminal = pty.openpty()
        with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
            # Ctrl-E and Ctrl-A go to the ends of the line, to quote and save it.
            keys.write(f'{setup}\n{line}{key}\x05"\x01echo >~/line "\nexit\n'.encode())
            done = subprocess.run(
                ["setsid", "--ctty", "--wait", program, *options, "-i"],
                stdin=stdin,
                capture_output=True,
                cwd=tmp_path / "work",
                env={"HOME": str(tmp_path), "PATH": path, "TERM": "dumb"},
                timeout=60,
            )
        assert not re.search(rb"No such file|not found|Unknown command", done.stdout + done.stderr)
        return (tmp_path / "line").read_text().strip()

    return press


@pytest.fixture
def offered(press):
    """All that bash offers for the next word, which Meta-* inserts."""
    return lambda line: set(press("bash", line, "\x1b*").split()[line.count(" ") :])


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_values(press, tmp_path, shell, line):
    (tmp_path / "work/model.xml").touch()
    assert press(shell, line.partition("|")[0], "\t") == line.replace("|", "")


def test_an_empty_word_may_become_any(offered, zesim):
    assert offered("zesim ") > {"run", "check", "explain", "completion"}
    assert offered("zesim check ") == offered("zesim run --report ") == set()
    versions = set(re.findall(r"^\d\S+", zesim("compiler", "list").stdout, re.MULTILINE))
    assert offered("zesim compiler install ") == offered("zesim compiler remove ") == versions
    assert offered("zesim run --compiler ") == {"builtin", "intel", "none", *(f"intel:{v}" for v in versions)}


@pytest.mark.parametrize(
    "option", ["--check", "--fail-on", "--precision", "--schedule", "--device", "--require"]
)
def test_every_value_that_is_offered_is_taken(zesim, offered, option):
    values = offered(f"zesim run {option} ")
    assert len(values) > 1
    for value in values:
        outcome = zesim("run", "--driver", "1.39.1", option, value, "--", "true")
        assert outcome.status != 2 or "no GPU driver" in outcome.stderr, outcome.stderr


def test_each_command_is_offered_the_machines_that_it_takes(offered):
    npus = {"meteor-lake", "arrow-lake", "lunar-lake", "panther-lake", "wildcat-lake", "nova-lake"}
    assert offered("zesim explain --device ") == npus
    assert offered("zesim check --device ") == npus | {"all"}
    assert offered("zesim run --device ") > npus | {"gpu", "arc-b580", "none"}
    assert offered("zesim run --device gpu,") == {f"gpu,{npu}" for npu in npus}
    releases = offered("zesim run --driver ")
    assert ("1.32.1" in releases, "all" in releases) == (True, False)
    assert offered("zesim explain --driver ") == releases
    assert offered("zesim check --driver ") == releases | {"all"}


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


def test_a_build_has_the_paths_that_the_tutorials_use(zesim):
    for part, file in ("include", "zesim/declare.h"), ("scenarios", "window.toml"):
        assert Path(zesim("path", part).stdout.strip(), file).is_file()
