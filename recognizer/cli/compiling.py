"""Shortens the first start: a second process compiles half of the kernels into the cache."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """For a block that first runs a model. It compiles by itself whatever is not there in time."""
    from recognizer.core.compiled import cache_is_empty

    with ExitStack() as stack:
        if cache_is_empty() and (os.cpu_count() or 1) > 1:
            command, null = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
            child = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)
            stack.enter_context(child)
            stack.callback(child.kill)
        yield


def _compile_the_later_half() -> None:
    """The kernels that a pose reaches last. They are the same for any model that has them."""
    import gc

    gc.disable()

    import numpy as np

    from recognizer.core.model import Outputs
    from recognizer.methods.descriptor import CHANNELS
    from recognizer.methods.pipeline import Pipeline
    from recognizer.storage import SHIPPED, load_model
    from skeleton_models import DEFAULT

    model = load_model(SHIPPED[DEFAULT])
    if isinstance(method := model.method, Pipeline) and (network := method.network):
        descriptor = np.zeros(CHANNELS, np.float32)
        features = np.zeros(method.codes.width + network.width, np.uint8)
        network.bind(descriptor, network.initial_state(), features[: network.width])(False)
        for head in method.heads:
            head.bind(
                descriptor, features, head.initial_state(), Outputs.blank(len(model.labels))
            )()


if __name__ == "__main__":
    _compile_the_later_half()
