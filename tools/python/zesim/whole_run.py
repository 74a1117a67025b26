"""What `zesim run` does when its command ends, for a pytest that has no `zesim run` around it.

The journal is handed to a `zesim run` of our own, so its rules and formats are not written twice.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from zesim import command
from zesim.finding import Finding
from zesim.simulator import SettingError, ask

FILES = ["ZESIM_REPORT", "ZESIM_JUNIT"]
# These ask that something happens, which only the end can show.
DEMANDS = {"ZESIM_REQUIRE": "requirement-unmet", "ZESIM_VIEW": "view-never-used"}
# The drivers add to these as they go.
GROWING_FILES = ["ZESIM_TRACE", "ZESIM_NUMERICS"]
# `zesim run` would empty those files. The tolerance is refused without the numerics.
WITHHELD = [*GROWING_FILES, "ZESIM_TOLERANCE", "ZESIM_JOURNAL"]
# A file in the journal's folder, while pytest has yet to print its summary.
UNFINISHED = "unfinished"

HAND_OVER = 'command -p cp -R "$0" "$ZESIM_JOURNAL" && exit "$1"'
# In the background, so that a test which waits for its own children does not meet it.
GUARD = f"""
exec 3<&0
{{
  read -r nothing <&3
  [ -e "$0/{UNFINISHED}" ] && said=$("$@" 2>&1 || :) && [ -n "$said" ] &&
    printf '\\nzesim: pytest ended before its summary. Until then:\\n%s\\n' "$said" >&2
  command -p rm -rf "$0"
}} &
"""


def check_growing_files() -> None:
    for path in map(Path, filter(None, map(os.environ.get, GROWING_FILES))):
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise SettingError(f"zesim: Cannot write {path}.")


def empty_growing_files() -> None:
    if trace := os.environ.get("ZESIM_TRACE"):
        try:
            open(trace, "w").close()
        except OSError as error:
            raise SettingError(f"zesim: Cannot write {trace}: {error.strerror}.") from None
    if numerics := os.environ.get("ZESIM_NUMERICS"):
        ask("run", "--numerics", numerics, "--", "/bin/sh", "-c", ":", environment={})


class WholeRun:
    def __init__(self, folder: Path, environment: Mapping[str, str], directory: Path) -> None:
        self.folder = folder
        self.environment = {name: value for name, value in environment.items() if name not in WITHHELD}
        self.directory = directory

    def unmet(self, status: int) -> list[Finding]:
        """The demands that a run which ended with this status has not met."""
        if not any(map(self.environment.get, DEMANDS)):
            return []
        with tempfile.NamedTemporaryFile("rb") as file:
            self._run(status, {"ZESIM_REPORT": file.name, "ZESIM_JUNIT": ""})
            findings = json.loads(Path(file.name).read_bytes())["findings"]
        return [Finding(**each) for each in findings if each["rule"] in DEMANDS.values()]

    def write_files(self, status: int) -> None:
        if any(map(self.environment.get, FILES)):
            self._run(status, {})

    def start_guard(self) -> BinaryIO:
        """Starts a process that outlives this one, to print the findings after a crash and remove the folder.

        It wakes when the pipe that is returned closes, as it does however this process ends.
        """
        reading, writing = os.pipe()
        subprocess.run(
            ["/bin/sh", "-c", GUARD, self.folder, command.PATH, *self._arguments(1)],
            stdin=reading,
            stdout=subprocess.DEVNULL,
            env=self.environment,
            cwd=self.directory,
            start_new_session=True,
            check=True,
        )
        os.close(reading)
        pipe = os.fdopen(writing, "wb", buffering=0)
        os.register_at_fork(after_in_child=pipe.close)
        return pipe

    def _arguments(self, status: int) -> list[str]:
        return ["run", "--", "/bin/sh", "-c", HAND_OVER, str(self.folder), str(status)]

    def _run(self, status: int, changes: dict[str, str]) -> None:
        # 2 would read as zesim's own status for a usage error, and 3 is that for findings.
        status = min(status, 1)
        environment = self.environment | changes
        ask(*self._arguments(status), environment=environment, directory=self.directory, fine=(status, 3))
