"""The GPU's API beyond plain launches. The arguments name a function, and perhaps a mistake to make."""

import ctypes
import os
import struct
import subprocess
import sys
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

import numpy as np

from support.level_zero import Gpu, Local, Refused, address_of, descriptor, to_spirv

SOURCE = """
kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }
kernel void reverse(global int* x, local int* t, int n) {
  int i = get_local_id(0); t[i] = x[i]; barrier(CLK_LOCAL_MEM_FENCE);
  x[i] = t[get_local_size(0) - 1 - i] * n; }
void __attribute__((overloadable)) __spirv_ControlBarrier(int, int, int);
kernel void mirror(global int* x, int leaves) {
  int i = get_global_id(0), n = get_global_size(0);
  x[i] = i;
  if (get_group_id(0) == leaves) return;
  __spirv_ControlBarrier(1, 1, 0x210);
  x[n + i] = x[n - 1 - i]; }
kernel void meet(volatile global int* x) { atomic_inc(x); while (atomic_or(x, 0) < get_num_groups(0)); }
"""
FOREVER, PAGE = c_uint64(2**64 - 1), 65536
READ_WRITE, READ_ONLY = 1, 2
gpu = Gpu()
module = gpu.module(to_spirv(SOURCE, "-O2"))
x = gpu.array(np.zeros(64, np.int32))


class Triple(ctypes.Structure):
    _fields_ = [(axis, c_uint32) for axis in "xyz"]


class IpcHandle(ctypes.Structure):
    _fields_ = [("data", ctypes.c_ubyte * 64)]


def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except Refused as refused:
        return refused.code
    return 0


def immediate_list(group=0, mode=2):
    queue = descriptor(0xE, c_uint32(group), c_uint32(0), c_uint32(0), c_uint32(mode))
    return gpu.make("zeCommandListCreateImmediate", gpu.context, gpu.device, queue)


def pool_of(flags):
    return gpu.make("zeEventPoolCreate", gpu.context, descriptor(0x10, c_uint32(flags), c_uint32(2)), 0, None)


def events_of(pool):
    return [gpu.make("zeEventCreate", pool, descriptor(0x11, c_uint32(index))) for index in range(2)]


def virtual_memory(mistake=None):
    start = gpu.make("zeVirtualMemReserve", gpu.context, None, c_size_t(2**35))
    physical = gpu.make(
        "zePhysicalMemCreate", gpu.context, gpu.device, descriptor(0x20, c_uint32(0), c_size_t(2 * PAGE))
    )
    second = c_void_p(start.value + PAGE)
    for place, offset in [(start, PAGE), (second, 0)]:
        gpu.call(
            "zeVirtualMemMap", gpu.context, place, c_size_t(PAGE), physical, c_size_t(offset), READ_WRITE
        )
    assert refusal(
        gpu.call, "zeVirtualMemMap", gpu.context, second, c_size_t(PAGE), physical, c_size_t(0), READ_WRITE
    )
    across = c_void_p(second.value - 128)
    if mistake == "read-only":
        gpu.call("zeVirtualMemSetAccessAttribute", gpu.context, start, c_size_t(2 * PAGE), READ_ONLY)
    if mistake == "unmapped":
        gpu.call("zeVirtualMemUnmap", gpu.context, second, c_size_t(PAGE))
        assert refusal(gpu.copy, x, second, 4)
    gpu.launch(module, "add", (1,), (64,), across, np.int32(5))
    if mistake == "unmapped":
        return
    gpu.copy(x, across, 256)
    # The same physical page, at another address.
    gpu.call("zeVirtualMemUnmap", gpu.context, start, c_size_t(2 * PAGE))
    gpu.call("zeVirtualMemMap", gpu.context, start, c_size_t(PAGE), physical, c_size_t(0), READ_ONLY)
    gpu.launch(module, "add", (1,), (64,), x, np.int32(1))
    gpu.copy(x, start, 4)
    assert x.tolist() == [5] + [6] * 63
    gpu.call("zeVirtualMemFree", gpu.context, start, c_size_t(2**35))


def copy_engine():
    count, groups = c_uint32(2), (c_uint64 * 10)()
    gpu.call("zeDeviceGetCommandQueueGroupProperties", gpu.device, byref(count), groups)
    assert [groups[2], groups[7]] == [0b111, 0b10]
    gpu.list = immediate_list(group=1, mode=1)
    source = np.arange(64, dtype=np.int32)
    gpu.copy(x, source, 256)
    assert x.tolist() == source.tolist()
    assert refusal(gpu.launch, module, "add", (1,), (1,), x, np.int32(1))
    regular = gpu.make("zeCommandListCreate", gpu.context, gpu.device, descriptor(0xF))
    gpu.call("zeCommandListClose", regular)
    queue = gpu.make("zeCommandQueueCreate", gpu.context, gpu.device, descriptor(0xE, c_uint32(1)))
    assert (
        refusal(gpu.call, "zeCommandQueueExecuteCommandLists", queue, 1, byref(regular), None) == 0x78000019
    )


