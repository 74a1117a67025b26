"""`pytest --zesim`, on test files as a user writes them."""

import ast
import os
import signal
import subprocess
import sys

import pytest

from support.pytest_project import PACKAGE, assert_endings, run_within

pytest_plugins = ["support.pytest_project"]


@pytest.mark.parametrize("workers", [0, 2])
def test_a_finding_fails_the_test_that_caused_it(project, workers):
    source = """
        def test_before(): assert square() == 9
        def test_here(): unsimulated()
        def test_same_again(): unsimulated()
        def test_in_a_child(): misuse()
        def test_and_an_assertion(): misuse(); assert False
        def test_and_a_skip(): misuse(); pytest.skip("no")
        @pytest.fixture
        def untidy(): yield; misuse()
        def test_in_a_fixture(untidy): pass
        def test_after(): assert square(300) == 65504
    """
    outside = "[view-outside-allocation]"
    expected = dict.fromkeys(["test_here", "test_same_again"], ("failure", "[not-simulated]"))
    expected |= dict.fromkeys(
        ["test_in_a_child", "test_and_an_assertion", "test_and_a_skip"], ("failure", outside)
    )
    assert_endings(
        project.run(source, "--zesim", "-n", str(workers)),
        expected | {"test_in_a_fixture": ("error", outside)},
    )
    assert "test_after: zesim: warning" in project.done.stdout
    assert "zesim: executions 2," in project.done.stdout


def test_the_fixture_counts_and_expects(project):
    source = """
        def test_counts(zesim):
            square()
            assert (zesim.stats["executions"], zesim.stats["strided_bindings"], zesim.findings) == (1, 0, [])
        def test_expected(zesim):
            zesim.expect("view-outside-allocation")
            misuse()
            assert (zesim.stats["executions"], zesim.findings[0].severity) == (0, "error")
        def test_missing(zesim): zesim.expect("fp16-range")
        def test_mistyped(zesim): zesim.expect("fp16-rang")
        def test_warning(): square(300)
    """
    expected = {
        "test_missing": "a finding of fp16-range",
        "test_mistyped": "Did you mean",
        "test_warning": "65504",
    }
    endings = project.run(source, "--zesim", env={"ZESIM_FAIL_ON": "warning"})
    assert_endings(endings, {name: ("failure", text) for name, text in expected.items()})


@pytest.mark.parametrize("workers", [0, 2])
def test_a_marker_chooses_the_machine(project, workers):
    source = """
        def platform(): load(); return ov.Core().get_property("NPU", "DEVICE_ARCHITECTURE")
        def test_plain(): assert platform() == "4000"
        @pytest.mark.zesim(device=["meteor-lake", "lunar-lake"], driver=["1.28.0", "1.32.1"])
        def test_matrix(): assert platform() == "3720"
        @pytest.mark.zesim(faults="zeFenceHostSynchronize=DEVICE_LOST@2")
        def test_fault():
            square()
            with pytest.raises(RuntimeError, match="DEVICE_LOST"): square()
        @pytest.mark.zesim(tiles=1)
        def test_finding(): misuse()
        @pytest.mark.zesim(tiles=1)
        def test_crash(): os.abort()
        @pytest.mark.zesim(device="lunar-lak")
        def test_mistyped(): pass
        def test_plain_again(): assert square() == 9
    """
    expected = {f"test_matrix[lunar-lake-{driver}]": "'4000' == '3720'" for driver in ("1.28.0", "1.32.1")}
    expected |= {
        "test_finding": "view-outside",
        "test_crash": "status -6",
        "test_mistyped": "Did you mean lunar-lake",
    }
    endings = project.run(source, "--zesim", "-n", str(workers), "test_it.py")
    assert_endings(endings, {name: ("failure", text) for name, text in expected.items()})
    assert len(project.cases) == 10


@pytest.mark.parametrize("workers", [0, 1])
def test_a_finding_outside_any_test_fails_the_run(project, workers):
    assert project.run("misuse()\ndef test_fine(): pass", "--zesim", "-n", str(workers)) == {}
    assert (project.done.returncode, "Outside any test: zesim: error" in project.done.stdout) == (1, True)


ASKS = """
    @pytest.mark.zesim(device="meteor-lake")
    def test_marked(): assert "ZESIM_DEVICE" not in os.environ
    def test_fixture(zesim): pass
    def test_plain(): assert "zesim_npu" not in os.environ.get("ZE_ENABLE_ALT_DRIVERS", "")
"""


def test_it_does_nothing_unless_asked(project):
    assert_endings(project.run(ASKS), {"test_fixture": ("skipped", "--zesim")})


def test_on_hardware_it_skips_what_needs_the_simulator(project, foreign):
    endings = project.run(ASKS, "--zesim", env=foreign)
    assert_endings(endings, dict.fromkeys(["test_marked", "test_fixture"], ("skipped", "simulator")))


