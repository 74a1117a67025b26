"""What pytest always loads. It does nothing unless it is given --zesim."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from zesim.pytest_judge import Watch


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("zesim").addoption(
        "--zesim",
        action="store_true",
        help="run on zesim's simulated devices, and fail each test that misuses them",
    )


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    """Before a conftest.py looks for devices, and before pytest captures the guard's standard error."""
    if early_config.known_args_namespace.zesim:
        from zesim import pytest_apart, pytest_judge, pytest_machines, simulator

        try:
            simulator.enter()
            early_config.pluginmanager.register(pytest_judge.Judge(early_config), "zesim-judge")
        except simulator.SettingError as error:
            raise pytest.UsageError(error) from None
        early_config.pluginmanager.register(pytest_machines)
        early_config.pluginmanager.register(pytest_apart.plugin(early_config))
    yield


def pytest_configure(config: pytest.Config) -> None:
    if config.option.zesim and not config.pluginmanager.has_plugin("zesim-judge"):
        raise pytest.UsageError(
            "zesim: A conftest.py loads the plugin too late for --zesim. Pass -p zesim.pytest_plugin instead."
        )
    config.addinivalue_line(
        "markers",
        "zesim(device=, driver=, faults=, ...): this test's machine under --zesim; lists make a matrix",
    )


@pytest.fixture
def zesim(request: pytest.FixtureRequest) -> "Watch":
    """This test's findings and counts. Skips the test unless zesim's checks watch it."""
    judge = request.config.pluginmanager.get_plugin("zesim-judge")
    if judge is None or judge.watch is None:
        pytest.skip("It needs the simulator or its checks: pass --zesim, on any target but hardware.")
    watch: Watch = judge.watch
    return watch


@pytest.fixture
def zesim_machine(request: pytest.FixtureRequest) -> dict[str, str]:
    """The settings that this test's marker chose. Skips the test without --zesim."""
    if not request.config.option.zesim:
        pytest.skip("It needs --zesim.")
    from zesim.pytest_machines import machine_of

    return machine_of(request.node)
