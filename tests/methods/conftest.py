from functools import cache

import pytest

from recognizer.training.train import train
from tests.methods.clips import examples


@pytest.fixture(scope="session")
def trained():
    """Gives a method's model of `clips.LABELS`, which is trained once."""
    return cache(lambda method: train(examples(), method=method, name=method))
