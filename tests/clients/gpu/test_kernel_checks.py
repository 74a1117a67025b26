"""What the simulated GPU says of kernels that are wrong."""

import os
import subprocess

import pytest

from support import c4
from support.blocks import declared
from support.level_zero import to_spirv

HEAD = (
    "kernel void k(global int* x, global int* out, local int* shared, int n) {\nint i = get_global_id(0);\n"
)
SHADOWED = os.environ.get("ZESIM_TARGET") == "shadow"
VIEW = ["--view", "k:0:16:40"]
LEVELS = pytest.mark.parametrize("level", ["-O0", "-O2"])


@pytest.fixture
def launch(zesim, tmp_path):
    def launch(body, *options, flags=(), groups=2, before="", size=4):
        (tmp_path / "k.spv").write_bytes(to_spirv(before + HEAD + body + "\n}", *flags))
        device = [] if SHADOWED else ["--device", "gpu"]
        return zesim.run_program("launch.py", tmp_path / "k.spv", groups, size, options=[*device, *options])

    return launch


@LEVELS
@pytest.mark.parametrize(
    ("body", "rule", "place"),
    [
        ("out[i] = x[i * n + 3];", None, None),
        ("out[i] = x[i * n + 4];", "outside-view", "(0, 0, 0): read 4 bytes at row 0, column 4 "),
        ("out[i] = x[i * 4];", "outside-view", "(1, 0, 0): read 4 bytes at row 0, column 4 "),
        ("vstore4(vload4(0, x + n + 1), i, out);", "outside-view", "read 16 bytes at row 1, column 1 "),
        ("out[i] = (i & 1 ? x : out)[n + 5];", "outside-view", "(1, 0, 0): read 4 bytes at row 1, column 5 "),
        ("atomic_inc(x + 3 * n + i);", "outside-view", "(4, 0, 0): wrote 4 bytes at row 3, column 4 "),
        ("out[i] = *(global int*)((ulong)x + 4 * n - 4);", "outside-view", "row 0, column 9 "),
        (
            "volatile ulong lost = (ulong)x; out[i] = ((global int*)lost)[n + 7];",
            "outside-view",
            "row 1, column 7 ",
        ),
        (
            "global int* p[] = {x, out, x}; out[i] = p[x[1]][n * 8];",
            "outside-allocation",
            "byte 320 of argument 1",
        ),
        ("out[i] = x[i - 1 - n];", "outside-allocation", "row -2, column 9 "),
        ("out[i + 73] = 0;", "outside-allocation", "(7, 0, 0): wrote 4 bytes at byte 320 of argument 1"),
        ("out[i + 72] = 0;", None, None),
        (
            "shared[i] = n; barrier(1); out[i] = shared[0];",
            "outside-allocation",
            "which has 16 bytes of local memory",
        ),
        (
            "local int t[7]; t[i] = i; barrier(1); out[i] = t[x[1]];",
            "outside-allocation",
            "byte 28 of the local variable 't'",
        ),
        (
            "int own[9]; for (int j = 0; j < n; ++j) own[j] = x[j % 4]; out[i] = own[i];",
            "outside-allocation",
            "byte 36 of the private",
        ),
        ("long a = (long)out, b = (long)x; out[i] = *(global int*)(a + (i & 1) * (b - a));", None, None),
        (
            "out[i] = *(global int*)((long)out + ((long)x - (long)out) * x[1] + 16);",
            "outside-view",
            "column 4 ",
        ),
        (
            "constant int t[] = {1, 2}; ((global int*)(long)t)[x[i & 1]] = 5; out[i] = t[x[1]];",
            "writes-constant",
            "constant",
        ),
        ("*(global int*)(long)x[n] = 1;", "outside-allocation", "unknown origin"),
        ("for (global int* p = out; *p != n; p += x[1]) shared[0] += *p;", "outside-allocation", "like it"),
        (
            "out[i] = (*(global int2*)(x + 1)).y * (*(global int2*)(x + 1)).x;",
            "misaligned",
            "not aligned to 8 bytes",
        ),
    ],
)
def test_an_access_is_judged(launch, level, body, rule, place):
    outcome = launch(body, *VIEW, flags=[level])
    # The program itself fails if its job is withheld from the device.
    status = 1 if SHADOWED and rule == "outside-allocation" else 3
    assert (outcome.status, outcome.rules()) == ((status, [f"kernel-{rule}"]) if rule else (0, [])), (
        outcome.stderr
    )
    assert not rule or place in outcome.report["findings"][0]["message"]


