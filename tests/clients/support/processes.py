"""A process tree that a test can kill, and then search for what is left."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


class Tree:
    """Its processes are known by their TMPDIR, or by their session if they have no such variable."""

    def __init__(self, folder, *command, env=None):
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.root = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | {"TMPDIR": str(self.temporary)} | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def living(self):
        """Each name, by process number."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                head, tail = (process / "stat").read_text(errors="replace").rsplit(")", 1)
                state, _, _, session = tail.split()[:4]
                mark = os.fsencode(f"TMPDIR={self.temporary}\0")
                if state != "Z" and (
                    int(session) == self.root.pid or mark in (process / "environ").read_bytes()
                ):
                    found[int(process.name)] = head.split("(", 1)[1]
        return found

    def remains(self):
        return [*self.living().values(), *os.listdir(self.temporary)]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for pid in self.living():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.root.__exit__(*error)
