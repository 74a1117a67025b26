"""convert_model.py MODEL OUT.xml [NAME=SHAPE]...: saves a model as IR, for the zesim command."""

import re
import sys
from typing import Any, NoReturn


def fail(message: str) -> NoReturn:
    print(f"zesim: {message}", file=sys.stderr)
    sys.exit(2)


def reason(error: Exception) -> str:
    """Without the lines that only name OpenVINO's source files."""
    lines = [
        line
        for line in str(error).splitlines()
        if not re.match(r"Exception from |Check '.*' failed at", line)
    ]
    return " ".join(" ".join(lines).split())[:1000]


def names_of(port: Any) -> set[str]:
    return {*port.get_names(), port.get_node().get_friendly_name()}


def find_input(model: Any, name: str) -> Any:
    found = [port for port in model.inputs if name in names_of(port) or not name]
    if len(found) != 1:
        known = ", ".join(
            f"{port.get_node().get_friendly_name()} {port.get_partial_shape()}" for port in model.inputs
        )
        problem = f"names no input: '{name}'" if name else "needs an input's name, as in NAME=2x16"
        fail(f"--shape {problem}. The model has {known}.")
    return found[0]


def parse_shape(text: str) -> str:
    """In OpenVINO's spelling, such as [2,1..16]."""
    lengths = re.split(r"\s*[x\u00d7,]\s*", text.lower().strip("[]() "))
    number = "0*[1-9][0-9]{0,11}"
    for length in lengths:
        found = re.fullmatch(rf"(?:([0-9]{{0,12}})\.\.)?({number})", length)
        if not found or int(found[1] or 0) > int(found[2]):
            fail(
                f"--shape cannot give the shape '{text}'. "
                "Write lengths above 0, or ranges, as in NAME=2x16 or NAME=2x1..16."
            )
    return f"[{','.join(lengths)}]"


def convert(source: str, target: str, *shapes: str) -> None:
    # OpenVINO does without its telemetry if that cannot be imported.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    try:
        import openvino as ov
    except ImportError as error:
        fail(
            f"Reading this model needs OpenVINO, and {sys.executable} says: {error}. "
            "Activate an environment that has it, or run: python3 -m pip install openvino"
        )
    try:
        model = ov.Core().read_model(source)
    except Exception as error:
        fail(
            f"OpenVINO cannot read {source}, which may be damaged or cut short. "
            f"Export or fetch it again. {reason(error)}"
        )
    wanted = {}
    for each in shapes:
        name, _, shape = each.rpartition("=")
        wanted[find_input(model, name)] = ov.PartialShape(parse_shape(shape))
    try:
        if wanted:
            model.reshape(wanted)
    except Exception as error:
        fail(f"The model does not take --shape {' --shape '.join(shapes)}. {reason(error)}")
    ov.serialize(model, target, target.removesuffix(".xml") + ".bin")


if __name__ == "__main__":
    convert(*sys.argv[1:])