@pytest.mark.parametrize("pitch", [12, 16, 28, 64, 316, 2**40 + 4])
def test_exactly_the_elements_between_rows_are_refused(launch, pitch):
    outside = sum(4 * i % pitch >= 8 for i in range(80))
    assert (
        f"and {outside - 1} like it" in launch("out[i] = x[i];", "--view", f"k:0:8:{pitch}", groups=20).stderr
    )


def test_a_bad_access_touches_nothing(launch):
    outcome = launch("out[i] = 7 + x[i];", *VIEW, "--view", "k:1:24:40")
    assert outcome.stdout.split()[:8] == ["7", "8", "9", "10", "7", "7", "-1", "-1"]


@LEVELS
def test_a_finding_gives_the_source_line_and_the_name(launch, level):
    outcome = launch(
        "out[i] = 1;\nout[i] += x[n - 1];",
        *VIEW,
        flags=[level, "-gline-tables-only", "-fno-discard-value-names"],
    )
    assert (
        "at kernel.cl:4: read 4 bytes at row 0, column 9 (byte 36 of the row) of argument 0 ('x')"
        in outcome.stderr
    )


def test_a_finding_is_the_same_on_any_number_of_threads(launch):
    cores = os.sched_getaffinity(0)
    messages = []
    try:
        for allowed in (cores, {min(cores)}):
            os.sched_setaffinity(0, allowed)
            messages.append(
                launch("if (i % 9973 == 9000) out[0] = x[i % 6 + 4];", *VIEW, groups=50_000).stderr
            )
    finally:
        os.sched_setaffinity(0, cores)
    assert messages[0] == messages[1]
    assert "work-item (9000, 0, 0)" in messages[0]
    assert "and 19 like it" in messages[0]


@LEVELS
@pytest.mark.parametrize(
    ("body", "rule", "text"),
    [
        (
            "if (i == 6) return; barrier(1);",
            "barrier-divergence",
            "(4, 0, 0): only 3 of the 4 work-items of its group",
        ),
        ("for (int j = 0; j < x[i]; ++j) barrier(1);", "barrier-divergence", "(1, 0, 0): only 3 of the 4"),
        (
            "if (x[i] & 1) sub_group_barrier(1);",
            "barrier-divergence",
            "only 2 of the 4 work-items of its sub-group",
        ),
        ("if (i == 7) return; x[i] = sub_group_reduce_add(i);", "barrier-divergence", "only 3 of the 4"),
        (
            "for (int j = 0; j < n; ++j) if ((j & 1) == x[i & 1]) barrier(1);",
            "barrier-divergence",
            "only 2 of the 4 work-items of its group reached this barrier in this round",
        ),
    ],
)
def test_a_barrier_that_some_miss_is_a_finding(launch, level, body, rule, text):
    outcome = launch(body + " out[i] = 0;", flags=[level])
    assert outcome.rules() == [rule]
    assert text in outcome.stderr


@LEVELS
@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ("for (uchar j = 0; j < 30 * n; ++j) out[i] += j;", []),
        ("while (x[1]) barrier(1);", []),
        ("while (atomic_or(x + 1, 0));", []),
        (
            "if (i == 0) { barrier(1); x[0] = 1; } else while (!*(volatile global int*)x);",
            ["barrier-divergence"],
        ),
    ],
)
def test_an_endless_loop_stops_the_launch(launch, level, body, rules):
    outcome = launch(body, "--kernel-rounds", "10000000", flags=[level, "-gline-tables-only"], groups=50_000)
    assert outcome.rules() == [*rules, "kernel-never-ends"]
    assert ", 0, 0), at kernel.cl:3: a loop had not ended" in outcome.stderr


def test_the_default_limit_ends_a_loop_and_can_be_moved(launch):
    assert launch("while (x[1]) out[i] += 1;").rules() == ["kernel-never-ends"]
    body = "for (int j = 0; j < 100 * n; ++j) out[i] += x[1];"
    assert launch(body, "--kernel-rounds", "900").rules() == ["kernel-never-ends"]
    assert launch(body, "--kernel-rounds", "1100").rules() == []


def test_unreachable_code_is_a_finding(launch):
    assert launch("if (i == 2) __builtin_unreachable();", flags=["-O0"]).rules() == ["kernel-trap"]


