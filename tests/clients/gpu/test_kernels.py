"""Correct kernels against PoCL or numpy, at -O0 and -O2.

Runs under `zesim run`, where any finding fails it.
"""

import ctypes
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from conftest import SAMPLES
from support import c4
from support.kernel_fixtures import agree, each_of
from support.level_zero import Local, Refused, descriptor, to_spirv

pytest_plugins = ["support.kernel_fixtures"]
RANDOM = np.random.default_rng(1)


def test_work_item_functions(run):
    source = """kernel void k(global long* out) {
      out += 19 * ((get_global_id(2) * get_global_size(1) + get_global_id(1))
                   * get_global_size(0) + get_global_id(0));
      for (int d = 0; d < 3; ++d) {
        *out++ = get_global_id(d); *out++ = get_local_id(d); *out++ = get_group_id(d);
        *out++ = get_global_size(d); *out++ = get_local_size(d); *out++ = get_num_groups(d);
      }
      *out = get_work_dim();
    }"""
    agree(run, source, (2, 3, 2), (4, 2, 3), np.zeros((288, 19), np.int64))


def test_maths(run):
    one = [
        "acos",
        "acospi",
        "asin",
        "asinh",
        "asinpi",
        "atan",
        "atanh",
        "atanpi",
        "cbrt",
        "ceil",
        "cos",
        "cosh",
        "cospi",
        "erf",
        "erfc",
        "exp",
        "exp2",
        "exp10",
        "expm1",
        "fabs",
        "floor",
        "log",
        "log2",
        "log10",
        "log1p",
        "logb",
        "rint",
        "round",
        "rsqrt",
        "sin",
        "sinh",
        "sinpi",
        "sqrt",
        "tan",
        "tanh",
        "tanpi",
        "tgamma",
        "lgamma",
        "trunc",
        "degrees",
        "radians",
        "sign",
        "normalize",
    ]
    two = [
        "atan2",
        "atan2pi",
        "copysign",
        "fdim",
        "fmax",
        "fmin",
        "fmod",
        "hypot",
        "maxmag",
        "minmag",
        "pow",
        "powr",
        "remainder",
        "step",
        "cross",
    ]
    expressions = [f"{name}(x)" for name in one] + [f"{name}(x, y)" for name in two]
    expressions += [f"{name}(x, y, z)" for name in ("fma", "mad", "mix")]
    expressions += [
        "acosh(x + 2)",
        "clamp(x, -0.5f, 0.25f)",
        "smoothstep(-1.0f, 1.0f, x)",
        "dot(x, y)",
        "length(x)",
    ]
    expressions += [
        "distance(x, y)",
        "pown(x, (int4)(-2, 0, 3, 4))",
        "rootn(x, (int4)(-3, 2, 3, 4))",
        "ldexp(x, 3)",
    ]
    expressions += [f"{name}(5 * x, &f)" for name in ("fract", "modf", "sincos")] + ["f", "frexp(x, &n)"]
    expressions += [
        "convert_float4(n)",
        "remquo(9 * x, y, &n)",
        "convert_float4(ilogb(x))",
        "shuffle2(x, y, (uint4)(7, 0, 5, 2))",
    ]
    values = RANDOM.uniform(-1, 1, (3, 64, 4)).astype(np.float32)
    out = np.zeros((len(expressions), 64, 4), np.float32)
    agree(run, each_of(expressions, "float4"), (4,), (16,), *values, out, tolerance=5e-6)


def test_exp_is_within_2_ulp_over_its_whole_range(run):
    x = np.append(np.linspace(-110, 92, 65532), [np.nan, np.inf, -np.inf, 0]).astype(np.float32)
    [out] = run("kernel void k(global float* x) { x += get_global_id(0); *x = exp(*x); }", (256,), (256,), x)
    with np.errstate(over="ignore"):
        np.testing.assert_array_max_ulp(out, np.exp(x.astype(np.float64)).astype(np.float32), 2)


