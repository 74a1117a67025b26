"""network.py NAME: prints how far the NPU's results lie from the CPU plugin's, at most."""

import sys

import openvino as ov

from support.networks import NETWORKS, on_cpu, relative_error
from support.small_networks import SMALL_NETWORKS

core = ov.Core()
model, inputs = (NETWORKS | SMALL_NETWORKS)[sys.argv[1]]()
results = [
    compiled(inputs).to_tuple() for compiled in (core.compile_model(model, "NPU"), on_cpu(core, model))
]
print(max(map(relative_error, *results)))
