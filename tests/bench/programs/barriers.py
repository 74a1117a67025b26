"""barriers.py KERNEL: a kernel with barriers and every access checked, beside PoCL. Prints pairs of
milliseconds.
"""

import json
import sys

import numpy as np

from measure import alternate
from support.level_zero import Gpu, to_spirv
from support.pocl import OpenCl

SOURCE = """
kernel void product(global const float* a, global const float* b, global float* out, int n) {
  local float left[16][16], right[16][16];
  const int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}

#define ACROSS_GROUP(value, combine)                            \\
  parts[own] = value;                                           \\
  for (int step = 128; step > 0; step /= 2) {                   \\
    barrier(CLK_LOCAL_MEM_FENCE);                               \\
    if (own < step) parts[own] = combine(parts[own], parts[own + step]); \\
  }                                                             \\
  barrier(CLK_LOCAL_MEM_FENCE);
#define ADD(a, b) ((a) + (b))

kernel void reduction(global const float* x, global float* out) {
  local float parts[256];
  const int own = get_local_id(0);
  ACROSS_GROUP(x[get_global_id(0)], ADD)
  if (own == 0) out[get_group_id(0)] = parts[0];
}

kernel void softmax(global const float* x, global float* out, int n) {
  local float parts[256];
  const int own = get_local_id(0), row = get_group_id(0) * n;
  float peak = -INFINITY, sum = 0;
  for (int i = own; i < n; i += 256) peak = fmax(peak, x[row + i]);
  ACROSS_GROUP(peak, fmax)
  peak = parts[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = own; i < n; i += 256) sum += exp(x[row + i] - peak);
  ACROSS_GROUP(sum, ADD)
  for (int i = own; i < n; i += 256) out[row + i] = exp(x[row + i] - peak) / parts[0];
}
"""
values = np.random.default_rng(0).random(2**20, np.float32)
name = sys.argv[1]
groups, size, arguments, output = {
    "product": ((32, 32), (16, 16), [values, values[::-1].copy(), 0 * values, np.int32(512)], 2),
    "reduction": ((4096,), (256,), [values, 0 * values], 1),
    "softmax": ((1024,), (256,), [values, 0 * values, np.int32(1024)], 1),
}[name]

gpu = Gpu()
module = gpu.module(to_spirv(SOURCE, "-O0"))
placed = gpu.placed(arguments)
peer, read_back = OpenCl(SOURCE).prepare(name, groups, size, *arguments)
pairs = alternate(lambda: gpu.launch(module, name, groups, size, *placed), peer, 11)
read_back()
np.testing.assert_allclose(placed[output], arguments[output], rtol=1e-4)
print(json.dumps(pairs))
