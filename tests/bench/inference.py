"""Times inference on the simulated NPU beside OpenVINO's CPU plugin. Run it with `./dev bench`."""

import statistics
import sys
import time

import openvino as ov

from networks import NETWORKS, on_cpu, relative_error

ROUNDS = 10
RUNS_PER_ROUND = 5


def milliseconds(request):
    start = time.perf_counter()
    request.infer()
    return (time.perf_counter() - start) * 1000


def measure(core, name):
    model, inputs = NETWORKS[name]()
    requests = [
        compiled.create_infer_request()
        for compiled in (core.compile_model(model, "NPU"), on_cpu(core, model))
    ]
    error = relative_error(*(request.infer(inputs)[0] for request in requests))
    # The sides alternate, so that both meet the same noise.
    samples = [[], []]
    for _ in range(ROUNDS):
        for request, times in zip(requests, samples, strict=True):
            request.infer()
            times.extend(milliseconds(request) for _ in range(RUNS_PER_ROUND))
    npu, cpu = map(statistics.median, samples)
    print(f"{name:<16}{npu:>10.1f}{cpu:>10.1f}{npu / cpu:>8.2f}{error:>12.3%}", flush=True)


print(f"Median of {ROUNDS * RUNS_PER_ROUND} inferences, OpenVINO {ov.__version__.split('-')[0]}")
print(f"{'network':<16}{'zesim ms':>10}{'CPU ms':>10}{'ratio':>8}{'L2 error':>12}")
for network in sys.argv[1:] or NETWORKS:
    measure(ov.Core(), network)
