"""The model format: safetensors weights, with a versioned JSON description in the metadata."""

import json
import zlib
from typing import Annotated, Any

import numpy as np
import safetensors.numpy
from pydantic import AfterValidator, BaseModel, Field, JsonValue, ValidationError
from safetensors import SafetensorError

from recognizer import methods
from recognizer.core.body import JOINTS
from recognizer.core.model import MAX_LABELS, Arrays, Model
from skeleton_drivers import InputError
from skeleton_drivers.examples import check_label

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 256 * 2**20

_KEY = "skeleton-recognizer"
_LENGTH_BYTES = 8  # safetensors begins with the length of its JSON header
_MAX_HEADER_BYTES = 2**20


def _finite(values: dict[str, JsonValue]) -> dict[str, JsonValue]:
    json.dumps(values, allow_nan=False)  # pydantic lets NaN through in a `JsonValue`
    return values


class _Versioned(BaseModel, strict=True, allow_inf_nan=False):
    format: int = Field(ge=1)


class _Description(_Versioned):
    method: str
    labels: list[Annotated[str, AfterValidator(check_label)]] = Field(
        min_length=1, max_length=MAX_LABELS
    )
    thresholds: list[Annotated[float, Field(gt=0, le=1)]]
    joints: list[str]
    rate: float
    settings: Annotated[dict[str, JsonValue], AfterValidator(_finite)]
    about: Annotated[dict[str, JsonValue], AfterValidator(_finite)]
    exclusive: list[list[str]] = []
    checksum: int | None = None


def checksum(arrays: Arrays) -> int:
    """CRC-32 of the arrays' bytes, in the order of their names."""
    value = 0
    for name in sorted(arrays):
        value = zlib.crc32(np.ascontiguousarray(arrays[name]).data, value)
    return value


def _description(model: Model) -> dict[str, Any]:
    return {
        "format": FORMAT_VERSION,
        "method": model.method.name,
        "labels": list(model.labels),
        "thresholds": list(model.thresholds),
        "joints": list(JOINTS),
        "rate": float(model.method.rate),
        "settings": model.method.stored()[0],
        "about": dict(model.about),
        "exclusive": [list(group) for group in model.exclusive],
    }


def describe(model: Model) -> dict[str, Any]:
    """All but the weights, in types that JSON can hold."""
    return {"name": model.name, **_description(model)}


def model_to_bytes(model: Model) -> bytes:
    """The name is not stored: it is that of the file."""
    arrays = {name: np.ascontiguousarray(array) for name, array in model.method.stored()[1].items()}
    description = _description(model) | {"checksum": checksum(arrays)}
    return safetensors.numpy.save(arrays, {_KEY: json.dumps(description, allow_nan=False)})


def model_from_bytes(data: bytes, name: str) -> Model:
    """Checks every shape, index and number; raises `InputError` with the reason."""
    try:
        return _decode(data, name)
    except ValidationError as error:
        first = error.errors()[0]
        reason = f"{'.'.join(map(str, first['loc'])) or 'its description'}: {first['msg']}"
    except InputError as error:
        reason = str(error)
    raise InputError(f"{name} is not a usable model: {reason}")


def _decode(data: bytes, name: str) -> Model:
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"it is larger than {MAX_MODEL_BYTES // 2**20} MB")
    header_bytes = int.from_bytes(data[:_LENGTH_BYTES], "little")
    if header_bytes > _MAX_HEADER_BYTES:
        raise InputError("it is not a safetensors file, or its header is over 1 MB")
    try:
        arrays = safetensors.numpy.load(data)
    except (SafetensorError, KeyError, ValueError) as error:  # or a type or shape NumPy lacks
        raise InputError(f"it is not a whole safetensors file of NumPy arrays ({error})") from None
    # safetensors reads metadata only from a path.
    header = json.loads(data[_LENGTH_BYTES : _LENGTH_BYTES + header_bytes])
    text = (header.get("__metadata__") or {}).get(_KEY)
    if text is None:
        raise InputError("it was not made by skeleton-recognizer")
    version = _Versioned.model_validate_json(text).format
    if version > FORMAT_VERSION:
        raise InputError(f"its format is version {version}; upgrade skeleton-recognizer to read it")

    described = _Description.model_validate_json(text)
    labels = tuple(described.labels)
    if len(set(labels)) != len(labels) or len(described.thresholds) != len(labels):
        raise InputError("its labels must differ from each other and have one threshold each")
    if tuple(described.joints) != JOINTS:
        raise InputError(f"its joints must be {', '.join(JOINTS)}")
    exclusive = tuple(map(tuple, described.exclusive))
    grouped = [label for group in exclusive for label in group]
    if len(set(grouped) & set(labels)) != len(grouped):
        raise InputError("its exclusive groups must hold its own labels, and none twice")
    method = methods.restore(described.method, len(labels), described.settings, arrays)
    if method.rate != described.rate:
        raise InputError(f"its rate is {described.rate} but that of its method is {method.rate}")
    if described.checksum not in (None, checksum(arrays)):
        raise InputError("its weights do not match their checksum, so the file is damaged")
    return Model(name, labels, tuple(described.thresholds), method, described.about, exclusive)