def test_a_view_that_checks_nothing_is_said(launch, zesim):
    outcome = launch("out[i] = 0;", "--view", "kk:0:4:8")
    assert outcome.rules() == ["view-never-used"]
    assert "never launched. Did you mean 'k'?" in outcome.stderr
    assert launch("out[i] = 0;", "--view", "k:3:4:8").rules() == ["bad-setting"]
    for view, cause in [
        ("k:0:8", "KERNEL:ARG"),
        ("k:0:8:4", "no more than the pitch"),
        ("k:-1:4:8", "KERNEL:ARG"),
    ]:
        outcome = zesim("run", "--device", "gpu", "--view", view, "--", "true")
        assert (outcome.status, cause in outcome.stderr) == (2, True)


LOOK_BACK = "last - (7 - slot) * stride"
OWN_ROW = "x + entry.row * stride"
# Numbered as in docs/c4.md.
MUTANTS = {
    1: {LOOK_BACK: "last - (7 - slot) * 4 * channels", OWN_ROW: "x + entry.row * 4 * channels"},
    2: {LOOK_BACK: "last - (7 - slot) * 4 * channels"},
    3: {OWN_ROW: "x + entry.row * 4 * channels"},
    4: {OWN_ROW: "x + entry.row * (stride *= 4)"},
    5: {OWN_ROW: "x + entry.row * (stride /= 4)"},
    6: {"scoreOffset = 2 * channels": "scoreOffset = 2560 / 2"},
    7: {
        "compress(slots, entry.length == 4,": "compress(slots, false,",
        "slot < entry.fromState": "entry.length > 4 && slot < entry.fromState",
    },
    8: {"out + number * channels": "out + number * stride"},
    9: {"slot < 4 ? 0 : channels": "slot < 4 ? channels : 0"},
    "state": {"x + stride * entry.row": "x + 4 * channels * entry.row"},
}


@LEVELS
@pytest.mark.parametrize("number", [None, *MUTANTS])
def test_a_mutant_of_c4_is_caught(zesim, tmp_path, level, number):
    source = c4.SOURCE
    for right, wrong in MUTANTS.get(number, {}).items():
        assert right in source
        source = source.replace(right, wrong)
    (tmp_path / "c4.spv").write_bytes(to_spirv(source, level, "-DC4_F32", "-w"))
    (tmp_path / "c4.toml").write_text('c4 = { spirv = "c4.spv", pitch = 2560, calls = 6 }')
    outcome = zesim("scenario", tmp_path / "c4.toml")
    assert outcome.status == (0 if number is None else 1)
    assert ("beside the reference" in outcome.stdout) == (number is not None)
    assert ("zesim: error: Kernel 'c4_" in outcome.stdout) == (number not in (None, 9))


@LEVELS
@pytest.mark.parametrize(("stride", "rules"), [(2052, []), (2562, ["kernel-misaligned"])])
def test_mutant_10_a_pitch_that_breaks_vector_loads(zesim, tmp_path, level, stride, rules):
    (tmp_path / "c4.spv").write_bytes(to_spirv(c4.SOURCE, level, "-DC4_F32"))
    options = ["--device", "gpu", "--require", "gpu", "--view", f"c4_prefill:0:8192:{4 * stride}"]
    assert zesim.run_program("c4_prefill.py", tmp_path / "c4.spv", stride, options=options).rules() == rules


def test_bad_input_gives_a_code_and_a_log(zesim):
    outcome = zesim.run_program("bad_modules.py", options=["--device", "gpu"])
    said = dict(line.split(" ", 1) for line in outcome.stdout.splitlines())
    for title, texts in {
        "text": ["0x70000004", "not SPIR-V"],
        "cut": ["0x70000004", "cut short"],
        "elf": ["0x7800000f", "real GPU", "not simulated"],
        "foreign": ["0x7800000f", "damaged"],
        "image": ["zeCommandListAppendLaunchKernel gave 0x78000003", "ImageQuerySize", "not simulated"],
        "recursion": ["'f' is recursive", "not simulated"],
        "unset": ["zeCommandListAppendLaunchKernel gave 0x78000004"],
        "size": ["zeKernelSetGroupSize gave 0x78000013"],
        "scalar": ["zeKernelSetArgumentValue gave 0x78000016"],
        "good": ["ran"],
    }.items():
        assert all(text in said[title] for text in texts), said[title]
    assert outcome.rules() == ["not-simulated"] * 2
    assert any(
        "Argument 1 of kernel 'k' has not been set" in each["message"] for each in outcome.report["findings"]
    )


def test_a_real_gpus_binary_is_an_error_only_if_no_spirv_follows(zesim):
    for way, rules in [("gives-up", ["not-simulated"]), ("falls-back", [])]:
        outcome = zesim.run_program("native_probe.py", way, options=["--device", "gpu"])
        assert (outcome.rules("error"), outcome.rules("note")) == (rules, ["call-refused"])


