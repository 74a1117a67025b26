"""No process and no temporary folder outlives a run that is killed."""

import os
import signal

import pytest

from support.processes import Tree, wait_until

# A child, an orphan, and one that leaves the session, ignores SIGTERM and prints the command's number.
FAMILY = """sleep 600 & (sleep 600 &); setsid sh -c 'trap "" TERM; echo $0; exec sleep 600' $$ & wait"""


@pytest.mark.parametrize(
    ("victim", "number"),
    [
        ("run", signal.SIGTERM),
        ("group", signal.SIGTERM),
        ("command", signal.SIGTERM),
        ("command", signal.SIGKILL),
    ],
)
def test_nothing_is_left_when_a_killed_run_returns(zesim, tmp_path, victim, number):
    with Tree(tmp_path, zesim.path, "run", "--", "sh", "-c", FAMILY) as tree:
        command = int(tree.root.stdout.readline())
        os.kill({"run": tree.root.pid, "group": -tree.root.pid, "command": command}[victim], number)
        assert (tree.root.wait(60), tree.remains()) == (-number, [])


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_nothing_is_left_after_zesim_itself_gets_sigkill(zesim, tmp_path, kill, depth):
    with Tree(tmp_path, *[zesim.path, "run", "--"] * depth, "sh", "-c", FAMILY) as tree:
        tree.root.stdout.readline()
        assert len(os.listdir(tree.temporary)) == depth
        kill(tree.root.pid, signal.SIGKILL)
        wait_until(lambda: not tree.remains())


def test_a_command_that_handles_sigterm_still_takes_its_children_along(zesim, tmp_path):
    with Tree(tmp_path, zesim.path, "run", "--", "sh", "-c", f"trap 'exit 7' TERM; {FAMILY}") as tree:
        tree.root.stdout.readline()
        tree.root.terminate()
        assert (tree.root.wait(60), tree.remains()) == (7, [])


def test_a_child_may_clean_up_first(zesim, tmp_path):
    script = """sh -c 'trap "echo cleaned; exit" TERM; echo; sleep 600 & wait' & wait"""
    with Tree(tmp_path, zesim.path, "run", "--", "sh", "-c", script) as tree:
        tree.root.stdout.readline()
        tree.root.terminate()
        tree.root.wait(60)
        assert tree.remains() == []
        assert tree.root.stdout.read() == "cleaned\n"


@pytest.mark.parametrize("status", [0, 1])
def test_what_outlives_a_command_that_ended_by_itself_is_left_alone(zesim, tmp_path, status):
    with Tree(tmp_path, zesim.path, "run", "--", "sh", "-c", f"exec 3<&0; cat <&3 & exit {status}") as tree:
        assert tree.root.wait(60) == status
        print("still here", file=tree.root.stdin, flush=True)
        assert tree.root.stdout.readline() == "still here\n"
        assert tree.remains() == ["cat"]


def test_a_killed_suite_leaves_nothing(zesim, tmp_path):
    with Tree(tmp_path, zesim.path, "conform") as tree:
        wait_until(lambda: "contract-suite" in tree.living().values())
        tree.root.terminate()
        wait_until(lambda: not tree.remains())
