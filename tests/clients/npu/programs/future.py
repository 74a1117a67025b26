"""Calls what only the stand-in's quirk "future" has: a function by name, and a slot after the known ones."""

import ctypes
from ctypes import byref, c_uint32, c_void_p

KNOWN_GRAPH_SLOTS = 31

ze = ctypes.CDLL("libze_loader.so.1")
driver, function, table = c_void_p(), c_void_p(), c_void_p()
assert ze.zeInit(0) == ze.zeDriverGet(byref(c_uint32(1)), byref(driver)) == 0
assert ze.zeDriverGetExtensionFunctionAddress(driver, b"zexFutureFunction", byref(function)) == 0
assert ze.zeDriverGetExtensionFunctionAddress(driver, b"ZE_extension_graph", byref(table)) == 0
for address in function.value, ctypes.cast(table, ctypes.POINTER(c_void_p))[KNOWN_GRAPH_SLOTS]:
    print(ctypes.CFUNCTYPE(c_uint32)(address)())
