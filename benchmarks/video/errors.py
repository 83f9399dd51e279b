"""The size of the tracker's errors, found without any ground truth.

Each video is tracked twice, the second time as its mirror image. Both runs see the same movement,
so whatever differs between them is error. What they get wrong alike does not show, so these
figures are lower bounds. Bias is read from people who stand upright.
"""

import numpy as np

from benchmarks.common import table
from benchmarks.video.material import Video, networks, pictures, videos
from recognizer.core import body
from skeleton_drivers.layouts import MEDIAPIPE, standard_sources
from skeleton_drivers.video.skeletons import SkeletonTracker

GROUPS = {
    part: [index for index, joint in enumerate(body.JOINTS) if joint.endswith(part)]
    for part in ("head", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
}
BONES = {
    "shoulders": ("left_shoulder", "right_shoulder"),
    "hips": ("left_hip", "right_hip"),
    "trunk": ("left_shoulder", "left_hip"),
    "upper arm": ("left_shoulder", "left_elbow"),
    "forearm": ("left_elbow", "left_wrist"),
    "thigh": ("left_hip", "left_knee"),
    "shin": ("left_knee", "left_ankle"),
}
MAD_TO_SIGMA = 1.4826


def track(video: Video, mirrored: bool) -> tuple[np.ndarray, np.ndarray]:
    """Times, and (frames, 15, 3) joints that are NaN where missing."""
    tracker = SkeletonTracker(networks())
    frames = [tracker.frame(t, p[:, ::-1] if mirrored else p) for t, p in pictures(video.path)]
    nobody = np.full((len(MEDIAPIPE.joints), 3), np.nan)
    joints = np.array([frame.joints[0] if frame.ids else nobody for frame in frames])
    sources = standard_sources(MEDIAPIPE)
    poses = np.stack([joints[:, row[row >= 0]].mean(axis=1) for row in sources], axis=1)
    return np.array([frame.time for frame in frames]), body.mirror(poses) if mirrored else poses


def root(poses):
    return poses[:, GROUPS["hip"]].mean(axis=1)


def centred(poses):
    return poses - root(poses)[:, None]


def lean(poses):
    """(frames, 1): the trunk's degrees out of the picture's plane; below 0 is to the camera."""
    trunk = centred(poses)[:, body.NECK]
    return np.degrees(np.arcsin(trunk[:, 2:] / np.linalg.norm(trunk, axis=1, keepdims=True)))


def sigma(values) -> float:
    """A standard deviation about zero that ignores outliers."""
    return MAD_TO_SIGMA * float(np.nanmedian(np.abs(values)))


def time_scale(series: list[tuple[np.ndarray, np.ndarray]]) -> float:
    """The lag in seconds at which an error agrees in sign with itself as if correlated by 1/e."""
    for lag in np.arange(1, 46) / 15:
        products = []
        for times, errors in series:
            steps = round(lag / np.median(np.diff(times))) if len(times) > 1 else 1
            products.append(np.sign(errors[steps:] * errors[:-steps]).ravel())
        if np.sin(np.pi / 2 * np.nanmean(np.concatenate(products))) < 1 / np.e:
            return lag
    return np.inf


def error_row(name, runs, measure, unit=100):
    errors = [(times, (measure(a) - measure(b)) / np.sqrt(2)) for times, a, b in runs]
    pooled = unit * np.concatenate([error.reshape(-1, error.shape[-1]) for _, error in errors])
    wobble = np.concatenate([np.diff(measure(a), 2, axis=0) for _, a, _ in runs]) / np.sqrt(6)
    wobble = unit * wobble.reshape(-1, wobble.shape[-1])
    return (
        name,
        " / ".join(f"{sigma(axis):.1f}" for axis in wobble.T),
        " / ".join(f"{sigma(axis):.1f}" for axis in pooled.T),
        " / ".join(f"{np.nanpercentile(np.abs(axis), 95):.0f}" for axis in pooled.T),
        f"{time_scale([(times, error[..., -1]) for times, error in errors]):.1f}",
    )


def report_errors(title, runs):
    headings = "", "Jitter", "Error", "95th percentile", "Time scale in depth, s"
    rows = [
        error_row(part, runs, lambda poses, joints=joints: centred(poses)[:, joints])
        for part, joints in GROUPS.items()
    ]
    rows += [error_row("root, in the room", runs, root), error_row("lean, degrees", runs, lean, 1)]
    table(f"{title}: cm in x / y / z; joints are measured from the root", headings, rows)


def report_bones(runs):
    rows = []
    for name, ends in BONES.items():
        one, other = map(body.JOINTS.index, ends)
        lengths = [np.linalg.norm(a[:, one] - a[:, other], axis=1) for _, a, _ in runs]
        means = np.array([np.nanmean(length) for length in lengths])
        within = np.median([np.nanstd(length) for length in lengths] / means)
        rows.append(
            (
                name,
                f"{100 * means.mean():.0f}",
                f"{within:.0%}",
                f"{means.std() / means.mean():.0%}",
            )
        )
    table("Bones", ("", "Length, cm", "Spread within a video", "Spread between videos"), rows)


def report_bias(runs):
    standing = []
    for _, poses, _ in runs:
        heights = centred(poses)[..., 1]
        upright = (heights[:, body.NECK] > 0.42) & (heights[:, GROUPS["ankle"]] < -0.68).all(axis=1)
        if upright.sum() >= 5:
            standing.append(poses[upright])
    depths = {
        f"{part}, cm behind the root": [
            100 * np.nanmean(centred(p)[:, joints, 2]) for p in standing
        ]
        for part, joints in GROUPS.items()
    }
    depths["lean, degrees"] = [lean(poses).mean() for poses in standing]
    rows = [(name, f"{np.mean(each):.0f}", f"{np.std(each):.0f}") for name, each in depths.items()]
    table(f"Standing, in {len(standing)} videos", ("", "Mean", "Spread between videos"), rows)


def missing_row(name, runs):
    missing = np.isnan(np.concatenate([poses[..., 0] for _, poses, _ in runs]))
    nobody = missing.all(axis=1)
    shares = [missing[~nobody][:, GROUPS[part]].any(axis=1).mean() for part in GROUPS]
    return name, len(missing), f"{nobody.mean():.1%}", *(f"{share:.1%}" for share in shares)


def main() -> None:
    whole, upright, fallen = [], [], []
    for video in videos():
        (times, poses), (_, again) = track(video, False), track(video, True)
        whole.append((times, poses, again))
        before = times < (video.fall[0] if video.fall else np.inf)
        for runs, part in ((upright, before), (fallen, ~before)):
            if part.sum() > 2:
                runs.append((times[part], poses[part], again[part]))
    report_errors("Everyday movement", upright)
    report_errors("Falling and lying", fallen)
    report_bones(whole)
    report_bias(whole)
    rows = missing_row("Everyday movement", upright), missing_row("Falling and lying", fallen)
    table("Missing", ("", "Frames", "whole person", *GROUPS), rows)
