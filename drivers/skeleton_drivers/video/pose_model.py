"""Finds the pose model's file, and fetches it from Google if the user has none."""

import hashlib
import logging
import os
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from platformdirs import user_cache_path

from skeleton_drivers.errors import InputError

URL = (
    "https://storage.googleapis.com/mediapipe-models/pose_landmarker/pose_landmarker_full/"
    "float16/1/pose_landmarker_full.task"
)
SHA256 = "5134a3aad27a58b93da0088d431f366da362b44e3ccfbe3462b3827a839011b1"
VARIABLE = "RECOGNIZER_POSE_MODEL"

_LARGEST = 2**24  # bytes; the file has 9.4 million
_TIMEOUT = 30  # seconds of silence

logger = logging.getLogger(__name__)


def find_pose_model(given: Path | None) -> Path:
    """The file that was `given` or that `VARIABLE` names, or else the one in the user's cache."""
    if named := given or os.environ.get(VARIABLE):
        if not Path(named).is_file():
            raise InputError(f"{named}: no such file; --pose-model names a MediaPipe .task file")
        return Path(named)
    cache = user_cache_path("skeleton-recognizer", appauthor=False)
    return fetch(URL, SHA256, cache / "pose_landmarker_full.task")


def fetch(url: str, sha256: str, path: Path) -> Path:
    """Downloads `url` to `path`, unless the file there already has the checksum `sha256`."""
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
        return path
    logger.warning("downloading the pose model (9 MB), once only, from %s to %s", url, path)
    advice = "download it yourself and give it with --pose-model FILE"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder, urlopen(url, timeout=_TIMEOUT) as reply:
            content = reply.read(_LARGEST)
            if hashlib.sha256(content).hexdigest() != sha256:
                raise InputError(f"the pose model arrived with the wrong checksum; {advice}")
            partial = Path(folder, path.name)
            partial.write_bytes(content)
            partial.replace(path)
    except (OSError, HTTPException) as error:
        raise InputError(f"the pose model could not be downloaded: {error}; {advice}") from error
    return path
