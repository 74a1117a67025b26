"""The zesim command that lies in this package."""

import os
import signal
import sys

PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "zesim")


def main() -> None:
    # Python ignores these, and the user's command would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(PATH, [PATH, *sys.argv[1:]])
