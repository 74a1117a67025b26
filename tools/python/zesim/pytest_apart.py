"""Runs each test that has a zesim marker in a process of its own.

A driver reads its settings once, and faults count the calls of a process.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import warnings
from typing import Any, Literal

import pytest

from zesim.journal import Journal, own_journal
from zesim.pytest_judge import SECTION, failing_severities
from zesim.pytest_machines import Machine, environment_of, machine_of, reason_to_skip, variable_of
from zesim.simulator import SettingError
from zesim.whole_run import WholeRun

# In such a process: the test to run, the file that has it, and the file for its reports and warnings.
TASK: dict[str, str] = json.loads(os.environ.pop("ZESIM_PYTEST_TASK", "{}"))


def plugin(config: pytest.Config) -> object:
    return Child(config) if TASK else Parent()


class Child:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        # These are read before pytest_cmdline_main. The coverage of pytest-cov is the whole run's to judge.
        early = {"capture": "fd", "cov_fail_under": 0, "cov_append": True, "cov_report": {}}
        vars(config.known_args_namespace).update(early)

    def send(self, kind: Literal["report", "warning"], data: dict[str, Any]) -> None:
        with open(TASK["messages"], "a") as file:
            print(json.dumps([kind, data], default=str), file=file)

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        """It gets the user's options, less those that start workers, choose tests or write results."""
        config.args = [TASK["file"]]
        idle = {"numprocesses": 0, "dist": "no", "tx": [], "xmlpath": None, "basetemp": None, "usepdb": False}
        idle |= {"capture": "fd", "log_file": os.devnull}
        vars(config.option).update(
            idle | dict.fromkeys(["lf", "failedfirst", "stepwise", "cacheclear", "pyargs"], False)
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if item.nodeid == TASK["test"]]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.send("report", self.config.hook.pytest_report_to_serializable(config=self.config, report=report))

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage, when: str) -> None:
        # The parent has those of collecting already.
        if when == "runtest":
            category = warning_message.category
            data = {name: getattr(warning_message, name) for name in ("message", "filename", "lineno")}
            self.send("warning", data | {"module": category.__module__, "category": category.__name__})


def read_report(config: pytest.Config, data: dict[str, Any]) -> pytest.TestReport:
    # pytest insists on these tuples, which JSON has turned into lists.
    data |= {key: tuple(data[key]) for key in ("longrepr", "location") if isinstance(data[key], list)}
    report: pytest.TestReport = config.hook.pytest_report_from_serializable(config=config, data=data)
    return report


def show_warning(item: pytest.Item, data: dict[str, Any]) -> None:
    """Not through warnings.warn, since the test's filters have had their say."""
    text, category = data["message"], getattr(sys.modules.get(data["module"]), data["category"], None)
    if category is None:
        # Importing its module could load a driver into this process.
        text, category = f"{data['category']}: {text}", Warning
    message = warnings.WarningMessage(text, category, data["filename"], data["lineno"])
    item.ihook.pytest_warning_recorded.call_historic(
        kwargs={"warning_message": message, "when": "runtest", "nodeid": item.nodeid, "location": None}
    )


def run_child(
    item: pytest.Item, machine: Machine
) -> tuple[subprocess.CompletedProcess[str], list[pytest.TestReport]]:
    config = item.config
    options = [f"--rootdir={config.rootpath}", *map(str, config.invocation_params.args)]
    with tempfile.NamedTemporaryFile("r", dir=own_journal().folder) as file:
        task = {"test": item.nodeid, "file": str(item.path), "messages": file.name}
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *options],
            cwd=config.invocation_params.dir,
            env=environment_of(machine) | {"ZESIM_PYTEST_TASK": json.dumps(task)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        # A crash may have cut the last line short.
        messages = [json.loads(line) for line in file if line.endswith("\n")]
    reports = [read_report(config, data) for kind, data in messages if kind == "report"]
    for kind, data in messages:
        if kind == "warning":
            show_warning(item, data)
    if reports and config.getoption("capture", None) == "no":
        sys.stdout.write(reports[-1].capstdout)
        sys.stderr.write(reports[-1].capstderr)
    return done, reports


def run_apart(item: pytest.Item, machine: Machine) -> list[pytest.TestReport]:
    """The last report is that of the teardown."""
    earlier = own_journal().inner()
    try:
        done, reports = run_child(item, machine)
    except pytest.fail.Exception as failure:
        # From a signal handler, such as that of pytest-timeout. subprocess.run has killed the child.
        done, reports = subprocess.CompletedProcess([], -signal.SIGKILL, str(failure)), []
    ended = bool(reports) and reports[-1].when == "teardown"
    passed = ended and all(report.passed for report in reports)

    environment = environment_of(machine)
    # Those of the whole run are not each test's to meet.
    demands = {variable_of(key): machine.get(key, "") for key in ("require", "view")}
    problems: list[str] = []
    remarks: list[str] = []
    try:
        for folder in own_journal().inner() - earlier:
            findings = Journal(folder, environment).take_unjudged()
            if passed:
                run = WholeRun(folder, environment | demands, item.config.invocation_params.dir)
                findings += run.unmet(0)
            for each in findings:
                (problems if each.severity in failing_severities(environment) else remarks).append(str(each))
    except SettingError as error:
        problems.append(str(error))

    if done.returncode == pytest.ExitCode.NO_TESTS_COLLECTED:
        problems.append("Its own process found no test of this name. Its id must be the same in every run.")
    elif not ended or (done.returncode != 0 and not any(report.failed for report in reports)):
        problems.append(f"Its process, on {machine}, ended with status {done.returncode}:\n{done.stdout}")
    if problems:
        when: Literal["call", "teardown"] = "teardown" if ended else "call"
        reports.append(pytest.TestReport(item.nodeid, item.location, {}, "failed", "\n".join(problems), when))
    if not ended:
        reports.append(pytest.TestReport(item.nodeid, item.location, {}, "passed", None, "teardown"))
    if remarks:
        reports[-1].sections.append((SECTION, "\n".join(remarks)))
    return reports


def end_wider_fixtures(item: pytest.Item, nextitem: pytest.Item | None) -> pytest.TestReport:
    """The test before left those standing for this one."""
    manager = item.config.pluginmanager
    # The other plugins would look for what they keep at a setup, which this process has not run.
    needed = "runner", "capturemanager", "zesim-judge"
    others = [each for name, each in manager.list_name_plugin() if name not in needed]
    make_report = manager.subset_hook_caller("pytest_runtest_makereport", others)
    teardown = manager.subset_hook_caller("pytest_runtest_teardown", others)
    call = pytest.CallInfo.from_call(lambda: teardown(item=item, nextitem=nextitem), "teardown")
    report: pytest.TestReport = make_report(item=item, call=call)
    return report


class Parent:
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        try:
            machine = machine_of(item)
        except pytest.fail.Exception:
            return None
        if (machine or item.get_closest_marker("zesim")) and (reason := reason_to_skip(item, machine)):
            item.add_marker(pytest.mark.skip(reason))
            return None
        if not machine:
            return None

        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        reports = run_apart(item, machine)
        own = end_wider_fixtures(item, nextitem)
        if own.failed:
            own.sections += reports[-1].sections if reports[-1].passed else []
            reports.append(own)
        else:
            reports[-1].sections += own.sections
        # A test has one teardown, so one that failed takes the place of one that passed.
        for report in reports:
            if report is reports[-1] or report.when != "teardown" or report.failed:
                item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True
