"""Builds the shipped model: two calibration folds, and the model itself."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from recognizer.core.model import Model
from scripts.corpus import CREDITS, SETS, labelled
from scripts.everyday import splits
from scripts.everyday.fitting import fit
from scripts.everyday.material import Corpus
from scripts.everyday.thresholds import Tally, tallies, thresholds_of


def _fold(shown: Corpus, left_out: Corpus, seed: int) -> list[Tally]:
    return tallies(fit(shown, seed), left_out, np.random.default_rng([seed, len(left_out)]))


def build(
    data: Path,
    seed: int = 0,
    without: Collection[str] = (),
    test_people: bool = True,
    jobs: int = 2,
) -> Model:
    """Thresholds never depend on the test people, whether or not the weights do."""
    corpus = {name: labelled(data, name) for name in SETS if name not in without}
    shown = corpus if test_people else splits.development(corpus)
    work = [delayed(fit)(shown, seed), *(delayed(_fold)(*f, seed) for f in splits.folds(corpus))]
    model, *folds = Parallel(jobs, max_nbytes=None)(work)
    about = {
        "examples": {
            label: sum(s.label == label for some in shown.values() for e in some for s in e.spans)
            for label in model.labels
        },
        "either_hand": True,
        "seed": seed,
        "warnings": [],
        "credits": [CREDITS[name] for name in shown],
    }
    thresholds = thresholds_of(each for fold in folds for each in fold)
    return replace(model, thresholds=thresholds, about=about)
