"""embedded_views.py PITCH WAY [NAME]: copies between two column slices, whose pointers are in a struct."""

import struct
import sys
from ctypes import byref, c_uint32, c_uint64

import numpy as np

import zesim
from support.level_zero import Gpu, assemble, descriptor

# OpenCL C allows no pointer in an argument's struct.
SOURCE = """
OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "_ZTSN4sycl3_V16detail19__pf_kernel_wrapperI4SumsIfLi4EEEE"
OpDecorate %slices FuncParamAttr ByVal
%void = OpTypeVoid
%int = OpTypeInt 32 0
%0 = OpConstant %int 0
%1 = OpConstant %int 1
%ints = OpTypePointer CrossWorkgroup %int
%pair = OpTypeStruct %ints %ints
%pairs = OpTypePointer Function %pair
%member = OpTypePointer Function %ints
%signature = OpTypeFunction %void %pairs %int
%k = OpFunction %void None %signature
%slices = OpFunctionParameter %pairs
%pitch = OpFunctionParameter %int
%start = OpLabel
%qs = OpAccessChain %member %slices %0
%ks = OpAccessChain %member %slices %1
%q = OpLoad %ints %qs
%key = OpLoad %ints %ks
%next = OpPtrAccessChain %ints %q %pitch
%value = OpLoad %int %next
OpStore %key %value
OpReturn
OpFunctionEnd"""
pitch, way, symbol = np.int32(sys.argv[1]), sys.argv[2], SOURCE.split('"')[1]
name = sys.argv[3] if len(sys.argv) > 3 else symbol
source = SOURCE.replace(symbol, name).replace("%q %pitch", "%key %pitch" if way == "unused" else "%q %pitch")

gpu = Gpu()
fused = gpu.array(np.arange(24, dtype=np.int32).reshape(2, 12))
gpu.make_resident(fused)
q, k = fused[:, :4], fused[:, 4:8]
if way == "unused":
    q = gpu.array(np.zeros(4, np.int32))  # which is not resident
slices = np.void(struct.pack("2Q", q.ctypes.data, k.ctypes.data))
where, module = (gpu.context, gpu.device), gpu.module(assemble(source))
if way == "freed":
    commands = gpu.make("zeCommandListCreate", *where, descriptor(0xF, c_uint32(0), c_uint32(0)))
    queue = gpu.make("zeCommandQueueCreate", *where, descriptor(0xE, *map(c_uint32, [0, 0, 0, 1])))
    kernel = gpu.kernel(module, name, (1,), slices, pitch)
    with zesim.view(q):
        gpu.call("zeCommandListAppendLaunchKernel", commands, kernel, (c_uint32 * 3)(1, 1, 1), None, 0, None)
    gpu.call("zeCommandListClose", commands)
    gpu.free(fused)
    gpu.call("zeCommandQueueExecuteCommandLists", queue, 1, byref(commands), None)
    gpu.call("zeCommandQueueSynchronize", queue, c_uint64(-1))
else:
    with zesim.view(q), zesim.view(k if way == "both" else q):
        gpu.launch(module, name, (1,), (1,), slices, pitch)
    print(k[0, 0])
