"""Prints how far quantised MiniLM's sentence embedding lies from that of the unquantised model on the CPU.

First on the NPU, and then on the CPU.
"""

import openvino as ov

from support.networks import minilm, on_cpu, relative_error

core = ov.Core()
model, inputs = minilm(converted=False, file="model_quantized.onnx")
npu, cpu, truth = (
    compiled(inputs)[0][0, :100].mean(0)
    for compiled in (core.compile_model(model, "NPU"), on_cpu(core, model), on_cpu(core, minilm(False)[0]))
)
print(relative_error(npu, truth), relative_error(cpu, truth))