@LEVELS
def test_printf_takes_the_sizes_and_stars_of_c(launch, level):
    outcome = launch(
        r'if (i == 7) printf("%zu|%*d|%.*f|%*.*f|\n", (size_t)i << 32, 3, i, 1, 0.5f, -9, -1, 2.f);',
        flags=[level, "-w"],
    )
    assert outcome.stdout.splitlines()[0] == f"{7 << 32}|  7|0.5|2.000000 |"


@LEVELS
def test_printf_prints_in_the_order_of_the_groups(launch, level):
    outcome = launch(
        r"""
        if (get_local_id(0) == 0) printf("%d:%3hhu|%-5.1f|%#x|%ld|%c%s%%|%v2hlf|%v2hd\n",
            i, (uchar)250, 1.25f * i, -1, -5000000000L, 'a', "bc", (float2)(0.5f, 2), (short2)(-1, n));
        if (i == 0) { out[0] = printf(""); out[1] = printf("%s", (constant char*)(ulong)x); }""",
        flags=[level, "-w"],
        groups=300,
    )
    *lines, results = outcome.stdout.splitlines()
    assert lines == [
        f"{i}:250|{1.25 * i:<5.1f}|0xffffffff|-5000000000|abc%|0.500000,2.000000|-1,10"
        for i in range(0, 1200, 4)
    ]
    assert (results.split()[:2], outcome.rules()) == (["0", "-1"], [])


@LEVELS
@pytest.mark.parametrize(
    ("access", "alignment"),
    [
        ("intel_sub_group_block_write((global uint*)out + 4, i)", None),
        ("intel_sub_group_block_write((global uint*)out + 2, i)", 16),
        ("out[i] = intel_sub_group_block_read((global uint*)x + 1)", None),
        ("out[i] = intel_sub_group_block_read_us((global ushort*)x + 2)", None),
        ("out[i] = intel_sub_group_block_read_us((global ushort*)x + 1)", 4),
    ],
)
def test_a_block_starts_at_an_aligned_address(launch, level, access, alignment):
    headers = ["-Xclang", "-finclude-default-header", "-cl-no-stdinc"]
    outcome = launch(access + ";", flags=[level, *headers], groups=1)
    assert outcome.rules() == (["kernel-misaligned"] if alignment else []), outcome.stderr
    assert not alignment or f"not aligned to {alignment} bytes" in outcome.stderr


def test_damaged_spirv_never_ends_the_host(zesim):
    count = 400 if os.environ.get("ZESIM_TEST_FULL") else 60
    outcome = zesim.run_program("bad_modules.py", count, options=["--device", "gpu", "--fail-on", "never"])
    lines = outcome.stdout.splitlines()
    assert (outcome.status, len(lines), lines[-1]) == (0, count + 1, "good ran")
    assert count / 4 < sum("zeModuleCreate gave" in line for line in lines) < count


def test_a_module_and_its_kernel_are_compiled_once(launch, tmp_path, monkeypatch):
    monkeypatch.setenv("ZESIM_CACHE_DIR", str(tmp_path / "cache"))
    first = launch("out[i] = 2 * x[i];")
    made = {entry: entry.stat().st_ino for entry in (tmp_path / "cache").iterdir()}
    assert launch("out[i] = 2 * x[i];").stdout == first.stdout
    assert (len(made), made) == (2, {entry: entry.stat().st_ino for entry in (tmp_path / "cache").iterdir()})
    for entry in made:
        entry.write_bytes(entry.read_bytes()[:-9])
    assert launch("out[i] = 2 * x[i];").stdout == first.stdout


@LEVELS
@pytest.mark.parametrize(("rounds", "rules"), [("8 * n", []), ("8 * n + 1", ["kernel-outside-allocation"])])
def test_a_read_for_the_next_round_counts_only_if_that_round_comes(launch, level, rounds, rules):
    outcome = launch(
        f"""int s = 0, next = *x;
        for (int j = 0; j < {rounds}; ++j) {{ s = 3 * s + next; next = x[j + 1]; }}
        out[i] = s;""",
        flags=[level],
    )
    assert outcome.rules() == rules, outcome.stderr
    assert not rules or "read 4 bytes at byte 320 of argument 0" in outcome.stderr


