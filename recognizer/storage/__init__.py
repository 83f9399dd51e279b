"""Models as files."""

from recognizer.storage.files import SHIPPED, SUFFIX, load_model, save_model, write_whole
from recognizer.storage.format import MAX_MODEL_BYTES, describe, model_from_bytes, model_to_bytes

__all__ = [
    "MAX_MODEL_BYTES",
    "SHIPPED",
    "SUFFIX",
    "describe",
    "load_model",
    "model_from_bytes",
    "model_to_bytes",
    "save_model",
    "write_whole",
]
