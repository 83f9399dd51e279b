import os
from pathlib import Path

import pytest
from hypothesis import settings

from recognizer import load_model

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("RECOGNIZER_DATA"):
        pytest.skip("RECOGNIZER_DATA does not name a folder of the public data sets")
    return Path(os.environ["RECOGNIZER_DATA"])


@pytest.fixture(scope="session")
def everyday():
    return load_model("everyday")
