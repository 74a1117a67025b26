"""Small random models, by seed."""

import math

import openvino as ov

from .draw import Draw, dims
from .layers import LAYERS

TYPES = (
    [ov.Type.f16] * 5
    + [ov.Type.f32] * 2
    + [ov.Type.i32, ov.Type.i64, ov.Type.i8, ov.Type.u8, ov.Type.boolean]
)
# What networks are mostly made of.
COMMON = [
    "relu",
    "sigmoid",
    "tanh",
    "gelu",
    "add",
    "multiply",
    "subtract",
    "maximum",
    "reduce_mean",
    "reduce_sum",
    "reduce_max",
    "concat",
    "softmax",
    "mvn",
    "matmul",
    "gather",
    "select",
    "slice_",
    "pad",
    "transpose",
    "reshape",
    "convolution",
    "convolution",
    "group_convolution",
    "max_pool",
    "avg_pool",
    "interpolate",
]
MOST_ELEMENTS = 100_000


def apply(d, name, x):
    """The layer's results, or none if it does not suit x."""
    try:
        made = LAYERS[name][0](d, x)
    except (RuntimeError, ValueError, TypeError):
        return []
    outputs = [made] if isinstance(made, ov.Output) else made.outputs()
    fits = all(
        each.partial_shape.is_static and 0 < math.prod(dims(each)) <= MOST_ELEMENTS for each in outputs
    )
    return outputs if fits else []


def finish(d, outputs):
    used = {
        node.get_name() for node in ov.Model(outputs, d.parameters).get_ops() if node.output(0).target_inputs
    }
    model = ov.Model(outputs, [each for each in d.parameters if each.get_name() in used], "model")
    for index, node in enumerate(model.get_ordered_ops()):
        node.friendly_name = f"{node.get_type_name()}{index}"
    return model


def single(seed):
    """One op. None if no input that was drawn suits it."""
    d = Draw(seed)
    name = d.choice(sorted(LAYERS))
    for _ in range(30):
        x = d.input(d.shape(d.choice(LAYERS[name][1])), d.choice(TYPES))
        if outputs := apply(d, name, x):
            return finish(d, outputs)
    return None


def graph(seed):
    """Four to eight ops on floats, each on one of the last two values."""
    d = Draw(seed)
    values = [d.input(d.shape(d.one(2, 3, 4, 4, 4, 5)), d.one(ov.Type.f16, ov.Type.f32))]
    length = d.randint(5, 9)
    while len(values) < length:
        x, name = d.choice(values[-2:]), d.choice(COMMON)
        if len(dims(x)) in LAYERS[name][1]:
            values += [each for each in apply(d, name, x)[:1] if 0 < len(dims(each)) < 6]
    return finish(d, values[-2:])


def mixed(seeds):
    """By name. A quarter are graphs."""
    made = {f"seed-{seed}": (single if seed % 4 else graph)(seed) for seed in seeds}
    return {name: model for name, model in made.items() if model is not None}
