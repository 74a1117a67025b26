"""Gives each finding to the test that caused it."""

import os
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest

from zesim.simulator import Finding, Journal, Record, SettingError, ask

FAILING = {"error": {"error"}, "warning": {"error", "warning"}, "never": set()}
SECTION = "zesim warnings"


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


class Judge:
    def __init__(self, config: pytest.Config) -> None:
        level = os.environ.get("ZESIM_FAIL_ON", "").strip().lower() or "error"
        if level not in FAILING:
            raise SettingError(f"ZESIM_FAIL_ON cannot be '{level}'. Choose from {', '.join(FAILING)}.")
        self.failing = FAILING[level]
        self.journal = Journal() if os.environ["ZESIM_TARGET"] == "sim" else None
        if self.journal:
            config.add_cleanup(self.journal.close)
        self.watch: Watch | None = None
        self.judged = Record()
        self.strays: list[str] = []
        self.totals: Counter[str] = Counter()
        self.warnings: list[str] = []

    def take_news(self) -> Record:
        earlier, self.judged = self.judged, self.journal.read() if self.journal else Record()
        return self.judged.since(earlier)

    def take_strays(self) -> None:
        """What happened outside any test, as when a module was imported."""
        self.strays += [str(each) for each in self.take_news().findings if each.severity in self.failing]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        self.take_strays()
        self.watch = Watch(self.journal) if self.journal else None
        yield

    # Innermost, so that xfail and other plugins see the failure as the test's own.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        news = self.take_news()
        expected = self.watch.expected if self.watch else set()
        unexpected = [each for each in news.findings if each.rule not in expected]
        problems = [str(each) for each in unexpected if each.severity in self.failing]
        if self.watch and call.when == "call" and call.excinfo is None:
            missing = expected - {each.rule for each in self.watch.findings}
            problems += [f"zesim: there should have been a finding of {rule}." for rule in sorted(missing)]
        text = "\n".join(problems)
        if problems and (call.excinfo is None or call.excinfo.errisinstance(pytest.skip.Exception)):
            call.excinfo = pytest.CallInfo.from_call(
                lambda: pytest.fail(text, pytrace=False), call.when
            ).excinfo
            text = ""

        report = (yield).get_result()
        report.zesim_stats = news.stats
        if text and hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("zesim", text)
        elif text:
            report.sections.append(("zesim", text))
        if warnings := [
            str(each)
            for each in unexpected
            if each.severity == "warning" and each.severity not in self.failing
        ]:
            report.sections.append((SECTION, "\n".join(warnings)))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.totals.update(getattr(report, "zesim_stats", {}))
        self.warnings += [f"{report.nodeid}: {text}" for title, text in report.sections if title == SECTION]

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
        for line in self.warnings:
            terminalreporter.line(line, yellow=True)
        counts = (
            f"{name} {self.totals[name]}" for name in ("executions", "strided_bindings", "kernel_launches")
        )
        ran = self.totals["commands"] > 0
        terminalreporter.line(
            f"zesim: {', '.join(counts) if ran else 'no test ran a job on the device'}", yellow=not ran
        )
