"""Narrow types, and weights that arrive as arguments, against numpy. Runs under `zesim run`."""

import itertools

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest

RANDOM = np.random.default_rng(0)
CODES = {"i4": (-8, 8), "u4": (0, 16), "i8": (-128, 128), "u8": (0, 256)}
# NormalFloat4, the QLoRA paper's quantiles of the normal distribution.
NORMAL_FLOATS = np.concatenate(
    [
        [-1, -0.6961928, -0.5250731, -0.3949175, -0.2844414, -0.1847734, -0.09105, 0],
        [0.0795803, 0.1609302, 0.2461123, 0.3379152, 0.4407098, 0.562617, 0.7229568, 1],
    ]
)


def bytes_of(tensor):
    return tensor.data.reshape(-1).view(np.uint8)


def tensor_of(kind, codes):
    tensor = ov.Tensor(getattr(ov.Type, kind), codes.shape)
    flat = codes.astype(np.uint8).ravel()
    if kind.endswith("4"):
        flat = np.append(flat, np.uint8(0)) & 15
        flat = flat[:-1:2] | flat[1::2] << 4
    bytes_of(tensor)[:] = flat
    return tensor


def run(compiled, *tensors):
    request = compiled.create_infer_request()
    for i, tensor in enumerate(tensors):
        request.set_input_tensor(i, tensor if isinstance(tensor, ov.Tensor) else ov.Tensor(tensor))
    request.start_async()
    request.wait()
    return request


@pytest.mark.parametrize(
    ("kind", "shape", "rows", "has_zeros"),
    list(itertools.product(CODES, [(37, 64), (8, 22), (5, 7), (18, 3, 10)], [1, 11], [False, True])),
)
def test_a_product_dequantises_its_weights(core, kind, shape, rows, has_zeros):
    each = (*shape[:-1], 1)
    codes, zeros = RANDOM.integers(*CODES[kind], shape), RANDOM.integers(*CODES[kind], each) * has_zeros
    scales = 2.0 ** -RANDOM.integers(3, 7, each)
    x = RANDOM.normal(size=(1, rows, np.prod(shape[1:]))).astype(np.float16)
    tensors = [
        ov.Tensor(x),
        tensor_of(kind, codes),
        tensor_of(kind, zeros),
        ov.Tensor(scales.astype(np.float16)),
    ]
    inputs = [ops.parameter(tensor.shape, tensor.element_type) for tensor in tensors]
    weights = ops.convert(inputs[1], np.float16)
    if has_zeros:
        weights = ops.subtract(weights, ops.convert(inputs[2], np.float16))
    weights = ops.convert(
        ops.reshape(ops.multiply(weights, inputs[3]), np.array([shape[0], -1]), False), np.float32
    )
    model = ov.Model([ops.matmul(ops.convert(inputs[0], np.float32), weights, False, True)], inputs)
    request = run(core.compile_model(model, "NPU", {"PERF_COUNT": True}), *tensors)
    expected = x.astype(float) @ ((codes - zeros) * scales).reshape(shape[0], -1).T
    np.testing.assert_allclose(request.get_output_tensor().data, expected, rtol=2**-11, atol=1e-4)
    # Rows of half a byte cannot be read where they lie.
    is_fused = shape[-1] % 2 == 0 or not kind.endswith("4")
    assert ("Multiply" not in layers_of(request)) == is_fused


def test_a_product_keeps_a_conversion_that_loses_bits(core):
    x, weights = ops.parameter([1, 2], np.float32), ops.parameter([3, 2], np.float32)
    narrowed = ops.convert(ops.convert(weights, ov.Type.bf16), np.float32)
    model = ov.Model([ops.matmul(x, narrowed, False, True)], [x, weights])
    result = core.compile_model(model, "NPU")([np.float32([[1, 0]]), np.full((3, 2), 1.0035, np.float32)])[0]
    np.testing.assert_array_equal(result, [[1, 1, 1]])


