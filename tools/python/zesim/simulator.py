"""Puts the simulator into this process."""

import ctypes
import os
import shlex
import sys
from collections.abc import Container, Mapping
from pathlib import Path
from subprocess import PIPE, Popen  # by name, since tests may replace what the module holds

from zesim import command


class SettingError(Exception):
    """zesim refused a setting, or there is no hardware."""


def ask(
    *arguments: str,
    environment: Mapping[str, str] | None = None,
    directory: Path | None = None,
    fine: Container[int] = (0,),
    shows_advice: bool = False,
) -> str:
    with Popen(
        [command.PATH, *arguments], stdout=PIPE, stderr=PIPE, env=environment, cwd=directory
    ) as process:
        answer, complaint = process.communicate()
    if process.returncode not in fine:
        raise SettingError(os.fsdecode(complaint).strip())
    if shows_advice:
        sys.stderr.write(os.fsdecode(complaint))
    return os.fsdecode(answer)


def enter() -> None:
    """Sets the variables of `zesim env`, for this process and its children."""
    searched = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    words = shlex.split(ask("env", shows_advice=True))
    for verb, word in zip(words[::2], words[1::2], strict=True):
        name, _, value = word.partition("=")
        if verb == "export":
            os.environ[name] = value
        else:
            os.environ.pop(name, None)
    # The dynamic linker read the search path at the start, but it finds by name what is already loaded.
    names = ["libze_loader.so.1", *os.environ.get("ZE_ENABLE_ALT_DRIVERS", "").split(",")]
    for folder in set(os.environ.get("LD_LIBRARY_PATH", "").split(":")) - {"", *searched}:
        for name in names:
            if name and "/" not in name and (library := Path(folder, name)).exists():
                ctypes.CDLL(str(library))


def load_drivers() -> None:
    """A driver notes its variables as it is loaded, and so has them if a test clears the environment."""
    for path in os.environ.get("ZE_ENABLE_ALT_DRIVERS", "").split(","):
        if "libze_zesim_" in path:
            ctypes.CDLL(path)
