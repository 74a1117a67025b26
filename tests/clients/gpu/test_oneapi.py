"""DPC++, llama.cpp, JAX and Triton, unmodified."""

import json
import subprocess

import pytest

from conftest import HERE, ROOT, large
from support.oneapi import DPCPP, PROGRAMS, compile_sycl, python_program

pytestmark = [large, pytest.mark.skipif(not DPCPP.exists(), reason="./dev installs these through micromamba")]
ADAPTERS = pytest.mark.parametrize("second_adapter", ["0", "1"])
ON_GPU = ["--device", "gpu", "--require", "gpu"]


@pytest.fixture(scope="module", params=[["-O2"], ["-O0", "-g"]], ids=" ".join)
def features(request, tmp_path_factory):
    return compile_sycl(tmp_path_factory.mktemp("sycl") / "features", *request.param)


@ADAPTERS
@pytest.mark.parametrize("loader", ["bundled", "system"])
def test_sycls_features_are_right_and_quiet(zesim, features, loader, second_adapter):
    outcome = zesim.run(
        *ON_GPU, "--loader", loader, "--", features, env={"UR_LOADER_USE_LEVEL_ZERO_V2": second_adapter}
    )
    assert (outcome.status, outcome.stderr) == (0, ""), outcome.stdout
    assert "stream 42 1.5\nprintf 42 1.5 text\n" in outcome.stdout


@pytest.mark.parametrize(("device", "lanes"), [("arc-a770", 8), ("arc-b580", 16), ("lunar-lake-gpu", 16)])
def test_a_product_is_recognised_and_has_joint_matrices(zesim, features, device, lanes):
    outcome = zesim.run(
        "--device", device, "--", features, f"jointMatrices<{lanes}>", "information", "rootGroup", "profiling"
    )
    assert (outcome.status, outcome.stderr) == (0, ""), outcome.stdout


def test_a_failed_assert_is_an_error_with_its_text(zesim, features):
    outcome = zesim.run(*ON_GPU, "--", features, "failedAssert")
    assert (outcome.status, outcome.rules()) == (3, ["kernel-assert"])
    assert "work-item (77, 0, 0), at features.sycl:" in outcome.stderr
    assert '"the seventy-seventh") failed' in outcome.stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_forgotten_stride_is_caught_at_the_users_line(zesim, tmp_path, level):
    program = compile_sycl(tmp_path / "strides", level, "-g", f"-I{ROOT}/include")
    lines = (PROGRAMS / "strides.sycl").read_text().splitlines()
    for way, name in [("plain", "plain_sums"), ("struct", "struct_sums"), ("header", "main::{lambda#3}")]:
        mended, faulty = (
            zesim.run(*ON_GPU, "--", program, way),
            zesim.run(*ON_GPU, "--", program, way, "faulty"),
        )
        assert (mended.rules(), faulty.rules()) == ([], ["kernel-outside-view"])
        [line] = [number for number, text in enumerate(lines, 1) if text.endswith(f"// {way}")]
        assert f"Kernel '{name}', work-item (1, 0, 0), at strides.sycl:{line}:" in faulty.stderr


def test_sycls_features_are_quiet_under_every_check(zesim, features):
    command = [*ON_GPU, "--check", "all", "--", features]
    outcome = zesim.run(*command, env={"UR_L0_USE_IMMEDIATE_COMMANDLISTS": "0"})
    assert (outcome.status, outcome.rules("error")) == (0, []), outcome.stderr
    # With immediate lists the adapter has a fault of its own, which docs/checks.md describes.
    outcome = zesim.run(*command)
    assert (outcome.rules("error"), "commandGraphs" in outcome.stderr) == (["freed-in-flight"], True)


@pytest.fixture(scope="module", params=["-O0", "-O2"])
def planted(request, tmp_path_factory):
    return compile_sycl(tmp_path_factory.mktemp("sycl") / "planted", request.param, "-g")