@pytest.mark.parametrize("scale", [1e-3, 2e-8])
def test_a_constant_scale_comes_before_integer_sums_are_rounded(core, scale):
    x, weights = np.full((2, 256), 200, np.int32), RANDOM.integers(50, 127, (256, 4), np.int32)
    port = ops.parameter(x.shape, np.int32)
    sums = ops.matmul(port, weights, False, False)
    model = ov.Model([ops.multiply(ops.convert(sums, np.float32), np.float32(scale))], [port])
    np.testing.assert_allclose(core.compile_model(model, "NPU")(x)[0], x @ weights * scale, rtol=2**-11)


def test_integer_products_are_rounded_to_fp16_unless_they_are_constant(core):
    x, weights = RANDOM.integers(0, 40, (3, 30), np.int32), RANDOM.integers(0, 40, (30, 5), np.int32)
    image, port = ops.parameter([3, 30, 1, 1], np.int32), ops.parameter(x.shape, np.int32)
    filters = weights.T.reshape(5, 30, 1, 1).copy()
    outputs = [ops.matmul(left, weights, False, False) for left in (port, x)]
    outputs.append(ops.convolution(image, filters, [1, 1], [0, 0], [0, 0], [1, 1]))
    product, folded, convolved = core.compile_model(ov.Model(outputs, [port, image]), "NPU")(
        [x, x[..., None, None]]
    ).values()
    rounded = (x @ weights).astype(np.float16).astype(np.int32)
    assert (rounded != x @ weights).any()
    for actual, expected in ((product, rounded), (convolved[..., 0, 0], rounded), (folded, x @ weights)):
        np.testing.assert_array_equal(actual, expected)


def test_a_mask_that_is_an_input_is_no_overflow(core):
    lowest = np.finfo(np.float32).min
    scores, mask = ops.parameter([2, 2], np.float32), ops.parameter([2, 2], np.float32)
    masked = ops.reshape(ops.maximum(ops.add(scores, mask), lowest), np.array([4]), False)
    compiled = core.compile_model(ov.Model([ops.softmax(masked, 0)], [scores, mask]), "NPU")
    result = compiled([np.full((2, 2), -100, np.float32), np.float32([[0, lowest], [-np.inf, 0]])])[0]
    np.testing.assert_array_equal(result, [0.5, 0, 0, 0.5])


def layers_of(request):
    return [layer.node_type for layer in request.profiling_info]


@pytest.mark.parametrize("kind", ["i8", "u8"])
def test_an_embedding_converts_only_the_rows_that_it_picks(core, kind):
    codes, picks = RANDOM.integers(*CODES[kind], (50, 20)), np.array([[7, -1, 7]])
    inputs = [ops.parameter(codes.shape, getattr(ov.Type, kind)), ops.parameter(picks.shape, np.int64)]
    model = ov.Model([ops.gather(ops.convert(inputs[0], np.float16), inputs[1], np.array(0))], inputs)
    request = run(core.compile_model(model, "NPU", {"PERF_COUNT": True}), tensor_of(kind, codes), picks)
    np.testing.assert_array_equal(request.get_output_tensor().data, codes[picks])
    assert layers_of(request) == ["Gather"]


@pytest.mark.parametrize(
    ("axis", "rows", "flips", "tiles"), list(itertools.product([1, 2], [1, 20], [False, True], [1, 4, 5]))
)
def test_heads_share_their_keys_without_a_copy(core, axis, rows, flips, tiles):
    queries, keys = (
        RANDOM.normal(size=shape).astype(np.float16) for shape in [(2, 9, rows, 24), (2, 3, 24, 24)]
    )
    inputs = [ops.parameter(each.shape, np.float16) for each in (queries, keys)]
    repeated = ops.broadcast(ops.unsqueeze(inputs[1], np.array(axis)), np.array([2, 3, 3, 24, 24]))
    product = ops.matmul(inputs[0], ops.reshape(repeated, np.array([2, 9, 24, 24]), False), False, flips)
    compiled = core.compile_model(
        ov.Model([product], inputs), "NPU", {"PERF_COUNT": True, "NPU_TILES": str(tiles)}
    )
    request = run(compiled, queries, keys)
    every = np.repeat(keys, 3, 1) if axis == 2 else np.tile(keys, (1, 3, 1, 1))
    expected = queries.astype(float) @ (every.swapaxes(2, 3) if flips else every)
    np.testing.assert_allclose(request.get_output_tensor().data, expected, rtol=2**-11, atol=1e-4)
    # Repeated on the other axis, they are no groups of neighbours.
    assert ("Broadcast" in layers_of(request)) == (axis == 1)


