"""The public videos, and the pose model that lies beside them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.common import data_set
from skeleton_drivers.video.file import VideoFile
from skeleton_drivers.video.networks import PoseNetworks
from skeleton_drivers.video.regions import Picture


@dataclass(frozen=True)
class Video:
    """`fall` is its makers' span in seconds, which includes the lying afterwards."""

    path: Path
    fall: tuple[float, float] | None


def videos() -> list[Video]:
    folder = data_set("video")
    with (folder / "index.csv").open(encoding="utf-8") as index:
        return [Video(folder / row["file"], _fall(row["spans"])) for row in csv.DictReader(index)]


def _fall(spans: str) -> tuple[float, float] | None:
    found = re.search(r"Fall[^[]*\[([\d.]+) to ([\d.]+)", spans)
    return (float(found[1]), float(found[2])) if found else None


def pose_model() -> Path:
    return data_set("video") / "pose_landmarker_full.task"


@cache
def networks() -> PoseNetworks:
    return PoseNetworks(pose_model())


def pictures(path: Path) -> Iterator[tuple[float, Picture]]:
    with VideoFile(path) as video:
        yield from video.pictures()
