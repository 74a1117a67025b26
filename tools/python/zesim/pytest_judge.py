"""Gives each finding to the test that caused it."""

import os
from collections import Counter
from collections.abc import Container, Generator, Mapping
from dataclasses import asdict
from typing import Any

import pytest

from zesim.finding import Finding
from zesim.journal import Journal, Record, own_journal
from zesim.simulator import SettingError, ask, load_drivers
from zesim.whole_run import FILES, UNFINISHED, WholeRun, check_growing_files, empty_growing_files

FAILING = {"error": {"error"}, "warning": {"error", "warning"}, "never": set()}
SECTION = "zesim warnings"
OUTSIDE = "Outside any test"
NEED_FINDINGS = ["ZESIM_REQUIRE", "ZESIM_FAIL_ON", *FILES]


class Watch:
    """The `zesim` fixture."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._start = journal.read()
        self.expected: set[str] = set()

    @property
    def findings(self) -> list[Finding]:
        """Since the test began, notes included."""
        return self._journal.read().since(self._start).findings

    @property
    def stats(self) -> dict[str, int]:
        """The counts of the report, since the test began."""
        return self._journal.read().since(self._start).stats

    def expect(self, rule: str) -> None:
        """The test must cause a finding of this rule, which then does not fail it."""
        ask("rules", rule)
        self.expected.add(rule.strip().lower())


def failing_severities(environment: Mapping[str, str]) -> set[str]:
    setting = environment.get("ZESIM_OUTER_FAIL_ON") or environment.get("ZESIM_FAIL_ON", "")
    level = setting.strip().lower() or "error"
    if level not in FAILING:
        raise SettingError(f"ZESIM_FAIL_ON cannot be '{level}'. Choose from {', '.join(FAILING)}.")
    return FAILING[level]


def shows_fallback(finding: Finding) -> bool:
    """`--require no-fallback` is judged by these notes, so they must reach the end of the run."""
    if finding.rule == "fault-injected":
        return finding.message.startswith("pfnCreate")
    return finding.rule in ("graph-refused", "layers-left-out")


def begin_whole_run(config: pytest.Config, journal: Journal) -> WholeRun:
    run = WholeRun(journal.folder, os.environ, config.invocation_params.dir)
    run.unmet(0)  # refuses a misspelt requirement before any test has run
    empty_growing_files()
    unfinished = journal.folder / UNFINISHED
    unfinished.touch()
    config.add_cleanup(lambda: unfinished.unlink(missing_ok=True))
    return run


def fail(item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport, text: str) -> None:
    failure = pytest.CallInfo.from_call(lambda: pytest.fail(text, pytrace=False), call.when).excinfo
    assert failure
    if not report.failed:
        call.excinfo, report.outcome, report.longrepr = failure, "failed", item.repr_failure(failure)
        return
    if add_section := getattr(report.longrepr, "addsection", None):
        add_section("zesim", text)
    else:
        report.sections.append(("zesim", text))
    # The exception that such a test expects does not excuse a finding.
    if any(marker.kwargs.get("raises") for marker in item.iter_markers("xfail")):
        call.excinfo = failure


class Judge:
    def __init__(self, config: pytest.Config) -> None:
        self.failing = failing_severities(os.environ)
        self.journal = own_journal() if os.environ["ZESIM_TARGET"] != "hardware" else None
        self.whole_run = None
        if self.journal and self.journal.is_outermost:
            self.whole_run = begin_whole_run(config, self.journal)
        elif self.journal:
            check_growing_files()
        load_drivers()
        self.judged = self.journal.read() if self.journal else Record()
        self.watch: Watch | None = None
        self.is_in_test = False
        self.faults: list[Finding] = []
        self.strays: list[Finding] = []
        self.workers: list[str] = []
        self.errors: list[str] = []
        self.totals: Counter[str] = Counter()
        self.warnings: list[str] = []

    def take_news(self, expected: Container[str] = ()) -> Record:
        """Without the findings that are expected, and notes."""
        if not self.journal:
            return Record()
        earlier, self.judged = self.judged, self.journal.read()
        news = self.judged.since(earlier)

        settled = [each for each in news.findings if each.rule in expected or each.severity == "note"]
        self.journal.mark("judged", settled)
        self.journal.mark(
            "excused", [each for each in settled if each.rule in expected or not shows_fallback(each)]
        )
        return Record(news.stats, [each for each in news.findings if each not in settled])

    def take_strays(self) -> None:
        """What happened outside any test, as when a module was imported. Unjudged until the summary."""
        self.strays += self.take_news().findings

    def take_leftovers(self, worker: str) -> list[Finding]:
        """What a worker of pytest-xdist, or for "*" any inner pytest, did not live to report."""
        folders = self.journal.inner(worker) if self.journal else ()
        return [each for folder in folders for each in Journal(folder, os.environ).take_unjudged()]

    def tell(self, place: str, findings: list[Finding]) -> None:
        for finding in findings:
            (self.errors if finding.severity in self.failing else self.warnings).append(f"{place}: {finding}")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        self.take_strays()
        self.watch = Watch(self.journal) if self.journal else None
        yield

    # Subtests make reports while their test still runs.
    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        self.is_in_test = True
        yield
        self.is_in_test = False

    def pytest_runtest_logfinish(self) -> None:
        self.watch = None

    # Innermost, so that xfail and other plugins see the failure as the test's own.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        news = self.take_news(self.watch.expected if self.watch else ())
        if self.journal:
            self.journal.mark("judged", news.findings)
        report.zesim_stats = news.stats
        self.faults = [each for each in news.findings if each.severity in self.failing]
        problems = [str(each) for each in self.faults]
        if self.watch and call.when == "call" and report.passed and not self.is_in_test:
            missing = self.watch.expected - {each.rule for each in self.watch.findings}
            problems += [f"zesim: there should have been a finding of {rule}." for rule in sorted(missing)]
        if problems:
            fail(item, call, report, "\n".join(problems))
        if warnings := [str(each) for each in news.findings if each.severity not in self.failing]:
            report.sections.append((SECTION, "\n".join(warnings)))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.journal and hasattr(report, "wasxfail"):
            self.journal.mark("excused", self.faults)
        self.faults = []
        self.totals.update(getattr(report, "zesim_stats", {}))
        self.warnings += [f"{report.nodeid}: {text}" for title, text in report.sections if title == SECTION]

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, report: Any) -> None:
        """A worker of pytest-xdist has crashed."""
        report.longrepr += "".join(f"\n{each}" for each in self.take_leftovers(report.node.gateway.id))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A worker of pytest-xdist has ended."""
        self.workers.append(node.gateway.id)
        strays = getattr(node, "workeroutput", {}).get("zesim_strays", [])
        self.tell(OUTSIDE, [Finding(**each) for each in strays])

    # Last, since pytest-xdist waits here for its workers to exit.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.journal:
            return
        self.take_strays()
        self.journal.mark("judged", self.strays)
        getattr(session.config, "workeroutput", {})["zesim_strays"] = list(map(asdict, self.strays))
        self.tell(OUTSIDE, self.strays)
        for worker in self.workers:
            self.tell(OUTSIDE, self.take_leftovers(worker))
        if session.exitstatus == pytest.ExitCode.INTERRUPTED:
            self.tell("In the test that was interrupted", self.take_leftovers("*"))
        if self.whole_run and not session.config.option.collectonly:
            status = session.exitstatus or bool(self.errors)
            try:
                self.tell("In the whole run", self.whole_run.unmet(int(status)))
                self.whole_run.write_files(int(status))
            except SettingError as error:
                self.errors.append(str(error))
        if self.errors and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.journal:
            for name in filter(os.environ.get, NEED_FINDINGS):
                terminalreporter.line(
                    f"zesim: {name} had no effect, since the target is hardware.", yellow=True
                )
            return
        for line in dict.fromkeys(self.errors):
            terminalreporter.line(line, red=True)
        for line in dict.fromkeys(self.warnings):
            terminalreporter.line(line, yellow=True)
        names = ["executions", "strided_bindings", "kernel_launches"]
        names += ["shadowed", "not_shadowed"] * (os.environ.get("ZESIM_TARGET") == "shadow")
        counts = (f"{name} {self.totals[name]}" for name in names)
        ran = self.totals["commands"] > 0
        terminalreporter.line(
            f"zesim: {', '.join(counts) if ran else 'no test ran a job on the device'}", yellow=not ran
        )