def test_relations_and_rounded_conversions(run):
    expressions = [f"{name}(x)" for name in ("isnan", "isinf", "isfinite", "isnormal", "signbit")]
    expressions += [f"{name}(x, y)" for name in ("isless", "islessgreater", "isordered", "isunordered")]
    expressions += ["any(x < y)", "all(x < y)", "as_int4(select(x, z, x < y))", "as_int4(bitselect(x, y, z))"]
    expressions += ["select(as_int4(nextafter(x, y)), 0, isunordered(x, y))"]
    for mode in ("rte", "rtz", "rtp", "rtn"):
        expressions += [f"convert_int4_sat_{mode}(z)", f"convert_int4(convert_uchar4_sat_{mode}(z))"]
        expressions += [f"as_int4(convert_float4_{mode}(as_{kind}4(z)))" for kind in ("int", "uint")]
    special = RANDOM.choice([np.nan, np.inf, -np.inf, 0, -0.0, 1e-40, 1, -2.5], (2, 64, 4)).astype(np.float32)
    halves = (RANDOM.integers(-999, 999, (64, 4)) / 2).astype(np.float32)
    out = np.zeros((len(expressions), 64, 4), np.int32)
    agree(run, each_of(expressions, "float4", "int4"), (1,), (64,), *special, halves, out)


@pytest.mark.parametrize("kind", ["char", "ushort", "int", "ulong"])
def test_integer_functions(run, kind):
    dtype = {"char": np.int8, "ushort": np.uint16, "int": np.int32, "ulong": np.uint64}[kind]
    two = ["abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "max", "min", "mul_hi", "rotate"]
    calls = [f"{name}(x)" for name in ("abs", "clz", "popcount")] + [f"{name}(x, y)" for name in two]
    calls += ["mad_hi(x, y, z)", "mad_sat(x, y, z)", "clamp(x, min(y, z), max(y, z))"]
    expressions = [f"as_{kind}4({call})" for call in calls]
    expressions += [
        f"convert_{kind}4(convert_{other}4_sat(x))" for other in ("uchar", "short", "uint", "long")
    ]
    values = RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (3, 64, 4), dtype)
    values[:, :32] >>= RANDOM.integers(0, 8 * values.itemsize, (3, 32, 4), dtype)
    agree(
        run,
        each_of(expressions, f"{kind}4"),
        (1,),
        (64,),
        *values,
        np.zeros((len(expressions), 64, 4), dtype),
    )