def timestamps():
    def now():
        host, ticks = c_uint64(), c_uint64()
        gpu.call("zeDeviceGetGlobalTimestamps", gpu.device, byref(host), byref(ticks))
        return ticks.value

    events, times, written = (
        events_of(pool_of(0x5)),
        np.zeros((2, 4), np.uint64),
        gpu.array(np.zeros((2, 4), np.uint64)),
    )
    assert gpu.ze.zeEventQueryKernelTimestamp(events[0], address_of(times)) == 1
    before = now()
    for event, row in zip(events, times, strict=True):
        gpu.launch(module, "add", (1,), (64,), x, np.int32(1), signal=event)
        gpu.call("zeEventQueryKernelTimestamp", event, address_of(row))
    assert before <= times[0, 0] < times[0, 1] <= times[1, 0] < times[1, 1] <= now()
    gpu.call(
        "zeCommandListAppendQueryKernelTimestamps",
        gpu.list,
        2,
        (c_void_p * 2)(*events),
        address_of(written),
        None,
        None,
        0,
        None,
    )
    assert (written == times).all()
    gpu.call("zeEventHostReset", events[0])
    gpu.call("zeCommandListAppendBarrier", gpu.list, events[0], 0, None)
    gpu.call("zeEventQueryKernelTimestamp", events[0], address_of(times))
    assert times[1, 1] <= times[0, 0] < times[0, 1]


def appended_lists(mistake=None):
    first, done = events_of(pool_of(0x1))
    gpu.list = immediate = immediate_list()
    gpu.launch(module, "add", (1,), (64,), x, np.int32(1), signal=first)
    gpu.list = gpu.make("zeCommandListCreate", gpu.context, gpu.device, descriptor(0xF))
    gpu.launch(module, "reverse", (1,), (64,), x, Local(256), np.int32(3))
    if mistake != "unordered":
        gpu.call("zeCommandListAppendBarrier", gpu.list, None, 0, None)
    gpu.launch(module, "add", (1,), (64,), x, np.int32(1))
    gpu.call("zeCommandListClose", gpu.list)
    gpu.call(
        "zeCommandListImmediateAppendCommandListsExp", immediate, 1, byref(gpu.list), done, 1, byref(first)
    )
    gpu.call("zeEventHostSynchronize", done, FOREVER)
    assert x.tolist() == [4] * 64


def launch_with_arguments():
    x[:] = range(64)
    values = [address_of(x), c_size_t(32), c_uint32(2)]
    pointers = (c_void_p * 3)(*map(ctypes.addressof, values))
    kernel = gpu.kernel(module, "reverse", (1,))
    gpu.call(
        "zeCommandListAppendLaunchKernelWithArguments",
        gpu.list,
        kernel,
        Triple(1, 1, 1),
        Triple(8, 1, 1),
        pointers,
        None,
        None,
        0,
        None,
    )
    assert x[:9].tolist() == [14, 12, 10, 8, 6, 4, 2, 0, 8]


def indirect_launches(mistake=None):
    counts = gpu.array(np.array([0, 0, 0, 5, 1, 1], np.uint32))
    gpu.list = immediate_list()
    gpu.launch(module, "add", (1,), (3,), counts, np.int32(1))
    if mistake != "unordered":
        gpu.call("zeCommandListAppendBarrier", gpu.list, None, 0, None)
    kernels = (c_void_p * 2)(*(gpu.kernel(module, "add", (2,), x[at:], np.int32(7)) for at in (0, 16)))
    gpu.call(
        "zeCommandListAppendLaunchKernelIndirect",
        gpu.list,
        gpu.kernel(module, "add", (2,), x[32:], np.int32(9)),
        address_of(counts),
        None,
        0,
        None,
    )
    gpu.call(
        "zeCommandListAppendLaunchMultipleKernelsIndirect",
        gpu.list,
        2,
        kernels,
        address_of(counts[4:]),
        address_of(counts),
        None,
        0,
        None,
    )
    gpu.call("zeCommandListHostSynchronize", gpu.list, FOREVER)
    assert {i: int(x[i]) for i in np.flatnonzero(x)} == {0: 7, 1: 7, 32: 9, 33: 9}


def cooperative_launches(mistake=None):
    mirror = (module, "mirror", (4,), (8,), x, np.int32(2 if mistake == "one-leaves" else -1))
    assert refusal(gpu.launch, *mirror) == 0x78000004
    gpu.launch(*mirror, way="CooperativeKernel")
    assert mistake or x[32:].tolist() == list(reversed(range(32)))
    x[0], most = 0, c_uint32()
    gpu.call("zeKernelSuggestMaxCooperativeGroupCount", gpu.kernel(module, "meet", (1,), x), byref(most))
    gpu.launch(module, "meet", (most.value,), (1,), x, way="CooperativeKernel")
    assert x[0] == most.value > 1
    assert refusal(gpu.launch, module, "meet", (most.value + 1,), (1,), x, way="CooperativeKernel")


