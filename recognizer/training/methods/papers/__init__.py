"""Trains the methods of Ofli et al. (2013) and Qi et al. (2018)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from pydantic import create_model

from recognizer.methods.papers.method import PaperMethod
from recognizer.methods.papers.settings import SETTINGS, CodingSettings, PaperSettings
from recognizer.training.lesson import Fitted, Lesson, Take
from recognizer.training.methods.papers.clips import fit_clips
from recognizer.training.methods.papers.live import THRESHOLD, fit_live
from recognizer.training.methods.papers.mirroring import mirror_in_place
from recognizer.training.settings import Settings
from skeleton_drivers import InputError

_SENSOR_RATE = 30.0  # takes are varied at no higher rate, so that their noise is like a sensor's


def _mirrored(take: Take) -> Take:
    return replace(take, poses=mirror_in_place(take.poses))


def _takes(lesson: Lesson, settings: PaperSettings, rate: float) -> list[Take]:
    """With the left-handed people mirrored, and with mirror images if either hand will do."""
    takes = lesson.takes(rate)
    left_handed = settings.left_handed if isinstance(settings, CodingSettings) else ""
    people = {name.strip() for name in left_handed.split(",")} - {""}
    if unknown := people - {take.person for take in takes}:
        raise InputError(f"left_handed={left_handed}: no example shows the person {min(unknown)!r}")
    takes = [_mirrored(take) if take.person in people else take for take in takes]
    return takes + [_mirrored(take) for take in takes if lesson.either_hand]


def fit(name: str, lesson: Lesson, settings: Mapping[str, object]) -> Fitted:
    parser = create_model(name, __base__=(Settings, SETTINGS[name]))
    chosen = cast(PaperSettings, cast(type[Settings], parser).of(settings))

    lesson.progress("Learning whole clips", 0.05)
    poses, numbers = lesson.performances(_takes(lesson, chosen, chosen.rate))
    clips = [
        [clip for clip, number in zip(poses, numbers, strict=True) if number == label]
        for label in range(len(lesson.labels))
    ]
    encoder, classifier = fit_clips(chosen, clips, lesson.seed)
    lesson.progress("Learning sliding windows", 0.4)
    live = fit_live(chosen, encoder, lesson, _takes(lesson, chosen, min(chosen.rate, _SENSOR_RATE)))
    method = PaperMethod(name, chosen, encoder, classifier, live)
    return Fitted(method, (THRESHOLD,) * len(lesson.labels))
