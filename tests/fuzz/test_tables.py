"""The fuzzer's check, on files with one word changed, without the fuzzer."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.tables import check, prepare

WORDS = ["", "nan", "-inf", "1e308", "1e-320", "-1", '"', "\n", ",", "\0", "9" * 5000, "1:2", "²"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    return folder, prepare(folder)


@settings(max_examples=150)
@given(st.data(), st.sampled_from(WORDS))
def test_any_word_in_any_place(corpus, data, word):
    folder, seeds = corpus
    words = re.split(rb"([,;\s]+)", seeds[data.draw(st.integers(0, len(seeds) - 1))])
    words[data.draw(st.integers(0, len(words) - 1))] = word.encode()
    check(b"".join(words), folder)
