"""action.yml, played by a stand-in for GitHub's runner, with programs that only note their arguments."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from conftest import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]
LINTERS = Path(sys.prefix).parent / "actionlint/bin"
EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")
NOTE = 'echo "${0##*/}" "$@" >>"$HOME/calls"'
PROGRAMS = {
    "apt-get": NOTE,
    "apt-cache": 'grep -x "$2" "$HOME/offered"',
    "dpkg-query": '[ "$4" != cmake ] || printf installed',
    "sudo": 'exec "$@"',
    "python3": NOTE + '\n[ "$3" != wheel ] || { mkdir -p "$6"; touch "$6/zesim-1.whl"; }',
}


def pairs(path):
    return dict(line.split("=", 1) for line in path.read_text().splitlines())


class Runner:
    def __init__(self, folder):
        self.home, self.source, self.temp = folder, folder / "the action", folder / "temp"
        self.cache = {}  # oldest first. An entry is never replaced
        self.runs = 0
        (folder / "bin").mkdir()
        for name, text in PROGRAMS.items():
            (folder / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
            (folder / "bin" / name).chmod(0o755)
        (self.source / "cmake").mkdir(parents=True)
        for name in "packages.txt", "system-packages":
            shutil.copy(ROOT / "cmake" / name, self.source / "cmake")

    def run(self, matrix="null", **inputs):
        """Returns the programs that were called."""
        self.runs += 1
        self.restored = []
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()
        for name in "calls", "variables":
            (self.home / name).write_text("")
        self.context = {
            f"inputs.{key}": inputs.get(key, each["default"]) for key, each in ACTION["inputs"].items()
        }
        self.context |= {"toJSON(matrix)": matrix, "runner.temp": str(self.temp)}
        self.context |= {"github.run_id": str(self.runs), "github.run_attempt": "1"}
        for step in filter(self.applies, STEPS):
            outputs = self.run_script(step) if "run" in step else self.use_cache(step)
            self.context |= {f"steps.{step.get('id')}.outputs.{key}": value for key, value in outputs.items()}
        return (self.home / "calls").read_text()

    def applies(self, step):
        def with_values(match):
            return repr(self.context.get(match[0], ""))

        condition = re.sub(
            r"\b(inputs|steps)\.[\w.-]+",
            with_values,
            step.get("if", "True").replace("&&", "and").replace("||", "or"),
        )
        return eval(condition)

    def expand(self, values):
        return {
            key: EXPRESSION.sub(lambda match: self.context[match[1]], text) for key, text in values.items()
        }

    def run_script(self, step):
        outputs = self.home / "outputs"
        outputs.write_text("")
        env = {
            "PATH": f"{self.home}/bin:/usr/bin:/bin",
            "HOME": self.home,
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": self.temp,
            "GITHUB_ACTION_PATH": self.source,
            "GITHUB_ENV": self.home / "variables",
            "GITHUB_OUTPUT": outputs,
        }
        env |= pairs(self.home / "variables") | self.expand(step.get("env", {}))
        subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=env, cwd=self.home, check=True)
        self.context |= {f"env.{key}": value for key, value in pairs(self.home / "variables").items()}
        return pairs(outputs)

    def use_cache(self, step):
        given = self.expand(step["with"])
        key, folder = given["key"], Path(given["path"])
        found = [
            each for each in self.cache if each == key or each.startswith(given.get("restore-keys", "\0"))
        ]
        if found and "/save@" not in step["uses"]:
            self.restored.append(found[-1])
            for name in self.cache[found[-1]]:
                folder.mkdir(exist_ok=True)
                (folder / name).touch()
        if "/restore@" not in step["uses"]:
            self.cache.setdefault(key, [each.name for each in folder.glob("*")])
        return {"cache-hit": str(key in found).lower()}


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)


def test_it_builds_once_for_each_source(runner):
    first, second = runner.run(), runner.run()
    (runner.source / "new.cpp").touch()
    assert ["pip wheel" in calls for calls in (first, second, runner.run())] == [True, False, True]
    for calls in first, second:
        assert f"-- {runner.temp}/zesim-wheel/zesim-1.whl\n" in calls
        packages = re.search("apt-get install .*", calls)[0].split()
        assert ["libtbb-dev" in packages, "cmake" in packages, "wine64" in packages] == [True, False, False]


@pytest.mark.parametrize(
    ("package", "installed"),
    [("my wheels/zesim-*.whl", "my wheels/zesim-2.whl"), ("zesim >= 0.1; os_name == 'posix'",) * 2],
)
def test_a_given_package_is_installed_and_nothing_is_built(runner, package, installed):
    (runner.home / "my wheels").mkdir()
    (runner.home / "my wheels/zesim-2.whl").touch()
    calls = runner.run(package=package)
    assert (f"-- {installed}\n" in calls, "pip wheel" in calls, "apt-get" in calls) == (True, False, False)


@pytest.mark.parametrize(("offered", "taken"), [((15, 19), 15), ((17, 19), 19)])
def test_llvm_comes_from_a_release_that_the_system_has(runner, offered, taken):
    (runner.home / "offered").write_text("".join(f"llvm-spirv-{release}\n" for release in offered))
    packages = re.search("apt-get install .*", runner.run())[0]
    assert packages.endswith(f"clang-{taken} lld-{taken} llvm-{taken}-dev llvm-spirv-{taken} spirv-headers")


def test_each_compiler_is_installed_with_wine_and_cached(runner):
    calls = runner.run(package="zesim", compiler="7.29 8.1")
    assert re.findall("compiler install (.*)", calls) == ["7.29", "8.1"]
    assert re.search("apt-get install .* wine64\n", calls)
    runner.run(package="zesim", compiler="7.29 8.1")
    assert "zesim-compiler-7.29-8.1" in runner.restored


def test_each_job_of_a_matrix_goes_on_from_its_own_newest_results(runner):
    for matrix in "a", "a", "b", "a":
        runner.run(matrix, package="zesim")
    assert (len(runner.cache), runner.restored) == (4, [list(runner.cache)[1]])
    assert runner.context["env.ZESIM_CACHE_DIR"] == str(runner.temp / "zesim-cache")


def test_the_cache_can_be_turned_off(runner):
    assert "pip wheel" in runner.run(cache="false", compiler="7.29")
    assert runner.cache == {}


@pytest.mark.parametrize("inputs", [{"cache": "no"}, {"compiler": "latest"}], ids=str)
def test_a_bad_input_is_refused_by_name(runner, capfd, inputs):
    with pytest.raises(subprocess.CalledProcessError):
        runner.run(**inputs)
    assert f"::error::The input '{next(iter(inputs))}'" in capfd.readouterr().out


def test_no_value_is_pasted_into_a_script():
    assert [step["name"] for step in STEPS if "${{" in step.get("run", "")] == []


@pytest.mark.skipif(not (LINTERS / "actionlint").exists(), reason="actionlint comes through micromamba")
def test_actionlint_accepts_it_and_the_manuals_workflows(tmp_path):
    # actionlint does not read an action's steps, so they become a workflow too.
    (tmp_path / ".git").mkdir()
    folder = tmp_path / ".github/workflows"
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    inputs = {key: {"type": "string"} for key in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": STEPS}
    shown = re.findall(r"```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    assert shown
    for number, text in enumerate(
        [yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"it": job}}), *shown]
    ):
        (folder / f"{number}.yml").write_text(text.replace("OWNER/zesim@main", "./"))
    subprocess.run([LINTERS / "actionlint", "-shellcheck", LINTERS / "shellcheck"], cwd=tmp_path, check=True)
