"""Follows each page of docs/tutorials as its reader would.

A block after "Save this as `NAME`:" is a file. A `diff` block changes the file that the text last named in
"in `NAME`:". A `console` block holds commands and their output, in which `...` stands for any text and
lines may be wrapped. An `sh` block installs something, and is not run.

ZESIM_TUTORIAL_BIN names the bin folder of an environment with the wheel, to test that in place of the build.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import ROOT, large
from support.oneapi import DPCPP

TUTORIALS = ROOT / "docs/tutorials"
NEEDS_DPCPP = {"sycl"}
TEXT_AND_BLOCK = re.compile(r"(.*?)^```(\S*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def matches(shown, printed):
    parts = " ".join(shown.split()).split("...")
    return re.fullmatch(".*".join(re.escape(part.strip()) for part in parts), " ".join(printed.split()))


class Reader:
    def __init__(self, folder, env):
        self.folder = folder
        self.env = env
        self.status = 0
        self.commands = 0

    def follow(self, page):
        edited = None
        for text, language, block in TEXT_AND_BLOCK.findall(page):
            if named := re.search(r"in\s`(\S+)`:\s*\Z", text):
                edited = self.folder / named[1]
            if saved := re.search(r"Save this as\s`(\S+)`:\s*\Z", text):
                (self.folder / saved[1]).write_text(block)
            elif language == "diff":
                self.change(edited, block.splitlines(keepends=True))
            elif language == "console":
                for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                    self.run(*step.split("\n", 1))
            else:
                assert language == "sh", f"The page does not say what to do with:\n{block}"

    @staticmethod
    def change(file, lines):
        before, after = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        text = file.read_text()
        assert text.count(before) == 1, f"{file.name} should hold this once:\n{before}"
        file.write_text(text.replace(before, after))

    def run(self, command, shown):
        done = subprocess.run(
            ["bash", "-c", f"(exit {self.status}); {command}"],  # for `echo $?`
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        self.status = done.returncode
        self.commands += 1
        assert matches(shown, done.stdout), f"$ {command}\n{done.stdout}\nThe page shows:\n{shown}"


def prepend(env, variable, *folders):
    env[variable] = os.pathsep.join([*map(str, folders), *filter(None, [env.get(variable)])])


def case(name):
    no_dpcpp = pytest.mark.skipif(not DPCPP.exists(), reason="./dev installs DPC++ through micromamba")
    return pytest.param(name, marks=[large, no_dpcpp] if name in NEEDS_DPCPP else [])


@pytest.mark.parametrize("name", [case(page.stem) for page in sorted(TUTORIALS.glob("*.md"))])
def test_a_tutorial_prints_what_it_shows(zesim, tmp_path, name):
    env = dict(os.environ)
    if name in NEEDS_DPCPP:
        prepend(env, "PATH", DPCPP / "bin")
        prepend(env, "LD_LIBRARY_PATH", DPCPP / "lib")
    if installed := env.pop("ZESIM_TUTORIAL_BIN", None):
        assert (Path(installed) / "zesim").exists(), "ZESIM_TUTORIAL_BIN holds no zesim."
        prepend(env, "PATH", Path(installed).absolute())
    else:
        prepend(env, "PATH", zesim.path.parent, Path(sys.executable).parent)
        prepend(env, "PYTHONPATH", zesim.build / "tests/clients/site")
        env["PYTEST_PLUGINS"] = "zesim.pytest_plugin"
    page = (TUTORIALS / f"{name}.md").read_text()
    reader = Reader(tmp_path, env)
    reader.follow(page)
    assert reader.commands == page.count("\n$ ") > 0
