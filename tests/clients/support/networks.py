"""Real networks with their published weights, as OpenVINO models with inputs to try them on."""

from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset14 as ops
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

EXPORTED = Path(__file__).parents[3] / "build/models"


def resnet(depth):
    """timm's ResNet, with each batch normalisation folded into its convolution, as a converter leaves it."""
    weights = load_file(hf_hub_download(f"timm/resnet{depth}.a1_in1k", "model.safetensors"))

    def convolve(x, conv, norm, stride):
        kernel = weights[f"{conv}.weight"]
        scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
        pads = [kernel.shape[-1] // 2] * 2
        folded = ops.convert((kernel * scale[:, None, None, None]).astype(np.float16), np.float32)
        x = ops.convolution(x, folded, [stride] * 2, pads, pads, [1, 1], name=conv)
        return ops.add(x, bias[None, :, None, None])

    def block(x, name, stride):
        shortcut = x
        if f"{name}.downsample.0.weight" in weights:
            shortcut = convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        strides = [1, stride, 1] if f"{name}.conv3.weight" in weights else [stride, 1]
        for i, step in enumerate(strides, 1):
            x = convolve(ops.relu(x) if i > 1 else x, f"{name}.conv{i}", f"{name}.bn{i}", step)
        return ops.relu(ops.add(x, shortcut, name=f"{name}.add"))

    image = ops.parameter([1, 3, 224, 224], np.float32, name="image")
    x = ops.relu(convolve(image, "conv1", "bn1", 2))
    x = ops.max_pool(x, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3], name="maxpool").output(0)
    for name in sorted({".".join(key.split(".")[:2]) for key in weights if key.startswith("layer")}):
        x = block(x, name, 2 if name.endswith(".0") and name != "layer1.0" else 1)
    x = ops.reshape(ops.reduce_mean(x, np.array([2, 3]), True, name="pool"), np.array([1, -1]), False)
    logits = ops.add(ops.matmul(x, weights["fc.weight"], False, True, name="fc"), weights["fc.bias"][None])
    return ov.Model([logits], [image], f"resnet{depth}"), [picture()]


def picture():
    """Patches and waves, since pure noise would leave most of a trained network's features idle."""
    random = np.random.default_rng(0)
    patches = np.kron(random.normal(size=(1, 3, 7, 7)), np.ones((32, 32)))
    waves = np.sin(np.add.outer(np.arange(224) / 3, np.arange(224) / 7))
    return (0.7 * patches + 0.5 * waves + random.normal(0, 0.2, patches.shape)).astype(np.float32)


def minilm(converted=True, file="model.onnx"):
    """With `converted`, as ov.convert_model fuses it. Otherwise op for op as the ONNX file has it."""
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}")
    model = ov.convert_model(path) if converted else ov.Core().read_model(path)
    model.reshape({port.any_name: [1, 128] for port in model.inputs})
    mask = (np.arange(128) < 100).astype(np.int64)[None]
    values = {
        "input_ids": np.random.default_rng(0).integers(1000, 30000, (1, 128)) * mask,
        "attention_mask": mask,
        "token_type_ids": np.zeros_like(mask),
    }
    return model, [values[port.any_name] for port in model.inputs]


def upscaler(channels=1024, height=23, width=80, name="upscale"):
    """The model of openvinotoolkit/openvino#29029, with seeded weights."""
    random = np.random.default_rng(0)
    image = ops.parameter([1, 8, height, width], np.float32, name="image")
    weights = random.normal(size=(channels, 8, 3, 3)).astype(np.float32)
    features = ops.convolution(image, weights, [1, 1], [1, 1], [1, 1], [1, 1], name="features")
    model = ov.Model([ops.depth_to_space(features, "blocks_first", 2, name=name)], [image], "upscaler")
    return model, [random.normal(size=(1, 8, height, width)).astype(np.float32)]


def exported(name):
    """One that export_models.py has converted."""
    return ov.Core().read_model(EXPORTED / name / "model.xml"), [picture()]


NETWORKS = {
    "resnet18": lambda: resnet(18),
    "resnet50": lambda: resnet(50),
    "minilm": minilm,
    "minilm-unfused": lambda: minilm(converted=False),
    "vit": lambda: exported("vit"),
    "detr": lambda: exported("detr"),
    "mobilenet": lambda: exported("mobilenet"),
}


def on_cpu(core, model):
    """In f32, where the plugin would choose bf16 on a CPU that has it."""
    return core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})


def relative_error(actual, expected):
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))
