"""network.py NAME: prints how far the NPU's result lies from the CPU plugin's."""

import sys

import openvino as ov

from networks import NETWORKS, on_cpu, relative_error

core = ov.Core()
model, inputs = NETWORKS[sys.argv[1]]()
print(relative_error(core.compile_model(model, "NPU")(inputs)[0], on_cpu(core, model)(inputs)[0]))
