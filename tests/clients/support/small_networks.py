"""Small networks with seeded weights, built as the large ones of each family are."""

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from support.one_op import ints

WIDTH, HEADS = 64, 4
RANDOM = np.random.default_rng(0)


def weights(*shape):
    return (RANDOM.normal(size=shape) / np.sqrt(np.prod(shape[1:]))).astype(np.float32)


def linear(x, outputs=WIDTH):
    return ops.add(ops.matmul(x, weights(outputs, x.shape[-1]), False, True), weights(1, 1, outputs))


def convolve(x, outputs, kernel, stride=1, groups=None):
    rank = len(x.shape) - 2
    steps = [stride] * rank, [kernel // 2] * rank, [kernel // 2] * rank, [1] * rank
    if groups:
        return ops.group_convolution(
            x, weights(outputs, *[kernel] * rank).reshape(groups, 1, 1, *[kernel] * rank), *steps
        )
    return ops.convolution(x, weights(outputs, x.shape[1], *[kernel] * rank), *steps)


def normalize(x):
    return ops.mvn(x, ints(-1), True, 1e-5, "inside_sqrt")


def heads_of(x, heads=HEADS):
    return ops.transpose(ops.reshape(x, ints(0, 0, heads, WIDTH // HEADS), True), ints(0, 2, 1, 3))


def joined(heads):
    return ops.reshape(ops.transpose(heads, ints(0, 2, 1, 3)), ints(0, 0, WIDTH), True)


def block(x, memory=None, causal=False):
    query = normalize(x)
    source = query if memory is None else memory
    parts = (heads_of(linear(each)) for each in (query, source, source))
    x = ops.add(x, linear(joined(ops.scaled_dot_product_attention(*parts, causal=causal))))
    return ops.add(x, linear(ops.gelu(linear(normalize(x), 2 * WIDTH), "erf")))


def tokens_of(features):
    return ops.transpose(ops.reshape(features, ints(1, WIDTH, -1), False), ints(0, 2, 1))


def network(*shape):
    def wrap(build):
        def make():
            x = ops.parameter(shape, np.float32)
            return ov.Model(build(x), [x]), [RANDOM.normal(size=shape).astype(np.float32)]

        SMALL_NETWORKS[f"small-{build.__name__}"] = make
        return make

    return wrap


SMALL_NETWORKS = {}


@network(1, 3, 32, 32)
def vit(image):
    patches = ops.convolution(image, weights(WIDTH, 3, 8, 8), [8, 8], [0, 0], [0, 0], [1, 1])
    x = ops.concat([ops.broadcast(weights(1, 1, WIDTH), ints(1, 1, WIDTH)), tokens_of(patches)], 1)
    return [ops.gather(linear(normalize(block(block(x))), 10), np.array(0), np.array(1))]


@network(1, 16, 100)
def whisper(mel):
    x = ops.gelu(convolve(ops.gelu(convolve(mel, WIDTH, 3), "erf"), WIDTH, 3, 2), "erf")
    text = ops.tile(ops.gather(weights(50, WIDTH), ints(3, 1, 4), np.array(0)), ints(1, 2, 1))
    return [linear(block(block(text, causal=True), normalize(block(tokens_of(x)))), 50)]


@network(1, 3, 48, 48)
def detr(image):
    x = ops.max_pool(ops.relu(convolve(image, 16, 7, 2)), [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    x = tokens_of(convolve(x, WIDTH, 3, 2))
    x = block(ops.constant(weights(1, 20, WIDTH)), block(ops.add(x, ops.sin(x))))
    scores = ops.reduce_max(ops.softmax(linear(x, 9), -1), ints(2))
    return [ops.topk(scores, 5, 1, "max", "value").output(0), ops.sigmoid(linear(x, 4)).output(0)]


@network(1, 3, 40, 40)
def segmenter(image):
    fine = ops.hswish(convolve(image, 24, 3, 2))
    coarse = ops.swish(convolve(fine, 24, 5, 2, groups=24))
    gate = ops.hsigmoid(convolve(ops.avg_pool(coarse, [1, 1], [0, 0], [0, 0], [10, 10], True), 24, 1))
    x = ops.interpolate(ops.multiply(coarse, gate), ints(20, 20), "linear_onnx", "sizes", axes=ints(2, 3))
    x = ops.prelu(convolve(ops.concat([x, fine], 1), 16, 3), weights(16))
    return [
        ops.tanh(ops.convolution_backprop_data(x, weights(16, 5, 4, 4), [2, 2], None, [1, 1], [1, 1], [1, 1]))
    ]


def language_model(bits, layers=12, words=200):
    """A stateful Llama with quantised weights, and the ports that OpenVINO's pipelines look for.

    With only a few layers, OpenVINO fails to find the block that repeats.
    """
    random = np.random.default_rng(0)
    size, shared = WIDTH // HEADS, 2
    ports = [ops.parameter([-1, -1], np.int64) for _ in range(3)] + [ops.parameter([-1], np.int32)]
    for port, name in zip(ports, ["input_ids", "attention_mask", "position_ids", "beam_idx"], strict=True):
        port.friendly_name = name
        port.output(0).set_names({name})
    ids, mask, positions, beams = ports
    assigns = []

    def project(x, outputs, inputs=WIDTH):
        most = 2 ** (bits - 1) - 1
        codes = ops.constant(
            random.integers(-most, most + 1, (outputs, inputs)), getattr(ov.Type, f"i{bits}")
        )
        scales = (random.uniform(1, 2, (outputs, 1)) / most / np.sqrt(inputs)).astype(np.float16)
        return ops.matmul(
            x, ops.convert(ops.multiply(ops.convert(codes, np.float16), scales), np.float32), False, True
        )

    def rms(x):
        mean = ops.reduce_mean(ops.power(x, np.float32(2)), ints(-1), True)
        return ops.divide(x, ops.sqrt(ops.add(mean, np.float32(1e-5))))

    def length_of(x):
        return ops.gather(ops.shape_of(x), np.array(1), np.array(0))

    rates = np.tile(100 ** -np.linspace(0, 1, size // 2, dtype=np.float32), 2)
    angles = ops.multiply(ops.unsqueeze(ops.convert(positions, np.float32), ints(1, 3)), rates)

    def rotate(x):
        low, high = ops.split(x, -1, 2).outputs()
        return ops.add(
            ops.multiply(x, ops.cos(angles)),
            ops.multiply(ops.concat([ops.negative(high), low], -1), ops.sin(angles)),
        )

    def remember(x, layer, part):
        name = f"past_key_values.{layer}.{part}present.{layer}.{part}"
        batch = ops.gather(ops.shape_of(ids), ints(0), np.array(0))
        empty = ops.broadcast(np.float32(0), ops.concat([batch, ops.constant(ints(shared, 0, size))], 0))
        past = ops.read_value(empty, name, np.float32, ov.PartialShape([-1, shared, -1, size]))
        x = ops.concat([ops.gather(past, beams, np.array(0)), x], 2)
        assigns.append(ops.assign(x, name))
        spread = ops.broadcast(
            ops.unsqueeze(x, ints(2)), ints(1, 1, HEADS // shared, 1, 1), broadcast_spec="bidirectional"
        )
        return ops.reshape(spread, ints(0, HEADS, -1, size), True)

    total = length_of(mask)
    keys, queries = (
        ops.range(start, total, np.array(1), ov.Type.i64)
        for start in (np.array(0), ops.subtract(total, length_of(ids)))
    )
    visible = ops.logical_and(
        ops.less_equal(keys, ops.unsqueeze(queries, ints(1))),
        ops.unsqueeze(ops.convert(mask, "boolean"), ints(1, 2)),
    )
    bias = ops.select(visible, np.float32(0), np.float32(-65504))
    x = ops.gather(random.normal(size=(words, WIDTH)).astype(np.float32), ids, np.array(0))
    for layer in range(layers):
        inner = rms(x)
        query, key, value = (
            heads_of(project(inner, count * size), count) for count in (HEADS, shared, shared)
        )
        heads = ops.scaled_dot_product_attention(
            rotate(query), remember(rotate(key), layer, "key"), remember(value, layer, "value"), bias
        )
        x = ops.add(x, project(joined(heads), WIDTH))
        inner = rms(x)
        x = ops.add(x, project(ops.multiply(ops.swish(project(inner, 96)), project(inner, 96)), WIDTH, 96))
    logits = project(rms(x), words)
    logits.output(0).set_names({"logits"})
    return ov.Model([ops.result(logits)], assigns, ports)
