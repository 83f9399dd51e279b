"""Inputs of any size, made of real recordings."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import examples
from recognizer import Model
from recognizer.methods import DEFAULT_METHOD
from skeleton_drivers import Example, Recording
from skeleton_drivers.files import write_csv


def footage(minutes: float, rate: int = 30) -> Recording:
    """PRECOG's recordings end to end, again and again, at 30 or 15 Hz."""
    recordings = [example.recording for example in examples("precog")]
    joints = np.concatenate([recording.joints for recording in recordings])[:: 30 // rate]
    frames = np.arange(round(minutes * 60 * rate))
    return Recording.of_one_body(joints[frames % len(joints)], frames / rate, recordings[0].layout)


def single_takes(count: int) -> list[Example]:
    """One KARD clip for each label. Beyond its classes, each person's way is a label."""
    firsts = {(int(e.person), e.label): e for e in examples("kard")}
    return [replace(firsts[key], label=f"{key[1]}_{key[0]}") for key in sorted(firsts)[:count]]


@cache
def taught(labels: int, method: str = DEFAULT_METHOD) -> Model:
    from recognizer.training.train import train

    return train(single_takes(labels), method=method)


def as_folder(clips: list[Example], folder: Path) -> Path:
    for number, clip in enumerate(clips):
        (folder / clip.label).mkdir(parents=True, exist_ok=True)
        write_csv(folder / clip.label / f"{number}.csv", clip.recording)
    return folder
