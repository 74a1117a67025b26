import numpy as np
import openvino as ov
import openvino.opset14 as ops

from .case import EVERY_TYPE, FLOATS, NUMBERS, exact, generator, layer


@exact
def reshape(case):
    shape = case.shape()
    kept = case.int(0, len(shape) - 1)
    pattern = [*shape[:kept], *case.random.permutation(shape[kept:])]
    pattern[case.int(kept, len(shape) - 1)] = -1
    if special_zero := case.flag():
        pattern[:kept] = [0] * kept
    return ops.reshape(case.input(shape, case.in_turn(EVERY_TYPE)), np.array(pattern), special_zero)


@exact
def squeeze(case):
    shape = case.shape(2)
    axes = case.axes(len(shape))
    x = case.input(
        [1 if {axis, axis - len(shape)} & set(axes) else n for axis, n in enumerate(shape)],
        case.in_turn(EVERY_TYPE),
    )
    op = case.pick(["Squeeze-1", "Squeeze-15"])
    return layer(op, x, axes) if case.flag() else layer(op, x)


@exact
def unsqueeze(case):
    shape = case.shape()
    axes = case.axes(len(shape))
    return ops.unsqueeze(case.input(shape[len(axes) :], case.in_turn(EVERY_TYPE)), axes)


@exact
def shape_of(case):
    x = case.input(case.shape(), case.pick(EVERY_TYPE))
    kind = case.in_turn([None, "i64", "i32"])
    shape = layer("ShapeOf-3", x, output_type=kind) if kind else layer("ShapeOf-1", x)
    return [shape.output(0), ops.reshape(ops.reshape(x, np.array([-1]), False), shape, False).output(0)]


@exact
def transpose(case):
    shape = case.shape()
    order = case.random.permutation(len(shape) * (case.int(0, 5) > 0))
    return ops.transpose(case.input(shape, case.in_turn(EVERY_TYPE)), order)


@exact
def depth_to_space(case):
    block, spatial = case.int(1, 4), case.ints(1, 9, case.pick([2, 2, 2, 1, 3]))
    x = case.input(
        [case.pick([1, 1, 2]), case.pick([1, 3, 8]) * block ** len(spatial), *spatial],
        case.in_turn(EVERY_TYPE),
    )
    return ops.depth_to_space(x, case.pick(["blocks_first", "depth_first"]), block)


@exact
def space_to_depth(case):
    block, spatial = case.int(1, 4), case.ints(1, 7, case.pick([2, 2, 2, 1, 3]))
    x = case.input([case.int(1, 2), case.int(1, 5), *(block * n for n in spatial)], case.in_turn(EVERY_TYPE))
    return ops.space_to_depth(x, case.pick(["blocks_first", "depth_first"]), block)


@exact
def concat(case):
    shape, dtype = case.shape(), case.in_turn(EVERY_TYPE)
    axis = case.int(-len(shape), len(shape) - 1)
    parts = [case.input(shape, dtype)]
    for _ in range(case.int(0, 3)):
        shape[axis] = case.int(1, 6)
        parts.append(case.operand(shape, dtype))
    return ops.concat(parts, axis)


@exact
def slices(case):
    shape = case.shape()
    axes = case.axes(len(shape)) if (named := case.flag()) else np.arange(case.int(1, len(shape)))
    ranges = []
    for axis in axes:
        length = shape[axis]
        while True:
            ends = [
                case.pick([case.int(-length - 2, length + 2)] * 4 + [2**63 - 1, -(2**63)]) for _ in range(2)
            ]
            step = case.pick([1, 1, 2, 3, -1, -2, 100])
            if range(length)[slice(*ends, step)]:
                break
        ranges.append([*ends, step])
    bounds = [column.copy() for column in np.array(ranges).T]
    return layer("Slice-8", case.input(shape, case.in_turn(EVERY_TYPE)), *bounds, *([axes] if named else []))