@pytest.mark.parametrize("workers", [0, 1])
def test_a_marked_test_ends_as_any_other(project, workers):
    source = """
        apart = pytest.mark.zesim(tiles=1)
        @apart
        def test_skip(): pytest.skip("not today")
        @apart
        @pytest.mark.xfail
        def test_known(): misuse()
        @pytest.mark.parametrize("x", [pytest.param(2, marks=pytest.mark.zesim(tiles=[1, 2]))])
        def test_list(x): pass
        @apart
        @pytest.mark.parametrize("x", [os.getpid()])
        def test_changing(x): pass
        @pytest.fixture(scope="module")
        def untidy(): yield; misuse()
        def test_first(untidy): pass
        @apart
        def test_last(zesim_machine): assert zesim_machine == {"tiles": "1"}
    """
    endings = {
        name.split("[")[0]: text
        for name, text in project.run(source, "--zesim", "-ra", "-n", str(workers)).items()
    }
    expected = {
        "test_skip": ("skipped", "not today"),
        "test_known": ("skipped", ""),
        "test_list": ("error", "cannot have lists"),
        "test_changing": ("failure", "the same in every run"),
        "test_last": ("error", "view-outside"),
    }
    assert_endings(endings, expected)
    assert len(project.cases) == 6


def test_a_marked_test_prints_when_asked(project):
    project.run("@pytest.mark.zesim(tiles=1)\ndef test_it(): print(6 * 7, 'said')", "--zesim", "-s")
    assert "42 said" in project.done.stdout


def test_no_ending_hides_a_finding(project):
    source = """
        import atexit, unittest, unittest.mock
        class TestOld(unittest.TestCase):
            def test_skip(self): misuse(); self.skipTest("no")
        @pytest.mark.xfail(raises=ValueError)
        def test_raises(): misuse(); raise ValueError
        @pytest.mark.zesim(tiles=1)
        def test_at_exit(): atexit.register(misuse)
        @pytest.mark.zesim(tiles=1)
        def test_crash_apart(): misuse(); os.abort()
        def test_expected(zesim, subtests):
            with unittest.mock.patch("subprocess.Popen"): zesim.expect("not-simulated")
            with subtests.test(): pass
            unsimulated()
        def test_crash(): misuse(); os.abort()
    """
    endings = project.run(source, "--zesim", "-n1")
    assert sorted(endings) == ["test_at_exit", "test_crash", "test_crash_apart", "test_raises", "test_skip"]
    for text in endings.values():
        assert (text.startswith("skipped"), "view-outside" in text, "not-simulated" in text) == (
            False,
            True,
            False,
        )


def test_a_second_session_in_one_process_is_judged_too(project):
    project.run("def test_it(): unsimulated()", "--zesim")
    code = "import pytest; print([int(pytest.main(['-p', 'zesim.pytest_plugin', '--zesim'])) for _ in 'ab'])"
    env = os.environ | project.env
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=project.folder, env=env, capture_output=True, text=True
    )
    assert done.stdout.endswith("[1, 1]\n")
    assert not list(project.folder.glob("zesim-*"))


@pytest.mark.parametrize("workers", [0, 1])
def test_an_outer_run_gets_what_no_test_expected(project, zesim, workers):
    source = """
        @pytest.mark.zesim(tiles=2)
        def test_warned(): square(300)
        def test_expected(zesim): zesim.expect("view-outside-allocation"); misuse()
        @pytest.mark.xfail
        def test_known(): misuse()
        @pytest.mark.zesim(allow="not-simulated")
        def test_allowed(): unsimulated()
    """
    assert run_within(project, zesim, source, "--require", "npu", workers=workers) == (0, ["fp16-range"])


def test_an_outer_run_sets_the_level(project, zesim):
    assert run_within(project, zesim, "def test_it(): square(300)", "--fail-on", "warning") == (
        1,
        ["fp16-range"],
    )
    status, rules = run_within(project, zesim, "def test_it(): misuse()", "--fail-on", "never")
    assert (status, rules) == (0, ["view-outside-allocation"])


def test_an_outer_run_has_the_findings_of_a_pytest_that_crashed(project, zesim):
    status, rules = run_within(project, zesim, "def test_it(): misuse(); os.abort()")
    assert (status, rules) == (-signal.SIGABRT, ["view-outside-allocation"])
    assert project.done.stderr.count("[view-outside-allocation]") == 1


def test_a_test_that_clears_the_environment_is_still_judged(project):
    source = """
        from unittest import mock

        def test_cleared():
            with mock.patch.dict(os.environ, clear=True):
                unsimulated()

        def test_after():
            assert square() == 9
        """
    endings = project.run(source, "--zesim", env={"ZESIM_LOADER": "bundled"})
    assert_endings(endings, {"test_cleared": ("failure", "not-simulated")})


