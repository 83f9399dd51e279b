"""Rebuilds the shipped model: python scripts/everyday.py DATA

DATA is a folder that holds the data sets KARD and PRECOG, as `kard` and `precog`.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from recognizer.cli.output import progress_bar
from recognizer.core.model import Model
from recognizer.methods.descriptor import RATE
from recognizer.storage import SHIPPED, save_model
from recognizer.training.augmentation import background
from recognizer.training.augmentation.perturbation import perturbed
from recognizer.training.calibration import scores_of
from recognizer.training.hyperparameters import Perturbation
from recognizer.training.sequences import sequences_of
from recognizer.training.train import train
from recognizer.training.training_set import ProgressCallback, no_progress
from skeleton_drivers import Example, Recording, simulator
from skeleton_drivers.examples import BACKGROUND, UNSURE
from skeleton_drivers.files import read_examples

NAME = "everyday"

# KARD's other classes are unknown movement, to stay silent on.
LABELS = {
    **dict.fromkeys(["horizontal_arm_wave", "high_arm_wave"], "wave"),
    **dict.fromkeys(["right_punch", "left_punch"], "punch"),
    **dict.fromkeys(["forward_kick", "side_kick", "front_right_kick", "front_left_kick"], "kick"),
    **dict.fromkeys(["side_right_kick", "side_left_kick"], "kick"),
    **dict.fromkeys(["toss_paper", "back_fist", "elbow_strike"], UNSURE),
    **{name: name for name in ("bend", "walk", "drink", "sit_down", "stand_up")},
    "two_hand_wave": "wave_both",
    "high_throw": "throw",
    "hand_clap": "clap",
    "phone_call": "phone",
}
CREDITS = [
    "KARD, by Gaglio, Lo Re and Morana (doi 10.17632/k28dtm7tr6)",
    "PRECOG, by David Jardim (2016), MIT licence",
]
SIMULATED_SECONDS = 6000  # of actions, and as many of life without them
SEARCHED_SECONDS, SCENES_A_LABEL = 40_000, 50

# It meets sensors that it has never seen, so it is regularised more and must be surer than usual.
SETTINGS = {"effort": 6, "step": 0.2, "threshold": 0.8}

# Chosen on the MSR sets and the odd people of UTKinect and CAD-60. Any push looks like a punch.
THRESHOLDS = {"punch": 0.9, "bend": 0.77, "sit_down": 0.7, "walk": 0.7}
THRESHOLDS |= {"wave": 0.68, "throw": 0.68, "drink": 0.68, "phone": 0.5}


def relabelled(example: Example, labels: Mapping[str, str]) -> Example:
    """With its labels translated; any that `labels` lacks becomes background."""
    if example.label is not None:
        return replace(example, label=labels.get(example.label, BACKGROUND))
    spans = [
        replace(span, label=labels[span.label]) for span in example.spans if span.label in labels
    ]
    return replace(example, spans=tuple(spans))


def real_examples(data: Path) -> list[Example]:
    found = read_examples(data / "kard") + read_examples(data / "precog")
    return [relabelled(example, LABELS) for example in found]


def nearest_misses(model: Model, rng: np.random.Generator) -> list[Example]:
    """Of much simulated life, the scenes in which `model` comes nearest to each false event."""
    scenes = sequences_of(background.scenes(SEARCHED_SECONDS, RATE, rng), RATE)
    sequences = [perturbed(sequence, rng, Perturbation()) for sequence in scenes]
    count = len(model.labels)
    peaks = np.array(
        [scores_of(model.method, t, count)[1].max(axis=0, initial=0) for t in sequences]
    )
    peaks = np.delete(peaks, model.labels.index("walk"), axis=1)  # which life does hold
    return [
        Example(
            Recording.of_one_body(sequences[at].poses, np.arange(len(sequences[at].poses)) / RATE),
            spans=sequences[at].spans,
        )
        for at in np.unique(np.argsort(-peaks, axis=0)[:SCENES_A_LABEL])
    ]


def build(real: list[Example], seed: int = 0, progress: ProgressCallback = no_progress) -> Model:
    """Trains twice: the second time also on what nearly fooled the first model."""
    rng = np.random.default_rng(seed)
    simulated = background.performances(simulator.ACTIONS, SIMULATED_SECONDS, RATE, rng)
    simulated += background.scenes(SIMULATED_SECONDS, RATE, rng)
    fit = partial(
        train, name=NAME, seed=seed, either_hand=True, settings=SETTINGS, progress=progress
    )
    simulated += nearest_misses(fit(real + simulated), rng)
    model = fit(real + simulated)
    about = {**model.about, "credits": CREDITS}
    about["warnings"] = []  # they name the builder's own files
    thresholds = dict(zip(model.labels, model.thresholds, strict=True)) | THRESHOLDS
    return replace(model, thresholds=tuple(thresholds.values()), about=about)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with progress_bar() as bar:
        save_model(build(real_examples(Path(sys.argv[1])), progress=bar), SHIPPED[NAME])
    print(f"Wrote {SHIPPED[NAME]}")
