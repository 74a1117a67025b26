"""llm.py FOLDER DEVICE: prints the milliseconds for each token after the first, and the peak memory in MB."""

import sys

import openvino_genai as genai

from measure import peak_megabytes

pipeline = genai.LLMPipeline(*sys.argv[1:])
result = pipeline.generate(["Tell me a story."], max_new_tokens=64, do_sample=False, ignore_eos=True)
print([result.perf_metrics.get_tpot().mean, peak_megabytes()])