@pytest.mark.parametrize(
    ("bug", "rule"),
    [
        ("barrier", "data-race"),
        ("groups", "data-race"),
        ("scope", "narrow-atomic-scope"),
        ("dependency", "read-after-write"),
        ("unwritten", "uninitialised-read"),
        ("reduction", "uninitialised-read"),
        ("freed", "use-after-free"),
        ("accessor", "kernel-outside-allocation"),
        ("local", "kernel-outside-allocation"),
        ("divergence", "barrier-divergence"),
        ("host", "host-access"),
        ("leak", "memory-leak"),
    ],
)
def test_a_planted_bug_is_caught_at_its_lines(zesim, planted, bug, rule):
    command = [*ON_GPU, "--check", "all", "--", planted, bug]
    mended, faulty = zesim.run(*command, "mended"), zesim.run(*command)
    assert (mended.status, mended.stderr, set(faulty.rules()) - {"relies-on-lock-step"}) == (0, "", {rule})
    for number, text in enumerate((PROGRAMS / "planted.sycl").read_text().splitlines(), 1):
        assert not text.endswith(f"// {bug}") or f"planted.sycl:{number}" in faulty.stderr
    assert zesim.run("--threads", "1", *command).stderr == faulty.stderr


# With Q4_0 both back ends round activations to 8 bits, each in its own way, which moves the logits by some
# hundredths. The GPU's can be told not to, and then has to agree with the same weights in f32.
@ADAPTERS
@pytest.mark.parametrize(
    ("kind", "unrounded", "reference", "tolerance"),
    [("F16", "0", "same", 0.003), ("Q4_0", "1", "f32", 0.003), ("Q4_0", "0", "same", 0.08)],
)
def test_llamas_logits_are_the_cpus(zesim, tmp_path, kind, unrounded, reference, tolerance, second_adapter):
    command, variables = python_program("llama.py", tmp_path, kind)
    variables |= {"UR_LOADER_USE_LEVEL_ZERO_V2": second_adapter, "GGML_SYCL_PRIORITIZE_DMMV": unrounded}
    outcome = zesim.run(*ON_GPU, "--loader", "bundled", "--", *command, env=variables)
    assert (outcome.status, outcome.rules()) == (0, []), outcome.stderr[-3000:]
    assert max(json.loads(outcome.stdout.splitlines()[-1])[reference]) < tolerance


def test_jax_agrees_with_its_cpu(zesim):
    command, variables = python_program("jax_ops.py")
    # Otherwise XLA leaves out the rounding to bf16 on a GPU.
    variables["XLA_FLAGS"] = "--xla_allow_excess_precision=false"
    outcome = zesim.run(*ON_GPU, "--loader", "bundled", "--", *command, env=variables)
    assert (outcome.status, outcome.rules()) == (0, []), outcome.stderr


@pytest.fixture(scope="module")
def triton(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triton")
    command, variables = python_program("triton_kernels.py", folder)
    subprocess.run(
        command,
        check=True,
        env=variables | {"TRITON_HOME": str(folder), "PATH": "/usr/bin"},
    )
    assert b"matrix_mad" in (folder / "matrix_product.spv").read_bytes()
    assert b"2d_block_read" in (folder / "block_product.spv").read_bytes()
    return folder


@pytest.mark.parametrize("name", ["add", "add_bf16", "softmax", "product", "matrix_product", "block_product"])
def test_a_triton_kernel_agrees_with_numpy(zesim, triton, name):
    outcome = zesim.run_program("triton_launch.py", triton, name, options=ON_GPU)
    assert (outcome.status, outcome.rules()) == (0, []), outcome.stderr


def test_a_triton_kernel_with_no_mask_is_reported_at_its_line(zesim, triton):
    outcome = zesim.run_program("triton_launch.py", triton, "overrun", options=ON_GPU)
    assert (outcome.status, set(outcome.rules())) == (3, {"kernel-outside-allocation"})
    assert "at triton_kernels.py:" in outcome.stderr


def test_a_triton_kernel_with_the_wrong_pitch_is_reported_at_its_line(zesim, triton):
    variables = {"PYTHONPATH": f"{HERE}:{ROOT}/tools/python"}
    mended, faulty = (
        zesim.run_program("triton_stride.py", triton, pitch, options=ON_GPU, env=variables)
        for pitch in (256, 128)
    )
    assert (mended.status, mended.rules(), faulty.rules()) == (0, [], ["kernel-outside-view"])
    line = (PROGRAMS / "triton_kernels.py").read_text().splitlines().index("    row = tl.load(x + i)") + 1
    assert f"at triton_kernels.py:{line}:" in faulty.stderr
