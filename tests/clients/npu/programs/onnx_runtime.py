"""Prints how far MiniLM on ONNX Runtime's OpenVINO provider lies from its CPU provider."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
options = onnxruntime.SessionOptions()
options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
options.add_free_dimension_override_by_name("batch_size", 1)
options.add_free_dimension_override_by_name("sequence_length", 128)
mask = (np.arange(128) < 100).astype(np.int64)[None]
inputs = {"input_ids": mask * np.arange(2000, 2128), "attention_mask": mask, "token_type_ids": 0 * mask}
actual, expected = (
    session.run(None, inputs)[0]
    for session in (
        onnxruntime.InferenceSession(path, options, [("OpenVINOExecutionProvider", {"device_type": "NPU"})]),
        onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"]),
    )
)
print(np.linalg.norm(actual - expected) / np.linalg.norm(expected))
