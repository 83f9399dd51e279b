"""MediaPipe's two pose networks on LiteRT: one finds people, the other their landmarks.

Bazarevsky et al., "BlazePose: On-device Real-time Body Pose tracking", 2020.
"""

import os
import struct
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.schema_py_generated import ModelT
from numpy.typing import NDArray

from skeleton_drivers.errors import InputError
from skeleton_drivers.video.landmarks import BUST, LANDMARKS, TRUNK
from skeleton_drivers.video.regions import Picture, Points, Region

SURE = 0.6
"""Bedding and shadows can pass for a person, but seldom with this much confidence."""

_DETECTOR, _LANDMARKER = "pose_detector.tflite", "pose_landmarks_detector.tflite"
_LARGEST_NETWORK = 2**27  # bytes; the heavy bundle's is a fifth of this
_DETECTOR_SIDE, _LANDMARKER_SIDE, _HEAT_MAP_SIDE = 224, 256, 64
_POINTS = 39  # the landmarks, the two points that give the next region, and four unused
_HEAT_MAP_WINDOW = np.arange(-3, 4)
_LEAST_CHANCE = 0.5  # for a person's presence, and for a peak in a heat map
_LEAST_DETECTION = 0.3  # low, since the landmark network checks each
_STDERR, _STDERR_LOCK = 2, threading.Lock()
_SAME_FACE = 0.6  # of a face's width: detections nearer than this are of one person


@dataclass(frozen=True, eq=False)
class Pose:
    """One person in one picture.

    Attributes:
        pixels: (33, 2), x to the right and y down. Some may lie outside the picture.
        world: (33, 3) metres from the hips, with the same x and y, and z away from the camera.
        visibility: (33,) the chance that each landmark is in the picture and not hidden.
        alignment: (2, 2) pixels, from which `Region.around` makes the next region.
        confidence: From 0 to 1, how clearly the network made out a head and shoulders.
    """

    pixels: Points
    world: Points
    visibility: Points
    alignment: Points
    confidence: float

    @cached_property
    def centre(self) -> Points:
        """Of the trunk, in pixels."""
        centre: Points = self.pixels[TRUNK].mean(axis=0)
        return centre

    @cached_property
    def region(self) -> Region:
        return Region.around(*self.alignment)


