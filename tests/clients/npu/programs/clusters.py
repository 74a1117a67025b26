"""clusters.py NAME: prints a digest of the network's result for each number of clusters."""

import hashlib
import sys

import openvino as ov

from support.networks import NETWORKS
from support.small_networks import SMALL_NETWORKS

core = ov.Core()
model, inputs = (NETWORKS | SMALL_NETWORKS)[sys.argv[1]]()
for tiles in range(1, 7):
    print(hashlib.sha256(core.compile_model(model, "NPU", {"NPU_TILES": str(tiles)})(inputs)[0]).hexdigest())
