"""Views that a program declares by address."""

import subprocess
import sys

import numpy as np
import pytest

from conftest import HERE, ROOT

PYTHON = {"PYTHONPATH": f"{HERE}:{ROOT}/tools/python"}
PARTS = ["x", "x[1]", "x[:, :, 1:4]", "x[1:3, 1:4, 2:5]", "x[::-1, 2, ::-2]", "x.T[1:3, ::2]", "x[2, 3, 4:5]"]


@pytest.fixture
def run(zesim):
    def run(name, *arguments, options=()):
        return zesim.run_program(name, *arguments, options=["--device", "gpu", *options], env=PYTHON)

    return run


@pytest.mark.parametrize(("part", "way"), [*((part, "numpy") for part in PARTS), (PARTS[4], "dlpack")])
def test_exactly_the_arrays_elements_may_be_read(run, part, way):
    outcome = run("declared_views.py", part, way)
    expected = sorted(eval(part, {"x": np.arange(1, 121).reshape(4, 5, 6)}).ravel())
    assert list(map(int, outcome.stdout.split())) == expected, outcome.stderr
    assert outcome.rules() == ([] if part == "x" else ["kernel-outside-view"])


@pytest.mark.parametrize("way", ["forgotten", "indirect"])
def test_a_view_binds_no_later_launch_and_no_other_pointer(run, way):
    outcome = run("declared_views.py", "x[1]", way)
    assert (outcome.rules(), len(outcome.stdout.split())) == ([], 120)


@pytest.mark.parametrize("declared", ["one", "both"])
def test_a_pointer_in_a_struct_keeps_to_its_own_slice(run, declared):
    mended, faulty = (run("embedded_views.py", pitch, declared) for pitch in (12, 4))
    assert (mended.rules(), mended.stdout, faulty.rules()) == ([], "12\n", ["kernel-outside-view"]), (
        mended.stderr
    )
    assert "Kernel 'Sums<float, 4>', work-item" in faulty.stderr
    assert "column 4 (byte 16 of the row) of the pointer at byte 0 of argument 0," in faulty.stderr


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [(r"Sums<float\, 4>", "bad-setting"), ("Sums*", "bad-setting"), ("Sum", "view-never-used")],
)
def test_the_option_takes_a_pattern_over_readable_names(run, pattern, rule):
    """Its argument 1 is no pointer, which is said only if the kernel matches."""
    assert run("embedded_views.py", 12, "one", options=["--view", f"{pattern}:1:4:8"]).rules() == [rule]


@pytest.mark.parametrize("compiler", [["cc", "-x", "c", "-std=c99"], ["c++", "-x", "c++"]])
def test_the_header_needs_no_library_and_says_what_is_wrong(zesim, tmp_path, compiler):
    source = """#include <zesim/declare.h>
    int main(int argc, char** argv) {
      if (argc > 1) dlopen(argv[1], RTLD_NOW);
      zesim_declare_view(argv, 2, 16, 4); zesim_forget_view(argv); return 0; }"""
    flags = ["-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{ROOT}/include", "-o", tmp_path / "program"]
    subprocess.run([*compiler, "-", *flags], input=source, text=True, check=True)
    alone = subprocess.run(tmp_path / "program", capture_output=True)
    assert (alone.returncode, alone.stderr) == (0, b"")
    outcome = zesim.run(
        "--device", "gpu", "--", tmp_path / "program", zesim.build / "lib/libze_zesim_gpu.so.1"
    )
    assert "a row of 16 bytes does not fit a pitch of 4" in outcome.stderr


@pytest.mark.parametrize(("way", "rules"), [("freed", {"use-after-free"}), ("unused", set())])
def test_a_view_changes_no_verdict_on_memory(run, way, rules):
    outcome = run("embedded_views.py", 12, way)
    assert (outcome.status, set(outcome.rules())) == (3 if rules else 0, rules), outcome.stderr


def test_declaring_makes_no_call_that_a_fault_counts(run):
    """Some real loaders make that call themselves."""
    outcome = run(
        "embedded_views.py",
        4,
        "one",
        options=["--loader", "bundled", "--fault", "zeDriverGet=UNINITIALIZED@3+"],
    )
    assert outcome.rules() == ["kernel-outside-view"]


@pytest.mark.parametrize(
    ("symbol", "name"), [("_ZTS1KIA3_iE", "K<int [3]>"), ("_ZTSN12_GLOBAL__N_11KE", "K")]
)
def test_a_name_as_findings_give_it_is_a_pattern(run, symbol, name):
    outcome = run("embedded_views.py", 4, "one", symbol, options=["--allow", f"kernel-outside-view:{name}"])
    assert outcome.status == 0
    assert any(each["message"].startswith(f"Kernel '{name}',") for each in outcome.report["findings"])


def test_without_zesim_a_view_does_nothing():
    script = "import numpy, zesim\nwith zesim.view(numpy.ones(3)[::2]) as x: print(x.sum())"
    assert subprocess.check_output([sys.executable, "-c", script], env=PYTHON) == b"2.0\n"