class _Network:
    """One network with a square picture as input, cut down to the outputs of the given shapes."""

    def __init__(self, content: bytes, side: int, darkest: float, *shapes: tuple[int, ...]) -> None:
        self._interpreter = Interpreter(model_content=_pruned(content, shapes), num_threads=1)
        with _quiet():
            self._interpreter.allocate_tensors()
        (given,) = self._interpreter.get_input_details()
        if tuple(given["shape"]) != (1, side, side, 3) or given["dtype"] != np.float32:
            raise ValueError(f"a network takes pictures of the shape {given['shape']}")
        self._input = self._interpreter.tensor(given["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._darkest = darkest

    def __call__(self, picture: Picture, region: Region) -> list[NDArray[np.float32]]:
        region.crop(picture, self._input()[0], self._darkest)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT announces its accelerator on standard error, and has no switch for that."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        saved = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(saved, _STDERR)
            os.close(saved)


def _pruned(content: bytes, shapes: tuple[tuple[int, ...], ...]) -> bytes:
    """Leaves out what no wanted output needs. The person's outline takes a quarter of the time."""
    model = ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    outputs = {tuple(graph.tensors[index].shape[1:]): index for index in graph.outputs}
    graph.outputs = [outputs[shape] for shape in shapes]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators, model.signatureDefs = kept[::-1], None
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _anchors() -> Points:
    """(2254, 2), the place in the detector's input from which each of its guesses is measured."""
    grids = []
    for cells, guesses in ((28, 2), (14, 2), (7, 6)):
        centres = (np.arange(cells) + 0.5) / cells
        grid = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)
        grids.append(grid.repeat(guesses, axis=0))
    return np.concatenate(grids)


_ANCHORS = _anchors()


def _sigmoid(logits: NDArray[np.floating]) -> Points:
    return 0.5 + 0.5 * np.tanh(logits.astype(np.float64) / 2)


class PoseNetworks:
    """The networks of a MediaPipe `.task` file. One thread at a time may use them."""

    def __init__(self, path: Path) -> None:
        guesses = len(_ANCHORS)
        try:
            with (
                zipfile.ZipFile(path) as bundle,
                bundle.open(_DETECTOR) as first,
                bundle.open(_LANDMARKER) as second,
            ):
                detector, landmarker = first.read(_LARGEST_NETWORK), second.read(_LARGEST_NETWORK)
            self._detector = _Network(detector, _DETECTOR_SIDE, -1, (guesses, 12), (guesses, 1))
            self._landmarker = _Network(
                *(landmarker, _LANDMARKER_SIDE, 0),
                *[(_POINTS * 5,), (1,), (_HEAT_MAP_SIDE, _HEAT_MAP_SIDE, _POINTS), (_POINTS * 3,)],
            )
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, struct.error),
            *(LookupError, RuntimeError, TypeError, ValueError),
        ) as error:
            raise InputError(
                f"{path} is damaged, or is not a MediaPipe pose landmarker; expected a file such "
                "as pose_landmarker_full.task"
            ) from error

    def detect(self, picture: Picture, window: Region) -> list[Region]:
        """A region for each person whose head is in `window`, the likeliest first."""
        guesses, logits = self._detector(picture, window)
        chances = _sigmoid(logits[:, 0])
        likely = chances > _LEAST_DETECTION
        chances = chances[likely]
        # A guess is a face's centre, its size, the hips, the top of the circle, and two more.
        points = guesses[likely].reshape(-1, 6, 2) / _DETECTOR_SIDE
        widths = points[:, 1, 0]
        points = points + _ANCHORS[likely, None]
        regions = []
        while chances.any():
            best = chances.argmax()
            apart = np.linalg.norm(points[:, 0] - points[best, 0], axis=1)
            weights = chances * (apart <= _SAME_FACE * abs(widths[best]))
            alignment = np.average(points[:, 2:4], axis=0, weights=weights)
            regions.append(Region.around(*window.to_pixels(alignment)))
            chances = chances - weights
        return regions

    def locate(self, picture: Picture, region: Region) -> Pose | None:
        """The landmarks of the person in `region`, if there is one."""
        landmarks, presence, heat_maps, world = self._landmarker(picture, region)
        if not presence[0] > _LEAST_CHANCE:
            return None
        landmarks = landmarks.reshape(_POINTS, 5)
        points, peaks = _refined(landmarks[:, :2] / _LANDMARKER_SIDE, heat_maps)
        pixels = region.to_pixels(points)
        metres = world.reshape(_POINTS, 3)[:LANDMARKS].astype(np.float64)
        metres[:, :2] = metres[:, :2] @ region.rotation
        visibility = _sigmoid(landmarks[:LANDMARKS, 3])
        alignment = pixels[LANDMARKS : LANDMARKS + 2]
        return Pose(pixels[:LANDMARKS], metres, visibility, alignment, float(peaks[BUST].mean()))


def _refined(points: NDArray[np.floating], heat_maps: NDArray[np.float32]) -> tuple[Points, Points]:
    """Each point moved to the centre of any clear peak of heat near it, and each peak's height."""
    cells = np.floor(points * _HEAT_MAP_SIDE).astype(np.intp)
    columns = cells[:, 0, None, None] + _HEAT_MAP_WINDOW
    rows = cells[:, 1, None, None] + _HEAT_MAP_WINDOW[:, None]
    last = _HEAT_MAP_SIDE - 1
    heat = _sigmoid(
        heat_maps[rows.clip(0, last), columns.clip(0, last), np.arange(_POINTS)[:, None, None]]
    )
    heat *= (rows >= 0) & (rows <= last) & (columns >= 0) & (columns <= last)
    peaks = heat.max(axis=(1, 2))
    clear = peaks >= _LEAST_CHANCE
    sums = np.stack([(heat * axis).sum(axis=(1, 2)) for axis in (columns, rows)], axis=1)
    refined = points.astype(np.float64)
    refined[clear] = sums[clear] / heat[clear].sum(axis=(1, 2))[:, None] / _HEAT_MAP_SIDE
    return refined, peaks