def test_the_marker_takes_a_job_time(project):
    source = """
        @pytest.mark.zesim(job_time=0.5)
        def test_timed():
            assert (os.environ["ZESIM_JOB_TIME"], square()) == ("0.5", 9)
        """
    assert_endings(project.run(source, "--zesim"), {})
    assert len(project.cases) == 1


def private_uses(source):
    """The modules and attributes with a leading underscore, other than a class's own."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
            names.append(node.attr)
        elif isinstance(node, ast.alias | ast.ImportFrom):
            names += (node.name if isinstance(node, ast.alias) else node.module or "").split(".")
        elif isinstance(node, ast.Constant) and str(node.value).isidentifier():
            names.append(str(node.value))  # as for getattr
    return [name for name in names if name.startswith("_") and not name.endswith("__") and name != "_"]


def test_it_uses_only_public_names():
    faulty = "import _pytest.a; from _pytest.b import c; item.session._setupstate; getattr(item, '_request')"
    assert len(private_uses(faulty)) == 4
    assert [name for path in PACKAGE.glob("*.py") for name in private_uses(path.read_text())] == []


@pytest.mark.parametrize("workers", [0, 1])
def test_a_marked_tests_python_warnings_are_shown_once(project, workers):
    source = """
        import warnings
        @pytest.mark.zesim(tiles=1)
        @pytest.mark.filterwarnings("ignore:mended")
        def test_it():
            class Local(UserWarning): pass
            for text, kind in ("old", FutureWarning), ("odd", Local), ("mended", UserWarning):
                warnings.warn(text, kind)
    """
    assert project.run(source, "--zesim", "-n", str(workers)) == {}
    summary = project.done.stdout.partition("warnings summary")[2]
    for text in "test_it.py::test_it", "FutureWarning: old", "Local: odd", "1 passed, 2 warnings":
        assert text in summary


def test_wider_fixtures_end_after_a_marked_test(project):
    source = """
        ended = []
        class TestFirst:
            @staticmethod
            @pytest.fixture(scope="class")
            def wide(): yield; ended.append(True)
            def test_plain(self, wide): pass
            @pytest.mark.zesim(tiles=1)
            def test_marked(self, subtests):
                with subtests.test(): pass
        def test_next(): assert ended == [True]
    """
    assert (project.run(source, "--zesim"), project.done.returncode) == ({}, 0)


def test_a_pair_that_does_not_exist_is_skipped_but_a_misspelling_fails(project):
    source = """
        @pytest.mark.zesim(device="nova-lake", driver=["1.28.0", "1.39.1", "1.39.9"])
        def test_it(): pass
        @pytest.mark.zesim(device=["6010,gpu", "nova-lak"])
        def test_with_the_runs_driver(): pass
    """
    expected = {
        "test_it[nova-lake-1.28.0]": ("skipped", "Nova Lake, which needs 1.39.1"),
        "test_it[nova-lake-1.39.9]": ("failure", "no driver release"),
        "test_with_the_runs_driver[6010,gpu]": ("skipped", "Driver 1.32.1"),
        "test_with_the_runs_driver[nova-lak]": ("failure", "Did you mean"),
    }
    assert_endings(project.run(source, "--zesim"), expected)


@pytest.mark.parametrize(
    ("crash", "status"),
    [("ctypes.string_at(0)", -signal.SIGSEGV), ("os._exit(0)", 0), ("os.kill(os.getpid(), 9)", -9)],
)
def test_findings_outlive_a_pytest_that_crashes(project, crash, status):
    source = f"""
        import ctypes
        def test_expected(zesim): zesim.expect("view-outside-allocation"); misuse()
        def test_earlier(): misuse()
        def test_crash(): misuse(); {crash}
    """
    project.run(source, "--zesim", env={"ZESIM_REPORT": "report.json"})
    assert (project.done.returncode, project.done.stderr.count("[view-outside-allocation]")) == (status, 2)
    assert "view-outside-allocation" in (project.folder / "report.json").read_text()
    assert not list(project.folder.glob("zesim-*"))


@pytest.mark.parametrize(
    "source",
    ["def test_it(): os._exit(1)", "import atexit; atexit.register(os._exit, 1)\ndef test_it(): misuse()"],
)
def test_a_crash_with_nothing_left_to_tell_is_quiet(project, source):
    project.run(source, "--zesim")
    assert (project.done.stderr, list(project.folder.glob("zesim-*"))) == ("", [])


@pytest.mark.parametrize(
    "source",
    [
        "misuse(); os._exit(1)",
        "misuse()\ndef test_it(): os._exit(1)",
        "import atexit\ndef test_it(): atexit.register(misuse)",
    ],
    ids=["while-collecting", "after-an-import", "at-exit"],
)
def test_a_workers_findings_are_shown_however_it_ends(project, source):
    project.run(source, "--zesim", "-n1", "--max-worker-restart=0", "-rN")
    assert (project.done.returncode != 0, project.done.stdout.count("[view-outside-allocation]")) == (True, 1)


def test_a_marked_tests_warning_outlives_its_crash(project):
    project.run("@pytest.mark.zesim(tiles=1)\ndef test_it(): square(300); os._exit(0)", "--zesim")
    assert (project.done.returncode, "test_it: zesim: warning" in project.done.stdout) == (1, True)


def test_a_parameters_marker_joins_the_functions_list(project):
    source = """
        @pytest.mark.zesim(driver=["1.28.0", "1.39.1"])
        @pytest.mark.parametrize("x", [pytest.param("x", marks=pytest.mark.zesim(device="nova-lake"))])
        def test_it(x, zesim_machine):
            assert zesim_machine == {"driver": "1.39.1", "device": os.environ["ZESIM_DEVICE"]}
    """
    assert_endings(project.run(source, "--zesim"), {"test_it[1.28.0-x]": ("skipped", "no such machine")})


MARKED = "@pytest.mark.zesim(tiles=1)\ndef test_marked(): "


def test_other_plugins_make_no_report_of_a_test_that_they_did_not_set_up(project):
    """As pytest-rerunfailures, this one needs what it kept at the setup."""
    (project.folder / "conftest.py").write_text(
        "def pytest_runtest_makereport(item, call):\n"
        "    if call.when == 'setup': item.phases = []\n"
        "    item.phases.append(call.when)"
    )
    assert (project.run(MARKED + "pass", "--zesim"), project.done.returncode) == ({}, 0)


def test_a_time_limit_fails_a_marked_test_and_the_run_goes_on(project):
    """As pytest-timeout, this raises from a signal handler."""
    (project.folder / "conftest.py").write_text(
        "import pytest, signal\nsignal.signal(signal.SIGALRM, lambda *_: pytest.fail('Too slow'))"
    )
    source = (
        MARKED + "misuse(); os.kill(os.getppid(), 14); __import__('time').sleep(60)\ndef test_next(): pass"
    )
    endings = project.run(source, "--zesim")
    assert_endings(endings, {"test_marked": ("failure", "Too slow")})
    assert ("[view-outside-allocation]" in endings["test_marked"], len(project.cases)) == (True, 2)


def test_an_interrupt_keeps_a_marked_tests_findings(project):
    (project.folder / "conftest.py").write_text(
        "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)"
    )
    project.run(MARKED + "misuse(); os.kill(os.getppid(), 2); __import__('time').sleep(60)", "--zesim")
    assert (project.done.returncode, project.done.stdout.count("[view-outside-allocation]")) == (2, 1)


def test_a_marked_test_leaves_the_log_file_alone(project):
    source = f"import logging\ndef test_first(): logging.warning('first')\n{MARKED}pass"
    project.run(source, "--zesim", "--log-file=log.txt")
    assert "first" in (project.folder / "log.txt").read_text()


def test_a_marked_test_need_not_reach_the_runs_coverage_alone(project):
    """As pytest-cov, this reads its options before pytest is configured."""
    (project.folder / "site/cover.py").write_text(
        "import os\n"
        "def pytest_addoption(parser): parser.addoption('--cov-fail-under', type=int)\n"
        "def pytest_load_initial_conftests(early_config):\n"
        "    os.environ['LEAST'] = str(early_config.known_args_namespace.cov_fail_under)"
    )
    source = MARKED + "assert os.environ['LEAST'] == '0'"
    assert project.run(source, "--zesim", "-p", "cover", "--cov-fail-under=90") == {}


def test_a_marked_test_runs_without_pytests_capture(project):
    assert (project.run(MARKED + "pass", "--zesim", "-p", "no:capture"), project.done.returncode) == ({}, 0)


def test_a_marked_test_prints_though_the_options_end_in_two_dashes(project):
    project.run(MARKED + "print(6 * 7, 'said')", "--zesim", "-s", "--", "test_it.py")
    assert "42 said" in project.done.stdout


def test_a_plugin_that_is_loaded_too_late_says_so(project):
    (project.folder / "conftest.py").write_text("pytest_plugins = ['zesim.pytest_plugin']")
    command = [sys.executable, "-m", "pytest", "--zesim"]
    env = os.environ | project.env
    done = subprocess.run(command, cwd=project.folder, env=env, capture_output=True, text=True)
    assert (done.returncode, "-p zesim.pytest_plugin" in done.stderr) == (4, True)
