"""Gives each finding to the test that caused it."""

import os
from collections import Counter
from collections.abc import Container, Generator
from typing import Any

import pytest

from zesim.journal import Finding, Journal, Record, own_journal
from zesim.simulator import SettingError, ask, load_drivers

FAILING = {"error": {"error"}, "warning": {"error", "warning"}, "never": set()}
SECTION = "zesim warnings"
FOR_ZESIM_RUN = ["ZESIM_REQUIRE", "ZESIM_REPORT", "ZESIM_JUNIT"]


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


def failing_severities() -> set[str]:
    setting = os.environ.get("ZESIM_OUTER_FAIL_ON") or os.environ.get("ZESIM_FAIL_ON", "")
    level = setting.strip().lower() or "error"
    if level not in FAILING:
        raise SettingError(f"ZESIM_FAIL_ON cannot be '{level}'. Choose from {', '.join(FAILING)}.")
    return FAILING[level]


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
    def __init__(self) -> None:
        self.failing = failing_severities()
        is_outermost = "ZESIM_JOURNAL" not in os.environ
        self.ignored = [name for name in FOR_ZESIM_RUN if is_outermost and os.environ.get(name)]
        self.journal = own_journal() if os.environ["ZESIM_TARGET"] != "hardware" else None
        load_drivers()
        self.judged = self.journal.read() if self.journal else Record()
        self.watch: Watch | None = None
        self.is_in_test = False
        self.faults: list[Finding] = []
        self.strays: list[str] = []
        self.totals: Counter[str] = Counter()
        self.warnings: list[str] = []

    def take_news(self, expected: Container[str] = ()) -> Record:
        """Without the findings that are expected, and notes."""
        if not self.journal:
            return Record()
        earlier, self.judged = self.judged, self.journal.read()
        news = self.judged.since(earlier)

        def is_excused(finding: Finding) -> bool:
            return finding.rule in expected or finding.severity == "note"

        self.journal.mark("judged", news.findings)
        self.journal.mark("excused", list(filter(is_excused, news.findings)))
        return Record(news.stats, [each for each in news.findings if not is_excused(each)])

    def take_strays(self) -> None:
        """What happened outside any test, as when a module was imported."""
        self.strays += [str(each) for each in self.take_news().findings if each.severity in self.failing]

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
        for folder in self.journal.inner(report.node.gateway.id) if self.journal else ():
            report.longrepr += "".join(f"\n{each}" for each in Journal(folder, os.environ).unjudged())

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A worker of pytest-xdist has ended."""
        self.strays += getattr(node, "workeroutput", {}).get("zesim_strays", [])

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.take_strays()
        getattr(session.config, "workeroutput", {})["zesim_strays"] = self.strays
        if self.strays and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.journal:
            return
        for line in dict.fromkeys(self.strays):
            terminalreporter.line(f"Outside any test: {line}", red=True)
        for name in self.ignored:
            terminalreporter.line(
                f"zesim: {name} had no effect. It needs `zesim run -- pytest --zesim`.", yellow=True
            )
        for line in self.warnings:
            terminalreporter.line(line, yellow=True)
        names = ["executions", "strided_bindings", "kernel_launches"]
        names += ["shadowed", "not_shadowed"] * (os.environ.get("ZESIM_TARGET") == "shadow")
        counts = (f"{name} {self.totals[name]}" for name in names)
        ran = self.totals["commands"] > 0
        terminalreporter.line(
            f"zesim: {', '.join(counts) if ran else 'no test ran a job on the device'}", yellow=not ran
        )
