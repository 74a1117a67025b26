"""write_models.py FOLDER [NAME...]: writes one-op models from the tests' generators, as seeds."""

import sys
import tempfile
from pathlib import Path

import openvino as ov

from npu.test_ops import build
from support.op_cases import GENERATORS

with tempfile.TemporaryDirectory() as folder:
    xml = Path(folder) / "model.xml"
    for name in sys.argv[2:] or GENERATORS:
        for seed in range(1 if sys.argv[2:] else 12):
            ov.save_model(build(name, seed)[0], xml, compress_to_fp16=False)
            text = "".join(line.strip() for line in xml.read_text().splitlines())
            (Path(sys.argv[1]) / f"{name}-{seed}").write_bytes(
                text.encode() + b"\0" + xml.with_suffix(".bin").read_bytes()
            )