@exact
def gather(case):
    shape, opset = case.shape(1, 4), [8, 7, 1, 8][case.seed // 7 % 4]
    axis = case.int(0, len(shape) - 1)
    batches = case.int(0, axis) if opset > 1 else 0
    own = case.ints(1, 4, case.int(0, min(2, 6 - len(shape))))
    # Only the newest version defines negative indices, and zeros for those out of range.
    low, high = (-shape[axis] - 2, shape[axis] + 1) if opset == 8 else (0, shape[axis] - 1)
    x = case.input(shape, case.in_turn(EVERY_TYPE))
    indices = case.operand(shape[:batches] + own, case.pick([np.int32, np.int64]), low=low, high=high)
    attributes = {"batch_dims": -len(own) if own and case.flag() else batches} if opset > 1 else {}
    return layer(f"Gather-{opset}", x, indices, np.array(axis - len(shape) * case.flag()), **attributes)


@exact
def identity(case):
    return layer("Identity-16", case.input(case.shape(0), case.in_turn(EVERY_TYPE)))


@exact
def strided_slice(case):
    shape = case.shape(2, 4)
    kinds = [case.pick(["range", "range", "shrink_axis"]) for _ in range(case.int(1, len(shape)))]
    for extra in ["new_axis", "ellipsis"]:
        if case.flag():
            kinds.insert(case.int(0, len(kinds)), extra)
    steps = [case.pick([1, 2, -1, -2]) if kind == "range" else 1 for kind in kinds]
    begin = [
        case.pick([0, -1]) if kind == "shrink_axis" else 0 if step > 0 else -1
        for kind, step in zip(kinds, steps, strict=True)
    ]
    end = [case.int(1, 9) if step > 0 else -case.int(2, 9) for step in steps]
    masks = {
        f"{name}_mask": [int(kind == name) for kind in kinds]
        for name in ["new_axis", "shrink_axis", "ellipsis"]
    }
    masks |= {
        name: [int(kind == "range" and case.flag()) for kind in kinds] for name in ["begin_mask", "end_mask"]
    }
    case.needs_reference = {"new_axis", "shrink_axis"} <= set(kinds)
    return ops.strided_slice(
        case.input(shape, case.in_turn(EVERY_TYPE)), *map(np.array, [begin, end, steps]), **masks
    )


@exact
def split(case):
    shape = case.shape()
    axis, count = case.int(-len(shape), len(shape) - 1), case.int(1, 11)
    lengths = [case.int(1, 4)] * count if (even := case.flag()) else case.ints(1, 4, count)
    shape[axis] = sum(lengths)
    x = case.input(shape, case.in_turn(EVERY_TYPE))
    lengths[case.int(0, count - 1)] = -1
    return (ops.split(x, axis, count) if even else ops.variadic_split(x, axis, np.array(lengths))).outputs()


@exact
def pad(case):
    shape, dtype, opset = [n + 1 for n in case.shape()], case.in_turn(NUMBERS), case.pick([1, 12])
    mode = case.pick(["constant", "constant", "edge", "reflect", "symmetric"])
    before, after = (
        np.array([case.int(-((n - 1) // 2) * (opset == 12), n - 1) for n in shape]) for _ in range(2)
    )
    x = case.input(shape, dtype)
    value = [case.operand([], dtype)] if mode == "constant" and case.flag() else []
    case.needs_reference = len(case.parameters) > 1
    return layer(f"Pad-{opset}", x, before, after, *value, pad_mode=mode)


@exact
def tile(case):
    dtype = case.in_turn(EVERY_TYPE)
    case.needs_reference = np.dtype(dtype).itemsize == 1
    return ops.tile(case.input(case.shape(1, 4), dtype), np.array(case.ints(1, 3, case.int(1, 5))))


@exact
def broadcast(case):
    shape, dtype, opset = case.shape(), case.in_turn(EVERY_TYPE), case.pick([1, 3])
    mode = case.pick(["numpy", "explicit", "bidirectional"][: 3 if opset == 3 else 2])
    if mode == "explicit":
        axes = np.sort(case.axes(len(shape)) % len(shape))
        return layer(
            f"Broadcast-{opset}",
            case.input([shape[axis] for axis in axes], dtype),
            np.array(shape),
            axes,
            mode=mode,
        )
    target = case.shrink(shape, keep=1) if mode == "bidirectional" else shape
    x = case.input(case.shrink(shape), dtype)
    return (
        ops.broadcast(x, np.array(target), broadcast_spec=mode)
        if opset == 3
        else layer("Broadcast-1", x, np.array(target), np.array([0]), mode=mode)
    )


@generator
def ranges(case):
    dtype, step = case.in_turn([np.int32, np.int64, np.float32]), case.pick([1, 3, -2])
    start = case.numbers([], dtype)
    limits = [np.array(value, dtype) for value in (start, start + step * case.int(1, 30), step)]
    made = (
        layer("Range-1", *limits)
        if case.flag()
        else layer("Range-4", *limits, output_type=ov.Type(dtype).get_type_name())
    )
    return ops.maximum(made, case.input([1], dtype))


@exact
def top_k(case):
    shape, opset = case.shape(), case.pick([1, 3, 11])
    axis = case.int(0, len(shape) - 1)
    dtype = case.in_turn([*FLOATS, np.int32])
    # Among equals, only the stable version has an order.
    values = case.random.permutation(np.prod(shape)).reshape(shape) % (5 if opset == 11 else 2039)
    x = case.feed(values.astype(np.float32 if case.widened and dtype in FLOATS else dtype))
    attributes = {
        "mode": case.pick(["max", "min"]),
        "sort": case.pick(["value", "index"]),
        "index_element_type": case.pick(["i32", "i64"]),
    }
    attributes |= {"stable": True} if opset == 11 else {}
    return layer(f"TopK-{opset}", x, np.array(case.int(1, shape[axis])), axis=axis, **attributes).outputs()


@exact
def gather_elements(case):
    shape = case.shape()
    axis = case.int(-len(shape), len(shape) - 1)
    x, length = case.input(shape, case.in_turn(NUMBERS)), shape[axis]
    shape[axis] = case.int(1, 6)
    return ops.gather_elements(x, case.operand(shape, np.int32, low=-length, high=length - 1), axis)


def coordinates(case, shape, count):
    """Distinct positions in a tensor of that shape, one to a row."""
    return np.stack(np.unravel_index(case.random.permutation(np.prod(shape))[:count], shape), -1)


@exact
def gather_nd(case):
    shape = case.shape(2, 4)
    batches = case.int(0, len(shape) - 1)
    indexed = shape[batches : case.int(batches + 1, len(shape))]
    indices = case.random.integers(0, indexed, [*shape[:batches], case.int(1, 4), len(indexed)])
    x = case.input(shape, case.in_turn(NUMBERS))
    return layer(case.pick(["GatherND-5", "GatherND-8"]), x, case.feed_or_fix(indices), batch_dims=batches)


@generator
def scatter_nd(case):
    shape, dtype = case.shape(1, 4), case.in_turn([*FLOATS, np.int32])
    depth = case.int(1, len(shape))
    indices = coordinates(case, shape[:depth], case.int(1, 9))
    inputs = (
        case.input(shape, dtype),
        case.feed_or_fix(indices),
        case.operand([len(indices), *shape[depth:]], dtype),
    )
    reduction = case.pick([None, None, "none", "sum", "sub", "prod", "min", "max"])
    return (
        layer("ScatterNDUpdate-15", *inputs, reduction=reduction)
        if reduction
        else layer("ScatterNDUpdate-4", *inputs)
    )


@exact
def scatter_update(case):
    shape, dtype = case.shape(1, 4), case.in_turn(NUMBERS)
    axis = case.int(0, len(shape) - 1)
    indices = coordinates(case, [shape[axis]], case.int(1, 5))
    x = case.input(shape, dtype)
    updates = case.operand([*shape[:axis], *indices.shape, *shape[axis + 1 :]], dtype)
    return ops.scatter_update(x, case.feed_or_fix(indices), updates, np.array(axis))


@generator
def scatter_elements(case):
    shape, dtype = case.shape(1, 4), case.pick([*FLOATS, np.int32])
    axis = case.int(0, len(shape) - 1)
    x, part = case.input(shape, dtype), [case.int(1, min(n, 4)) for n in shape]
    indices = case.operand(part, np.int32, low=0, high=shape[axis] - 1)
    inputs = x, indices, case.operand(part, dtype), np.array(axis)
    if reduction := case.in_turn([None, "none", "sum", "prod", "min", "max", "mean"]):
        return layer("ScatterElementsUpdate-12", *inputs, reduction=reduction, use_init_val=case.flag())
    return layer("ScatterElementsUpdate-3", *inputs)


@generator
def zero_length(case):
    empty, full = case.input([2, 0, 5], np.float32), case.input([2, 3, 5], np.float32)
    return case.in_turn(
        [
            lambda: ops.concat([ops.relu(empty), full], 1),
            lambda: ops.concat([full, ops.tile(empty, np.array([1, 2, 1]))], 1),
            lambda: ops.add(ops.reduce_sum(empty, np.array([1]), True), full),
            lambda: ops.concat(
                [ops.slice(full, *np.array([[1], [1], [1], [1]])), ops.softmax(empty, 2), full], 1
            ),
            lambda: ops.pad(empty, np.array([0, 1, 0]), np.array([0, 2, 0]), "constant", np.float32(2)),
            lambda: ops.concat([ops.matmul(empty, np.eye(5, dtype=np.float32), False, False), full], 1),
        ]
    )()
