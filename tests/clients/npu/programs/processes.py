"""processes.py METHOD: runs a network here, and then in workers that multiprocessing starts that way."""

import multiprocessing
import sys

import openvino as ov

from support.small_networks import SMALL_NETWORKS

MODEL, INPUTS = SMALL_NETWORKS["small-segmenter"]()


def infer(_):
    return ov.Core().compile_model(MODEL, "NPU")(INPUTS)[0].tobytes()


if __name__ == "__main__":
    # OpenVINO's own threads do not survive a fork, so a parent that forks runs afterwards.
    first = [infer(0)] if sys.argv[1] != "fork" else []
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        results = first + pool.map(infer, range(4))
    print(len({*results, infer(0)}))
