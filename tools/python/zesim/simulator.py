"""Puts the simulator into this process, and reads what it finds."""

import ctypes
import json
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from zesim import command


class SettingError(Exception):
    """zesim refused a setting, or there is no hardware."""


@dataclass(frozen=True)
class Finding:
    """As in the report of `zesim run`."""

    rule: str
    severity: str
    cause: str
    message: str
    pid: int
    count: int

    def __str__(self) -> str:
        times = f", {self.count} times" if self.count > 1 else ""
        text = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in self.message)
        return f"zesim: {self.severity}: {text} [{self.rule}{times}]"


@dataclass(frozen=True)
class Record:
    """What has happened up to some moment, or between two."""

    stats: dict[str, int] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def since(self, earlier: "Record") -> "Record":
        def counts(record: Record) -> Counter[Finding]:
            return Counter({replace(each, count=0): each.count for each in record.findings})

        return Record(
            {name: total - earlier.stats.get(name, 0) for name, total in self.stats.items()},
            [replace(each, count=count) for each, count in (counts(self) - counts(earlier)).items()],
        )


def ask(*arguments: str) -> str:
    done = subprocess.run([command.PATH, *arguments], capture_output=True, check=False)
    if done.returncode != 0:
        raise SettingError(os.fsdecode(done.stderr).strip())
    return os.fsdecode(done.stdout)


def enter() -> None:
    """Sets the variables of `zesim env`, for this process and its children."""
    searched = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    words = shlex.split(ask("env"))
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


class Journal:
    """Where the drivers of this process and its children record."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="zesim-", ignore_cleanup_errors=True)
        self._outer = os.environ.pop("ZESIM_JOURNAL", "")
        ask("journal", self._folder.name)
        os.environ["ZESIM_JOURNAL"] = self._folder.name
        # Tests may change the environment, and replace the functions that start processes.
        self._environment = dict(os.environ)
        self._popen = subprocess.Popen
        self._files: list[bytes] = []
        self._record = Record()

    def read(self) -> Record:
        """Starts no process if nothing has happened."""
        files = [path.read_bytes() for path in sorted(Path(self._folder.name).iterdir())]
        if files != self._files:
            report = json.loads(self._ask())
            findings = [Finding(**each) for each in report["findings"]]
            self._files, self._record = files, Record(report["stats"], findings)
        return self._record

    def close(self) -> None:
        self._environment["ZESIM_JOURNAL"] = os.environ["ZESIM_JOURNAL"] = self._outer
        self._ask("--end")
        self._folder.cleanup()

    def _ask(self, *options: str) -> bytes:
        arguments = [command.PATH, "journal", self._folder.name, *options]
        with self._popen(arguments, stdout=subprocess.PIPE, env=self._environment) as process:
            return process.communicate()[0]
