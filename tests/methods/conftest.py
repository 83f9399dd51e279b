from functools import cache

import pytest

from recognizer.training.train import train
from tests.methods.lessons import examples


@pytest.fixture(scope="session")
def trained():
    """Gives a method's model of `lessons.LABELS`, which is trained once."""
    return cache(lambda method: train(examples(), method=method, name=method))
