"""upscale.py CxHxW[:KEY=VALUE]...: prints as JSON how far each upscaler is from the CPU, or why it failed."""

import json
import sys

import openvino as ov

from support.networks import on_cpu, relative_error, upscaler

core = ov.Core()
outcomes = []
for argument in sys.argv[1:]:
    shape, *options = argument.split(":")
    model, inputs = upscaler(*map(int, shape.split("x")))
    try:
        compiled = core.compile_model(model, "NPU", dict(option.split("=") for option in options))
    except RuntimeError as error:
        outcomes.append(str(error))
    else:
        outcomes.append(relative_error(compiled(inputs)[0], on_cpu(core, model)(inputs)[0]))
print(json.dumps(outcomes))
