"""The zesim marker: which machines a test asks for, and whether they can be had."""

import itertools
import os
import re
from typing import Any

import pytest

from zesim.simulator import SettingError, ask

Machine = dict[str, str]

# What a scenario describes.
MACHINE_KEYS = ["device", "driver", "tiles", "faults", "memory"]
KEYS = [
    *MACHINE_KEYS,
    *("scenario", "compiler", "compiler_timeout", "schedule", "job_time", "threads", "kernel_rounds"),
    *("precision", "numerics", "tolerance", "no_delegate", "delegate_timeout"),
    *("view", "allow", "check", "require", "fail_on", "dump", "trace"),
]
WHOLE_RUN_KEYS = ["target", "loader", "report", "junit"]
# How the command words two refusals that are no mistake of the test's.
NO_SUCH_PAIR = re.compile(r"Driver \S+ does not know .*")
NOT_ON_THIS_TARGET = re.compile(r"Only .* can honour .*")


def variable_of(key: str) -> str:
    return "ZESIM_FAULT" if key == "faults" else f"ZESIM_{key.upper()}"


def machines_of(node: pytest.Item) -> list[Machine]:
    """The nearest marker wins for each key."""
    choices: dict[str, list[Any]] = {}
    for marker in node.iter_markers("zesim"):
        for key in filter(marker.kwargs.__contains__, WHOLE_RUN_KEYS):
            pytest.fail(
                f"The {key} is the whole run's, so {node.name} cannot choose it. Set {variable_of(key)}.",
                pytrace=False,
            )
        if marker.args or not set(marker.kwargs) <= set(KEYS):
            pytest.fail(
                f"The zesim marker of {node.name} takes only the keywords {', '.join(KEYS)}.", pytrace=False
            )
        for key, value in marker.kwargs.items():
            values = list(value) if isinstance(value, list | tuple) else [value]
            if key not in ("job_time", "tolerance") and any(isinstance(each, float) for each in values):
                pytest.fail(
                    f"Put the {key} of {node.name} in quotes: as a number, 1.30 is 1.3.", pytrace=False
                )
            choices.setdefault(key, values)
    return [
        {key: "" if value is None else str(value) for key, value in zip(choices, values, strict=True)}
        for values in itertools.product(*choices.values())
    ]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    machines = machines_of(metafunc.definition)
    if len(machines) != 1:
        if "zesim_machine" not in metafunc.fixturenames:
            metafunc.fixturenames.append("zesim_machine")
        ids = ["-".join(value or "default" for value in machine.values()) for machine in machines]
        metafunc.parametrize("zesim_machine", machines, ids=ids, indirect=True)


def machine_of(item: pytest.Item) -> Machine:
    chosen: Machine | None = item.callspec.params.get("zesim_machine") if hasattr(item, "callspec") else None
    # A marker on a parameter was not yet there when the lists were made into tests.
    machines = [each | chosen if isinstance(chosen, dict) else each for each in machines_of(item)]
    if any(each != machines[0] for each in machines):
        pytest.fail(
            f"{item.name} cannot be parametrised, so its zesim marker cannot have lists.", pytrace=False
        )
    return machines[0] if machines else {}


def environment_of(machine: Machine) -> dict[str, str]:
    # A variable beats a scenario, but a marker must beat the run's variables.
    cleared = dict.fromkeys(MACHINE_KEYS if machine.get("scenario") else [], "")
    environment = os.environ | {variable_of(key): value for key, value in (cleared | machine).items()}
    if "fail_on" in machine:
        environment.pop("ZESIM_OUTER_FAIL_ON", None)
    return environment


def reason_to_skip(item: pytest.Item, machine: Machine) -> str | None:
    """Any other refusal, as of a misspelt name, is left to fail the test."""
    target = os.environ["ZESIM_TARGET"]
    if target == "hardware" or (target != "sim" and not machine):
        return "Its zesim marker needs the simulator, and the target is a real device."
    try:
        ask("env", environment=environment_of(machine), directory=item.config.invocation_params.dir)
    except SettingError as error:
        if refusal := NO_SUCH_PAIR.search(str(error)):
            return f"There is no such machine. {refusal[0]}"
        if target != "sim" and (refusal := NOT_ON_THIS_TARGET.search(str(error))):
            return f"Its zesim marker does not fit the target. {refusal[0]}"
    return None


def pytest_runtest_setup(item: pytest.Item) -> None:
    """Fails a test whose marker is wrong."""
    machine_of(item)