@pytest.mark.parametrize("kind", ["i4", "u4", "nf4"])
@pytest.mark.parametrize("shape", [(3, 5), (4, 70)])
def test_nibbles_are_moved_and_converted(core, kind, shape):
    codes = RANDOM.integers(0, 16, shape)
    tensor = tensor_of(kind, codes)
    x = ops.parameter(shape, tensor.element_type)
    widened = ov.Model(
        [ops.add(ops.convert(x, np.float32), ops.convert(ops.constant(tensor), np.float32))], [x]
    )
    actual = run(core.compile_model(widened, "NPU"), tensor).get_output_tensor().data.copy()
    expected = 2 * {"i4": (codes + 8) % 16 - 8, "u4": codes, "nf4": NORMAL_FLOATS[codes]}[kind]
    np.testing.assert_allclose(actual, expected, rtol=2**-11)
    turned = core.compile_model(ov.Model([ops.transpose(x, np.array([1, 0]))], [x]), "NPU")
    np.testing.assert_array_equal(
        bytes_of(run(turned, tensor).get_output_tensor()), bytes_of(tensor_of(kind, codes.T))
    )


def narrowed_bytes(kind, values):
    """Not from OpenVINO, which rounds to bf16 on a CPU with AVX-512 and truncates on others."""
    if kind == "bf16":
        # Eight significant bits, with ties to even.
        fractions, exponents = np.frexp(values)
        rounded = np.ldexp(np.rint(fractions * 256) / 256, exponents)
        return (rounded.view(np.uint32) >> 16).astype(np.uint16).view(np.uint8)
    codes = np.abs(values[:, None] - NORMAL_FLOATS).argmin(1) if kind == "nf4" else values.astype(int)
    return bytes_of(tensor_of(kind, codes)).copy()


@pytest.mark.parametrize("kind", ["i4", "u4", "nf4", "bf16"])
def test_converting_to_a_narrow_type_loses_the_bits_that_its_format_lacks(core, kind):
    values = (
        RANDOM.uniform(*{"nf4": (-1, 1), "i4": (-7, 7)}.get(kind, (0, 15)), 64)
        .astype(np.float16)
        .astype(np.float32)
    )
    x = ops.parameter([64], np.float32)
    model = ov.Model([ops.convert(x, getattr(ov.Type, kind))], [x])
    request = run(core.compile_model(model, "NPU"), values)
    np.testing.assert_array_equal(bytes_of(request.get_output_tensor()), narrowed_bytes(kind, values))


def test_bf16_is_read_and_written(core):
    values = np.arange(-20, 20, dtype=np.float32) / 4
    tensor = ov.Tensor(ov.Type.bf16, [40])
    bytes_of(tensor).view(np.uint16)[:] = values.view(np.uint32) >> 16
    x = ops.parameter([40], ov.Type.bf16)
    model = ov.Model(
        [ops.convert(ops.add(ops.convert(x, "f32"), ops.convert(ops.constant(tensor), "f32")), "bf16")], [x]
    )
    bits = bytes_of(run(core.compile_model(model, "NPU"), tensor).get_output_tensor()).view(np.uint16)
    np.testing.assert_array_equal((bits.astype(np.uint32) << 16).view(np.float32), 2 * values)
