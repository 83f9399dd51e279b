"""Trains the methods of Ofli et al. (2013) and Qi et al. (2018)."""

from collections.abc import Mapping
from functools import partial
from typing import cast

from pydantic import create_model

from recognizer.methods.papers.method import PaperMethod
from recognizer.methods.papers.settings import SETTINGS, CodingSettings, PaperSettings
from recognizer.training.methods.papers.clips import fit_clips
from recognizer.training.methods.papers.live import THRESHOLD, fit_live
from recognizer.training.methods.papers.mirroring import mirror_in_place
from recognizer.training.mirroring import Mirror
from recognizer.training.sequences import PoseSequence
from recognizer.training.settings import MethodSettings
from recognizer.training.training_set import Fitted, TrainingSet
from skeleton_drivers import InputError

_SENSOR_RATE = 30.0  # the most at which noise is added, so that it is like a sensor's


def _sequences(
    training_set: TrainingSet, settings: PaperSettings, rate: float
) -> list[PoseSequence]:
    """With the left-handed people mirrored, and with mirror images if either hand will do."""
    sequences = training_set.sequences(rate)
    left_handed = settings.left_handed if isinstance(settings, CodingSettings) else ""
    people = {name.strip() for name in left_handed.split(",")} - {""}
    if unknown := people - {sequence.person for sequence in sequences}:
        raise InputError(f"left_handed={left_handed}: no example shows the person {min(unknown)!r}")
    mirrored = partial(Mirror(training_set.labels), reflect=mirror_in_place)
    sequences = [mirrored(each) if each.person in people else each for each in sequences]
    return sequences + [mirrored(each) for each in sequences if training_set.either_hand]


def fit(name: str, training_set: TrainingSet, settings: Mapping[str, object]) -> Fitted:
    parser = create_model(name, __base__=(MethodSettings, SETTINGS[name]))
    chosen = cast(PaperSettings, cast(type[MethodSettings], parser).of(settings))

    training_set.progress("Learning whole clips", 0.05)
    poses, numbers = training_set.performances(_sequences(training_set, chosen, chosen.rate))
    clips = [
        [clip for clip, number in zip(poses, numbers, strict=True) if number == label]
        for label in range(len(training_set.labels))
    ]
    encoder, classifier = fit_clips(chosen, clips, training_set.seed)
    training_set.progress("Learning sliding windows", 0.4)
    live = fit_live(
        chosen,
        encoder,
        training_set,
        _sequences(training_set, chosen, min(chosen.rate, _SENSOR_RATE)),
    )
    method = PaperMethod(name, chosen, encoder, classifier, live)
    return Fitted(method, (THRESHOLD,) * len(training_set.labels))
