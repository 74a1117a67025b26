"""small_llm.py BITS [chunked]: follows the CPU's greedy tokens through OpenVINO's own LLM machinery.

Prints how far the NPU's logits lie from the CPU's, at most.
"""

import sys

import numpy as np
import openvino as ov

from support.networks import relative_error
from support.small_networks import language_model

core = ov.Core()
config = {
    "NPU_USE_NPUW": True,
    "NPUW_LLM": True,
    "NPUW_LLM_MAX_PROMPT_LEN": 64,
    "NPUW_LLM_MIN_RESPONSE_LEN": 16,
}
config |= {"NPUW_LLM_BATCH_DIM": 0, "NPUW_LLM_SEQ_LEN_DIM": 2, "NPUW_DEVICES": "NPU"}
if sys.argv[2:] == ["chunked"]:
    config |= {"NPUW_LLM_PREFILL_HINT": "DYNAMIC", "NPUW_LLM_PREFILL_CHUNK_SIZE": 16}
exact = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}
requests = [
    core.compile_model(language_model(int(sys.argv[1])), device, options).create_infer_request()
    for device, options in [("NPU", config), ("CPU", exact)]
]
tokens, seen, errors = np.arange(40)[None] * 7 % 200, 0, []
for _ in range(8):
    positions = np.arange(seen, seen := seen + tokens.size)[None]
    inputs = {"input_ids": tokens, "attention_mask": np.ones((1, seen), np.int64), "position_ids": positions}
    inputs["beam_idx"] = np.zeros(1, np.int32)
    actual, expected = (request.infer(inputs)["logits"][0, -1] for request in requests)
    errors.append(relative_error(actual, expected))
    tokens = expected.argmax()[None, None]
print(max(errors))