@pytest.mark.parametrize(
    ("last", "rules"),
    [
        ("x[3]", []),
        ("x[4]", ["kernel-outside-view"]),
        ("shared[4]", ["kernel-outside-allocation"]),
        ("own[n]", ["kernel-outside-allocation"]),
        ("(*(global int2*)(x + 1)).x", ["kernel-misaligned"]),
    ],
)
def test_a_kernel_too_large_to_optimise_is_checked_alike(launch, last, rules):
    outcome = launch(
        "int own[10] = {1};" + "out[i] += own[x[i & 1]];" * 60 + f"out[i + 8] = {last};", *VIEW, flags=["-O0"]
    )
    assert (outcome.rules(), outcome.stdout.split()[8]) == (rules, "0" if rules else "3")


@pytest.mark.parametrize(("limit", "rules"), [(8, []), (6, ["kernel-assert"])])
def test_a_failed_assert_gives_its_text(launch, limit, rules):
    fails = "void __devicelib_assert_fail(constant char*, constant char*, int, constant char*);"
    outcome = launch(
        f'if (i >= {limit}) __devicelib_assert_fail("i < {{n}}", "a/b.cpp", 12, "k");', before=fails
    )
    assert outcome.rules() == rules
    assert not rules or "work-item (6, 0, 0), at b.cpp:12: assert(i < {n}) failed" in outcome.stderr


@pytest.mark.parametrize(
    ("surface", "size", "options", "rule", "text"),
    [
        ("x, 64, 4, 80, 0", 16, ["--view", "k:0:64:80"], None, ""),
        ("x, 64, 4, 64, 0", 16, ["--view", "k:0:64:80"], "kernel-outside-view", "row 0, column 32 "),
        ("x, 64, 5, 80, (int2)(0, 1)", 16, [], "kernel-outside-allocation", "byte 320 of argument 0"),
        ("x + 4, 64, 3, 80, 0", 16, [], "bad-block-access", "its base lies 16 bytes past a multiple of 64"),
        ("x, 32, 4, 80, 0", 16, [], "bad-block-access", "its width of 32 bytes is not between 64"),
        ("x, 66, 4, 80, 0", 16, [], "bad-block-access", "its width of 66 bytes is no multiple of 4"),
        ("x, 64, 0, 80, 0", 16, [], "bad-block-access", "its height of 0 rows"),
        ("x, 80, 4, 64, 0", 16, [], "bad-block-access", "its pitch of 64 bytes is less than its width of 80"),
        ("x, 64, 4, 72, 0", 16, [], "bad-block-access", "its pitch of 72 bytes is no multiple of 16"),
        ("x, 64, 4, 80, (int2)(1, 0)", 16, [], "bad-block-access", "column 1, which is no multiple of 2"),
        ("x, 64, 4, 80, 0", 12, [], "bad-block-access", "its sub-group has 12 work-items, and needs 16"),
    ],
)
def test_a_2d_block_keeps_to_its_view_and_to_the_devices_rules(launch, surface, size, options, rule, text):
    function = "intel_sub_group_2d_block_read_16b_4r16x1c"
    body = f"ushort own[4]; {function}({surface}, own); out[i] = own[1];"
    outcome = launch(body, *options, before=declared(function, "ushort"), groups=1, size=size)
    assert (outcome.rules(), text in outcome.stderr) == ([rule] if rule else [], True), outcome.stderr


def test_sycls_pool_holds_nothing_unless_the_user_chose(zesim):
    show = ["run", "--device", "gpu", "--", "printenv", "UR_L0_USM_ALLOCATOR"]
    assert zesim(*show).stdout == "1;0;0,0,4K\n"
    assert zesim(*show, env={"UR_L0_USM_ALLOCATOR": "1"}).stdout == "1\n"


def test_the_example_is_caught(zesim):
    done = subprocess.run([zesim.build / "examples/forgotten_stride"], capture_output=True, text=True)
    assert "at forgotten_stride.cl:" in done.stderr
    assert "[kernel-outside-view]" in done.stderr


def test_the_example_of_a_missing_barrier_is_caught_and_its_mended_twin_is_quiet(zesim):
    command = ["--device", "gpu", "--", zesim.build / "examples/missing_barrier"]
    faulty = zesim.run(*command)
    assert (faulty.status, faulty.rules()) == (3, ["read-after-write"])
    for part in ("'square'", "'reverse'", "bytes 0 to 1023", "zeCommandListAppendBarrier"):
        assert part in faulty.stderr
    mended = zesim.run(*command, "with-barrier")
    assert (mended.status, mended.stderr) == (0, "")
    assert "y[0] is 65025" in mended.stdout
