"""Raw Level Zero through ctypes, and OpenCL C through clang: a program that knows nothing of zesim."""

import ctypes
import os
import shutil
import subprocess
import tempfile
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

import numpy as np

LLVM = next((release for release in range(15, 30) if shutil.which(f"llvm-spirv-{release}")), 15)
EXTENSIONS = "+SPV_INTEL_subgroups,+SPV_EXT_shader_atomic_float_add"


def to_spirv(source, *flags):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "kernel.cl").write_text(source)
        clang = [f"clang-{LLVM}", "-c", "-target", "spir64", "-cl-std=CL2.0", "-emit-llvm", *flags]
        # A sanitizer that is preloaded for the driver would only slow these down.
        options = {"cwd": folder, "check": True, "env": os.environ | {"LD_PRELOAD": ""}}
        subprocess.run([*clang, "kernel.cl", "-o", "kernel.bc"], **options)
        subprocess.run([f"llvm-spirv-{LLVM}", f"--spirv-ext={EXTENSIONS}", "kernel.bc"], **options)
        return (Path(folder) / "kernel.spv").read_bytes()


def assemble(text, version="1.4"):
    command = ["spirv-as", "--target-env", f"spv{version}", "-", "-o", "-"]
    environment = os.environ | {"LD_PRELOAD": ""}
    return subprocess.run(
        command, input=text.encode(), stdout=subprocess.PIPE, check=True, env=environment
    ).stdout


class Refused(Exception):
    def __init__(self, call, code, log=""):
        super().__init__(f"{call} gave {code:#x}. {log}")
        self.code, self.log = code, log


class Local:
    def __init__(self, size):
        self.size = size


def descriptor(stype, *fields, chain=None):
    kinds = [c_uint32, c_void_p, *map(type, fields)]
    layout = type(
        "Descriptor", (ctypes.Structure,), {"_fields_": [(f"f{i}", k) for i, k in enumerate(kinds)]}
    )
    # Zeros follow, for the fields that are not named.
    return (layout * 4)(layout(stype, chain and ctypes.addressof(chain), *fields))


def address_of(memory):
    return c_void_p(memory.ctypes.data) if isinstance(memory, np.ndarray) else memory


class Gpu:
    def __init__(self):
        self.ze = ctypes.CDLL("libze_loader.so.1")
        self.call("zeInit", 1)
        self.driver = self.make("zeDriverGet", byref(c_uint32(1)))
        self.device = self.make("zeDeviceGet", self.driver, byref(c_uint32(1)))
        self.context = self.make("zeContextCreate", self.driver, descriptor(0xD))
        synchronous = descriptor(0xE, c_uint32(0), c_uint32(0), c_uint32(0), c_uint32(1))
        self.list = self.make("zeCommandListCreateImmediate", self.context, self.device, synchronous)

    def call(self, name, *arguments):
        if code := getattr(self.ze, name)(*arguments):
            raise Refused(name, code)

    def make(self, name, *arguments):
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def array(self, values):
        values = np.ascontiguousarray(values)
        size = c_size_t(values.nbytes)
        memory = self.make("zeMemAllocHost", self.context, descriptor(0x16), size, c_size_t(0))
        array = np.frombuffer((ctypes.c_char * values.nbytes).from_address(memory.value), values.dtype)
        array[:] = values.ravel()
        return array.reshape(values.shape)

    def placed(self, arguments):
        """The same arguments, with a copy of each array in memory that kernels can reach."""
        return [self.array(each) if isinstance(each, np.ndarray) else each for each in arguments]

    def device_memory(self, size, chain=None):
        sizes = c_size_t(size), c_size_t(0)
        return self.make("zeMemAllocDevice", self.context, descriptor(0x15, chain=chain), *sizes, self.device)

    def free(self, memory):
        self.call("zeMemFree", self.context, address_of(memory))

    def copy(self, target, source, size):
        sides = address_of(target), address_of(source)
        self.call("zeCommandListAppendMemoryCopy", self.list, *sides, c_size_t(size), None, 0, None)

    def last_error(self):
        text = c_char_p()
        self.call("zeDriverGetLastErrorDescription", self.driver, byref(text))
        return text.value.decode(errors="replace")

    def make_resident(self, array):
        address, size = address_of(array), c_size_t(array.nbytes)
        self.call("zeContextMakeMemoryResident", self.context, self.device, address, size)

    def module(self, binary, native=False, chain=None, constants=None, flags=""):
        fields = [
            c_uint32(native),
            c_size_t(len(binary)),
            c_char_p(binary),
            c_char_p(flags.encode()),
            c_void_p(constants),
        ]
        module, log, text = c_void_p(), c_void_p(), ctypes.create_string_buffer(4096)
        code = self.ze.zeModuleCreate(
            self.context, self.device, descriptor(0x1B, *fields, chain=chain), byref(module), byref(log)
        )
        self.call("zeModuleBuildLogGetString", log, byref(c_size_t(len(text))), text)
        if code:
            raise Refused("zeModuleCreate", code, text.value.decode(errors="replace"))
        return module

    def kernel(self, module, name, size, *arguments):
        """Arrays pass their address, and None leaves an argument unset."""
        kernel = self.make("zeKernelCreate", module, descriptor(0x1D, c_uint32(0), c_char_p(name.encode())))
        for index, argument in enumerate(arguments):
            if isinstance(argument, c_void_p):
                self.call("zeKernelSetArgumentValue", kernel, index, c_size_t(8), byref(argument))
            elif isinstance(argument, Local):
                self.call("zeKernelSetArgumentValue", kernel, index, c_size_t(argument.size), None)
            elif argument is not None:
                value = (
                    bytes(c_uint64(argument.ctypes.data))
                    if isinstance(argument, np.ndarray)
                    else argument.tobytes()
                )
                self.call("zeKernelSetArgumentValue", kernel, index, c_size_t(len(value)), value)
        self.call("zeKernelSetGroupSize", kernel, *[*size, 1, 1][:3])
        return kernel

    def launch(self, module, name, groups, size, *arguments, way="Kernel", signal=None):
        kernel = self.kernel(module, name, size, *arguments)
        counts = (c_uint32 * 3)(*[*groups, 1, 1][:3])
        self.call(f"zeCommandListAppendLaunch{way}", self.list, kernel, counts, signal, 0, None)
        self.call("zeKernelDestroy", kernel)
