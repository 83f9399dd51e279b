"""Our landmarks and time against the `mediapipe` package's, turn about on the same pictures."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

from benchmarks.common import table
from benchmarks.video.material import networks, pictures, pose_model, videos
from skeleton_drivers.video.skeletons import SkeletonTracker

PEER = Path(__file__).with_name("peer.py")
OFFLINE = "unshare", "--map-root-user", "--net"


@contextmanager
def peer() -> Iterator[subprocess.Popen]:
    """Installed into a throwaway environment, and then run without a network."""
    if sys.platform != "linux":
        sys.exit("the comparison needs Linux, to keep the mediapipe package off the network")
    uv = sys.executable, "-m", "uv", "--quiet"
    with TemporaryDirectory() as folder:
        python = Path(folder, "bin", "python")
        subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--python", python, "-r", PEER], check=True)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*OFFLINE, python, "-P", PEER, pose_model()], **pipes) as process:
            yield process


def main() -> None:
    distances, seconds, seen = [], [], []
    SkeletonTracker(networks()).frame(*next(pictures(videos()[0].path)))  # compiles the kernel
    with peer() as process:
        for video in videos():
            tracker = SkeletonTracker(networks())
            pickle.dump(None, process.stdin)
            for time, picture in pictures(video.path):
                pickle.dump((time, np.ascontiguousarray(picture)), process.stdin)
                process.stdin.flush()
                theirs, their_seconds = pickle.load(process.stdout)
                began = process_time()
                tracker.frame(time, picture)
                seconds.append((process_time() - began, their_seconds))
                seen.append((bool(tracker.poses), bool(theirs)))
                if tracker.poses and theirs:
                    ours = next(iter(tracker.poses.values())).pixels
                    height = np.ptp(theirs, axis=0).max()
                    distances.append(np.linalg.norm(ours - theirs, axis=1) / height)
    milliseconds, both = 1000 * np.array(seconds), np.all(seen, axis=1)
    rows = [
        ("Frames in which the person is found", *(f"{x:.1%}" for x in np.mean(seen, axis=0))),
        *(
            (f"CPU time for a frame, {name}", *(f"{x:.1f} ms" for x in figures))
            for name, figures in (
                ("median", np.median(milliseconds, axis=0)),
                ("mean", milliseconds.mean(axis=0)),
                ("mean where both find the person", milliseconds[both].mean(axis=0)),
            )
        ),
    ]
    table(f"On {len(seconds)} frames", ("", "This", "`mediapipe`"), rows)
    figures = [f"{np.percentile(distances, share):.1%}" for share in (50, 90)]
    title = "Distance between the landmarks, in body heights (the longer side of the body's box)"
    table(title, ("Median", "90th percentile"), [figures])