def ipc():
    """Each process's kernel waits for the other's event, and neither host waits for its own kernel."""
    memory, pool, handles = gpu.device_memory(256), pool_of(0x3), (IpcHandle * 2)()
    x[:] = 1
    gpu.copy(memory, x, 256)
    gpu.call("zeMemGetIpcHandle", gpu.context, memory, byref(handles[0]))
    gpu.call("zeEventPoolGetIpcHandle", pool, byref(handles[1]))
    mine, theirs = events_of(pool)
    other = subprocess.Popen([sys.executable, __file__, "ipc_partner", bytes(handles).hex()])
    synchronous, gpu.list = gpu.list, immediate_list()
    gpu.launch(module, "add", (1,), (64,), memory, np.int32(2), signal=mine)
    gpu.call(
        "zeCommandListAppendMemoryCopy",
        synchronous,
        address_of(x),
        memory,
        c_size_t(256),
        None,
        1,
        byref(theirs),
    )
    assert (other.wait(), x.tolist()) == (0, [30] * 64)
    gpu.call("zeMemFree", gpu.context, memory)
    assert refusal(gpu.make, "zeMemOpenIpcHandle", gpu.context, gpu.device, handles[0], 0) == 0x78000004


def ipc_partner(text):
    handles = (IpcHandle * 2).from_buffer_copy(bytes.fromhex(text))
    memory = gpu.make("zeMemOpenIpcHandle", gpu.context, gpu.device, handles[0], 0)
    pool = gpu.make("zeEventPoolOpenIpcHandle", gpu.context, handles[1])
    theirs, mine = events_of(pool)
    gpu.call("zeCommandListAppendWaitOnEvents", gpu.list, 1, byref(theirs))
    gpu.launch(module, "reverse", (1,), (64,), memory, Local(256), np.int32(10), signal=mine)
    gpu.call("zeMemCloseIpcHandle", gpu.context, memory)
    gpu.call("zeEventPoolCloseIpcHandle", pool)


def free_memory():
    gpu.call("zesInit", 0)
    one = byref(c_uint32(1))
    memory = gpu.make(
        "zesDeviceEnumMemoryModules", gpu.make("zesDeviceGet", gpu.make("zesDriverGet", one), one), one
    )

    def free():
        state = ctypes.create_string_buffer(40)
        gpu.call("zesMemoryGetState", memory, state)
        return struct.unpack_from("Q", state, 24)[0]

    before, taken = free(), gpu.device_memory(1 << 20)
    assert before - free() == 1 << 20
    gpu.call("zeMemFree", gpu.context, taken)
    assert free() == before


def many_kernels(mistake=None):
    source = "".join(f"kernel void k{n}(global int* x) {{ x[{n % 64}] += {n}; }}" for n in range(300))
    many = gpu.module(
        to_spirv(
            source + "kernel void image(global int* x, read_only image2d_t i) { *x = get_image_width(i); }",
            "-O2",
        )
    )
    cache = Path(os.environ["ZESIM_CACHE_DIR"])
    gpu.kernel(many, "k7", (1,))
    before = len(list(cache.iterdir()))
    if mistake == "image":
        assert refusal(gpu.launch, many, "image", (1,), (1,), x, x) == 0x78000003
    for _ in range(2):
        gpu.launch(many, "k299", (1,), (1,), x)
    assert (before, len(list(cache.iterdir())), x[299 % 64]) == (2, 3, 598)
    assert "LLVM" not in Path("/proc/self/maps").read_text()


def beyond_4_gib(mistake=None):
    assert refusal(gpu.device_memory, 2**32 + 4096) == 0x78000009
    large = gpu.device_memory(2**32 + 4096, descriptor(0x20001, c_uint32(1)))
    source = to_spirv(
        "kernel void k(global int* large, global int* x, long at) { large[at] = 7; *x = large[at + x[1]]; }",
        "-O0",
    )
    built = gpu.module(source, flags="" if mistake else "-ze-opt-greater-than-4GB-buffer-required")
    # The flag outlasts a native binary.
    size, binary = c_size_t(9999), ctypes.create_string_buffer(9999)
    gpu.call("zeModuleGetNativeBinary", built, byref(size), binary)
    for at, expected in [(2**30 - 1, 7), (2**30, 0 if mistake else 7)]:
        gpu.launch(gpu.module(binary.raw[: size.value], native=True), "k", (1,), (1,), large, x, np.int64(at))
        assert x[0] == expected


def every_function(names):
    """Calls each with a driver's handle and then zeros, after a call that leaves another last error."""
    gpu.call("zesInit", 0)
    for name in names.split():
        gpu.ze.zeContextGetStatus(gpu.driver)
        print(name, getattr(gpu.ze, name)(gpu.driver, *[None] * 11), "not simulated" in gpu.last_error())


globals()[sys.argv[1]](*sys.argv[2:])