def test_vector_accesses_and_half(run):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global float* x, global half* nearest, global half* down, global float* out) {
      size_t i = get_global_id(0);
      float3 three = vload3(i, x + 1);
      vstore_half3(three, i, nearest);
      vstore_half3_rtn(three, i, down);
      half3 h = vload3(i, nearest);
      vstore3(convert_float3(h * h) + vload_half3(i, down), i, out);
    }"""
    x = RANDOM.uniform(-9, 9, 97).astype(np.float32)
    _, nearest, down, out = run(
        source, (1,), (32,), x, *np.zeros((2, 96), np.float16), np.zeros(96, np.float32)
    )
    np.testing.assert_array_equal(nearest, x[1:].astype(np.float16))
    np.testing.assert_array_equal(down, np.where(nearest > x[1:], np.nextafter(nearest, -np.inf), nearest))
    np.testing.assert_array_equal(out, (nearest * nearest).astype(np.float32) + down)


def test_barriers_and_local_memory(run):
    source = """kernel void k(global const float* a, global const float* b, global float* c,
        local float* right, int n) {
      local float left[8][8];
      int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
      float sum = 0;
      for (int start = 0; start < n; start += 8) {
        left[y][x] = a[row * n + start + x];
        right[y * 8 + x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 8; ++i) sum += left[y][i] * right[i * 8 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      c[row * n + column] = sum;
    }"""
    agree(
        run,
        source,
        (5, 5),
        (8, 8),
        *RANDOM.integers(-9, 9, (3, 40, 40)).astype(np.float32),
        Local(256),
        np.int32(40),
    )


def test_atomics(run):
    source = """kernel void k(global const int* x, global int* out) {
      local int bins[16];
      int own = x[get_global_id(0)], i = get_local_id(0);
      if (i < 16) bins[i] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&bins[own & 15]);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i < 16) atomic_add(&out[i], bins[i]);
      atomic_min(&out[16], own); atomic_max(&out[17], own);
      atomic_xor(&out[18], own); atomic_sub(&out[19], own);
      atomic_or(&out[20], own & 0x555); atomic_dec(&out[21]); atomic_max((global uint*)&out[22], own);
      int seen;
      do seen = atomic_add(&out[23], 0); while (atomic_cmpxchg(&out[23], seen, seen + own) != seen);
    }"""
    agree(run, source, (256,), (64,), RANDOM.integers(-999, 999, 256 * 64, np.int32), np.zeros(24, np.int32))


def test_structs_constants_and_private_arrays(run):
    source = """typedef struct { char tag; float4 scale; int shift; } Options;
    constant int primes[] = {2, 3, 5, 7, 11};
    void sort(int* values, int count) {
      for (int i = 1; i < count; ++i)
        for (int j = i; j > 0 && values[j] < values[j - 1]; --j) {
          int t = values[j]; values[j] = values[j - 1]; values[j - 1] = t; }
    }
    kernel void k(global int* x, Options options) {
      int own[9] = {0};
      x += 9 * get_global_id(0);
      for (int i = 0; i < 9; ++i) own[i] = x[i] * primes[x[i] % 5] / options.tag;
      sort(own, 9);
      for (int i = 0; i < 9; ++i) x[i] = own[i] + options.shift * (int)options.scale.z;
    }"""
    layout = {
        "names": ["tag", "scale", "shift"],
        "formats": ["i1", "4f4", "i4"],
        "offsets": [0, 16, 32],
        "itemsize": 48,
    }
    options = np.array([(3, [1, 2, 4, 8], 7)], np.dtype(layout))[0]
    agree(run, source, (2,), (8,), RANDOM.integers(0, 99, (16, 9), np.int32), options)


@pytest.mark.parametrize("lanes", [8, 16, 32])
def test_sub_groups_and_work_group_functions(run, lanes):
    source = f"""__attribute__((intel_reqd_sub_group_size({lanes})))
    kernel void k(global const int* in, global int* out) {{
      int x = in[get_global_id(0)], lane = get_sub_group_local_id();
      out += 14 * get_global_id(0);
      out[0] = sub_group_reduce_add(x); out[1] = sub_group_scan_inclusive_max(x);
      out[2] = sub_group_scan_exclusive_add((float)x); out[3] = sub_group_broadcast(x, 3);
      out[4] = sub_group_shuffle_xor(x, 1); out[5] = sub_group_any(x > 80);
      out[6] = get_sub_group_size() * 100 + get_sub_group_id(); out[7] = work_group_reduce_min(x);
      out[8] = work_group_scan_exclusive_add(x); out[9] = work_group_broadcast(x, 35);
      // Lanes leave this loop at different turns, and meet again after it.
      for (int turn = 0; turn <= lane % 3; ++turn) if (x > 0) out[10] += sub_group_non_uniform_reduce_add(1);
      out[11] = sub_group_reduce_add(1); out[12] = sub_group_ballot(x > 0).x;
      out[13] = sub_group_shuffle(x, get_sub_group_size() - 1 - lane);
    }}"""
    x = RANDOM.integers(-99, 99, (2, 44), np.int32)
    _, out = run(source, (2,), (44,), x, np.zeros((2, 44, 14), np.int32))
    for group, results in zip(x, out, strict=True):
        for start in range(0, 44, lanes):
            own = group[start : start + lanes]
            lane = np.arange(len(own))
            turns = [(own > 0) & (lane % 3 >= turn) for turn in range(3)]
            expected = [
                own.sum(),
                np.maximum.accumulate(own),
                own.cumsum() - own,
                own[3],
                own[lane ^ 1],
                (own > 80).any(),
            ]
            expected += [
                len(own) * 100 + start // lanes,
                group.min(),
                (group.cumsum() - group)[start + lane],
                group[35],
            ]
            expected += [
                sum(active * active.sum() for active in turns),
                len(own),
                ((own > 0) << lane).sum(),
                own[::-1],
            ]
            expected = np.stack(np.broadcast_arrays(*expected), axis=1).astype(np.int32)
            np.testing.assert_array_equal(results[start : start + lanes], expected)


def test_pointers_that_lose_their_origin_are_looked_up(gpu, run):
    source = """typedef struct { global int* data; } Holder;
    global int total = 5;
    kernel void k(global int* out, Holder holder, int choice) {
      local int shared[1];
      int own = 1;
      shared[0] = 20;
      int* pointers[4] = {&own, shared, holder.data + 2, &total};
      volatile ulong places[4];
      for (int i = 0; i < 4; ++i) places[(i + choice) % 4] = (ulong)pointers[i];
      for (int i = 0; i < 4; ++i) out[i] = *(int*)places[i] + 1000 * (to_global((int*)places[i]) != 0);
    }"""
    data = gpu.array(np.array([0, 0, 300], np.int32))
    gpu.make_resident(data)
    [out] = run(source, (1,), (1,), np.zeros(4, np.int32), np.uint64(data.ctypes.data), np.int32(1))
    assert out.tolist() == [1005, 1, 20, 1300]


def test_dividing_by_zero_does_not_end_the_host(run):
    source = "kernel void k(global int* x) { x[3] = x[0] / x[1] + x[0] % x[2]; x[4] = x[0] / 2; }"
    [x] = run(source, (1,), (1,), np.array([-(2**31), 0, -1, 0, 0], np.int32))
    assert x[4] == -(2**30)


def test_c4_agrees_with_pocl(run):
    name, groups, size, arguments = c4.prefill(64, 2560)
    agree(run, c4.SOURCE, groups, size, *arguments, name=name, flags=["-DC4_F32"], tolerance=2e-6)


def test_modules_are_linked_at_creation_or_later(gpu):
    user = to_spirv("float area(float r); kernel void k(global float* x) { *x = area(*x); }")
    library = to_spirv("float area(float r) { return M_PI_F * r * r; }")
    sizes, inputs = (ctypes.c_size_t * 2)(len(user), len(library)), (ctypes.c_char_p * 2)(user, library)
    parts = descriptor(
        0x20002, ctypes.c_uint32(2), *(ctypes.c_void_p(ctypes.addressof(a)) for a in (sizes, inputs))
    )
    later = (ctypes.c_void_p * 2)(gpu.module(user), gpu.module(library))
    x = gpu.array(np.array([1], np.float32))
    with pytest.raises(Refused, match="zeKernelCreate gave 0x78000018"):
        gpu.launch(ctypes.c_void_p(later[0]), "k", (1,), (1,), x)
    gpu.call("zeModuleDynamicLink", 2, later, None)
    for module in (gpu.module(user, chain=parts), ctypes.c_void_p(later[0])):
        gpu.launch(module, "k", (1,), (1,), x)
    assert x[0] == pytest.approx(math.pi**3)


def test_a_native_binary_of_version_1_and_a_new_one_load(gpu):
    module = gpu.module((SAMPLES / "doubling-v1.gpubin").read_bytes(), native=True)
    size, binary = ctypes.c_size_t(9999), ctypes.create_string_buffer(9999)
    gpu.call("zeModuleGetNativeBinary", module, ctypes.byref(size), binary)
    x = gpu.array(np.array([21], np.int32))
    gpu.launch(gpu.module(binary.raw[: size.value], native=True), "k", (1,), (1,), x)
    assert x[0] == 42


def test_specialization_constants_are_set(gpu):
    source = """int __attribute__((overloadable)) __spirv_SpecConstant(int id, int otherwise);
    kernel void k(global int* x) { x[0] = __spirv_SpecConstant(7, 1); x[1] = __spirv_SpecConstant(8, 2); }"""
    number, value = ctypes.c_uint32(7), ctypes.c_int32(70)
    values = ctypes.c_void_p(ctypes.addressof(value))
    constants = (ctypes.c_uint64 * 3)(1, ctypes.addressof(number), ctypes.addressof(values))
    x = gpu.array(np.zeros(2, np.int32))
    gpu.launch(gpu.module(to_spirv(source), constants=ctypes.addressof(constants)), "k", (1,), (1,), x)
    assert x.tolist() == [70, 2]


def test_an_item_may_poll_for_a_later_one_or_for_an_earlier_group(run):
    source = """kernel void k(volatile global int* done, global int* out) {
      local int flag; int l = get_local_id(0), g = get_group_id(0);
      if (l == 0) flag = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l == 16) { while (!done[g]); atomic_xchg(&flag, done[g] + 1); }
      if (l == 0) { while (!atomic_or(&flag, 0)); done[g + 1] = atomic_or(&flag, 0); }
      out[get_global_id(0)] = sub_group_reduce_add(1);
    }"""
    done, out = run(source, (999,), (32,), np.eye(1, 1000, dtype=np.int32)[0], np.zeros(999 * 32, np.int32))
    assert (done.tolist(), set(out)) == (list(range(1, 1001)), {16})


def test_items_may_take_different_numbers_of_rounds_between_barriers(run):
    source = """kernel void k(global int* x, int n) {
      int l = get_local_id(0), j = 0;
      while (true) {
        if (x[l] % (l + 2)) { ++x[l]; continue; }
        barrier(CLK_GLOBAL_MEM_FENCE); ++x[l];
        if (++j == n) break;
      } }"""
    [x] = run(source, (1,), (8,), np.ones(8, np.int32), np.int32(3))
    assert x.tolist() == [3 * (item + 2) + 1 for item in range(8)]


def test_a_large_private_array_needs_no_large_stack(run):
    source = """kernel void k(global int* x) {
      int own[60000]; for (int j = 0; j < 60000; j += x[1]) own[j] = j; x[0] = own[30 * x[1]]; }"""
    before = threading.stack_size(128 << 10)
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(run, source, (1,), (1,), np.array([0, 10], np.int32))
    threading.stack_size(before)
    assert result.result()[0][0] == 300


def test_an_argument_may_point_before_its_array(gpu, run):
    x = gpu.array(np.arange(8, dtype=np.int32))
    source = "kernel void k(global int* x, global int* y) { int i = get_global_id(0); y[i] = x[i + 1]; }"
    [out] = run(source, (1,), (8,), np.uint64(x.ctypes.data - 4), np.zeros(8, np.int32))
    np.testing.assert_array_equal(out, x)


def test_normalize_of_infinity_and_get_fence(run):
    source = """kernel void k(global float4* x, global int* fences, local int* shared) {
      *x = normalize(*x); fences[0] = get_fence(fences); fences[1] = get_fence(shared); }"""
    x = np.array([np.inf, 3, -np.inf, 0], np.float32)
    x, fences = run(source, (1,), (1,), x, np.zeros(2, np.int32), Local(4))
    np.testing.assert_allclose(x, [0.5**0.5, 0, -(0.5**0.5), 0], rtol=1e-6)
    assert fences.tolist() == [2, 1]  # CLK_GLOBAL_MEM_FENCE and CLK_LOCAL_MEM_FENCE


def test_the_lanes_of_a_sub_group_share_global_memory_in_step(run):
    source = """__attribute__((intel_reqd_sub_group_size(16)))
    kernel void k(global int* x, global int* calls) {
      int lane = get_sub_group_local_id();
      x += 16 * get_sub_group_id();
      calls[get_sub_group_id()] += 1;
      for (int step = 1; step < 16; step *= 2) if (lane >= step) x[lane] += x[lane - step];
      x[lane] = x[15 - lane];
    }"""
    x = RANDOM.integers(0, 99, (2, 16), np.int32)
    sums, calls = run(source, (1,), (32,), x, np.zeros(2, np.int32))
    np.testing.assert_array_equal(sums, x.cumsum(axis=1)[:, ::-1])
    assert calls.tolist() == [1, 1]


@pytest.mark.parametrize("first", ["turn == 0", "turn != 1"])
def test_a_lane_that_sits_out_a_turn_waits_for_the_others(run, first):
    source = f"""kernel void k(global int* x, global int* out, int turns) {{
      int lane = get_sub_group_local_id();
      for (int turn = 0; turn < turns; ++turn) {{
        if ({first}) {{ if (lane > 0) x[lane] += lane; }} else out[lane] = x[15 - lane];
      }}
    }}"""
    _, out = run(source, (1,), (16,), np.zeros(16, np.int32), np.zeros(16, np.int32), np.int32(2))
    np.testing.assert_array_equal(out, np.arange(16)[::-1])


def test_a_reduction_may_end_without_barriers_inside_a_sub_group(run):
    source = """kernel void k(global const int* x, global int* out) {
      local volatile int part[64];
      int i = get_local_id(0);
      part[i] = x[get_global_id(0)];
      for (int half_ = 32; half_ > 0; half_ /= 2) {
        if (half_ >= 8) barrier(CLK_LOCAL_MEM_FENCE);
        if (i < half_) part[i] += part[i + half_];
      }
      if (i == 0) out[get_group_id(0)] = part[0];
    }"""
    x = RANDOM.integers(0, 99, (3, 64), np.int32)
    np.testing.assert_array_equal(run(source, (3,), (64,), x, np.zeros(3, np.int32))[1], x.sum(axis=1))


def test_lengths_of_doubles_neither_overflow_nor_vanish(run):
    source = """kernel void k(global const double2* x, global double* out, global double2* unit) {
      size_t i = get_global_id(0);
      out[2 * i] = length(x[i]); out[2 * i + 1] = distance(x[i], (double2)0); unit[i] = normalize(x[i]); }"""
    scales = np.array([1, 2.0**1000, 2.0**-1000, 2.0**-1070, 2.0**510, 2.0**-450])
    _, lengths, unit = run(source, (6,), (1,), scales[:, None] * [3, -4], np.zeros((6, 2)), np.zeros((6, 2)))
    np.testing.assert_array_equal(lengths, scales[:, None] * [5, 5])
    np.testing.assert_array_equal(unit, [[0.6, -0.8]] * 6)


def test_rootn_at_its_edges(run):
    inf, nan = math.inf, math.nan
    cases = [
        (-inf, 2, nan),
        (-inf, 3, -inf),
        (-inf, -3, -0.0),
        (-4, 2, nan),
        (-0.0, 2, 0.0),
        (-0.0, -3, -inf),
    ]
    cases += [(-0.0, -2, inf), (5, 0, nan), (2.0**999, 3, 2.0**333), (-(2.0**-1001), 7, -(2.0**-143))]
    x, n, expected = map(np.array, zip(*cases, strict=True))
    source = """kernel void k(global double* x, global int* n) {
      size_t i = get_global_id(0); x[i] = rootn(x[i], n[i]); }"""
    actual, _ = run(source, (len(x),), (1,), x, n.astype(np.int32))
    assert list(map(str, actual)) == list(map(str, expected))


def test_a_value_of_another_size_gives_the_bytes_that_fit(run):
    source = "kernel void k(global long* out, int narrow, long wide) { out[0] = narrow; out[1] = wide; }"
    (out,) = run(source, (1,), (1,), np.zeros(2, np.int64), np.int64(2**40 + 7), np.int32(9))
    assert out.tolist() == [7, 9]


def test_asynchronous_copies_gather_and_scatter(run):
    source = """kernel void k(global float2* x, global float2* out) {
      local float2 tile[21];
      event_t done = async_work_group_strided_copy(tile, x + get_group_id(0), 21, 3, 0);
      wait_group_events(1, &done);
      if (get_local_id(0) == 7) tile[20] += tile[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      done = async_work_group_strided_copy(out + get_group_id(0), tile, 21, 2, 0);
      wait_group_events(1, &done); }"""
    agree(run, source, (2,), (8,), RANDOM.random((64, 2), np.float32), np.zeros((42, 2), np.float32))


def test_a_kernel_too_large_to_optimise_computes_the_same(run):
    step = """t[i] = s; barrier(CLK_LOCAL_MEM_FENCE);
      own[(s + {0}) & 7] += t[(i + {0}) % 16] ^ x[({0} * i) % 64];
      for (int j = 0; j < (s & 3); ++j) s += own[j]; barrier(CLK_LOCAL_MEM_FENCE);"""
    source = f"""kernel void k(global uint* x, global uint* out) {{
      local uint t[16]; uint i = get_local_id(0), s = x[get_global_id(0)], own[8] = {{0}};
      {"".join(step.format(n) for n in range(120))} out[get_global_id(0)] = s; }}"""
    agree(run, source, (4,), (16,), RANDOM.integers(0, 2**32, 64, np.uint32), np.zeros(64, np.uint32))


def test_lanes_that_take_turns_at_a_collective_do_not_meet_there(run):
    source = """#pragma OPENCL EXTENSION cl_khr_subgroup_non_uniform_arithmetic : enable
    int __attribute__((overloadable)) sub_group_non_uniform_scan_inclusive_add(int);
    kernel void k(global int* x, int turns) { int i = get_global_id(0);
      for (int turn = 0; turn < turns; ++turn) {
        if (x[i] == turn) x[16 + i] = sub_group_non_uniform_scan_inclusive_add(1); } }"""
    [out] = run(source, (1,), (16,), np.arange(32, dtype=np.int32) // 4, np.int32(4))
    assert out[16:].tolist() == [1, 2, 3, 4] * 4


def test_copies_and_atomics_are_in_step_too(run):
    source = """typedef struct { int a[8]; } Row;
    kernel void k(global Row* rows, global int* counts) {
      local Row tile[16]; local int count; int i = get_sub_group_local_id();
      count = 0; barrier(CLK_LOCAL_MEM_FENCE);
      tile[i] = rows[i]; rows[i] = tile[15 - i];
      atomic_inc(&count); counts[i] = count; }"""
    rows = np.arange(128, dtype=np.int32).reshape(16, 8)
    out, counts = run(source, (1,), (16,), rows, np.zeros(16, np.int32))
    assert (out.tolist(), counts.tolist()) == (rows[::-1].tolist(), [16] * 16)
