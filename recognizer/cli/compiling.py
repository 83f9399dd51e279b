"""Shortens a start. At the first, a second process compiles half of the kernels into the cache."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import cast

_SCIPY = "scipy.linalg"


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """For a block that first runs a model. It compiles by itself whatever is not there in time."""
    from recognizer.core.compiled import cache_is_empty

    with ExitStack() as stack:
        if cache_is_empty() and (os.cpu_count() or 1) > 1:
            code = f"import {__name__} as m; m.compile_the_later_half()"
            command, null = [sys.executable, "-P", "-c", code], subprocess.DEVNULL
            child = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)
            stack.enter_context(child)
            stack.callback(child.kill)
        _spare_scipy()
        yield


def _spare_scipy() -> None:
    """Numba imports SciPy to see if `np.convolve` could use BLAS, which is a quarter of a start."""
    if _SCIPY not in sys.modules:
        sys.modules[_SCIPY] = None  # type: ignore[assignment]  # which makes its import fail
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[_SCIPY]


def compile_the_later_half() -> None:
    """The kernels that a first frame reaches last. They are the same for any model."""
    import gc

    gc.disable()
    _spare_scipy()

    import numpy as np

    from recognizer.core import detector
    from recognizer.core.body import AT_REST
    from recognizer.core.model import Outputs
    from recognizer.core.posture import PostureState
    from recognizer.core.vertical import UP
    from recognizer.methods.descriptor import CHANNELS
    from recognizer.methods.pipeline import Pipeline
    from recognizer.storage import SHIPPED, load_model
    from skeleton_drivers.layouts import STANDARD, standard_sources
    from skeleton_models import DEFAULT

    model = load_model(SHIPPED[DEFAULT])
    method, outputs = cast(Pipeline, model.method), Outputs.blank(len(model.labels))
    features = np.zeros(sum(encoder.width for encoder in method.encoders), np.uint8)
    for head in method.heads:
        head.bind(np.zeros(CHANNELS, np.float32), features, head.initial_state(), outputs)()
    PostureState(0.0).see(0.0, AT_REST, None, standard_sources(STANDARD), UP, None)
    thresholds = np.array(model.thresholds)
    detector.detect(0.0, outputs.scores, thresholds, detector.initial_state(model.labels))
