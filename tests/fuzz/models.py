"""Fuzzes model files: any input gives an `InputError`, or a model that runs and can be saved.

pip install atheris
python -m tests.fuzz.models -max_total_time=60

Kernels are compiled anew with bounds checks, so a stray index is an error and not luck.
"""

import json
import os
import sys
import tempfile
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np
import safetensors.numpy

KEY = "skeleton-recognizer"


def opened(data):
    """The description and the arrays of a model file."""
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return json.loads(header["__metadata__"][KEY]), safetensors.numpy.load(data)


def packed(description, arrays):
    """Without the checksum, so that whatever is changed reaches the other checks."""
    description = {key: value for key, value in description.items() if key != "checksum"}
    arrays = {name: np.array(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(arrays, {KEY: json.dumps(description)})


def seed():
    """A small model of the default method."""
    from recognizer.storage import model_to_bytes
    from recognizer.training.train import train
    from skeleton_drivers.simulator import perform

    examples = [perform(["wave", "kick"], seed=0)]
    return model_to_bytes(train(examples, settings={"atoms": 8, "effort": 0.1}))


def check(data):
    """Returns whether `data` is accepted."""
    from recognizer import Recognizer
    from recognizer.core.body import AT_REST
    from recognizer.storage import describe, model_from_bytes, model_to_bytes
    from skeleton_drivers import InputError, Recording

    try:
        model = model_from_bytes(data, "fuzzed")
    except InputError:
        return False
    joints = AT_REST + np.random.default_rng(0).normal([0, 0, 2], 0.05, (30, 15, 3))
    clip = Recording.of_one_body(joints, np.arange(len(joints)) / 10)
    recognizer = Recognizer(model, decisions=True)
    for frame in clip:
        for event in recognizer.push(frame):
            assert all(0 <= score <= 1 for score in getattr(event, "scores", {}).values())
    assert 0 <= model.classify(clip)[1] <= 1
    json.dumps(describe(model), allow_nan=False, ensure_ascii=False).encode()
    assert describe(model_from_bytes(model_to_bytes(model), "fuzzed")) == describe(model)
    return True


def tampered(data, description, arrays):
    """A whole file in which one value, or one array's length, is changed as `data` says."""
    import atheris

    given = atheris.FuzzedDataProvider(data)
    name = given.PickValueInList(sorted(arrays))
    array = arrays[name].copy()
    if given.ConsumeBool():
        axis = given.ConsumeIntInRange(0, array.ndim - 1)
        indices = np.arange(given.ConsumeIntInRange(0, array.shape[axis] + 8))
        array = array.take(indices, axis, mode="wrap")
    else:
        raw = array.reshape(-1).view(np.uint8)
        while given.remaining_bytes():
            raw[given.ConsumeIntInRange(0, len(raw) - 1)] = given.ConsumeUInt(1)
    return packed(description, arrays | {name: array})


def main():
    import atheris

    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": folder}
        import_module("recognizer.training.methods.pipeline")  # Numba cannot read instrumented code
        with atheris.instrument_imports(include=["recognizer"]):
            import_module("recognizer.storage")
        check(whole := seed())
        description, arrays = opened(whole)
        weights = whole[8 + int.from_bytes(whole[:8], "little") :]

        def attempt(data):
            """Takes `data` as a file, as a file's header, and as changes to its weights."""
            check(data)
            check(len(data).to_bytes(8, "little") + data + weights)
            check(tampered(data[-12:], description, arrays))

        warnings.simplefilter("error")
        (corpus := Path(folder, "corpus")).mkdir()
        (corpus / "header").write_bytes(whole[8 : -len(weights)])
        atheris.Setup([*sys.argv, str(corpus)], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
